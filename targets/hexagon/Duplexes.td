// Duplexes: two common instructions, of 13 bits each, in the last word of a packet.

class Sub<dag operands, dag instruction> : Abbreviated<operands, instruction> {
  bits<13> Bits;
}
// The usual layouts, named for what follows the opcode.
class SubD<bits<9> opcode, dag instruction> : Sub<(ins Compact:$d), instruction> {
  let Bits = {opcode, D};
}
class SubSD<bits<5> opcode, dag instruction> : Sub<(ins Compact:$d, Compact:$s), instruction> {
  let Bits = {opcode, S, D};
}

defset list<Alternative> SubArithmetic = {
  def SubAddNumber : Sub<(ins Compact:$d, SImm<7>:$v), (ADDI $d, $d, (s16short $v))> {
    bits<7> v;
    let Bits = {0b00, v, D};
  }
  def SubNumber : Sub<(ins Compact:$d, uimm6:$v), (TFRI $d, (s16short $v))> {
    bits<6> v;
    let Bits = {0b010, v, D};
  }
  def SubInFrame : Sub<(ins Compact:$d, UImm<6, 2>:$v), (ADDI $d, R29, (s16short $v))> {
    bits<6> v;
    let Bits = {0b011, v, D};
  }
  def SubMove : SubSD<0b10000, (TFR $d, $s)>;
  def SubIncrement : SubSD<0b10001, (ADDI $d, $s, (s16short 1))>;
  def SubLowestBit : SubSD<0b10010, (ANDI $d, $s, (s10short 1))>;
  def SubDecrement : SubSD<0b10011, (ADDI $d, $s, (s16short -1))>;
  def SubSXTH : SubSD<0b10100, (SXTH $d, $s)>;
  def SubSXTB : SubSD<0b10101, (SXTB $d, $s)>;
  def SubZXTH : SubSD<0b10110, (ZXTH $d, $s)>;
  def SubZXTB : SubSD<0b10111, (ANDI $d, $s, (s10short 255))>;
  def SubAdd : SubSD<0b11000, (ADD $d, $d, $s)>;
  def SubCompare : Sub<(ins Compact:$s, uimm2:$v), (CMPEQi P0, $s, (s10short $v))> {
    bits<2> v;
    let Bits = {0b11001, S, 0b00, v};
  }
  def SubOnes : SubD<0b110100000, (TFRI $d, (s16short -1))>;
  def SubClearIfNew : SubD<0b110100100, (TFRIif $d, (IfNew P0), (s12short 0))>;
  def SubClearUnlessNew : SubD<0b110100101, (TFRIif $d, (UnlessNew P0), (s12short 0))>;
  def SubClearIf : SubD<0b110100110, (TFRIif $d, (If P0), (s12short 0))>;
  def SubClearUnless : SubD<0b110100111, (TFRIif $d, (Unless P0), (s12short 0))>;
  foreach high = 0...3 in
    def SubCombine#high : Sub<(ins CompactPair:$d, uimm2:$v), (COMBINEii $d, (s8short high), $v)> {
      bits<2> v;
      bits<2> High = high;
      let Bits = {0b111000, v, High, D{3-1}};
    }
  def SubWiden : Sub<(ins CompactPair:$d, Compact:$s), (COMBINEir $d, (s8short 0), $s)> {
    let Bits = {0b11101, S, 0, D{3-1}};
  }
  def SubRaise : Sub<(ins CompactPair:$d, Compact:$s), (COMBINEri $d, $s, (s8short 0))> {
    let Bits = {0b11101, S, 1, D{3-1}};
  }
}

def : Peephole<(ADD $d, $s, $d), (ADD $d, $d, $s), [(setne $s, $d)]>;

// Only the first half can have an extender.
class SubLong<bits<3> opcode, Operand type, dag instruction>
    : Sub<(ins Compact:$d, type:$v), instruction>, Extender {
  let Bits = {opcode, v{5-0}, D};
}
def SubAddLong : SubLong<0b000, simm32, (ADDI $d, $d, (Extended $v))>;
def SubLongNumber : SubLong<0b010, simm32, (TFRI $d, (Extended $v))>;
let PrefixRelocation = R_HEX_32_6_X, Relocation = R_HEX_6_X in
  def SubAddress : SubLong<0b010, symbol, (TFRI $d, (Address $v))>;

// An access has four bits of offset if it is in the first group of its kind, and else three.
class SubAccess<Instruction access, Alternative mode, Imm range>
    : Sub<(ins Compact:$d, Compact:$s, range:$v), (access $d, (mode $s, $v))> {
  bits<4> v;
}
class SubAccess1<bit opcode, Instruction access, Alternative mode, int size>
    : SubAccess<access, mode, UImm<4, size>> {
  let Bits = {opcode, v, S, D};
}
class SubAccess2<bits<2> opcode, Instruction access, Alternative mode, int size>
    : SubAccess<access, mode, UImm<3, size>> {
  let Bits = {opcode, v{2-0}, S, D};
}
class SubOfFrame<bits<4> opcode, Instruction access, Alternative mode>
    : Sub<(ins Compact:$d, UImm<5, 2>:$v), (access $d, (mode R29, $v))> {
  bits<5> v;
  let Bits = {opcode, v, D};
}
class SubStoreNumber<bits<4> opcode, bit number, Instruction store, Alternative mode, int size>
    : Sub<(ins Compact:$s, UImm<4, size>:$v), (store (mode $s, $v), (s8short !cast<int>(number)))> {
  bits<4> v;
  let Bits = {opcode, number, S, v};
}

