// Comparisons of floats, and their users. The numbers of two opposite conditions add up to 15.

def FCMP : General<(outs), (ins FPR:$dst), "fcmp", 0x38>;
let AsmString = "ftst$from", dst = 0 in def FTST : General<(outs), (ins), "ftst", 0x3a>;

class FloatCondition<string name, int number> : Alternative<(ins), name> { bits<6> Bits = number; }

defvar FloatNames = ["eq", "ogt", "oge", "olt", "ole", "ogl", "or", "un", "ueq", "ugt", "uge",
                     "ult", "ule", "ne"];
defvar FloatTests = [setfoeq, setfogt, setfoge, setfolt, setfole, setfone, setford,
                     setfuno, setfueq, setfugt, setfuge, setfult, setfule, setfune];
foreach i = !range(FloatNames) in
  def "F"#!toupper(FloatNames[i]) : FloatCondition<FloatNames[i], !add(i, 1)>;
defvar FloatConditions = !foreach(name, FloatNames, !cast<Alternative>("F"#!toupper(name)));
def float_cond : OneOf<FloatConditions>;
foreach i = 0...6 in def : Opposites<FloatConditions[i], FloatConditions[!sub(13, i)]>;
foreach i = !range(FloatTests) in
  def : OperandPat<(FloatTests[i] FPR:$a, float:$b), (seq (FCMP $a, $b), FloatConditions[i])>;

// From 16 on they are the same again, but signal if an operand is a NaN.
defvar SignallingNames = ["sf", "seq", "gt", "ge", "lt", "le", "gl", "gle", "ngle", "ngl", "nle",
                          "nlt", "nge", "ngt", "sne", "st"];
def any_float_cond : OneOf<FloatConditions # [FloatCondition<"f", 0>, FloatCondition<"t", 15>] #
                           !foreach(i, !range(SignallingNames),
                                    FloatCondition<SignallingNames[i], !add(i, 16)>)>;

class OnFloatCondition<dag results, dag operands, string syntax>
    : TwoWords<results, operands, syntax> {
  bits<6> cc;
  let Inst = {0b1111001001, at, 0b0000000000, cc};
}

class FloatBranch : TwoWords<(outs), (ins any_float_cond:$cc, word:$to), "fb$cc\t$to"> {
  bits<6> cc;
  bits<16> to;
  let Inst = {0b1111001010, cc, to};
}

let Defs = []<Register>, Uses = [FPSR], Predicates = [HasFPU] in {
  // It waits for the unit. As a branch it is one that is never taken.
  let Inst = 0xf2800000, hasSideEffects = true in
    def FNOP : TwoWords<(outs), (ins), "fnop">, SpecialCase;

  def FScc : OnFloatCondition<(outs DR:$dst), (ins DR:$old, any_float_cond:$cc), "fs$cc\t$dst"> {
    let at = {0b00, dst};
    let Constraints = "$dst = $old";
  }
  let mayStore = true in
    def FSccm : OnFloatCondition<(outs), (ins any_float_cond:$cc, address:$at), "fs$cc\t$at">;

  let isBranch = true in {
    def FBccL : M68kInst<(outs), (ins any_float_cond:$cc, long:$to), "fb$cc.l\t$to"> {
      bits<6> cc;
      bits<32> to;
      bits<48> Inst = {0b1111001011, cc, to};
      let Relocation = R_68K_PC32;
    }
    let Relocation = R_68K_PC16, Longer = FBccL in def FBccW : FloatBranch;
    // As `BccN` is for `jeq`.
    def FBccN : FloatBranch;
  }
}
def : Pat<(brcond float_cond:$cc, word:$to), (FBccW $cc, $to)>;
def : Pat<(i32 float_cond:$cc), (ANDIL (FScc IMPLICIT_DEF, $cc), (ImmediateL 1))>;
def : Pat<(select float_cond:$cc, XR:$yes, XR:$no), (seq (FBccW $cc, 6), Otherwise)>;
