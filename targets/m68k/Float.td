// The floating-point unit, which computes in extended precision. Every result is rounded to its
// type: by the 68040's own forms of the instructions, or else by storing and reloading it.

// A source is a register, or an effective address with a format. The bits are ea:R/M:specifier.
def FloatRegister : Alternative<(ins FPR:$r), ".x\t$r", [(node $r)]> {
  bits<3> r;
  bits<10> Bits = {0b0000000, r};
}

class Formatted<string suffix, bits<3> format, Operand place, list<dag> pattern = []>
    : Alternative<(ins place:$at), suffix#"\t$at", pattern> {
  bits<6> at;
  bits<10> Bits = {at, 1, format};
}

def data_register : OneOf<[DataRegister]>;
def FromSingle
    : Formatted<".s", 0b001, address, [(f32 (load $at)), (f64 (fpextend (f32 (load $at))))]>;
def FromDouble : Formatted<".d", 0b101, address, [(f64 (load $at))]>;
def FromExtended : Formatted<".x", 0b010, address>;
def FromLong : Formatted<".l", 0b000, dataL, [(f64 (sint_to_fp (i32 $at)))]>;
def FromBits : Formatted<".s", 0b001, data_register, [(f32 (bitconvert (i32 $at)))]>;
def float : OneOf<[FloatRegister, FromSingle, FromDouble, FromExtended, FromLong, FromBits]>;

class FloatInst<dag results, dag operands, string syntax, list<dag> pattern = []>
    : TwoWords<results, operands, syntax, pattern> {
  let Defs = [FPSR];
  let Predicates = [HasFPU];
  let Sched = WriteFloat;
}

class General<dag results, dag first, string name, bits<7> opmode, list<dag> pattern = []>
    : FloatInst<results, !con(first, (ins float:$from)), name#"$from,$dst", pattern> {
  bits<10> from;
  let Inst = {0b1111001000, from{9-4}, 0, from{3}, 0, from{2-0}, dst{2-0}, opmode};
  let mayLoad = true;
}

class Unary<string name, bits<7> opmode, list<dag> values = []>
    : General<(outs FPR:$dst), (ins), name, opmode, !foreach(value, values, (set $dst, value))>;

class Binary<string name, bits<7> opmode, list<dag> values = []>
    : General<(outs FPR:$dst), (ins FPR:$old), name, opmode,
              !foreach(value, values, (set $dst, value))> {
  let Constraints = "$dst = $old";
}

// These are exact.
def FMOVE : Unary<"fmove", 0x00, [(node $from)]>;
def FINT : Unary<"fint", 0x01, [(frint $from)]>;
def FINTRZ : Unary<"fintrz", 0x03, [(ftrunc $from)]>;
def FABS : Unary<"fabs", 0x18, [(fabs $from)]>;
def FNEG : Unary<"fneg", 0x1a, [(fneg $from)]>;
def : Pat<(f64 (fpextend (f32 FPR:$x))), (COPY $x)>;

class FloatStore<string suffix, bits<3> format, list<dag> pattern = []>
    : FloatInst<(outs), (ins FPR:$dst, address:$at), "fmove"#suffix#"\t$dst,$at", pattern> {
  let Inst = {0b1111001000, at, 0b011, format, dst{2-0}, 0b0000000};
  let mayStore = true;
}

class FloatToData<string suffix, bits<3> format, list<dag> pattern = []>
    : FloatInst<(outs DR:$dst), (ins FPR:$from), "fmove"#suffix#"\t$from,$dst", pattern> {
  bits<3> from;
  let Inst = {0b1111001000000, dst{2-0}, 0b011, format, from, 0b0000000};
}

def FSTORES : FloatStore<".s", 0b001, [(store (f32 $dst), $at), (store (f32 (fpround $dst)), $at)]>;
def FSTORED : FloatStore<".d", 0b101, [(store (f64 $dst), $at)]>;
def FSTOREX : FloatStore<".x", 0b010>;
def FTOBITS : FloatToData<".s", 0b001, [(set $dst, (bitconvert (f32 $from)))]>;
def FTOLONG : FloatToData<".l", 0b000>;
def : Pat<(fp_to_sint float:$x), (FTOLONG (FINTRZ $x))>;

// A double goes through the stack to be rounded.
let Uses = [SP], Defs = [SP, FPSR], hasSideEffects = true in {
  def FPUSHD : FloatInst<(outs), (ins FPR:$dst), "fmove.d\t$dst,-(%sp)"> {
    let Inst = {0b1111001000100111, 0b011101, dst{2-0}, 0b0000000};
  }
  def FPOPD : FloatInst<(outs FPR:$dst), (ins), "fmove.d\t(%sp)+,$dst"> {
    let Inst = {0b1111001000011111, 0b010101, dst{2-0}, 0b0000000};
  }
}

def to_single : PatFrag<(ops node:$value), (FMOVE (FromBits (DataRegister (FTOBITS $value))))>;

// `value` as `exact` computes it, rounded without the 68040's help.
multiclass Rounded<dag value, dag exact> {
  def : Pat<(f32 value), (to_single exact)>;
  def : Pat<(f64 value), (seq (FPUSHD exact), (FPOPD))>;
}