defset list<Alternative> SubLoads1 = {
  def SubLOADW : SubAccess1<0, LOADW, LoadOffset2, 2>;
  def SubLOADUB : SubAccess1<1, LOADUB, LoadOffset0, 0>;
}
defset list<Alternative> SubLoads2 = {
  def SubLOADH : SubAccess2<0b00, LOADH, LoadOffset1, 1>;
  def SubLOADUH : SubAccess2<0b01, LOADUH, LoadOffset1, 1>;
  def SubLOADB : SubAccess2<0b10, LOADB, LoadOffset0, 0>;
  def SubReload : SubOfFrame<0b1110, LOADW, LoadOffset2>;
  def SubReloadPair : Sub<(ins CompactPair:$d, UImm<5, 3>:$v), (LOADD $d, (LoadOffset3 R29, $v))> {
    bits<5> v;
    let Bits = {0b11110, v, D{3-1}};
  }
  let Bits = 0x1f00 in def SubLeave : Sub<(ins), (DEALLOCFRAME)>;
}
defset list<Alternative> SubStores1 = {
  def SubSTOREW : SubAccess1<0, STOREW, StoreOffset2, 2>;
  def SubSTOREB : SubAccess1<1, STOREB, StoreOffset0, 0>;
}
defset list<Alternative> SubStores2 = {
  def SubSTOREH : SubAccess2<0b00, STOREH, StoreOffset1, 1>;
  def SubSpill : SubOfFrame<0b0100, STOREW, StoreOffset2>;
  def SubSpillPair : Sub<(ins CompactPair:$d, SImm<6, 3>:$v), (STORED $d, (StoreOffset3 R29, $v))> {
    bits<6> v;
    let Bits = {0b0101, v, D{3-1}};
  }
  foreach number = 0...1 in {
    def SubStoreWord#number : SubStoreNumber<0b1000, number, MEMWstore, Near2, 2>;
    def SubStoreByte#number : SubStoreNumber<0b1001, number, MEMBstore, Near0, 0>;
  }
}

// These need slot 0, which is the second half's.
let Bits = 0x1f40 in def SubLeaveAndReturn : Sub<(ins), (DEALLOCRETURN)>;
let Bits = 0x1fc0 in {
  def SubReturn : Sub<(ins), (RETURN)>;
  def SubJumpToLink : Sub<(ins), (JUMPR R31)>, SpecialCase;
}
def SubEnter : Sub<(ins UImm<5, 3>:$v), (ALLOCFRAME $v)> {
  bits<5> v;
  let Bits = {0b1110, v, 0b0000};
}

// The groups that the manual calls A, L1, L2, S1 and S2.
def sub_a : OneOf<SubArithmetic>;
def sub_a_first : OneOf<SubArithmetic # [SubAddLong, SubLongNumber, SubAddress]>;
def sub_l1 : OneOf<SubLoads1>;
def sub_l2 : OneOf<SubLoads2 # [SubLeaveAndReturn, SubReturn, SubJumpToLink]>;
def sub_l2_first : OneOf<SubLoads2>;
def sub_s1 : OneOf<SubStores1>;
def sub_s2 : OneOf<SubStores2 # [SubEnter]>;
def sub_s2_first : OneOf<SubStores2>;

class Duplex<bits<4> kind, OneOf high, OneOf low> : Fusion<high, low>, Requires<[HasDuplexes]> {
  bits<13> first;
  bits<13> second;
  bits<32> Inst = {kind{3-1}, first, 0b00, kind{0}, second};
  let EndsPacket = true;
  let Sched = WriteDuplex;
}
// Two of one group come in the order of their opcodes, unless they are stores.
let Valid = [(setule $first, $second)] in {
  def DUPLEXl1l1 : Duplex<0, sub_l1, sub_l1>;
  def DUPLEXl2l2 : Duplex<2, sub_l2_first, sub_l2>;
  def DUPLEXaa : Duplex<3, sub_a_first, sub_a>;
}
def DUPLEXl1l2 : Duplex<1, sub_l1, sub_l2>;
def DUPLEXal1 : Duplex<4, sub_a_first, sub_l1>;
def DUPLEXal2 : Duplex<5, sub_a_first, sub_l2>;
def DUPLEXas1 : Duplex<6, sub_a_first, sub_s1>;
def DUPLEXas2 : Duplex<7, sub_a_first, sub_s2>;
def DUPLEXl1s1 : Duplex<8, sub_l1, sub_s1>;
def DUPLEXl2s1 : Duplex<9, sub_l2_first, sub_s1>;
def DUPLEXs1s1 : Duplex<10, sub_s1, sub_s1>;
def DUPLEXs1s2 : Duplex<11, sub_s1, sub_s2>;
def DUPLEXl1s2 : Duplex<12, sub_l1, sub_s2>;
def DUPLEXl2s2 : Duplex<13, sub_l2_first, sub_s2>;
def DUPLEXs2s2 : Duplex<14, sub_s2_first, sub_s2>;
