// Shorter ways to do what the other files' patterns would do in more instructions.

// Halves of X registers, and constants, as the factors of a long product.
foreach first = [(zext32 GPR64:$n), (zext GPR32:$n)] in {
  defvar low = (mul first, (zext32 GPR64:$m));
  def : Pat<(i64 low), (UMULL $n, $m)>;
  def : Pat<(add GPR64:$a, low), (UMADDL $n, $m, $a)>;
  defvar high = (mul first, (srl GPR64:$m, 32));
  def : Pat<(i64 high), (UMULL $n, (LSRriX $m, 32))>;
  def : Pat<(add GPR64:$a, high), (UMADDL $n, (LSRriX $m, 32), $a)>;
  def : Pat<(i64 (mul first, uimm32:$v)), (UMULL $n, (i32 $v))>;
}
def : Pat<(i64 (mul (sext GPR32:$n), SImm<32>:$v)), (SMULL $n, (i32 $v))>;

def : Pat<(srl (bswap GPR32:$n), 16), (ANDriW (REV16W $n), 0xffff)>;
def : Pat<(truncstorei16 (srl (bswap GPR32:$n), 16), address1:$at), (STRH (REV16W $n), $at)>;

foreach w = Widths in {
  // A negative number's sign clears it.
  defvar sign = (AlternativeOf<"Asr", w>.A $n, w.Top);
  let AddedComplexity = 1 in
    def : Pat<(select (setgt w.GPR:$n, 0), $n, 0), (Of<"ANDrn", w>.I $n, sign)>;

  // A difference can set the flags as it is made. Only N and Z are then those of a test.
  defvar subs = Of<"SUBSrs", w>.I;
  defvar plain = AlternativeOf<"Plain", w>.A;
  defvar negate = Of<"CNEG", w>.I;
  def : Peephole<(seq (Of<"SUBrs", w>.I $d, $n, $m), (Of<"CMPrs", w>.I $d, (plain w.Zero)),
                      (negate $r, $d, LT)),
                 (seq (subs $d, $n, $m), (negate $r, $d, MI))>;
  def : Peephole<(seq (Of<"SUBrs", w>.I $d, $n, (plain $m)), (Of<"CMPrs", w>.I $n, (plain $m))),
                 (subs $d, $n, (plain $m)), [(setne $d, $n), (setne $d, $m)]>;
  def : Peephole<(seq (Of<"SUBri", w>.I $d, $n, $m), (Of<"CMPri", w>.I $n, $m)),
                 (Of<"SUBSri", w>.I $d, $n, $m), [(setne $d, $n)]>;
}
