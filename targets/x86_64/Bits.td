// Single bits, searches for a one, and the order of bytes.

// Each puts a bit in the carry, and may then change it.
class OnBit<dag changed> : PatFrag<(ops node:$x, node:$n, node:$width),
    (seq (set $mask, (shl (sized $width, 1), (and (i8 $n), (sub $width, 1)))),
         (set CF, (setne (and $x, $mask), 0)), changed, (set NF, undefined), (set PF, undefined),
         (set VF, undefined))>;
def test_bit : OnBit<(nothing)>;

// A number in a register may choose a bit far from the address.
class Beyond<Size size> : PatFrag<(ops node:$at, node:$n),
    (size.Type (load (add $at, (mul (sra (i64 (sext $n)), !logtwo(size.Width)), size.Bytes))))>;

multiclass BitChange<Size size, string name, int number, OnBit does> {
  defvar rc = size.Registers;
  defvar encoding = !add(0x0f83, !mul(number, 8));
  let reg = number, Immediate = Byte.Immediate in
  defm i : Changes<size, 0x0fba, name, (ins count:$imm), "$$$imm, ",
                   (does $operand, $imm, size.Width), Lockings>;
  let Semantics = [(does $rm, $reg, size.Width)] in
  def rr : Direct<size, encoding, (outs rc:$rm), (ins Tied<rc>:$old, rc:$reg),
                  name#size.Implied#"\t$reg, $rm">;
  foreach lock = Lockings in
    let Semantics = [(does (Beyond<size> $rm, $reg), $reg, size.Width)], prefix = lock.Prefix in
    def rm#lock.Letter : Indirect<size, encoding, (outs), (ins address:$rm, rc:$reg),
                                  lock.Text#name#size.Implied#"\t$reg, $rm">;
}

// If there is no one, the result is left as it was.
class Search<dag place> : PatFrag<(ops), (seq (when $operand, (set $reg, place)), SpoilsFlags,
                                              (set ZF, (is_zero $operand)))>;

foreach size = WordSizes in {
  defvar rc = size.Registers;
  let reg = 4, Immediate = Byte.Immediate in
  defm BT#size.Letter#i : Reads<size, 0x0fba, "bt", (outs), (ins count:$imm), "$$$imm, $rm",
                                (test_bit $operand, $imm, size.Width)>;
  let Semantics = [(test_bit $rm, $reg, size.Width)] in
  def BT#size.Letter#rr : Direct<size, 0x0fa3, (outs), (ins rc:$rm, rc:$reg),
                                 "bt"#size.Implied#"\t$reg, $rm">;
  let Semantics = [(test_bit (Beyond<size> $rm, $reg), $reg, size.Width)] in
  def BT#size.Letter#rm : Indirect<size, 0x0fa3, (outs), (ins address:$rm, rc:$reg),
                                   "bt"#size.Implied#"\t$reg, $rm">;
  defm BTS#size.Letter : BitChange<size, "bts", 5, OnBit<(set $x, (or $x, $mask))>>;
  defm BTR#size.Letter : BitChange<size, "btr", 6, OnBit<(set $x, (and $x, (not $mask)))>>;
  defm BTC#size.Letter : BitChange<size, "btc", 7, OnBit<(set $x, (xor $x, $mask))>>;

  let Sched = WriteMul in {
    defm BSF#size.Letter : Reads<size, 0x0fbc, "bsf", (outs rc:$reg), (ins Tied<rc>:$old),
                                 "$rm, $reg", (Search<(cttz $operand)>)>;
    defm BSR#size.Letter : Reads<size, 0x0fbd, "bsr", (outs rc:$reg), (ins Tied<rc>:$old),
                                 "$rm, $reg", (Search<(sub !sub(size.Width, 1), (ctlz $operand))>)>;
    // Later processors take this for `tzcnt`, which gives the same unless there is no one.
    defm REPBSF#size.Letter
        : Reads<size, 0xf30fbc, "rep bsf", (outs rc:$reg), (ins), "$rm, $reg",
                (seq (set $reg, (select (is_zero $operand), undefined, (cttz $operand))),
                     SpoilsFlags)>;
  }
}

foreach size = FullSizes in {
  defvar rc = size.Held;
  defvar top = !sub(size.Width, 1);
  def BSWAP#size.Letter : InOpcode<size, 0x0fc8, (outs rc:$rm), (ins Tied<rc>:$old),
                                   "bswap"#size.Implied#"\t$rm", [(set $rm, (bswap $old))]>;
  def : Pat<(cttz rc:$x), (The<"BSF", size, "r">.I (size.Type size.Width), $x)>;
  def : Pat<(ctlz rc:$x),
            (The<"XOR", size, "ir">.I (The<"BSR", size, "r">.I (size.Type !add(size.Width, top)),
                                       $x),
                                      (size.Number top))>;
  def : Pat<(or rc:$x, (shl 1, rc:$n)), (The<"BTS", size, "rr">.I $x, $n)>;
  def : Pat<(xor rc:$x, (shl 1, rc:$n)), (The<"BTC", size, "rr">.I $x, $n)>;
  def : Pat<(and rc:$x, (not (shl 1, rc:$n))), (The<"BTR", size, "rr">.I $x, $n)>;
}
