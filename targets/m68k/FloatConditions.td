// Comparisons of floats, and their users. The numbers of two opposite conditions add up to 15.

// For equal zeros and infinities the manual has the register's sign in N, and QEMU has 0. No
// condition depends on which.
def FCMP : General<(outs), (ins FPR:$dst), "fcmp", 0x38> {
  let Semantics = [
    (set $is_equal, (setfoeq $dst, $from)),
    (set $is_unordered, (setfuno $dst, $from)),
    (set $is_extreme, (or (is_float_zero $dst), (not (is_finite $dst)))),
    (set $is_open, (or $is_unordered, (and (and $is_equal, $is_extreme), (is_negative $dst)))),
    (set FloatNegative, (select $is_open, (i1 (undefined)), (setfolt $dst, $from))),
    (set FloatZero, $is_equal),
    (set FloatInfinite, 0),
    (set FloatNaN, $is_unordered)];
}
let AsmString = "ftst$from", dst = 0, Semantics = [(float_flags $from)] in
  def FTST : General<(outs), (ins), "ftst", 0x3a>;

class FloatCondition<string name, int number, dag holds> : Alternative<(ins), name> {
  bits<6> Bits = number;
  let StandsFor = holds;
}

// After `fcmp`, it holds if `op` does.
class FloatTest<string name, int number, SDNode op, dag holds>
    : FloatCondition<name, number, holds> {
  SDNode Op = op;
}

defvar FloatLess = (and FloatNegative, (not FloatZero));
defvar FloatGreater = (not (or FloatNegative, FloatZero));
def ordered : PatFrag<(ops node:$holds), (and (not FloatNaN), $holds)>;
defset list<FloatTest> FloatConditions = {
  def FEQ : FloatTest<"eq", 1, setfoeq, (node FloatZero)>;
  def FOGT : FloatTest<"ogt", 2, setfogt, (ordered FloatGreater)>;
  def FOGE : FloatTest<"oge", 3, setfoge, (or FloatZero, (ordered FloatGreater))>;
  def FOLT : FloatTest<"olt", 4, setfolt, (ordered FloatLess)>;
  def FOLE : FloatTest<"ole", 5, setfole, (or FloatZero, (ordered FloatLess))>;
  def FOGL : FloatTest<"ogl", 6, setfone, (ordered (not FloatZero))>;
  def FOR : FloatTest<"or", 7, setford, (not FloatNaN)>;
  def FUN : FloatTest<"un", 8, setfuno, (node FloatNaN)>;
  def FUEQ : FloatTest<"ueq", 9, setfueq, (or FloatNaN, FloatZero)>;
  def FUGT : FloatTest<"ugt", 10, setfugt, (or FloatNaN, FloatGreater)>;
  def FUGE : FloatTest<"uge", 11, setfuge, (or FloatNaN, (not FloatLess))>;
  def FULT : FloatTest<"ult", 12, setfult, (or FloatNaN, FloatLess)>;
  def FULE : FloatTest<"ule", 13, setfule, (or FloatNaN, (not FloatGreater))>;
  def FNE : FloatTest<"ne", 14, setfune, (not FloatZero)>;
}
def float_cond : OneOf<FloatConditions>;
foreach i = 0...6 in def : Opposites<FloatConditions[i], FloatConditions[!sub(13, i)]>;
foreach test = FloatConditions in
  def : OperandPat<(test.Op FPR:$a, float:$b), (seq (FCMP $a, $b), test)>;

// From 16 on they are the same again, but signal if an operand is a NaN.
def FloatNever : FloatCondition<"f", 0, (i1 0)>;
def FloatAlways : FloatCondition<"t", 15, (i1 1)>;
defvar Quiet = !listconcat([FloatNever], FloatConditions, [FloatAlways]);
defvar SignallingNames = ["sf", "seq", "gt", "ge", "lt", "le", "gl", "gle", "ngle", "ngl", "nle",
                          "nlt", "nge", "ngt", "sne", "st"];
defvar Signalling = !foreach(i, !range(Quiet),
                             FloatCondition<SignallingNames[i], !add(i, 16), Quiet[i].StandsFor>);
def any_float_cond : OneOf<!listconcat(FloatConditions, [FloatNever, FloatAlways], Signalling)>;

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

let Predicates = [HasFPU] in {
  // It waits for the unit. As a branch it is one that is never taken.
  let Inst = 0xf2800000, hasSideEffects = true, Uses = [FPSR], Semantics = [(nothing)] in
    def FNOP : TwoWords<(outs), (ins), "fnop">, SpecialCase;

  def FScc : OnFloatCondition<(outs DR:$dst), (ins Tied<DR>:$old, any_float_cond:$cc),
                              "fs$cc\t$dst"> {
    let at = {0b00, dst};
    let Semantics = [(set (i8 $dst), (sext $cc))];
  }
  let Semantics = [(store (i8 (sext $cc)), $at)] in
    def FSccm : OnFloatCondition<(outs), (ins any_float_cond:$cc, address:$at), "fs$cc\t$at">;

  let isBranch = true, Semantics = [(brcond $cc, $to)] in {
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
def : Pat<(i32 float_cond:$cc), (ANDIL (FScc IMPLICIT_DEF, $cc), (ImmediateL 1))>;
// These save the two instructions that put a condition in a register.
let AddedComplexity = 2 in {
  def : Pat<(brcond float_cond:$cc, word:$to), (FBccW $cc, $to)>;
  def : Pat<(select float_cond:$cc, XR:$yes, XR:$no), (seq (FBccW $cc, 6), Otherwise)>;
}
