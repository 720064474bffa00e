// Compounds: a comparison or a move, and a jump, in one word.

// The first half has bits 27-23 of the word, a register, and bits 13-8.
class Leading<bits<5> opcode, dag operands, dag instruction> : Abbreviated<operands, instruction> {
  bits<4> Named = S;
  bits<6> Rest;
  bits<15> Bits = {opcode, Named, Rest};
}

class OfRegisters<Register p, bits<2> opcode, Instruction compare>
    : Leading<{0b010, opcode}, (ins Compact:$s, Compact:$d), (compare p, $s, $d)> {
  let Rest = {0, !eq(p, P1), D};
}
class WithNumber<Register p, bits<2> opcode, Instruction compare, Alternative number>
    : Leading<{0b00, !eq(p, P1), opcode}, (ins Compact:$s, uimm5:$v), (compare p, $s, (number $v))> {
  bits<5> v;
  let Rest = {0, v};
}
class OfOne<Register p, bits<6> test, dag instruction>
    : Leading<{0b00, !eq(p, P1), 0b11}, (ins Compact:$s), instruction> {
  let Rest = test;
}

multiclass Comparisons<Register p> {
  def Equal : OfRegisters<p, 0, CMPEQ>;
  def Greater : OfRegisters<p, 1, CMPGT>;
  def Above : OfRegisters<p, 2, CMPGTU>;
  def EqualNumber : WithNumber<p, 0, CMPEQi, s10short>;
  def GreaterNumber : WithNumber<p, 1, CMPGTi, s10short>;
  def AboveNumber : WithNumber<p, 2, CMPGTUi, u9short>;
  def Ones : OfOne<p, 0, (CMPEQi p, $s, (s10short -1))>;
  def Plus : OfOne<p, 1, (CMPGTi p, $s, (s10short -1))>;
  def Odd : OfOne<p, 3, (TSTBIT p, $s, 0)>;
}

// A jump takes an extender for a distance that nine bits cannot hold.
multiclass Jumps<bit negated, dag jump> {
  def Near : Abbreviation<(ins nearest:$v), jump> {
    bits<9> v;
    bits<10> Bits = {negated, v};
  }
  def Far : Abbreviation<(ins anywhere:$v), jump>, Extender {
    bits<10> Bits = {negated, 0b000, v{5-0}};
    let PrefixRelocation = R_HEX_B32_PCREL_X;
    let Relocation = R_HEX_B9_PCREL_X;
  }
}

multiclass BothSenses<Register p> {
  defm If : Jumps<false, (JUMPif (IfNew p), $v)>;
  defm Unless : Jumps<true, (JUMPif (UnlessNew p), $v)>;
}

class WithJump<OneOf leading, OneOf jump> : Fusion<leading, jump>, Requires<[HasCompounds]> {
  bits<15> first;
  bits<10> second;
  bits<32> Inst = {0b0001, first{14-10}, second{9-7}, first{9-6}, 0b11, first{5-0}, second{6-0}, 0};
  let Sched = WriteJump;
}

defset list<Alternative> SettingP0 = { defm SetsP0 : Comparisons<P0>; }
defset list<Alternative> SettingP1 = { defm SetsP1 : Comparisons<P1>; }
defset list<Alternative> TestingP0 = { defm TestsP0 : BothSenses<P0>; }
defset list<Alternative> TestingP1 = { defm TestsP1 : BothSenses<P1>; }
def sets_p0 : OneOf<SettingP0>;
def sets_p1 : OneOf<SettingP1>;
def tests_p0 : OneOf<TestingP0>;
def tests_p1 : OneOf<TestingP1>;
def COMPOUNDp0 : WithJump<sets_p0, tests_p0>;
def COMPOUNDp1 : WithJump<sets_p1, tests_p1>;

def MovesNumber : Leading<0b01100, (ins Compact:$s, uimm6:$v), (TFRI $s, (s16short $v))> {
  bits<6> v;
  let Rest = v;
}
def MovesRegister : Leading<0b01110, (ins Compact:$d, Compact:$s), (TFR $d, $s)> {
  let Rest = {0b00, D};
}
defm Always : Jumps<false, (JUMP $v)>;
def moves : OneOf<[MovesNumber, MovesRegister]>;
def always : OneOf<[AlwaysNear, AlwaysFar]>;
def COMPOUNDmove : WithJump<moves, always>;
