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

// A constant is written as its bits.
def SingleBits : LongImmediate<uimm32, "#$v", []>;
def DoubleBits : Special<0b100, (ins imm64:$v), "#$v"> {
  bits<64> v;
  bits<64> Extension = v;
}
def single : OneOf<ReadableModes # [SingleBits]>;
def double : OneOf<ReadableModes # [DoubleBits]>;

def FromSingle
    : Formatted<".s", 0b001, single, [(f32 (load $at)), (f64 (fpextend (f32 (load $at))))]>;
def FromDouble : Formatted<".d", 0b101, double, [(f64 (load $at))]>;
def FromExtended : Formatted<".x", 0b010, readable>;
def FromPacked : Formatted<".p", 0b011, readable>;
def FromLong : Formatted<".l", 0b000, dataL, [(f64 (sint_to_fp (i32 $at)))]>;
def FromWord : Formatted<".w", 0b100, dataW>;
def FromByte : Formatted<".b", 0b110, dataB>;
def FromBits : Formatted<".s", 0b001, data_register, [(f32 (bitconvert (i32 $at)))]>;
def float : OneOf<[FloatRegister, FromSingle, FromDouble, FromExtended, FromPacked, FromLong,
                   FromWord, FromByte, FromBits]>;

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
def FSTOREL : FloatStore<".l", 0b000>;
def FSTOREW : FloatStore<".w", 0b100>;
def FSTOREB : FloatStore<".b", 0b110>;
def FTOBITS : FloatToData<".s", 0b001, [(set $dst, (bitconvert (f32 $from)))]>;
def FTOLONG : FloatToData<".l", 0b000>;
let InOperandList = (ins DR:$old, FPR:$from), Constraints = "$dst = $old" in {
  def FTOWORD : FloatToData<".w", 0b100>;
  def FTOBYTE : FloatToData<".b", 0b110>;
}
def : Pat<(fp_to_sint float:$x), (FTOLONG (FINTRZ $x))>;

// A double goes through the stack to be rounded.
let Uses = [SP], Defs = [SP, FPSR], hasSideEffects = true in {
  def FPUSHD : FloatInst<(outs), (ins FPR:$dst), "fmove.d\t$dst,-(%sp)"> {
    let Inst = {0b1111001000100111, 0b011101, dst{2-0}, 0b0000000};
    let mayStore = true;
  }
  def FPOPD : FloatInst<(outs FPR:$dst), (ins), "fmove.d\t(%sp)+,$dst"> {
    let Inst = {0b1111001000011111, 0b010101, dst{2-0}, 0b0000000};
    let mayLoad = true;
  }
}

def to_single : PatFrag<(ops node:$value), (FMOVE (FromBits (DataRegister (FTOBITS $value))))>;

// `value` as `exact` computes it, rounded without the 68040's help.
multiclass Rounded<dag value, dag exact> {
  def : Pat<(f32 value), (to_single exact)>;
  def : Pat<(f64 value), (seq (FPUSHD exact), (FPOPD))>;
}

// The opmodes of the plain form and of the one that rounds to single. That for double is 4 more.
multiclass Arithmetic<string name, bits<7> plain, int toSingle, SDNode op> {
  def NAME : Binary<"f"#name, plain>;
  defm : Rounded<(op FPR:$a, float:$b), (!cast<Instruction>(NAME) $a, $b)>;
  let Predicates = [HasFPU, Has68040] in {
    def S : Binary<"fs"#name, toSingle, [(f32 (op $old, $from))]>;
    def D : Binary<"fd"#name, !add(toSingle, 4), [(f64 (op $old, $from))]>;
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
  def FSABS : Unary<"fsabs", 0x58>;
  def FDABS : Unary<"fdabs", 0x5c>;
  def FSNEG : Unary<"fsneg", 0x5a>;
  def FDNEG : Unary<"fdneg", 0x5e>;
  let Sched = WriteFloatDiv in {
    def FSSQRT : Unary<"fssqrt", 0x41, [(f32 (fsqrt $from))]>;
    def FDSQRT : Unary<"fdsqrt", 0x45, [(f64 (fsqrt $from))]>;
  }
}
defm : Rounded<(fcanonicalize FPR:$x), (node $x)>;
def : Pat<(f32 (fpround FPR:$x)), (to_single $x)>;

// The 68040 leaves the rest to its kernel, so the compiler calls the C library.
let Sched = WriteFloatDiv in {
  foreach function = [(ins "sinh", 0x02), (ins "lognp1", 0x06), (ins "etoxm1", 0x08),
                      (ins "tanh", 0x09), (ins "atan", 0x0a), (ins "asin", 0x0c),
                      (ins "atanh", 0x0d), (ins "sin", 0x0e), (ins "tan", 0x0f), (ins "etox", 0x10),
                      (ins "twotox", 0x11), (ins "tentox", 0x12), (ins "logn", 0x14),
                      (ins "log10", 0x15), (ins "log2", 0x16), (ins "cosh", 0x19),
                      (ins "acos", 0x1c), (ins "cos", 0x1d), (ins "getexp", 0x1e),
                      (ins "getman", 0x1f)] in {
    defvar name = "f" # !getdagarg<string>(function, 0);
    def !toupper(name) : Unary<name, !getdagarg<int>(function, 1)>;
  }
  def FMOD : Binary<"fmod", 0x21>;
  def FSGLDIV : Binary<"fsgldiv", 0x24>;
  def FREM : Binary<"frem", 0x25>;
  def FSCALE : Binary<"fscale", 0x26>;
  def FSGLMUL : Binary<"fsglmul", 0x27>;
  def FSINCOS : General<(outs FPR:$dst, FPR:$cosine), (ins), "fsincos", 0x30> {
    bits<3> cosine;
    let AsmString = "fsincos$from,$cosine:$dst";
    let Inst{2-0} = cosine;
  }
}

// One of the constants in the unit's ROM.
def FMOVECR : FloatInst<(outs FPR:$dst), (ins uimm7:$which), "fmovecr.x\t#$which,$dst"> {
  bits<7> which;
  let Inst = {0b1111001000000000, 0b010111, dst{2-0}, which};
}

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
