// ELF objects and their relocations. Each fills whole bytes, in data and in instructions alike.

def : Elf<62> { let ReturnColumn = 16; }

// `nop` with more and more of an address, and then with prefixes too.
defvar LongNop = [0x0f, 0x1f, 0x84, 0, 0, 0, 0, 0];
def : CodeMode<[0x90]> {
  let LongPadding = [[0x66, 0x90], [0x0f, 0x1f, 0], [0x0f, 0x1f, 0x40, 0], [0x0f, 0x1f, 0x44, 0, 0],
                     [0x66, 0x0f, 0x1f, 0x44, 0, 0], [0x0f, 0x1f, 0x80, 0, 0, 0, 0], LongNop,
                     [0x66] # LongNop, [0x66, 0x2e] # LongNop, [0x66, 0x66, 0x2e] # LongNop];
}

def R_X86_64_64 : AddressRelocation<1, 8>;
def R_X86_64_32 : DataRelocation<10, uimm32, (node $s)>;
def R_X86_64_16 : AddressRelocation<12, 2>;
def R_X86_64_8 : AddressRelocation<14, 1>;
def R_X86_64_PC64 : DistanceRelocation<24, 8>;
def R_X86_64_PC32 : DistanceRelocation<2, 4>;
def R_X86_64_PC16 : DistanceRelocation<13, 2>;
def R_X86_64_PC8 : DistanceRelocation<15, 1>;

// Four bytes whose sign the CPU extends.
class Signed32<int number, dag value = (node $s)> : Relocation<number, simm32, value> {
  bits<32> v;
  bits<32> Place = v;
}
def R_X86_64_32S : Signed32<11>;
def R_X86_64_PLT32 : DataRelocation<4, simm32, (sub $s, $p), "@PLT">;
def R_X86_64_GOTPCREL : DataRelocation<9, simm32, (sub $got, $p), "@GOTPCREL">;
// The same, where a linker may change the instruction so that it needs no entry.
def R_X86_64_GOTPCRELX : Signed32<41, (sub $got, $p)>;
def R_X86_64_REX_GOTPCRELX : Signed32<42, (sub $got, $p)>;

let IsThreadLocal = true in {
  def R_X86_64_DTPOFF64 : AddressRelocation<17, 8, "@dtpoff">;
  def R_X86_64_DTPOFF32 : DataRelocation<21, simm32, (node $s), "@dtpoff">;
  def R_X86_64_TLSGD : Signed32<19, (sub $s, $p)>;
  def R_X86_64_TLSLD : Signed32<20, (sub $s, $p)>;
  def R_X86_64_GOTTPOFF : Signed32<22, (sub $s, $p)>;
  def R_X86_64_TPOFF32 : Signed32<23>;
  def R_X86_64_GOTPC32_TLSDESC : Signed32<34, (sub $s, $p)>;
  // It only marks an instruction.
  def R_X86_64_TLSDESC_CALL : Relocation<35, UImm<1>, (node 0)> {
    bits<1> v;
    bits<16> Place;
  }
}
