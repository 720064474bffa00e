// Comparisons and carries in Thumb-1. Only a branch has a condition, so a choice skips a move.

// A test of bits that a shift by `left` leaves in the register, or at its top.
multiclass ShiftedTest<Condition clear, Condition any, dag left> {
  def : OperandPat<(seteq (and Low:$n, imm:$mask), 0), (seq (tLSLi $n, left), clear)>;
  def : OperandPat<(setne (and Low:$n, imm:$mask), 0), (seq (tLSLi $n, left), any)>;
}

let Predicates = Thumb1 in {
  foreach test = IntegerTests in {
    def : OperandPat<(test.Op Low:$n, Low:$m), (seq (tCMP $n, $m), test.Direct)>;
    def : OperandPat<(test.Op Low:$n, uimm8:$v), (seq (tCMPi $n, $v), test.Direct)>;
    // Adding its negation sets the same flags as comparing with a number.
    let When = [(setlt $v, 0)] in
      def : OperandPat<(test.Op Low:$n, imm:$v), (seq (tADDi3 $n, (ineg $v)), test.Direct)>;
    if !eq(test.Direct, test.Swapped) then
      def : OperandPat<(test.Op (and Low:$n, Low:$m), 0), (seq (tTST $n, $m), test.Direct)>;
  }
  let When = [IsLowMask] in defm : ShiftedTest<EQ, NE, (sub 32, (ctpop $mask))>;
  let When = [(seteq (ctpop $mask), 1)] in defm : ShiftedTest<PL, MI, (sub 31, (cttz $mask))>;

  def : OperandPat<(and Low:$n, 1), (seq (tLSLi $n, 31), NE)>;
  def : OperandPat<(setlt (shl Low:$n, amount:$by), 0), (seq (tLSLi $n, $by), MI)>;
  def : OperandPat<(setge (shl Low:$n, amount:$by), 0), (seq (tLSLi $n, $by), PL)>;
  def : Pat<(brcond Low:$c, thumb_near:$to), (seq (tCMPi $c, 0), (tBcc NE, $to))>;

  defvar move = (otherwise (tMOVS $no), $yes);
  def : Pat<(select cond:$cc, Low:$yes, Low:$no), (seq (tBcc $cc, 4), move)>;
  def : Pat<(select cond:$cc, Low:$no, Low:$yes), (seq (tBcc (opposite $cc), 4), move)>;
  defvar small = (otherwise (tMOVi $v), $x);
  def : Pat<(select cond:$cc, Low:$x, uimm8:$v), (seq (tBcc $cc, 4), small)>;
  def : Pat<(select cond:$cc, uimm8:$v, Low:$x), (seq (tBcc (opposite $cc), 4), small)>;
  defvar retested = (seq (tCMPi $c, 0), (tBcc NE, 4), move);
  def : Pat<(select Low:$c, Low:$yes, Low:$no), retested>;
  // There may be too few registers for a wide comparison and a choice at once.
  let AddedComplexity = 8 in
    foreach wide = [carry_out, borrow_out, less_borrow] in
      def : Pat<(select (wide ?, ?, ?):$c, Low:$yes, Low:$no), retested>;

  // A condition as a number. Some need no branch, since they end up in the carry.
  def : Pat<(i32 cond:$cc), (seq (tBcc $cc, 4), (otherwise (tMOVi 0), 1))>;
  def : Pat<(xor (i32 cond:$cc), 1), (seq (tBcc $cc, 4), (otherwise (tMOVi 1), 0))>;
  let AddedComplexity = 1 in {
    def : Pat<(seteq Low:$n, 0), (seq (set $negated, (tNEG $n)), (tADC $negated, $n))>;
    def : Pat<(setne Low:$n, 0), (seq (set $less, (tSUBi3 $n, 1)), (tSBC $n, $less))>;
    def : Pat<(setlt Low:$n, 0), (tLSRi $n, 31)>;
  }

  // Wide and checked arithmetic, as in `Carries.td`.
  defvar adds = (provides (add $n, $m), (tADDr $n, $m));
  defvar subs = (provides (sub $n, $m), (tSUBr $n, $m));
  defvar adcs = (provides (add_carry $n, $m, $c), (tADC $n, $m));
  defvar sbcs = (provides (sub_borrow $n, $m, $c), (tSBC $n, $m));

  def : OperandPat<(uaddo Low:$n, Low:$m), (seq adds, HS)>;
  def : OperandPat<(uaddo Low:$n, uimm3:$m), (seq (provides (add $n, $m), (tADDi3 $n, $m)), HS)>;
  def : OperandPat<(saddo Low:$n, Low:$m), (seq adds, VS)>;
  def : OperandPat<(usubo Low:$n, Low:$m), (seq subs, LO)>;
  def : OperandPat<(ssubo Low:$n, Low:$m), (seq subs, VS)>;

  def : Pat<(add_carry Low:$n, Low:$m, carry:$c), (seq $c, (tADC $n, $m))>;
  def : Pat<(sub_borrow Low:$n, Low:$m, borrow:$c), (seq $c, (tSBC $n, $m))>;
  def : OperandPat<(carry_out Low:$n, Low:$m, carry:$c), (seq $c, adcs, HS)>;
  def : OperandPat<(borrow_out Low:$n, Low:$m, borrow:$c), (seq $c, sbcs, LO)>;
  def : OperandPat<(less_borrow Low:$n, Low:$m, borrow:$c), (seq $c, sbcs, LT)>;
}
