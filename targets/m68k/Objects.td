// ELF objects and their relocations. Each fills whole bytes, in data and in instructions alike.

def : Elf<4> {
  let PageSize = 8192;
  let ReturnColumn = 24;
}
def : CodeMode<[0x4e, 0x71]>;

def R_68K_32 : AddressRelocation<1, 4>;
def R_68K_16 : AddressRelocation<2, 2>;
def R_68K_8 : AddressRelocation<3, 1>;
def R_68K_PC32 : DistanceRelocation<4, 4>;
def R_68K_PC16 : DistanceRelocation<5, 2>;
def R_68K_PC8 : DistanceRelocation<6, 1>;
def R_68K_GOT32 : DataRelocation<7, SImm<32>, (sub $got, $p), "@GOTPC">;
def R_68K_PLT32 : DataRelocation<13, SImm<32>, (sub $s, $p), "@PLTPC">;
let IsThreadLocal = true in {
  def R_68K_TLS_GD32 : AddressRelocation<25, 4, "@TLSGD">;
  def R_68K_TLS_IE32 : AddressRelocation<34, 4, "@TLSIE">;
  def R_68K_TLS_LE32 : AddressRelocation<37, 4, "@TLSLE">;
}
