// Arithmetic that sets the flags or reads the carry, for wide and checked operations.

class WithCarry<Width w, string name, bits<2> opcode, list<dag> semantics>
    : A64<(outs w.GPR:$d), (ins w.GPR:$n, w.GPR:$m), name#"\t$d, $n, $m"> {
  bits<5> m;
  let Inst = {w.sf, opcode, 0b11010000, m, 0b000000, n, d};
  let Semantics = semantics;
}

// Compares if the condition holds, and otherwise sets the flags to a constant.
class Chain<Width w, string name, bit subtracts, Operand second, bit isConstant>
    : A64<(outs), (ins w.GPR:$n, second:$m, uimm4:$flags, cond:$cc),
          name#"\t$n, "#!if(isConstant, "#", "")#"$m, #$flags, $cc"> {
  Operand Second = second;
  bits<5> m;
  bits<4> flags;
  bits<4> cc;
  let Inst = {w.sf, subtracts, 0b111010010, m, cc, isConstant, 0, n, 0, flags};
  let Semantics = [(when $cc, !if(subtracts, (sub_flags $n, $m), (add_flags $n, $m))),
                   (when (not $cc), (set AllFlags, $flags))];
}

def set_and_test : PatFrag<(ops node:$to, node:$x), (seq (set $to, $x), (logic_flags $x))>;

let isSelected = false in
  foreach w = Widths in {
    defvar sum = (set $d, (add_carry $n, $m, CF));
    defvar difference = (set $d, (sub_borrow $n, $m, (not CF)));
    def ADC#w.Suffix : WithCarry<w, "adc", 0b00, [sum]>;
    def SBC#w.Suffix : WithCarry<w, "sbc", 0b10, [difference]>;
    def ADCS#w.Suffix : WithCarry<w, "adcs", 0b01, [sum, (add_carry_flags $n, $m, CF)]>;
    def SBCS#w.Suffix
        : WithCarry<w, "sbcs", 0b11, [difference, (sub_borrow_flags $n, $m, (not CF))]>;

    let Semantics = [(set $d, (add $n, $m)), (add_flags $n, $m)] in
      defm ADDS : AddSub<w, "adds", 0b01>;
    let Semantics = [(set $d, (sub $n, $m)), (sub_flags $n, $m)] in
      defm SUBS : AddSub<w, "subs", 0b11>;
    let Semantics = [(set_and_test $d, (and $n, $m))] in
      def ANDSrs#w.Suffix : LogicalRegister<w, "ands", 0b11, 0>;
    let Semantics = [(set_and_test $d, (and $n, (not $m)))] in
      def ANDSrn#w.Suffix : LogicalRegister<w, "bics", 0b11, 1>;
    let Semantics = [(set_and_test $d, (and $n, $v))] in
      def ANDSri#w.Suffix : LogicalImmediate<w, w.GPR, "ands", 0b11>;

    def CCMPrr#w.Suffix : Chain<w, "ccmp", 1, w.GPR, false>;
    def CCMPri#w.Suffix : Chain<w, "ccmp", 1, uimm5, true>;
    def CCMNrr#w.Suffix : Chain<w, "ccmn", 0, w.GPR, false>;
    def CCMNri#w.Suffix : Chain<w, "ccmn", 0, uimm5, true>;
  }
defvar ADDSri = [ADDSriW, ADDSriX];
defvar ADDSrs = [ADDSrsW, ADDSrsX];
defvar ADDSrx = [ADDSrxW, ADDSrxX];
defvar SUBSri = [SUBSriW, SUBSriX];
defvar SUBSrs = [SUBSrsW, SUBSrsX];
defvar ANDSrs = [ANDSrsW, ANDSrsX];
defvar SBC = [SBCW, SBCX];
defvar SBCS = [SBCSW, SBCSX];

// Whatever makes HS hold has set C, so it can be the carry into an addition. A subtraction clears C
// when it borrows, which is LO.
def carry : OneOf<[HS]>;
def borrow : OneOf<[LO]>;

multiclass Checked<Width w, Operand second, Instruction adds, Instruction subs> {
  defvar sum = (provides (add $n, $m), (adds $n, $m));
  defvar difference = (provides (sub $n, $m), (subs $n, $m));
  def : OperandPat<(uaddo w.GPR:$n, second:$m), (seq sum, HS)>;
  def : OperandPat<(saddo w.GPR:$n, second:$m), (seq sum, VS)>;
  def : OperandPat<(usubo w.GPR:$n, second:$m), (seq difference, LO)>;
  def : OperandPat<(ssubo w.GPR:$n, second:$m), (seq difference, VS)>;
}

foreach w = Widths in {
  defm : Checked<w, arith_imm, ADDSri[w.sf], SUBSri[w.sf]>;
  defm : Checked<w, shifted[w.sf], ADDSrs[w.sf], SUBSrs[w.sf]>;
}

defvar AddOn = (provides (add_carry $n, $m, $c), (ADCSX $n, $m));
defvar SubtractOn = (provides (sub_borrow $n, $m, $c), (SBCSX $n, $m));
def : Pat<(add_carry GPR64:$n, GPR64:$m, carry:$c), (seq $c, (ADCX $n, $m))>;
def : Pat<(sub_borrow GPR64:$n, GPR64:$m, borrow:$c), (seq $c, (SBCX $n, $m))>;
def : OperandPat<(carry_out GPR64:$n, GPR64:$m, carry:$c), (seq $c, AddOn, HS)>;
def : OperandPat<(borrow_out GPR64:$n, GPR64:$m, borrow:$c), (seq $c, SubtractOn, LO)>;
def : OperandPat<(less_borrow GPR64:$n, GPR64:$m, borrow:$c), (seq $c, SubtractOn, LT)>;

// Two conditions in one. The second comparison is made only if the first leaves the outcome open,
// and otherwise the flags become those with which the second `fails`, or `holds`.
multiclass ChainedTest<SDNode op, Condition outcome, int fails, int holds> {
  foreach w = Widths in
    foreach chain = [[CCMPrrW, CCMPrrX][w.sf], [CCMPriW, CCMPriX][w.sf]] in {
      defvar test = (op w.GPR:$n, chain.Second:$m);
      def : OperandPat<(and cond:$first, test), (seq (chain $n, $m, fails, $first), outcome)>;
      def : OperandPat<(or cond:$first, test),
                       (seq (chain $n, $m, holds, (opposite $first)), outcome)>;
    }
}
defm : ChainedTest<seteq, EQ, 0, 4>;
defm : ChainedTest<setne, NE, 4, 0>;
defm : ChainedTest<setlt, LT, 0, 8>;
defm : ChainedTest<setgt, GT, 4, 0>;
defm : ChainedTest<setult, LO, 2, 0>;
defm : ChainedTest<setugt, HI, 0, 2>;
