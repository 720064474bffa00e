// Comparisons. A condition is an operand: matching it emits the comparison, directly before its
// user.

class Condition<bits<4> number> : Alternative<(ins), !tolower(NAME)> {
  bits<4> Bits = number;
}

defvar ConditionNames = ["HI", "LS", "CC", "CS", "NE", "EQ", "VC", "VS", "PL", "MI", "GE", "LT",
                         "GT", "LE"];
foreach i = !range(ConditionNames) in def !cast<string>(ConditionNames[i]) : Condition<!add(i, 2)>;
defvar Conditions = !foreach(name, ConditionNames, !cast<Alternative>(name));
foreach i = !range(0, !size(Conditions), 2) in
  def : Opposites<Conditions[i], Conditions[!add(i, 1)]>;
def cond : OneOf<Conditions>;
// A branch has other uses for these two numbers.
def T : Condition<0>;
def F : Condition<1>;
def any_cond : OneOf<Conditions # [T, F]>;

// What `tst` and `cmpi` can look at. The narrow ones hold a value that is extended from them.
let Predicates = [Has68020] in {
  def InProgram : InMemory<[], in_program>;
  def TestedAddress : InRegister<AR, [(i32 $r)]>;
}
def Alterable : InMemory<[load], address>;
def comparedL : OneOf<[DataRegister, Alterable, InProgram]>;
def testedL : OneOf<comparedL.Alternatives # [TestedAddress]>;
foreach size = [Byte, Word] in {
  def "Unsigned"#size.Letter : InRegister<DR, [(ZExtInReg<i32, size.Width> $r)]>;
  def "Signed"#size.Letter : InRegister<DR, [(SExtInReg<i32, size.Width> $r)]>;
  def "UnsignedMemory"#size.Letter : InMemory<[size.Loads[1]], address>;
  def "SignedMemory"#size.Letter : InMemory<[size.Loads[2]], address>;
  // A load that has other users too.
  def : OperandPat<(i32 (size.Loads[1] ?):$r), (!cast<Alternative>("Unsigned"#size.Letter) $r)>;
  def : OperandPat<(i32 (size.Loads[2] ?):$r), (!cast<Alternative>("Signed"#size.Letter) $r)>;
  defvar unsigned = !foreach(name, ["Unsigned", "UnsignedMemory"],
                                   !cast<Alternative>(name # size.Letter));
  defvar signed = !foreach(name, ["Signed", "SignedMemory"],
                                 !cast<Alternative>(name # size.Letter));
  def "unsigned"#size.Letter : OneOf<unsigned>;
  def "signed"#size.Letter : OneOf<signed>;
  def "compared"#size.Letter : OneOf<unsigned # signed # [InProgram]>;
}
def testedB : OneOf<comparedB.Alternatives>;
def testedW : OneOf<comparedW.Alternatives # [TestedAddress]>;

class Compare<string name, Size size, RegisterClass rc, Operand source>
    : OneWord<(outs), (ins rc:$dst, source:$src), name#size.Suffix#"\t$src,$dst">,
      FromAddress<0b1011, size>;

foreach size = [Word, Long] in def CMPA#size.Letter : Compare<"cmpa", size, AR, size.Constant>;
let mayLoad = true in foreach size = Sizes in {
  defvar tested = !cast<Operand>("tested"#size.Letter);
  defvar compared = !cast<Operand>("compared"#size.Letter);
  def CMP#size.Letter : Compare<"cmp", size, size.Registers, size.Variable>;
  def TST#size.Letter
      : WithAddress<(ins tested:$at), "tst"#size.Suffix#"\t$at", {0b01001010, size.Field{1-0}}>;
  def CMPI#size.Letter : WithAddress<(ins compared:$at, size.Constant:$v),
                                     "cmpi"#size.Suffix#"\t$v,$at", {0b00001100, size.Field{1-0}}>;
  def CMPM#size.Letter
      : OneWord<(outs), (ins AR:$other, AR:$dst), "cmpm"#size.Suffix#"\t($other)+,($dst)+"> {
    bits<3> other;
    let Inst = {0b1011, dst{2-0}, 1, size.Field{1-0}, 0b001, other};
    let Constraints = "@update $other, @update $dst";
  }
}

// `swapped` holds when the operands are exchanged, and `unsigned` for values extended with zeros.
multiclass Test<SDNode op, Condition direct, Condition swapped, Condition unsigned = direct> {
  def : OperandPat<(op testedL:$a, 0), (seq (TSTL $a), direct)>;
  def : OperandPat<(op XR:$a, variableL:$b), (seq (CMPL $a, $b), direct)>;
  def : OperandPat<(op AR:$a, symbol:$v), (seq (CMPAL $a, (SymbolL $v)), direct)>;
  def : OperandPat<(op comparedL:$a, immediateL:$v), (seq (CMPIL $a, $v), direct)>;
  def : OperandPat<(op AR:$a, immediateL:$v), (seq (CMPAL $a, $v), direct)>;
  if !ne(direct, swapped) then
    def : OperandPat<(op (load address:$at), XR:$b), (seq (CMPL $b, (MemoryL $at)), swapped)>;
  else let When = [(seteq (ctpop $mask), 1)] in
    def : OperandPat<(op (and DR:$a, uimm32:$mask), 0),
                     (seq (BTSTi (DataRegister $a), (ImmediateB (cttz $mask))), direct)>;

  foreach size = [Byte, Word] in
    foreach way = [(unsigned "unsigned", "uimm"), (direct "signed", "simm")] in {
      defvar value = !cast<Operand>(!getdagarg<string>(way, 0) # size.Letter);
      defvar range = !cast<Operand>(!getdagarg<string>(way, 1) # size.Width);
      defvar holds = !getdagop<Condition>(way);
      def : OperandPat<(op value:$a, 0), (seq (Of<"TST", size>.I $a), holds)>;
      def : OperandPat<(op value:$a, range:$v),
                       (seq (Of<"CMPI", size>.I $a, (size.Immediate (size.Type $v))), holds)>;
    }
}

defm : Test<seteq, EQ, EQ>;
defm : Test<setne, NE, NE>;
defm : Test<setlt, LT, GT, CS>;
defm : Test<setle, LE, GE, LS>;
defm : Test<setgt, GT, LT, HI>;
defm : Test<setge, GE, LE, CC>;
defm : Test<setult, CS, HI>;
defm : Test<setule, LS, CC>;
defm : Test<setugt, HI, CS>;
defm : Test<setuge, CC, LS>;

// Sets the low byte to all ones or all zeros.
class SetIf {
  bits<4> cc;
  bits<10> Opcode = {0b0101, cc, 0b11};
}
let Defs = []<Register>, Uses = [CCR], mayLoad = false in
  defm Scc : Changes<"s$cc\t", (ins any_cond:$cc)>, SetIf;
def : Pat<(i32 cond:$cc), (ANDIL (Scc IMPLICIT_DEF, $cc), (ImmediateL 1))>;
def : Pat<(xor (i32 cond:$cc), 1), (ANDIL (Scc IMPLICIT_DEF, (opposite $cc)), (ImmediateL 1))>;
def : Pat<(sub 0, (i32 cond:$cc)), (EXTB (Scc IMPLICIT_DEF, $cc))>;

// These leave the flags as a test of their result would.
defvar Retest = (TSTL (DataRegister $r));
def : Peephole<(seq (MOVEL $r, $src), Retest), (MOVEL $r, $src)>;
def : Peephole<(seq (STOREL (AnyRegister $r), $at), Retest), (STOREL (AnyRegister $r), $at)>;
foreach extend = [EXTL, EXTB] in def : Peephole<(seq (extend $r, $r), Retest), (extend $r, $r)>;
foreach logic = [ANDL, ORL, EORL, ANDIL, ORIL, EORIL] in
  def : Peephole<(seq (logic $r, $r, $src), Retest), (logic $r, $r, $src)>;
