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

// What `tst` and `cmpi` can look at. The narrow ones hold a value that is extended from them.
def testedL : OneOf<[DataRegister, MemoryL]>;
foreach size = [Byte, Word] in {
  def "Unsigned"#size.Letter : InRegister<DR, [(ZExtInReg<i32, size.Width> $r)]>;
  def "Signed"#size.Letter : InRegister<DR, [(SExtInReg<i32, size.Width> $r)]>;
  def "UnsignedMemory"#size.Letter : InMemory<[size.Loads[1]]>;
  def "SignedMemory"#size.Letter : InMemory<[size.Loads[2]]>;
  defvar unsigned = !foreach(name, ["Unsigned", "UnsignedMemory"],
                                   !cast<Alternative>(name # size.Letter));
  defvar signed = !foreach(name, ["Signed", "SignedMemory"],
                                 !cast<Alternative>(name # size.Letter));
  def "unsigned"#size.Letter : OneOf<unsigned>;
  def "signed"#size.Letter : OneOf<signed>;
  def "tested"#size.Letter : OneOf<!listconcat(unsigned, signed)>;
}

let mayLoad = true in {
  def CMP : OneWord<(outs), (ins XR:$dst, sourceL:$src), "cmp.l\t$src,$dst"> {
    let Inst = {0b1011, dst{2-0}, dst{3}, 1, dst{3}, src};
  }
  foreach size = Sizes in {
    defvar tested = !cast<Operand>("tested"#size.Letter);
    def TST#size.Letter : OneWord<(outs), (ins tested:$at), "tst"#size.Suffix#"\t$at"> {
      let Inst = {0b01001010, size.Field{1-0}, at};
    }
    def CMPI#size.Letter
        : OneWord<(outs), (ins tested:$at, ImmediateOf<size>.O:$v), "cmpi"#size.Suffix#"\t$v,$at"> {
      let Inst = {0b00001100, size.Field{1-0}, at};
    }
  }
}

def BTST : TwoWords<(outs), (ins DR:$dst, uimm5:$index), "btst\t#$index,$dst"> {
  bits<5> index;
  let Inst = {0b0000100000000, dst{2-0}, 0b00000000000, index};
}

// `swapped` holds when the operands are exchanged, and `unsigned` for values extended with zeros.
multiclass Test<SDNode op, Condition direct, Condition swapped, Condition unsigned = direct> {
  def : OperandPat<(op testedL:$a, 0), (seq (TSTL $a), direct)>;
  def : OperandPat<(op XR:$a, sourceL:$b), (seq (CMP $a, $b), direct)>;
  def : OperandPat<(op (i32 (load address:$at)), immediateL:$v),
                   (seq (CMPIL (MemoryL $at), $v), direct)>;
  if !ne(direct, swapped) then
    def : OperandPat<(op (load address:$at), XR:$b), (seq (CMP $b, (MemoryL $at)), swapped)>;
  else let When = [(seteq (ctpop $mask), 1)] in
    def : OperandPat<(op (and DR:$a, uimm32:$mask), 0), (seq (BTST $a, (cttz $mask)), direct)>;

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
def Scc : OneWord<(outs DR:$dst), (ins DR:$old, cond:$cc), "s$cc\t$dst"> {
  bits<4> cc;
  let Inst = {0b0101, cc, 0b11000, dst{2-0}};
  let Constraints = "$dst = $old";
  let Defs = [];
  let Uses = [CCR];
}
def : Pat<(i32 cond:$cc), (AND (Scc IMPLICIT_DEF, $cc), (ImmediateL 1))>;

// These leave the flags as a test of their result would.
defvar Retest = (TSTL (DataRegister $r));
def : Peephole<(seq (MOVEL $r, $src), Retest), (MOVEL $r, $src)>;
foreach logic = [AND, OR, EOR] in
  def : Peephole<(seq (logic $r, $r, $src), Retest), (logic $r, $r, $src)>;
