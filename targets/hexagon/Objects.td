// ELF objects and their relocations.

def : Elf<164> { let PageSize = 65536; }
def : ElfFlags<0x67>;
def : CodeMode<[0x00, 0xc0, 0x00, 0x7f]>;

def R_HEX_32 : AddressRelocation<6, 4>;
def R_HEX_16 : AddressRelocation<7, 2>;
def R_HEX_8 : AddressRelocation<8, 1>;
def R_HEX_32_PCREL : DistanceRelocation<31, 4>;

// Fields of an instruction.
class InWord<int number, Imm range, dag value> : Relocation<number, range, value> {
  bits<26> v;
  bits<32> Place;
}

def R_HEX_B22_PCREL : InWord<1, SImm<22, 2>, (sub $s, $p)> {
  let Place{24-16} = v{21-13};
  let Place{13-1} = v{12-0};
}
def R_HEX_B15_PCREL : InWord<2, SImm<15, 2>, (sub $s, $p)> {
  let Place{23-22} = v{14-13};
  let Place{20-16} = v{12-8};
  let Place{13} = v{7};
  let Place{7-1} = v{6-0};
}

def R_HEX_B9_PCREL : InWord<15, SImm<9, 2>, (sub $s, $p)> {
  let Place{21-20} = v{8-7};
  let Place{7-1} = v{6-0};
}

def R_HEX_B9_PCREL_X : InWord<21, UImm<6>, (and (sub $s, $p), 63)> { let Place{6-1} = v{5-0}; }

class InLoop<int number, Imm range, dag value> : InWord<number, range, value> {
  let Place{11-8} = v{5-2};
  let Place{4-3} = v{1-0};
}
def R_HEX_B7_PCREL : InLoop<3, SImm<7, 2>, (sub $s, $p)> { let Place{12} = v{6}; }
def R_HEX_B7_PCREL_X : InLoop<22, UImm<6>, (and (sub $s, $p), 63)>;

// An extended constant has its upper bits in the extender.
class InExtender<int number, dag value = (node $s)>
    : InWord<number, UImm<26>, (srl (and value, 0xffffffff), 6)> {
  let Place{27-16} = v{25-14};
  let Place{13-0} = v{13-0};
}
def R_HEX_32_6_X : InExtender<17>;

// Its low six bits are in the instruction. The relocation is named for the field's usual width, and
// where that lies depends on the instruction, which its top bits tell.
class LowBits<int number, dag value = (node $s)> : InWord<number, UImm<6>, (and value, 63)> {
  bits<32> Matches;
}
class AtBit5<int number, dag value = (node $s)> : LowBits<number, value> {
  let Place{10-5} = v{5-0};
}
class AtBit0<int number> : LowBits<number> { let Place{5-0} = v{5-0}; }

def AbsoluteStore : AtBit0<23> { let Matches{31-24} = 0x48; }
def R_HEX_16_X : AtBit5<23>;
def R_HEX_12_X : AtBit5<24>;
def FarStore : AtBit0<25> { let Matches{31-28} = 0xa; }
def R_HEX_11_X : AtBit5<25>;
def InDuplex : LowBits<30> {
  let Matches{15-14} = 0b00;
  let Place{25-20} = v{5-0};
}
def TableStore : AtBit0<30> { let Matches{31-24} = 0xad; }
def R_HEX_6_X : LowBits<30> {
  let Matches{31-24} = 0x9d;
  let Place{11-8} = v{5-2};
  let Place{6-5} = v{1-0};
}

def R_HEX_B32_PCREL_X : InExtender<16, (sub $s, $p)>;
def R_HEX_6_PCREL_X : LowBits<65, (sub $s, $p)> { let Place{12-7} = v{5-0}; }
def R_HEX_GOT_32_6_X : InExtender<69, (sub $got, $got_base)>;
def R_HEX_GOT_16_X : AtBit5<70, (sub $got, $got_base)>;

let IsThreadLocal = true in {
  def R_HEX_GD_GOT_32_6_X : InExtender<75>;
  def R_HEX_GD_GOT_16_X : AtBit5<76>;
  def R_HEX_IE_GOT_32_6_X : InExtender<80>;
  def R_HEX_IE_GOT_16_X : AtBit5<81>;
  def R_HEX_TPREL_32_6_X : InExtender<83>;
  def R_HEX_TPREL_16_X : AtBit5<84>;
}

def : Veneer<[R_HEX_B22_PCREL], "r28 = ##$to\njumpr r28">;
