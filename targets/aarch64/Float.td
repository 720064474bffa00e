// Scalar floating point.

// Eight bits give a sign, a small exponent and four bits of fraction.
class FloatImm<ValueType type, int small, int large, int fractionAt>
    : TabulatedImm<8, (or (or (shl (srl $field, 7), !sub(type.Size, 1)),
                              (select (and $field, 64), small, large)),
                          (shl (and $field, 63), fractionAt))> {
  let FloatType = type;
}

class FloatZero<ValueType type> : TabulatedImm<0, (node $field)> {
  let FloatType = type;
}

class Precision<string suffix, RegisterClass fpr, Width integer, Operand constant, Operand zero> {
  string Suffix = suffix;
  RegisterClass FPR = fpr;
  // The integer of the same size.
  Width Integer = integer;
  bits<2> Type = {0, integer.sf};
  Operand Constant = constant;
  Operand Zero = zero;
}

def float_imm32 : FloatImm<f32, 0x3e000000, 0x40000000, 19>;
def float_imm64 : FloatImm<f64, 0x3fc0000000000000, 0x4000000000000000, 48>;
def float_zero32 : FloatZero<f32>;
def float_zero64 : FloatZero<f64>;
def Single : Precision<"S", FPR32, Word, float_imm32, float_zero32>;
def Double : Precision<"D", FPR64, DoubleWord, float_imm64, float_zero64>;

class FloatOf<string name, Precision p> { Instruction I = !cast<Instruction>(name # p.Suffix); }

// `body` is bits 20 to 10.
class FloatInst<Precision p, dag results, dag operands, string syntax, list<dag> pattern = []>
    : A64<results, operands, syntax, pattern> {
  bits<5> m;
  bits<11> body;
  let Inst = {0b00011110, p.Type{1-0}, 1, body, n, d};
  let Sched = WriteFloat;
}

class FloatUnary<Precision p, string name, bits<6> opcode, list<SDNode> ops,
                 RegisterClass result = p.FPR>
    : FloatInst<p, (outs result:$d), (ins p.FPR:$n), name#"\t$d, $n",
                !foreach(op, ops, (set $d, (op $n)))> {
  let body = {opcode, 0b10000};
}

class FloatBinary<Precision p, string name, bits<4> opcode, list<dag> values>
    : FloatInst<p, (outs p.FPR:$d), (ins p.FPR:$n, p.FPR:$m), name#"\t$d, $n, $m",
                !foreach(value, values, (set $d, value))> {
  let body = {m, opcode, 0b10};
}

class Fused<Precision p, string name, bits<2> opcode, dag factor, dag addend>
    : FloatInst<p, (outs p.FPR:$d), (ins p.FPR:$n, p.FPR:$m, p.FPR:$a), name#"\t$d, $n, $m, $a",
                [(set $d, (fma factor, $m, addend))]> {
  bits<5> a;
  let Inst{24} = 1;
  let Inst{21} = opcode{1};
  let body = {m, opcode{0}, a};
}

// One that `signals` raises an exception for any NaN.
multiclass FloatCompare<Precision p, string name, bit signals> {
  let Defs = [NZCV] in {
    def NAME#p.Suffix : FloatInst<p, (outs), (ins p.FPR:$n, p.FPR:$m), name#"\t$n, $m"> {
      let body = {m, 0b001000};
      let d = {signals, 0b0000};
    }
    let body = 0b00000001000, d = {signals, 0b1000} in
      def zero#p.Suffix : FloatInst<p, (outs), (ins p.FPR:$n), name#"\t$n, #0.0">;
  }
  def : Alias<(ins p.FPR:$n), name#"\t$n, #0", (FloatOf<NAME#"zero", p>.I $n)>;
}

// As `ccmp` is for integers.
class FloatChain<Precision p, string name, bit signals>
    : FloatInst<p, (outs), (ins p.FPR:$n, p.FPR:$m, uimm4:$flags, cond:$cc),
                name#"\t$n, $m, #$flags, $cc"> {
  bits<4> flags;
  bits<4> cc;
  let body = {m, cc, 0b01};
  let d = {signals, flags};
  let Defs = [NZCV];
  let Uses = [NZCV];
}

// The conditions that hold after a comparison. The two that need more are expanded.
defvar FloatTests = [(setfoeq EQ), (setfogt GT), (setfoge GE), (setfolt MI), (setfole LS),
                     (setford VC),
                     (setfune NE), (setfugt HI), (setfuge PL), (setfult LT), (setfule LE),
                     (setfuno VS)];