// The opmodes of the plain form and of the one that rounds to single. That for double is 4 more.
multiclass Arithmetic<string name, bits<7> plain, int single, SDNode op> {
  def NAME : Binary<"f"#name, plain>;
  defm : Rounded<(op FPR:$a, float:$b), (!cast<Instruction>(NAME) $a, $b)>;
  let Predicates = [HasFPU, Has68040] in {
    def S : Binary<"fs"#name, single, [(f32 (op $old, $from))]>;
    def D : Binary<"fd"#name, !add(single, 4), [(f64 (op $old, $from))]>;
  }
}

defm FADD : Arithmetic<"add", 0x22, 0x62, fadd>;
defm FSUB : Arithmetic<"sub", 0x28, 0x68, fsub>;
defm FMUL : Arithmetic<"mul", 0x23, 0x63, fmul>;
defm FDIV : Arithmetic<"div", 0x20, 0x60, fdiv>;

let Sched = WriteFloatDiv in def FSQRT : Unary<"fsqrt", 0x04>;
defm : Rounded<(fsqrt float:$x), (FSQRT $x)>;
let Predicates = [HasFPU, Has68040] in {
  def FSMOVE : Unary<"fsmove", 0x40, [(f32 (fpround $from)), (f32 (fcanonicalize $from))]>;
  def FDMOVE : Unary<"fdmove", 0x44, [(f64 (fcanonicalize $from))]>;
  let Sched = WriteFloatDiv in {
    def FSSQRT : Unary<"fssqrt", 0x41, [(f32 (fsqrt $from))]>;
    def FDSQRT : Unary<"fdsqrt", 0x45, [(f64 (fsqrt $from))]>;
  }
}
defm : Rounded<(fcanonicalize FPR:$x), (node $x)>;
def : Pat<(f32 (fpround FPR:$x)), (to_single $x)>;

// A double holds every 32-bit integer exactly. Unsigned ones are moved into the signed range and
// back.
defvar TwoToThe31 = (f64 (bitconvert (i64 0x41e0000000000000)));
let Predicates = [HasFPU] in {
  def : Expand<(f32 (sint_to_fp i32:$x)), (fpround (f64 (sint_to_fp $x)))>;
  def : Expand<(f32 (uint_to_fp i32:$x)), (fpround (f64 (uint_to_fp $x)))>;
  def : Expand<(f64 (uint_to_fp i32:$x)),
               (fadd (f64 (sint_to_fp (xor $x, 0x80000000))), TwoToThe31)>;
  def : Expand<(i32 (fp_to_uint f32:$x)), (fp_to_uint (f64 (fpextend $x)))>;
  def : Expand<(i32 (fp_to_uint f64:$x)),
               (xor (fp_to_sint (fsub (ftrunc $x), TwoToThe31)), 0x80000000)>;
}

// Conditions. The numbers of two opposites add up to 15.
def FCMP : General<(outs), (ins FPR:$dst), "fcmp", 0x38>;

defvar FloatNames = ["eq", "ogt", "oge", "olt", "ole", "ogl", "or", "un", "ueq", "ugt", "uge",
                     "ult", "ule", "ne"];
defvar FloatTests = [setfoeq, setfogt, setfoge, setfolt, setfole, setfone, setford,
                     setfuno, setfueq, setfugt, setfuge, setfult, setfule, setfune];
foreach i = !range(FloatNames) in
  def "F"#!toupper(FloatNames[i]) : Alternative<(ins), FloatNames[i]> { bits<6> Bits = !add(i, 1); }
defvar FloatConditions = !foreach(name, FloatNames, !cast<Alternative>("F"#!toupper(name)));
def float_cond : OneOf<FloatConditions>;
foreach i = 0...6 in def : Opposites<FloatConditions[i], FloatConditions[!sub(13, i)]>;
foreach i = !range(FloatTests) in
  def : OperandPat<(FloatTests[i] FPR:$a, float:$b), (seq (FCMP $a, $b), FloatConditions[i])>;

let Defs = []<Register>, Uses = [FPSR], Predicates = [HasFPU] in {
  def FScc : TwoWords<(outs DR:$dst), (ins DR:$old, float_cond:$cc), "fs$cc\t$dst"> {
    bits<6> cc;
    let Inst = {0b1111001001000, dst{2-0}, 0b0000000000, cc};
    let Constraints = "$dst = $old";
  }
  let isBranch = true in {
    def FBccL : M68kInst<(outs), (ins float_cond:$cc, long:$to), "fb$cc.l\t$to"> {
      bits<6> cc;
      bits<32> to;
      bits<48> Inst = {0b1111001011, cc, to};
    }
    def FBccW
        : TwoWords<(outs), (ins float_cond:$cc, word:$to), "fb$cc\t$to", [(brcond $cc, $to)]> {
      bits<6> cc;
      bits<16> to;
      let Inst = {0b1111001010, cc, to};
      let Longer = FBccL;
    }
  }
}
def : Pat<(i32 float_cond:$cc), (AND (FScc IMPLICIT_DEF, $cc), (ImmediateL 1))>;
def : Pat<(select float_cond:$cc, XR:$yes, XR:$no), (seq (FBccW $cc, 6), Otherwise)>;
