// Comparing values, and choosing a value by the result.
//
// A condition is an operand. Matching it emits the comparison, directly before its user.

// An integer comparison, its condition, and the condition when its operands are exchanged.
class IntegerTest<SDNode op, Condition direct, Condition swapped> {
  SDNode Op = op;
  Condition Direct = direct;
  Condition Swapped = swapped;
}
defvar IntegerTests = [
  IntegerTest<seteq, EQ, EQ>, IntegerTest<setne, NE, NE>,
  IntegerTest<setlt, LT, GT>, IntegerTest<setle, LE, GE>,
  IntegerTest<setgt, GT, LT>, IntegerTest<setge, GE, LE>,
  IntegerTest<setult, LO, HI>, IntegerTest<setule, LS, HS>,
  IntegerTest<setugt, HI, LO>, IntegerTest<setuge, HS, LS>,
];

// `move` takes `value`, which is named `$x`.
multiclass Choice<Instruction move, dag value, RegisterClass rc> {
  def : Pat<(select cond:$cc, value, rc:$other), (otherwise (move $x, $cc), $other)>;
  def : Pat<(select cond:$cc, rc:$other, value), (otherwise (move $x, (opposite $cc)), $other)>;
}

// The same, where the condition is in a register.
class Retested<Repertoire isa, Instruction move, RegisterClass rc>
    : Pat<(select GPR:$c, rc:$x, rc:$other),
          (seq (isa.Cmp $c, (isa.Const 0)), (otherwise (move $x, NE), $other))>;

// In Thumb-2 a shift that sets the flags has a narrow form, and a test of a mask has none.
defvar IsOneBit = (seteq (ctpop (u32 $mask)), 1);
multiclass TestedByShift<Instruction shift, Condition clear, Condition any, dag left> {
  defvar shifted = (shift $n, left, Always, SetFlags);
  def : OperandPat<(seteq (and GPR:$n, imm:$mask), 0), (seq shifted, clear)>;
  def : OperandPat<(setne (and GPR:$n, imm:$mask), 0), (seq shifted, any)>;
}
let When = [IsLowMask] in defm : TestedByShift<t2LSLi, EQ, NE, (sub 32, (ctpop $mask))>;
let When = [IsOneBit] in defm : TestedByShift<t2LSLi, PL, MI, (sub 31, (cttz $mask))>;
def : OperandPat<(and GPR:$n, 1), (seq (t2LSLi $n, 31, Always, SetFlags), NE)>;
def : OperandPat<(and GPR:$n, 1), (seq (TST $n, (Number 1)), NE)>;

foreach shift = [LSLi, t2LSLi] in {
  defvar shifted = (shift $n, $by, Always, SetFlags);
  def : OperandPat<(setlt (shl GPR:$n, amount:$by), 0), (seq shifted, MI)>;
  def : OperandPat<(setge (shl GPR:$n, amount:$by), 0), (seq shifted, PL)>;
}

// Only 0 has 32 leading zeros.
def : Pat<(i32 (seteq GPR:$n, 0)), (LSRi (CLZ $n), 5)>;
def : Pat<(i32 (seteq GPR:$n, 0)), (t2LSRi (t2CLZ $n), 5)>;

foreach isa = Repertoires in {
  foreach test = IntegerTests in {
    def : OperandPat<(test.Op GPR:$n, isa.Flexible:$m), (seq (isa.Cmp $n, $m), test.Direct)>;
    let When = [(setlt $v, 0), (setne (u32 $v), 0x80000000)] in
      def : OperandPat<(test.Op GPR:$n, imm:$v),
                       (seq (isa.Cmn $n, (isa.Const (ineg $v))), test.Direct)>;
    if !ne(test.Direct, test.Swapped) then
      def : OperandPat<(test.Op isa.Flexible:$m, GPR:$n), (seq (isa.Cmp $n, $m), test.Swapped)>;
    else
      def : OperandPat<(test.Op (and GPR:$n, isa.Flexible:$m), 0),
                       (seq (isa.Tst $n, $m), test.Direct)>;
  }

  def : Pat<(i32 cond:$cc), (otherwise (isa.MoveNumber 1, $cc), 0)>;
  def : Pat<(i32 (setne GPR:$n, 0)),
            (seq (isa.Cmp $n, (isa.Const 0)), (otherwise (isa.MoveNumber 1, NE), $n))>;
  def : Pat<(xor (i32 cond:$cc), 1), (otherwise (isa.MoveNumber 1, (opposite $cc)), 0)>;
  def : Pat<(add GPR:$n, cond:$cc), (otherwise (isa.Add $n, (isa.Const 1), $cc), $n)>;

  def : Pat<(sub GPR:$n, cond:$cc), (otherwise (isa.Subtract $n, (isa.Const 1), $cc), $n)>;
  def : Pat<(ineg (i32 cond:$cc)), (otherwise (isa.MoveNot (isa.Const 0), $cc), 0)>;
  defm : Choice<isa.Move, (node GPR:$x), GPR>;
  defm : Choice<isa.MoveNumber, (node isa.Modified:$x), GPR>;
  def : Retested<isa, isa.Move, GPR>;
  defm : Choice<isa.MoveSingle, (node SPR:$x), SPR>;
  def : Retested<isa, isa.MoveSingle, SPR>;
  defm : Choice<isa.MoveDouble, (node DPR:$x), DPR>;
  def : Retested<isa, isa.MoveDouble, DPR>;

  def : Pat<(brcond GPR:$c, !if(isa.T, thumb_near, arm_target):$to),
            (seq (isa.Cmp $c, (isa.Const 0)), (isa.Branch NE, $to))>;
}

// A comparison of floats, and the condition that holds after it. The two that need more are
// expanded.
class FloatTest<SDNode op, Condition holds> {
  SDNode Op = op;
  Condition Holds = holds;
}
defvar FloatTests = [
  FloatTest<setfoeq, EQ>, FloatTest<setfogt, GT>, FloatTest<setfoge, GE>, FloatTest<setfolt, MI>,
  FloatTest<setfole, LS>, FloatTest<setford, VC>, FloatTest<setfune, NE>, FloatTest<setfugt, HI>,
  FloatTest<setfuge, PL>, FloatTest<setfult, LT>, FloatTest<setfule, LE>, FloatTest<setfuno, VS>,
];

multiclass FloatConditions<RegisterClass rc, Vfp compare, Vfp withZero, Vfp read> {
  foreach test = FloatTests in {
    def : OperandPat<(test.Op rc:$n, rc:$m), (seq (compare $n, $m), (read), test.Holds)>;
    let When = [(seteq $zero, 0)] in
      def : OperandPat<(test.Op rc:$n, fpimm:$zero), (seq (withZero $n), (read), test.Holds)>;
  }
}
defm : FloatConditions<SPR, VCMPS, VCMPzeroS, VMRS>;
defm : FloatConditions<DPR, VCMPD, VCMPzeroD, VMRS>;
defm : FloatConditions<SPR, t2VCMPS, t2VCMPzeroS, t2VMRS>;
defm : FloatConditions<DPR, t2VCMPD, t2VCMPzeroD, t2VMRS>;
