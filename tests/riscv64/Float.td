// Floating-point arithmetic, comparisons and conversions.

class Rounding<string syntax, bits<3> mode> : Alternative<(ins), syntax> {
  bits<3> Bits = mode;
}
foreach mode = 0...4 in {
  defvar name = ["rne", "rtz", "rdn", "rup", "rmm"][mode];
  def !toupper(name) : Rounding<", "#name, mode>;
}
def Dynamic : Rounding<"", 0b111>;
def : Alias<(ins), ", dyn", (Dynamic)>;
let Default = Dynamic in def rounding : OneOf<[RNE, RTZ, RDN, RUP, RMM]>;

class Precision<ValueType type, RegisterClass rc, ValueType integer, string suffix,
                bits<2> format> {
  ValueType Type = type;
  RegisterClass RC = rc;
  ValueType Integer = integer;
  string Suffix = suffix;
  bits<2> Format = format;
}
def Single : Precision<f32, FPR32, i32, ".s", 0b00>;
def Double : Precision<f64, FPR64, i64, ".d", 0b01>;

// Where an operation has no `$b` or no rounding mode, that field tells it from others.
class FloatOp<Precision p, bits<5> operation, RegisterClass result, dag operands, string syntax,
              list<dag> pattern>
    : Wide<0b10100, (outs result:$d), operands, syntax, pattern> {
  bits<3> rm;
  let Inst{31-7} = {operation, p.Format{1-0}, b, a, rm, d};
  let Sched = WriteFloat;
}

class Rounded<Precision p, string name, bits<5> operation, SDNode op>
    : FloatOp<p, operation, p.RC, (ins p.RC:$a, p.RC:$b, rounding:$rm),
              name#p.Suffix#"\t$d, $a, $b$rm", [(set $d, (op $a, $b))]>;

class Exact<Precision p, string name, bits<5> operation, bits<3> minor, list<dag> pattern = [],
            RegisterClass result = p.RC>
    : FloatOp<p, operation, result, (ins p.RC:$a, p.RC:$b), name#p.Suffix#"\t$d, $a, $b", pattern> {
  let rm = minor;
}

class Fused<Precision p, string name, bits<2> signs, dag value>
    : Wide<{0b100, signs}, (outs p.RC:$d), (ins p.RC:$a, p.RC:$b, p.RC:$c, rounding:$rm),
           name#p.Suffix#"\t$d, $a, $b, $c$rm", [(set $d, value)]> {
  bits<5> c;
  bits<3> rm;
  let Inst{31-7} = {c, p.Format{1-0}, b, a, rm, d};
  let Sched = WriteFloat;
}

class RoundedUnary<Precision p, string name, bits<5> operation, bits<5> minor, RegisterClass to,
                   RegisterClass from, list<dag> pattern = []>
    : FloatOp<p, operation, to, (ins from:$a, rounding:$rm), name#"\t$d, $a$rm", pattern> {
  let b = minor;
}

class ExactUnary<Precision p, string name, bits<5> operation, bits<5> minor, RegisterClass to,
                 RegisterClass from, list<dag> pattern = []>
    : FloatOp<p, operation, to, (ins from:$a), name#"\t$d, $a", pattern> {
  let b = minor;
  let rm = 0;
}

