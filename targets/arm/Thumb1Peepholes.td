// Joining neighbouring instructions of Thumb-1, after allocation.

// A result has set N and Z already, so it need not be compared with 0.
class AlreadyTested<dag made, dag instead, Condition tested, Condition holds>
    : Peephole<(seq made, (tCMPi $d, 0), (tBcc tested, $to)), (seq instead, (tBcc holds, $to))>;
multiclass SetsFlags<dag made, dag instead = made> {
  def : AlreadyTested<made, instead, EQ, EQ>;
  def : AlreadyTested<made, instead, NE, NE>;
  def : AlreadyTested<made, instead, LT, MI>;
  def : AlreadyTested<made, instead, GE, PL>;
}

let Predicates = Thumb1 in {
  foreach op = [tADDr, tADDi3, tADDi8, tSUBr, tSUBi3, tSUBi8, tAND, tORR, tEOR, tBIC,
                tLSLi, tLSRi, tASRi, tLSLr, tLSRr] in
    defm : SetsFlags<(op $d, $n, $m)>;
  defm : SetsFlags<(tMOV $d, $m), (tMOVS $d, $m)>;

  // A register that a value only passes through.
  def : Peephole<(seq (tMOV $t, $m), (tSTRsp $t, $n, $v)), (tSTRsp $m, $n, $v)>;
  def : Peephole<(seq (tLDRsp $t, $n, $v), (tMOV $d, $t)), (tLDRsp $d, $n, $v)>;
  foreach op = [tAND, tORR, tEOR, tMUL] in
    def : Peephole<(seq (op $t, $n, $d), (tMOV $d, $t)), (op $d, $d, $n), [(setne $d, $t)]>;

  // A step after an access to a word makes that a list of one.
  let Alignment = 4, AltersFlags = true in {
    def : Peephole<(seq (tLDR $d, $n, 0), (tADDi3 $n, $n, 4)), (tLDMupdate $n, (shl 1, $d)),
                   [(setne $d, $n)]>;
    def : Peephole<(seq (tSTR $d, $n, 0), (tADDi3 $n, $n, 4)), (tSTMupdate $n, (shl 1, $d)),
                   [(setne $d, $n)]>;
  }

  // The odd bytes of an address in the frame become the offset of its access.
  let AltersFlags = true in
    foreach op = [tLDRB, tLDRH, tSTRB, tSTRH] in
      def : Peephole<(seq (tADDi8 $at, $n, $v), (op $d, $at, 0)), (op $d, $n, $v)>;
}
