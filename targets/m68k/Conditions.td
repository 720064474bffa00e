// Comparisons. A condition is an operand: matching it emits the comparison, directly before its
// user.

class Condition<bits<4> number, FlagTest test> : Alternative<(ins), !tolower(NAME)> {
  bits<4> Bits = number;
  let StandsFor = test.Holds;
}

defset list<Alternative> Conditions = {
  def HI : Condition<2, IsAbove>;
  def LS : Condition<3, IsNotAbove>;
  def CC : Condition<4, IsNotBelow>;
  def CS : Condition<5, IsBelow>;
  def NE : Condition<6, IsNotEqual>;
  def EQ : Condition<7, IsEqual>;
  def VC : Condition<8, DoesNotOverflow>;
  def VS : Condition<9, Overflows>;
  def PL : Condition<10, IsNotNegative>;
  def MI : Condition<11, IsNegative>;
  def GE : Condition<12, IsAtLeast>;
  def LT : Condition<13, IsLess>;
  def GT : Condition<14, IsGreater>;
  def LE : Condition<15, IsAtMost>;
}
foreach i = !range(0, !size(Conditions), 2) in
  def : Opposites<Conditions[i], Conditions[!add(i, 1)]>;
def cond : OneOf<Conditions>;
// A branch has other uses for these two numbers.
def T : Condition<0, FlagTest<(i1 1)>>;
def F : Condition<1, FlagTest<(i1 0)>>;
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
  let StandsFor = (i32 (zext (size.Type $r))) in
    def "Unsigned"#size.Letter : InRegister<DR, [(ZExtInReg<i32, size.Width> $r)]>;
  let StandsFor = (i32 (sext (size.Type $r))) in
    def "Signed"#size.Letter : InRegister<DR, [(SExtInReg<i32, size.Width> $r)]>;
  def "UnsignedMemory"#size.Letter : InMemory<[size.Loads[1]], address>;
  def "SignedMemory"#size.Letter : InMemory<[size.Loads[2]], address>;
}
// A load that has other users too.
def : OperandPat<(i32 (zextloadi8 ?):$r), (UnsignedB $r)>;
def : OperandPat<(i32 (sextloadi8 ?):$r), (SignedB $r)>;
def : OperandPat<(i32 (zextloadi16 ?):$r), (UnsignedW $r)>;
def : OperandPat<(i32 (sextloadi16 ?):$r), (SignedW $r)>;

multiclass Narrow<list<Alternative> unsigned, list<Alternative> signed> {
  def "unsigned"#NAME : OneOf<unsigned>;
  def "signed"#NAME : OneOf<signed>;
  def "compared"#NAME : OneOf<unsigned # signed # [InProgram]>;
}
defm B : Narrow<[UnsignedB, UnsignedMemoryB], [SignedB, SignedMemoryB]>;
defm W : Narrow<[UnsignedW, UnsignedMemoryW], [SignedW, SignedMemoryW]>;
def testedB : OneOf<comparedB.Alternatives>;
def testedW : OneOf<comparedW.Alternatives # [TestedAddress]>;

// All of an address register is compared, whatever the size.
class Compare<string name, Size size, RegisterClass rc, Operand source>
    : OneWord<(outs), (ins rc:$dst, source:$src), name#size.Suffix#"\t$src,$dst">,
      FromAddress<0b1011, size> {
  let Semantics = [
    (set $value, (size.Type $src)),
    (when (is_data $dst), (sub_flags (size.Type $dst), $value)),
    (when (is_address $dst), (sub_flags (after $src, size.Bytes, $dst), (i32 (sext $value))))];
}

multiclass Comparisons<Size size, Operand tested, Operand compared> {
  def CMP#NAME : Compare<"cmp", size, size.Registers, size.Variable>;
  let Semantics = [(test_flags (size.Type $at))] in def TST#NAME
      : WithAddress<(ins tested:$at), "tst"#size.Suffix#"\t$at", {0b01001010, size.Field{1-0}}>;
  let Semantics = [(sub_flags (size.Type $at), (size.Type $v))] in
    def CMPI#NAME : WithAddress<(ins compared:$at, size.Constant:$v),
                                "cmpi"#size.Suffix#"\t$v,$at", {0b00001100, size.Field{1-0}}>;
  def CMPM#NAME : OneWord<(outs), (ins Updated<AR>:$other, Updated<AR>:$dst),
                          "cmpm"#size.Suffix#"\t($other)+,($dst)+"> {
    bits<3> other;
    let Inst = {0b1011, dst{2-0}, 1, size.Field{1-0}, 0b001, other};
    let Semantics = [(set $next, (add $other, (step_of $other, size.Bytes))),
                     (set $second, (select (is_same $other, $dst), $next, $dst)),
                     (sub_flags (size.Type (load $second)), (size.Type (load $other))),
                     (set $other, $next),
                     (set $dst, (add $second, (step_of $dst, size.Bytes)))];
  }
}

