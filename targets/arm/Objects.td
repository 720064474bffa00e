// ELF objects: their attributes and relocations.

def : Elf<40> {
  let HasAddends = false;
  let DataSymbol = "$d";
  let PageSize = 65536;
}
// Version 5 of the ABI.
def : ElfFlags<0x05000000>;

// Both kinds of padding are moves, which every version has.
def : CodeMode<[0x00, 0x00, 0xa0, 0xe1], "$a", [IsArm]>;
let MarksFunctions = true in def : CodeMode<[0xc0, 0x46], "$t", [IsThumb]>;

def : Attributes<".ARM.attributes", 0x70000003, "aeabi", ".eabi_attribute">;
defvar Architecture = 6;
def : Attribute<Architecture, 6>;
def : Attribute<Architecture, 9, [HasV6K]>;
def : Attribute<Architecture, 8, [HasV6T2]>;
def : Attribute<Architecture, 10, [HasV7]>;
defvar Profile = 7;
def : Attribute<Profile, 0x41, [HasV7]>;
defvar ArmUse = 8;
def : Attribute<ArmUse, 1>;
defvar ThumbUse = 9;
def : Attribute<ThumbUse, 1>;
def : Attribute<ThumbUse, 2, [HasV6T2]>;
defvar FloatUnit = 10;
def : Attribute<FloatUnit, 2, [HasVFP2]>;
def : Attribute<FloatUnit, 4, [HasVFP3]>;
def : Attribute<FloatUnit, 6, [HasVFP4]>;
defvar AlignmentPreserved = 25;
def : Attribute<AlignmentPreserved, 1>;
defvar FloatArguments = 28;
def : Attribute<FloatArguments, 1, [HardFloat]>;
defvar DivideUse = 44;
def : Attribute<DivideUse, 2, [HasThumbDivide]>;

def R_ARM_ABS32 : AddressRelocation<2, 4>;
def R_ARM_REL32 : DistanceRelocation<3, 4>;
def R_ARM_ABS16 : AddressRelocation<5, 2>;
def R_ARM_ABS8 : AddressRelocation<8, 1>;
let IsThreadLocal = true in def R_ARM_TLS_LE32 : AddressRelocation<108, 4, "(tpoff)">;

// Fields of an instruction. Thumb-2 has the high half of its `Word` first.
class InWord<bit thumb, int number, Imm range, dag value> : Relocation<number, range, value> {
  bits<25> v;
  bits<32> Word;
  bits<32> Place = !if(thumb, {Word{15-0}, Word{31-16}}, Word);
}

// A function is in Thumb if the lowest bit of its address is set. Other symbols do not say.
defvar ToThumb = (and $function, $s);
defvar ToArm = (and $function, (not $s));
defvar Away = (sub (and $s, -2), $p);

class ArmDistance<int number> : InWord<false, number, SImm<24, 2>, Away> {
  let Word{23-0} = v{23-0};
  let When = [(seteq ToThumb, 0)];
}
def R_ARM_JUMP24 : ArmDistance<29>;
// A call is `bl` within an instruction set, and `blx` to the other.
def R_ARM_CALL : ArmDistance<28> { let Word{31-24} = 0xeb; }
def ArmCallToThumb : InWord<false, 28, SImm<25, 1>, Away> {
  let Word = {0b1111101, v{0}, v{24-1}};
  let Addend = SImm<25, 1>;
}

// Two more bits are encoded against the sign. Within this range both are 1.
class ThumbDistance<int number, dag value = Away> : InWord<true, number, SImm<22, 1>, value> {
  let Word{26-16} = v{21-11};
  let Word{10-0} = v{10-0};
  let Word{13} = 1;
  let Word{11} = 1;
}
let When = [(seteq ToArm, 0)] in {
  def R_ARM_THM_JUMP24 : ThumbDistance<30>;
  def R_ARM_THM_CALL : ThumbDistance<10> { let Word{12} = 1; }
  def R_ARM_THM_JUMP19 : InWord<true, 51, SImm<20, 1>, Away> {
    let Word{26} = v{19};
    let Word{21-16} = v{16-11};
    let Word{13} = v{17};
    let Word{11-0} = {v{18}, v{10-0}};
  }
}
def ThumbCallToArm : ThumbDistance<10, (sub $s, (and $p, -4))> { let Word{12} = 0; }

class HalfOfAddress<bit thumb, int number, int from>
    : InWord<thumb, number, UImm<16>, (and (srl $s, from), 0xffff)> {
  let Addend = SImm<16>;
  let Word{19-16} = v{15-12};
  let Word{7-0} = v{7-0};
}
class ArmHalf<int number, int from> : HalfOfAddress<false, number, from> {
  let Word{11-8} = v{11-8};
}
class ThumbHalf<int number, int from> : HalfOfAddress<true, number, from> {
  let Word{26} = v{11};
  let Word{14-12} = v{10-8};
}
def R_ARM_MOVW_ABS_NC : ArmHalf<43, 0>;
def R_ARM_MOVT_ABS : ArmHalf<44, 16>;
def R_ARM_THM_MOVW_ABS_NC : ThumbHalf<47, 0>;
def R_ARM_THM_MOVT_ABS : ThumbHalf<48, 16>;
