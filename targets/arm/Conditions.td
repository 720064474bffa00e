// Comparisons, and choosing a value by their result.
//
// A condition is an operand. Matching it emits the comparison, directly before its user.

class Compare<Isa isa, string name, Opcode opcode, RegisterClass first = isa.Regs>
    : Core<isa, (outs), (ins first:$n, OperandIn<isa, "second">.O:$m), name#"$p\t$n, $m"> {
  bits<15> m;
  let Arm = {0b00, m{12}, opcode.Arm{3-0}, 1, n, 0b0000, m{11-0}};
  let Thumb = {0b111, m{14-11}, opcode.Thumb{3-0}, 1, n, 0, m{10-8}, 0b1111, m{7-0}};
  let Defs = [CPSR];
}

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

foreach isa = Isas in {
  def isa.Prefix#"TST" : Compare<isa, "tst", Opcode<0b1000, 0b0000>>;
  def isa.Prefix#"TEQ" : Compare<isa, "teq", Opcode<0b1001, 0b0100>>;
  def isa.Prefix#"CMP" : Compare<isa, "cmp", Opcode<0b1010, 0b1101>, isa.Bases>;
  def isa.Prefix#"CMN" : Compare<isa, "cmn", Opcode<0b1011, 0b1000>, isa.Bases>;

  defvar second = OperandIn<isa, "second">.O;
  defvar number = AlternativeIn<isa, "Number">.A;
  defvar cmp = In<isa, "CMP">.I;
  foreach test = IntegerTests in {
    def : OperandPat<(test.Op GPR:$n, second:$m), (seq (cmp $n, $m), test.Direct)>;
    let When = [(setlt $v, 0), (setne (u32 $v), 0x80000000)] in
      def : OperandPat<(test.Op GPR:$n, imm:$v),
                       (seq (In<isa, "CMN">.I $n, (number (ineg $v))), test.Direct)>;
    if !ne(test.Direct, test.Swapped) then
      def : OperandPat<(test.Op second:$m, GPR:$n), (seq (cmp $n, $m), test.Swapped)>;
    else
      def : OperandPat<(test.Op (and GPR:$n, second:$m), 0),
                       (seq (In<isa, "TST">.I $n, $m), test.Direct)>;
  }

  defvar mov = In<isa, "MOV">.I;
  defvar movi = In<isa, "MOVi">.I;
  defvar modified = OperandIn<isa, "modified">.O;
  def : Pat<(i32 cond:$cc), (otherwise (movi 1, $cc), 0)>;
  def : Pat<(xor (i32 cond:$cc), 1), (otherwise (movi 1, (opposite $cc)), 0)>;
  def : Pat<(add GPR:$n, cond:$cc), (otherwise (In<isa, "ADD">.I $n, (number 1), $cc), $n)>;
  foreach way = [(mov GPR:$x), (movi modified:$x)] in {
    defvar move = !getdagop<Instruction>(way);
    defvar moved = !setdagop(way, node);
    def : Pat<(select cond:$cc, moved, GPR:$other), (otherwise (move $x, $cc), $other)>;
    def : Pat<(select cond:$cc, GPR:$other, moved), (otherwise (move $x, (opposite $cc)), $other)>;
  }

  defvar retest = (cmp $c, (number 0));
  def : Pat<(select GPR:$c, GPR:$x, GPR:$other), (seq retest, (otherwise (mov $x, NE), $other))>;
  defvar branch = !if(isa.T, tBcc, Bcc);
  def : Pat<(brcond GPR:$c, !if(isa.T, thumb_near, arm_target):$to),
            (seq retest, (branch NE, $to))>;
}
