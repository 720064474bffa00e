// Arithmetic that sets the flags or reads the carry, for wide and checked operations.

class WithCarry<Width w, string name, bits<2> opcode>
    : A64<(outs w.GPR:$d), (ins w.GPR:$n, w.GPR:$m), name#"\t$d, $n, $m"> {
  bits<5> m;
  let Inst = {w.sf, opcode, 0b11010000, m, 0b000000, n, d};
  let Uses = [NZCV];
}

// Compares if the condition holds, and otherwise sets the flags to a constant.
class Chain<Width w, string name, bit subtracts, Operand second, bit isConstant>
    : A64<(outs), (ins w.GPR:$n, second:$m, uimm4:$flags, cond:$cc),
          name#"\t$n, "#!if(isConstant, "#", "")#"$m, #$flags, $cc"> {
  bits<5> m;
  bits<4> flags;
  bits<4> cc;
  let Inst = {w.sf, subtracts, 0b111010010, m, cc, isConstant, 0, n, 0, flags};
  let Uses = [NZCV];
}

foreach w = Widths in {
  def ADC#w.Suffix : WithCarry<w, "adc", 0b00>;
  def SBC#w.Suffix : WithCarry<w, "sbc", 0b10>;

  let Defs = [NZCV] in {
    defm ADDS : AddSub<w, "adds", 0b01, add>;
    defm SUBS : AddSub<w, "subs", 0b11, sub>;
    def ADCS#w.Suffix : WithCarry<w, "adcs", 0b01>;
    def SBCS#w.Suffix : WithCarry<w, "sbcs", 0b11>;
    def ANDSrs#w.Suffix : LogicalRegister<w, "ands", 0b11, 0, []>;
    def ANDSrn#w.Suffix : LogicalRegister<w, "bics", 0b11, 1, []>;
    def ANDSri#w.Suffix : LogicalImmediate<w, w.GPR, "ands", 0b11, []>;

    def CCMPrr#w.Suffix : Chain<w, "ccmp", 1, w.GPR, false>;
    def CCMPri#w.Suffix : Chain<w, "ccmp", 1, uimm5, true>;
    def CCMNrr#w.Suffix : Chain<w, "ccmn", 0, w.GPR, false>;
    def CCMNri#w.Suffix : Chain<w, "ccmn", 0, uimm5, true>;
  }
}

// Whatever makes HS hold has set C, so it can be the carry into an addition. A subtraction clears C
// when it borrows, which is LO.
def carry : OneOf<[HS]>;
def borrow : OneOf<[LO]>;

multiclass Overflows<Width w, Operand second, Instruction adds, Instruction subs> {
  defvar sum = (provides (add $n, $m), (adds $n, $m));
  defvar difference = (provides (sub $n, $m), (subs $n, $m));
  def : OperandPat<(uaddo w.GPR:$n, second:$m), (seq sum, HS)>;
  def : OperandPat<(saddo w.GPR:$n, second:$m), (seq sum, VS)>;
  def : OperandPat<(usubo w.GPR:$n, second:$m), (seq difference, LO)>;
  def : OperandPat<(ssubo w.GPR:$n, second:$m), (seq difference, VS)>;
}

foreach w = Widths in {
  defm : Overflows<w, arith_imm, Of<"ADDSri", w>.I, Of<"SUBSri", w>.I>;
  defm : Overflows<w, OperandOf<"shifted", w>.O, Of<"ADDSrs", w>.I, Of<"SUBSrs", w>.I>;
}

defvar AddOn = (provides (add_carry $n, $m, $c), (ADCSX $n, $m));
defvar SubtractOn = (provides (sub_borrow $n, $m, $c), (SBCSX $n, $m));
def : Pat<(add_carry GPR64:$n, GPR64:$m, carry:$c), (seq $c, (ADCX $n, $m))>;
def : Pat<(sub_borrow GPR64:$n, GPR64:$m, borrow:$c), (seq $c, (SBCX $n, $m))>;
def : OperandPat<(carry_out GPR64:$n, GPR64:$m, carry:$c), (seq $c, AddOn, HS)>;
def : OperandPat<(borrow_out GPR64:$n, GPR64:$m, borrow:$c), (seq $c, SubtractOn, LO)>;
def : OperandPat<(less_borrow GPR64:$n, GPR64:$m, borrow:$c), (seq $c, SubtractOn, LT)>;
