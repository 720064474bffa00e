// Registers. Each general one has four names, for its low 8, 16, 32 and 64 bits.

defvar Stems = ["ax", "cx", "dx", "bx", "sp", "bp", "si", "di"];
defvar ByteNames = ["al", "cl", "dl", "bl", "spl", "bpl", "sil", "dil"];
defvar DwarfNumbers = [0, 2, 1, 3, 7, 6, 4, 5] # !range(8, 16);

// `names` are for the first eight. The others are numbered, and end in `suffix`.
multiclass General<list<string> names, string suffix, list<Register> parts = []> {
  foreach n = 0...15 in {
    defvar name = !if(!lt(n, 8), names[!and(n, 7)], "r"#n#suffix);
    def !toupper(name) : Register<"%"#name, n> {
      let SubRegs = !if(!empty(parts), []<Register>, [parts[n]]);
      let DwarfNumber = DwarfNumbers[n];
      let Reserved = !eq(n, 4);
    }
  }
}
defset list<Register> ByteRegisters = { defm "" : General<ByteNames, "b">; }
defset list<Register> WordRegisters = { defm "" : General<Stems, "w", ByteRegisters>; }
defset list<Register> LongRegisters = { defm ""
    : General<!foreach(s, Stems, "e"#s), "d", WordRegisters>; }
defset list<Register> QuadRegisters = { defm ""
    : General<!foreach(s, Stems, "r"#s), "", LongRegisters>; }

// Without a REX prefix, the numbers of `%spl` to `%dil` mean the second bytes of the first four.
defset list<Register> HighBytes = {
  foreach n = 0...3 in {
    defvar name = !substr(Stems[n], 0, 1)#"h";
    def !toupper(name) : Register<"%"#name, !add(n, 4)> {
      let SubRegs = [ByteRegisters[n]];
      let ReadsAs = (slice QuadRegisters[n], 8, 8);
      let WritesTo = ReadsAs;
      let IsOnlyNamed = true;
    }
  }
}

defset list<Register> Xmms = {
  foreach n = 0...15 in let DwarfNumber = !add(17, n) in def XMM#n : Register<"%xmm"#n, n>;
}

// The x87's stack. Compiled code leaves the last two free for what it pushes.
defset list<Register> Stack = {
  foreach n = 0...7 in def ST#n : Register<"%st("#n#")", n> {
    let AltNames = !if(!eq(n, 0), ["%st"], []<string>);
    let DwarfNumber = !add(33, n);
    let SizeInBits = 80;
    let Reserved = !ge(n, 6);
  }
}
// Each push overwrites the last, which is therefore in no class, as the flags are not. An operand
// names it by this.
let ReadsAs = (node ST7), WritesTo = (node ST7), SizeInBits = 80, Reserved = true in
def Bottom : Register<"%st(7)", 7>;

let Reserved = true in {
  let SizeInBits = 16 in {
    def FLAGS : Register<"%eflags">;
    def FPCW : Register<"%fpcw">;
  }
  // It only holds what is written to it. SSE's arithmetic rounds to the nearest here, and its
  // exceptions are not recorded.
  let SizeInBits = 32 in def MXCSR : Register<"%mxcsr">;
  // Each of these stands for the address at which its segment starts.
  def FS : Register<"%fs", 4>;
  def GS : Register<"%gs", 5>;
}
def : ThreadPointer<FS>;

// Those that a call may change come first, and among them those that need no prefix.
class InOrder<list<Register> all> {
  dag Members = !dag(add, all[0, 1, 2, 6, 7, 8...11, 3, 14, 15, 12, 13, 5, 4], ?);
}
def GR64 : RegisterClass<[i64], InOrder<QuadRegisters>.Members>;
let UpperBits = fill_zeros in def GR32 : RegisterClass<[i32], InOrder<LongRegisters>.Members>;
// Only instructions have these two. A narrow value is held in 32 bits.
let UpperBits = fill_kept in {
  let SaveSize = 2 in def GR16 : RegisterClass<[], InOrder<WordRegisters>.Members>;
  let SaveSize = 1 in def GR8 : RegisterClass<[], !con(InOrder<ByteRegisters>.Members,
                                                       !dag(add, HighBytes, ?))>;
}
def Index : RegisterClass<[i64], (sub GR64, RSP)>;
let SaveSize = 8 in def Segment : RegisterClass<[], (add FS, GS)>;

// A class for the one register that an instruction insists on.
class Only<Register reg, RegisterClass like> : RegisterClass<like.RegTypes, (add reg)> {
  let SaveSize = like.SaveSize;
  let UpperBits = like.UpperBits;
}

defvar AllXmms = !dag(add, Xmms, ?);
let Predicates = [HasSSE2] in {
  let UpperBits = fill_kept in {
    def FR32 : RegisterClass<[f32], AllXmms>;
    def FR64 : RegisterClass<[f64], AllXmms>;
  }
  def Vector : RegisterClass<Vectors64 # Vectors128, AllXmms>;
  def FR128 : RegisterClass<[f128], AllXmms>;
  // For the results of loads and moves that clear the rest of the register.
  let UpperBits = fill_zeros in {
    def Cleared32 : RegisterClass<[f32], AllXmms>;
    def Cleared64 : RegisterClass<[f64], AllXmms>;
  }
}
let Predicates = [HasX87] in def FR80 : RegisterClass<[f80], (add (sequence "ST%u", 0, 6), Bottom)>;