multiclass FloatInstructions<Precision p> {
  defvar rc = p.RC;
  def FADD#NAME : Rounded<p, "fadd", 0b00000, fadd>;
  def FSUB#NAME : Rounded<p, "fsub", 0b00001, fsub>;
  def FMUL#NAME : Rounded<p, "fmul", 0b00010, fmul>;
  let Sched = WriteFloatDiv in {
    def FDIV#NAME : Rounded<p, "fdiv", 0b00011, fdiv>;
    def FSQRT#NAME : RoundedUnary<p, "fsqrt"#p.Suffix, 0b01011, 0, rc, rc, [(set $d, (fsqrt $a))]>;
  }
  def FMIN#NAME : Exact<p, "fmin", 0b00101, 0b000, [(set $d, (fminnum $a, $b))]>;
  def FMAX#NAME : Exact<p, "fmax", 0b00101, 0b001, [(set $d, (fmaxnum $a, $b))]>;

  def FMADD#NAME : Fused<p, "fmadd", 0b00, (fma $a, $b, $c)>;
  def FMSUB#NAME : Fused<p, "fmsub", 0b01, (fma $a, $b, (fneg $c))>;
  def FNMSUB#NAME : Fused<p, "fnmsub", 0b10, (fma (fneg $a), $b, $c)>;
  def FNMADD#NAME : Fused<p, "fnmadd", 0b11, (fma (fneg $a), $b, (fneg $c))>;

  // These take their sign from `$b`, from its opposite, and from both operands.
  def FSGNJ#NAME : Exact<p, "fsgnj", 0b00100, 0b000, [(set $d, (fcopysign $a, $b))]>;
  def FSGNJN#NAME : Exact<p, "fsgnjn", 0b00100, 0b001>;
  def FSGNJX#NAME : Exact<p, "fsgnjx", 0b00100, 0b010>;
  def : Pat<(fneg rc:$a), (!cast<Instruction>("FSGNJN"#NAME) $a, $a)>;
  def : Pat<(fabs rc:$a), (!cast<Instruction>("FSGNJX"#NAME) $a, $a)>;
  foreach names = [["fmv", "FSGNJ"], ["fneg", "FSGNJN"], ["fabs", "FSGNJX"]] in
    def : Alias<(ins rc:$d, rc:$a), names[0]#p.Suffix#" $d, $a",
                (!cast<Instruction>(names[1]#NAME) $d, $a, $a)>;

  def FLE#NAME : Exact<p, "fle", 0b10100, 0b000, [(set $d, (setfole $a, $b))], GPR>;
  def FLT#NAME : Exact<p, "flt", 0b10100, 0b001, [(set $d, (setfolt $a, $b))], GPR>;
  def FEQ#NAME : Exact<p, "feq", 0b10100, 0b010, [(set $d, (setfoeq $a, $b))], GPR>;
  foreach names = [["fge", "FLE"], ["fgt", "FLT"]] in
    def : Alias<(ins GPR:$d, rc:$a, rc:$b), names[0]#p.Suffix#" $d, $a, $b",
                (!cast<Instruction>(names[1]#NAME) $d, $b, $a)>;
  defvar equal = !cast<Instruction>("FEQ"#NAME);
  def : Pat<(setford rc:$a, rc:$b), (AND (equal $a, $a), (equal $b, $b))>;
  let rm = 0b001 in def FCLASS#NAME : ExactUnary<p, "fclass"#p.Suffix, 0b11100, 0, GPR, rc>;

  defvar raw = !if(!eq(p, Single), ".w", ".d");
  def FMVX#NAME : ExactUnary<p, "fmv.x"#raw, 0b11100, 0, GPR, rc,
                             [(set $d, (p.Integer (bitconvert $a)))]>;
  def FMV#NAME#X : ExactUnary<p, "fmv"#raw#".x", 0b11110, 0, rc, GPR,
                              [(set $d, (bitconvert (p.Integer $a)))]>;

  foreach kind = 0...3 in {
    defvar name = ["w", "wu", "l", "lu"][kind];
    defvar vt = [i32, i32, i64, i64][kind];
    defvar sign = ["s", "u", "s", "u"][kind];
    defvar toInteger = "FCVT"#!toupper(name)#NAME;
    def toInteger : RoundedUnary<p, "fcvt."#name#p.Suffix, 0b11000, kind, GPR, rc>;
    def : Pat<(vt (!cast<SDNode>("fp_to_"#sign#"int") rc:$a)),
              (!cast<Instruction>(toInteger) $a, RTZ)>;

    defvar fromInteger = "FCVT"#NAME#!toupper(name);
    defvar mnemonic = "fcvt"#p.Suffix#"."#name;
    defvar pattern = [(set $d, (!cast<SDNode>(sign#"int_to_fp") (vt $a)))];
    if !lt(vt.Size, p.Type.Size) then
      def fromInteger : ExactUnary<p, mnemonic, 0b11010, kind, rc, GPR, pattern>;
    else
      def fromInteger : RoundedUnary<p, mnemonic, 0b11010, kind, rc, GPR, pattern>;
  }
}

let Predicates = [HasF] in defm S : FloatInstructions<Single>;
let Predicates = [HasD] in {
  defm D : FloatInstructions<Double>;
  def FCVTSD : RoundedUnary<Single, "fcvt.s.d", 0b01000, 1, FPR32, FPR64,
                            [(set $d, (fpround $a))]>;
  def FCVTDS : ExactUnary<Double, "fcvt.d.s", 0b01000, 0, FPR64, FPR32, [(set $d, (fpextend $a))]>;
}
def : Alias<(ins GPR:$d, FPR32:$a), "fmv.x.s $d, $a", (FMVXS $d, $a)>;
def : Alias<(ins FPR32:$d, GPR:$a), "fmv.s.x $d, $a", (FMVSX $d, $a)>;

// Any other constant is loaded.
class FloatZero<ValueType vt> : TabulatedImm<1, (and $field, 0)> {
  let FloatType = vt;
}
def : Pat<(f32 FloatZero<f32>:$v), (FMVSX ZERO)>;
def : Pat<(f64 FloatZero<f64>:$v), (FMVDX ZERO)>;