foreach size = [Word, Long] in def CMPA#size.Letter : Compare<"cmpa", size, AR, size.Constant>;
// So only a data register serves to compare words.
def CMPWdata : Compare<"cmp", Word, DR, variableW>;
defm B : Comparisons<Byte, testedB, comparedB>;
defm W : Comparisons<Word, testedW, comparedW>;
defm L : Comparisons<Long, testedL, comparedL>;

// A narrow `value` against a constant in its `range`.
multiclass NarrowTest<SDNode op, Condition holds, Size size, Operand value, Operand range,
                      Instruction test, Instruction compare> {
  def : OperandPat<(op value:$a, 0), (seq (test $a), holds)>;
  def : OperandPat<(op value:$a, range:$v),
                   (seq (compare $a, (size.Immediate (size.Type $v))), holds)>;
}

// Two narrow values, each of which is `extended` in a register or else loaded by `get`.
multiclass NarrowPair<SDNode op, Condition holds, Size size, PatFrag extended, SDNode get,
                      Instruction compare, Instruction move> {
  defvar held = !if(!eq(size, Byte), (DataRegister $b), (AnyRegister $b));
  foreach first = [[(extended DR:$a), (node $a)], [(i32 (get ?):$a), (node $a)],
                   [(i32 (get address:$from)), (move IMPLICIT_DEF, (size.Memory $from))]] in
    foreach second = [[(extended DR:$b), held], [(i32 (get address:$at)), (size.Memory $at)]] in
      def : OperandPat<(op first[0], second[0]), (seq (compare first[1], second[1]), holds)>;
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

  defm : NarrowPair<op, unsigned, Byte, ZExtInReg<i32, 8>, zextloadi8, CMPB, MOVEintoB>;
  defm : NarrowPair<op, direct, Byte, sext8, sextloadi8, CMPB, MOVEintoB>;
  defm : NarrowPair<op, unsigned, Word, ZExtInReg<i32, 16>, zextloadi16, CMPWdata, MOVEintoW>;
  defm : NarrowPair<op, direct, Word, sext16, sextloadi16, CMPWdata, MOVEintoW>;
  defm : NarrowTest<op, unsigned, Byte, unsignedB, uimm8, TSTB, CMPIB>;
  defm : NarrowTest<op, direct, Byte, signedB, simm8, TSTB, CMPIB>;
  defm : NarrowTest<op, unsigned, Word, unsignedW, uimm16, TSTW, CMPIW>;
  defm : NarrowTest<op, direct, Word, signedW, simm16, TSTW, CMPIW>;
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

// A lowest bit is its own test.
def : OperandPat<(and DR:$a, 1), (seq (BTSTi (DataRegister $a), (ImmediateB 0)), NE)>;

// The sign of a low byte or word.
multiclass NarrowSign<int above, Instruction test, Alternative low> {
  def : OperandPat<(setlt (shl DR:$a, above), 0), (seq (test (low $a)), MI)>;
  def : OperandPat<(setge (shl DR:$a, above), 0), (seq (test (low $a)), PL)>;
}
defm : NarrowSign<24, TSTB, SignedB>;
defm : NarrowSign<16, TSTW, SignedW>;

// Sets the low byte to all ones or all zeros.
class SetIf {
  bits<4> cc;
  bits<10> Opcode = {0b0101, cc, 0b11};
}
defm Scc : Changes<"s$cc\t", (ins any_cond:$cc), Byte, (set $operand, (sext $cc))>, SetIf;
def : Pat<(i32 cond:$cc), (ANDIL (Scc IMPLICIT_DEF, $cc), (ImmediateL 1))>;
def : Pat<(xor (i32 cond:$cc), 1), (ANDIL (Scc IMPLICIT_DEF, (opposite $cc)), (ImmediateL 1))>;
defvar AllOnesIf = (EXTB (Scc IMPLICIT_DEF, $cc));
def : Pat<(sub 0, (i32 cond:$cc)), AllOnesIf>;
def : Pat<(add XR:$x, cond:$cc), (SUBL $x, (AnyRegister AllOnesIf))>;

// These leave the flags as a test of their result would.
defvar Retest = (TSTL (DataRegister $r));
def : Peephole<(seq (MOVEL $r, $src), Retest), (MOVEL $r, $src)>;
def : Peephole<(seq (STOREL (AnyRegister $r), $at), Retest), (STOREL (AnyRegister $r), $at)>;
foreach extend = [EXTL, EXTB] in def : Peephole<(seq (extend $r, $r), Retest), (extend $r, $r)>;
foreach logic = [ANDL, ORL, EORL, ANDIL, ORIL, EORIL] in
  def : Peephole<(seq (logic $r, $r, $src), Retest), (logic $r, $r, $src)>;
