// Scalar floating-point arithmetic. Its semantics round to the nearest and record no exceptions.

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

// What differs between the S and the D form of an instruction. `sz` picks from a list of both.
class Precision<string suffix, RegisterClass fpr, Width integer, int fraction, Operand constant,
                Operand zero> {
  string Suffix = suffix;
  RegisterClass FPR = fpr;
  // The integer of the same size.
  Width Integer = integer;
  int sz = integer.sf;
  bits<2> Type = {0, sz};
  // The highest bit of the fraction, which a signalling NaN lacks.
  int QuietBit = !sub(fraction, 1);
  Operand Constant = constant;
  Operand Zero = zero;
}

def float_imm32 : FloatImm<f32, 0x3e000000, 0x40000000, 19>;
def float_imm64 : FloatImm<f64, 0x3fc0000000000000, 0x4000000000000000, 48>;
def float_zero32 : FloatZero<f32>;
def float_zero64 : FloatZero<f64>;
def Single : Precision<"S", FPR32, Word, 23, float_imm32, float_zero32>;
def Double : Precision<"D", FPR64, DoubleWord, 52, float_imm64, float_zero64>;
defvar Precisions = [Single, Double];

// `body` is bits 20 to 10.
class FloatInst<Precision p, dag results, dag operands, string syntax, list<dag> pattern = []>
    : A64<results, operands, syntax, pattern> {
  bits<5> m;
  bits<11> body;
  let Inst = {0b00011110, p.Type{1-0}, 1, body, n, d};
  let Sched = WriteFloat;
}

class FloatUnary<Precision p, string name, bits<6> opcode, dag value, RegisterClass result = p.FPR>
    : FloatInst<p, (outs result:$d), (ins p.FPR:$n), name#"\t$d, $n"> {
  let body = {opcode, 0b10000};
  let Semantics = [(set $d, value)];
}

class FloatBinary<Precision p, string name, bits<4> opcode, dag value>
    : FloatInst<p, (outs p.FPR:$d), (ins p.FPR:$n, p.FPR:$m), name#"\t$d, $n, $m"> {
  let body = {m, opcode, 0b10};
  let Semantics = [(set $d, value)];
}

class IsSignalling<Precision p>
    : PatFrag<(ops node:$x), (and (is_nan $x), (not (bit_of $x, p.QuietBit)))>;

class Extreme<Precision p, string name, bits<4> opcode, PatFrag choose, PatFrag spoils>
    : FloatBinary<p, name, opcode, (Choose<choose, spoils> $n, $m)> {
  let isSelected = false;
}

class Fused<Precision p, string name, bits<2> opcode, dag factor, dag addend>
    : FloatInst<p, (outs p.FPR:$d), (ins p.FPR:$n, p.FPR:$m, p.FPR:$a), name#"\t$d, $n, $m, $a",
                [(set $d, (fma factor, $m, addend))]> {
  bits<5> a;
  let Inst{24} = 1;
  let Inst{21} = opcode{1};
  let body = {m, opcode{0}, a};
}

foreach p = Precisions in {
  def FMOV#p.Suffix : FloatUnary<p, "fmov", 0b000000, (node $n)>;
  def FABS#p.Suffix : FloatUnary<p, "fabs", 0b000001, (fabs $n)>;
  def FNEG#p.Suffix : FloatUnary<p, "fneg", 0b000010, (fneg $n)>;
  def FRINTN#p.Suffix : FloatUnary<p, "frintn", 0b001000, (froundeven $n)>;
  def FRINTP#p.Suffix : FloatUnary<p, "frintp", 0b001001, (fceil $n)>;
  def FRINTM#p.Suffix : FloatUnary<p, "frintm", 0b001010, (ffloor $n)>;
  def FRINTZ#p.Suffix : FloatUnary<p, "frintz", 0b001011, (ftrunc $n)>;
  def FRINTA#p.Suffix : FloatUnary<p, "frinta", 0b001100, (fround $n)>;
  def FRINTX#p.Suffix : FloatUnary<p, "frintx", 0b001110, (frint $n)>;
  def FRINTI#p.Suffix : FloatUnary<p, "frinti", 0b001111, (fnearbyint $n)>;

  def FMUL#p.Suffix : FloatBinary<p, "fmul", 0b0000, (fmul $n, $m)>;
  def FADD#p.Suffix : FloatBinary<p, "fadd", 0b0010, (fadd $n, $m)>;
  def FSUB#p.Suffix : FloatBinary<p, "fsub", 0b0011, (fsub $n, $m)>;
  def FMAX#p.Suffix : Extreme<p, "fmax", 0b0100, greater, is_nan>;
  def FMIN#p.Suffix : Extreme<p, "fmin", 0b0101, lesser, is_nan>;
  let Pattern = [(set $d, (fmaxnum $n, $m))] in
    def FMAXNM#p.Suffix : Extreme<p, "fmaxnm", 0b0110, greater, IsSignalling<p>>;
  let Pattern = [(set $d, (fminnum $n, $m))] in
    def FMINNM#p.Suffix : Extreme<p, "fminnm", 0b0111, lesser, IsSignalling<p>>;
  def FNMUL#p.Suffix : FloatBinary<p, "fnmul", 0b1000, (fneg (fmul $n, $m))>;
  def : Pat<(fmul (fneg p.FPR:$n), p.FPR:$m), (!cast<Instruction>("FNMUL"#p.Suffix) $n, $m)>;
  def FMADD#p.Suffix : Fused<p, "fmadd", 0b00, (node $n), (node $a)>;
  def FMSUB#p.Suffix : Fused<p, "fmsub", 0b01, (fneg $n), (node $a)>;
  def FNMADD#p.Suffix : Fused<p, "fnmadd", 0b10, (fneg $n), (fneg $a)>;
  def FNMSUB#p.Suffix : Fused<p, "fnmsub", 0b11, (node $n), (fneg $a)>;
  let Sched = WriteFloatDiv in {
    def FDIV#p.Suffix : FloatBinary<p, "fdiv", 0b0001, (fdiv $n, $m)>;
    def FSQRT#p.Suffix : FloatUnary<p, "fsqrt", 0b000011, (fsqrt $n)>;
  }

  def FMOVimm#p.Suffix
      : FloatInst<p, (outs p.FPR:$d), (ins p.Constant:$v), "fmov\t$d, #$v", [(set $d, $v)]> {
    bits<8> v;
    let body = {v, 0b100};
    let n = 0;
  }
}

def MOVV : A64<(outs Vector:$d), (ins Vector:$n), "mov\t$d.16b, $n.16b">, SpecialCase {
  let Inst = {0b01001110101, n, 0b000111, n, d};
  let Semantics = [(set $d, $n)];
  let Sched = WriteFloat;
}
