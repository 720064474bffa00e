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
  let AddedComplexity = 1 in
    def : Pat<(select (setgt w.GPR:$n, 0), $n, 0), (ANDrn[w.sf] $n, (Asr[w.sf] $n, w.Top))>;

  // A difference can set the flags as it is made. Only N and Z are then those of a test.
  defvar plain = Plain[w.sf];
  let AltersFlags = true in
    def : Peephole<(seq (SUBrs[w.sf] $d, $n, $m), (CMPrs[w.sf] $d, (plain w.Zero)),
                        (CNEG[w.sf] $r, $d, LT)),
                   (seq (SUBSrs[w.sf] $d, $n, $m), (CNEG[w.sf] $r, $d, MI))>;
  def : Peephole<(seq (SUBrs[w.sf] $d, $n, (plain $m)), (CMPrs[w.sf] $n, (plain $m))),
                 (SUBSrs[w.sf] $d, $n, (plain $m)), [(setne $d, $n), (setne $d, $m)]>;
  def : Peephole<(seq (SUBri[w.sf] $d, $n, $m), (CMPri[w.sf] $n, $m)),
                 (SUBSri[w.sf] $d, $n, $m), [(setne $d, $n)]>;
}

// `tdc mine` found this one. A shift takes only the low bits of its amount.
foreach shift = [LSLrrX, LSRrrX, ASRrrX] in
  def : Peephole<(seq (ANDriW $t, $amount, 255), (shift $d, $n, $t)), (shift $d, $n, $amount)>;
