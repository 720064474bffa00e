// Data processing: addition, subtraction and logic with a flexible second operand.

class Opcode<bits<4> arm, bits<4> thumb> {
  bits<4> Arm = arm;
  bits<4> Thumb = thumb;
}

class DataProcessing<Isa isa, string name, Opcode opcode, dag results, dag first, string rest,
                     list<dag> pattern = []>
    : Flagging<isa, name, results, !con(first, (ins OperandIn<isa, "second">.O:$m)), rest#"$m",
               pattern> {
  bits<15> m;
  let Arm = {0b00, m{12}, opcode.Arm{3-0}, s, n, d, m{11-0}};
  let Thumb = {0b111, m{14-11}, opcode.Thumb{3-0}, s, n, 0, m{10-8}, d, m{7-0}};
}

// `value` is in terms of `GPR:$n` and the second operand `$m`.
multiclass Binary<Isa isa, string name, Opcode opcode, dag value,
                  RegisterClass first = isa.Regs> {
  def NAME : DataProcessing<isa, name, opcode, (outs isa.Regs:$d), (ins first:$n), "$d, $n, ",
                            [(set $d, value)]>;
  defvar self = !cast<Instruction>(NAME);
  def : Pat<(select cond:$cc, value, GPR:$other), (otherwise (self $n, $m, $cc), $other)>;
  def : Pat<(select cond:$cc, GPR:$other, value),
            (otherwise (self $n, $m, (opposite $cc)), $other)>;
}

class WithCarry<Isa isa, string name, Opcode opcode>
    : DataProcessing<isa, name, opcode, (outs isa.Regs:$d), (ins isa.Regs:$n), "$d, $n, "> {
  let Uses = [CPSR];
}

defvar AddCode = Opcode<0b0100, 0b1000>;
defvar SubCode = Opcode<0b0010, 0b1101>;

foreach isa = Isas in {
  defvar second = OperandIn<isa, "second">.O;
  defvar number = AlternativeIn<isa, "Number">.A;
  defm isa.Prefix#"ADD" : Binary<isa, "add", AddCode, (add GPR:$n, second:$m), isa.Bases>;
  defm isa.Prefix#"SUB" : Binary<isa, "sub", SubCode, (sub GPR:$n, second:$m), isa.Bases>;
  defm isa.Prefix#"RSB" : Binary<isa, "rsb", Opcode<0b0011, 0b1110>, (sub second:$m, GPR:$n)>;
  defm isa.Prefix#"AND" : Binary<isa, "and", Opcode<0b0000, 0b0000>, (and GPR:$n, second:$m)>;
  defm isa.Prefix#"EOR" : Binary<isa, "eor", Opcode<0b0001, 0b0100>, (xor GPR:$n, second:$m)>;
  defm isa.Prefix#"ORR" : Binary<isa, "orr", Opcode<0b1100, 0b0010>, (or GPR:$n, second:$m)>;
  defm isa.Prefix#"BIC" : Binary<isa, "bic", Opcode<0b1110, 0b0001>, (and GPR:$n, (not second:$m))>;
  def : Pat<(add GPR:$n, imm:$v), (In<isa, "SUB">.I $n, (number (u32 (ineg $v))))>;
  def : Pat<(and GPR:$n, imm:$v), (In<isa, "BIC">.I $n, (number (u32 (not $v))))>;

  let n = !if(isa.T, 15, 0) in
    def isa.Prefix#"MVN" : DataProcessing<isa, "mvn", Opcode<0b1111, 0b0011>, (outs isa.Regs:$d),
                                          (ins), "$d, ", [(set $d, (not $m))]>;

  def isa.Prefix#"ADC" : WithCarry<isa, "adc", Opcode<0b0101, 0b1010>>;
  def isa.Prefix#"SBC" : WithCarry<isa, "sbc", Opcode<0b0110, 0b1011>>;
}

defm t2ORN : Binary<T32, "orn", Opcode<0, 0b0011>, (or GPR:$n, (not t2second:$m))>;
def : Pat<(or GPR:$n, imm:$v), (t2ORN $n, (t2Number (u32 (not $v))))>;
def RSC : WithCarry<A32, "rsc", Opcode<0b0111, 0>>;

class TwelveBits<string name, bits<4> opcode, RegisterClass result, RegisterClass first>
    : Core<T32, (outs result:$d), (ins first:$n, uimm12:$v), name#"$p\t$d, $n, #$v"> {
  bits<12> v;
  let Thumb = {0b11110, v{11}, 0b10, opcode, n, 0, v{10-8}, d, v{7-0}};
}
def t2ADDW : TwelveBits<"addw", 0b0000, GPR, AnyGPR>;
def t2SUBW : TwelveBits<"subw", 0b1010, GPR, AnyGPR>;
def : Pat<(add GPR:$n, uimm12:$v), (t2ADDW $n, $v)>;
def : Pat<(add GPR:$n, imm:$v), (t2SUBW $n, (ineg $v))>;

// In Thumb-2, the stack pointer can be a result only where it is the first operand too.
def t2ADDsp : DataProcessing<T32, "add", AddCode, (outs Stack:$d), (ins Stack:$n), "$d, $n, ">;
def t2SUBsp : DataProcessing<T32, "sub", SubCode, (outs Stack:$d), (ins Stack:$n), "$d, $n, ">;
def t2ADDWsp : TwelveBits<"addw", 0b0000, Stack, Stack>;
def t2SUBWsp : TwelveBits<"subw", 0b1010, Stack, Stack>;