foreach p = [Single, Double] in {
  def FMOV#p.Suffix : FloatUnary<p, "fmov", 0b000000, []>;
  def FABS#p.Suffix : FloatUnary<p, "fabs", 0b000001, [fabs]>;
  def FNEG#p.Suffix : FloatUnary<p, "fneg", 0b000010, [fneg]>;
  def FRINTN#p.Suffix : FloatUnary<p, "frintn", 0b001000, [froundeven]>;
  def FRINTP#p.Suffix : FloatUnary<p, "frintp", 0b001001, [fceil]>;
  def FRINTM#p.Suffix : FloatUnary<p, "frintm", 0b001010, [ffloor]>;
  def FRINTZ#p.Suffix : FloatUnary<p, "frintz", 0b001011, [ftrunc]>;
  def FRINTA#p.Suffix : FloatUnary<p, "frinta", 0b001100, [fround]>;
  def FRINTX#p.Suffix : FloatUnary<p, "frintx", 0b001110, [frint]>;
  def FRINTI#p.Suffix : FloatUnary<p, "frinti", 0b001111, [fnearbyint]>;

  def FMUL#p.Suffix : FloatBinary<p, "fmul", 0b0000, [(fmul $n, $m)]>;
  def FADD#p.Suffix : FloatBinary<p, "fadd", 0b0010, [(fadd $n, $m)]>;
  def FSUB#p.Suffix : FloatBinary<p, "fsub", 0b0011, [(fsub $n, $m)]>;
  def FMAX#p.Suffix : FloatBinary<p, "fmax", 0b0100, []>;
  def FMIN#p.Suffix : FloatBinary<p, "fmin", 0b0101, []>;
  def FMAXNM#p.Suffix : FloatBinary<p, "fmaxnm", 0b0110, [(fmaxnum $n, $m)]>;
  def FMINNM#p.Suffix : FloatBinary<p, "fminnm", 0b0111, [(fminnum $n, $m)]>;
  def FNMUL#p.Suffix : FloatBinary<p, "fnmul", 0b1000, [(fneg (fmul $n, $m))]>;
  def FMADD#p.Suffix : Fused<p, "fmadd", 0b00, (node $n), (node $a)>;
  def FMSUB#p.Suffix : Fused<p, "fmsub", 0b01, (fneg $n), (node $a)>;
  def FNMADD#p.Suffix : Fused<p, "fnmadd", 0b10, (fneg $n), (fneg $a)>;
  def FNMSUB#p.Suffix : Fused<p, "fnmsub", 0b11, (node $n), (fneg $a)>;
  let Sched = WriteFloatDiv in {
    def FDIV#p.Suffix : FloatBinary<p, "fdiv", 0b0001, [(fdiv $n, $m)]>;
    def FSQRT#p.Suffix : FloatUnary<p, "fsqrt", 0b000011, [fsqrt]>;
  }

  def FMOVimm#p.Suffix
      : FloatInst<p, (outs p.FPR:$d), (ins p.Constant:$v), "fmov\t$d, #$v", [(set $d, $v)]> {
    bits<8> v;
    let body = {v, 0b100};
    let n = 0;
  }

  defm FCMP : FloatCompare<p, "fcmp", 0>;
  defm FCMPE : FloatCompare<p, "fcmpe", 1>;
  def FCCMP#p.Suffix : FloatChain<p, "fccmp", 0>;
  def FCCMPE#p.Suffix : FloatChain<p, "fccmpe", 1>;
  foreach test = FloatTests in {
    defvar op = !getdagop<SDNode>(test);
    defvar holds = !getdagarg<Condition>(test, 0);
    def : OperandPat<(op p.FPR:$n, p.FPR:$m), (seq (FloatOf<"FCMP", p>.I $n, $m), holds)>;
    def : OperandPat<(op p.FPR:$n, p.Zero:$zero), (seq (FloatOf<"FCMPzero", p>.I $n), holds)>;
  }

  def FCSEL#p.Suffix : FloatInst<p, (outs p.FPR:$d), (ins p.FPR:$n, p.FPR:$m, cond:$cc),
                                 "fcsel\t$d, $n, $m, $cc", [(set $d, (select $cc, $n, $m))]> {
    bits<4> cc;
    let body = {m, cc, 0b11};
    let Uses = [NZCV];
  }
  def : Pat<(select GPR32:$c, p.FPR:$n, p.FPR:$m),
            (seq (CMPriW $c, (Low12 0)), (FloatOf<"FCSEL", p>.I $n, $m, NE))>;
}

def MOVV : A64<(outs Vector:$d), (ins Vector:$n), "mov\t$d.16b, $n.16b">, SpecialCase {
  let Inst = {0b01001110101, n, 0b000111, n, d};
  let Sched = WriteFloat;
}
