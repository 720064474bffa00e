// ELF objects and their relocations.

def : Elf<243>;
def : ElfFlags<1, [HasC]>;
def : ElfFlags<2, [SingleAbi]>;
def : ElfFlags<2, WidestAbi # [HasF, Without<HasD>]>;
def : ElfFlags<4, WidestAbi # [HasD]>;
def : CodeMode<[0x01, 0x00], "", [HasC]>;
def : CodeMode<[0x13, 0x00, 0x00, 0x00], "", [Without<HasC>]>;

// Distances within the code are final, so the linker must not shorten it.
def : Directive<".option norelax">;
// With this, `la` goes through the offset table.
def : Directive<".option pic">;
def : AcceptedDirective<".option rvc", [HasC]>;
def : Directive<".option norvc", [Without<HasC>]>;
// Leaving the code as it is, and going through the table, are right wherever they are not needed.
foreach option = ["relax", "nopic"] in def : AcceptedDirective<".option "#option>;
let SavesFeatures = true in def : AcceptedDirective<".option push">;
let RestoresFeatures = true in def : AcceptedDirective<".option pop">;
// It tells the linker which extensions are used, and changes no instruction.
def : IgnoredDirective<".attribute">;

def R_RISCV_32 : AddressRelocation<1, 4>;
def R_RISCV_64 : AddressRelocation<2, 8>;
def R_RISCV_32_PCREL : DistanceRelocation<57, 4>;

class InCode<int number, Imm range, dag value> : Relocation<number, range, value> {
  bits<32> v;
}

defvar Away = (sub $s, $p);
def R_RISCV_BRANCH : InCode<16, SImm<12, 1>, Away> {
  bits<32> Place;
  let Place{31-25} = {v{11}, v{9-4}};
  let Place{11-7} = {v{3-0}, v{10}};
}
def R_RISCV_JAL : InCode<17, SImm<20, 1>, Away> {
  bits<32> Place;
  let Place{31-12} = {v{19}, v{9-0}, v{10}, v{18-11}};
}

// Other assemblers leave even compressed branches to the linker.
def R_RISCV_RVC_BRANCH : InCode<44, SImm<8, 1>, Away> {
  bits<16> Place;
  let Place{12-10} = {v{7}, v{3-2}};
  let Place{6-2} = {v{6-5}, v{1-0}, v{4}};
}
def R_RISCV_RVC_JUMP : InCode<45, SImm<11, 1>, Away> {
  bits<16> Place;
  let Place{12-2} = {v{10}, v{3}, v{8-7}, v{9}, v{5}, v{6}, v{2-0}, v{4}};
}

// The low twelve bits of an address are signed, so the rest is rounded to the nearest.
def upper_part : PatFrag<(ops node:$x), (and (add $x, 0x800), -4096)>;
def lower_part : PatFrag<(ops node:$x), (sra (shl $x, 52), 52)>;

def R_RISCV_CALL_PLT : InCode<19, SImm<32>, (or (upper_part Away), (and Away, 0xfff))> {
  bits<64> Place;
  let Place{31-12} = v{31-12};
  let Place{63-52} = v{11-0};
}

class UpperBits<int number> : InCode<number, SImm<20, 12>, (upper_part $s)> {
  bits<32> Place;
  let Place{31-12} = v{19-0};
}
class LowerBits<int number> : InCode<number, SImm<12>, (lower_part $s)> {
  bits<32> Place;
  let Place{31-20} = v{11-0};
}

def R_RISCV_HI20 : UpperBits<26>;
def R_RISCV_LO12_I : LowerBits<27>;
def R_RISCV_LO12_S : InCode<28, SImm<12>, (lower_part $s)> {
  bits<32> Place;
  let Place{31-25} = v{11-5};
  let Place{11-7} = v{4-0};
}
// The lower part of a distance names the instruction with the upper part, and not the symbol.
let When = [(node 0)] in {
  def R_RISCV_PCREL_LO12_I : LowerBits<24>;
  let Partner = R_RISCV_PCREL_LO12_I, PartnerLabel = ".Lpcrel_hi" in {
    def R_RISCV_PCREL_HI20 : UpperBits<23> { let Value = (upper_part Away); }
    def R_RISCV_GOT_HI20 : UpperBits<20> { let Value = (upper_part (sub $got, $p)); }
    let IsThreadLocal = true in {
      def R_RISCV_TLS_GOT_HI20 : UpperBits<21>;
      def R_RISCV_TLS_GD_HI20 : UpperBits<22>;
    }
  }
}

let IsThreadLocal = true in {
  def R_RISCV_TPREL_HI20 : UpperBits<29>;
  def R_RISCV_TPREL_LO12_I : LowerBits<30>;
}
