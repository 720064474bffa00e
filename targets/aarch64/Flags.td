// Arithmetic that sets the flags or reads the carry. Only assembly uses it.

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
