// Addresses in memory: each is six bits of mode and register, and perhaps some extension words.
// An assembler gives a number the shortest mode that holds it, so a longer one excludes those.

class EA<dag operands, string syntax, list<dag> pattern = []>
    : Alternative<operands, syntax, pattern> {
  bits<6> Bits;
}

class Based<bits<3> mode, dag operands, string syntax, list<dag> pattern = []>
    : EA<!con((ins AR:$base), operands), syntax, pattern> {
  bits<3> base;
  let Bits = {mode, base};
}

// The modes without a register.
class Special<bits<3> kind, dag operands, string syntax, list<dag> pattern = []>
    : EA<operands, syntax, pattern> {
  let Bits = {0b111, kind};
}

class WordOffset {
  bits<16> offset;
  bits<16> Extension = offset;
}

class LongOffset {
  bits<32> offset;
  bits<32> Extension = offset;
}

def Indirect : Based<0b010, (ins), "($base)", [(i32 $base)]>;
let Constraints = "@update $base" in {
  def PostIncrement : Based<0b011, (ins), "($base)+">;
  def PreDecrement : Based<0b100, (ins), "-($base)">;
}

class Displacing<bits<3> mode, Operand range>
    : Based<mode, (ins range:$offset), "$offset($base)", [(displace $base, $offset)]>;

// `Indirect` in the shape that a place in the frame needs.
def AtZero : Displacing<0b010, zero>, SpecialCase;
def Displaced : Displacing<0b101, nonzero16>, WordOffset;
let Relocation = R_68K_16 in
  def DisplacedBySymbol : Based<0b101, (ins symbol:$offset), "$offset:w($base)">, WordOffset;

def ShortNumber : Special<0b000, (ins simm16:$offset), "$offset.w", [(i32 $offset)]>, WordOffset;
def LongNumber : Special<0b001, (ins uimm32:$offset), "$offset.l", [(i32 $offset)]>, LongOffset;
let Relocation = R_68K_16 in
  def ShortAbsolute : Special<0b000, (ins symbol:$offset), "$offset.w">, WordOffset;
let Relocation = R_68K_32 in
  def Absolute : Special<0b001, (ins symbol:$offset), "$offset", [(i32 $offset)]>, LongOffset;

// An index is a register or its low word, which the 68020 can scale.
class Index<bit isLong, dag operands, string syntax>
    : Alternative<!con((ins XR:$r), operands), syntax> {
  bits<4> r;
  bits<2> scale;
  bits<7> Bits = {r, isLong, scale};
}

let scale = 0 in {
  def LongIndex : Index<1, (ins), "$r.l">;
  def WordIndex : Index<0, (ins), "$r.w">;
}
let Predicates = [Has68020] in {
  def Scaled : Index<1, (ins scale:$scale), "$r.l*$scale">;
  def ScaledWord : Index<0, (ins scale:$scale), "$r.w*$scale">;
}
def index : OneOf<[LongIndex, WordIndex, Scaled, ScaledWord]>;

class BriefExtension {
  bits<7> index;
  bits<8> offset;
  bits<16> Extension = {index, 0, offset};
}

def Indexed : Based<0b110, (ins index:$index, simm8:$offset), "$offset($base,$index)">,
              BriefExtension;

// The 68020's displacements, which follow a full extension word. Their bits are their size.
class Displacement<bits<2> size, dag operands, string syntax> : Alternative<operands, syntax> {
  bits<2> Bits = size;
}

def ByWord : Displacement<0b10, (ins nonzero16:$offset), "$offset">, WordOffset;
let Valid = [(setne (i8 $offset), $offset)] in
  def BeyondByte : Displacement<0b10, (ins simm16:$offset), "$offset">, WordOffset;
let Valid = [(setne (i16 $offset), $offset)] in
  def ByLong : Displacement<0b11, (ins simm32:$offset), "$offset">, LongOffset;
let Relocation = R_68K_32 in
  def BySymbol : Displacement<0b11, (ins symbol:$offset), "$offset">, LongOffset;
def displacement : OneOf<[ByWord, ByLong, BySymbol]>;
def far_displacement : OneOf<[BeyondByte, ByLong, BySymbol]>;

// One that may be left out, with its comma.
def Omitted : Displacement<0b01, (ins), "">;
class Stated<string syntax> : Alternative<(ins displacement:$offset), syntax> {
  bits<2> offset;
  bits<2> Bits = offset;
}
def Leading : Stated<"$offset,">;
def Trailing : Stated<",$offset">;
def leading : OneOf<[Omitted, Leading]>;
def trailing : OneOf<[Omitted, Trailing]>;

// A long displacement alone.
class FarExtension {
  bits<32> offset;
  bits<48> Extension = {0b0000000101110000, offset};
}

// `outer` is the size of what is added to an address that is read from memory, or else 0.
class FullExtension<bit hasBase, bit hasIndex, bit indexesLast = 0> {
  bits<7> index;
  bits<2> offset;
  bits<2> outer;
  bits<2> absent = {!not(hasBase), !not(hasIndex)};
  bits<16> Extension = {index, 1, absent, offset, 0, indexesLast, outer};
}

let Predicates = [Has68020] in {
  def Far : Displacing<0b110, simm32>, FarExtension;
  let Relocation = R_68K_32 in
    def FarSymbol : Based<0b110, (ins symbol:$offset), "$offset($base)">, FarExtension;
  let Relocation = R_68K_TLS_LE32 in
    def InThread : Based<0b110, (ins tls_symbol:$offset), "$offset@TLSLE($base)">, FarExtension;
  let Relocation = R_68K_TLS_IE32 in
  def ThreadEntry : Based<0b110, (ins symbol:$offset), "$offset@TLSIE($base)">, FarExtension;
  let Relocation = R_68K_TLS_GD32 in
  def ThreadIndex : Based<0b110, (ins symbol:$offset), "$offset@TLSGD($base)">, FarExtension;
  let Relocation = R_68K_GOT32 in
  def PCEntry : Special<0b011, (ins relative32:$offset), "$offset@GOTPC(%pc)">, FarExtension;
  let outer = 0 in {
    def FarIndexed : Based<0b110, (ins index:$index, far_displacement:$offset),
                           "$offset($base,$index)">, FullExtension<1, 1>;
    let Bits = 0b110000 in
      def InTable : EA<(ins leading:$offset, index:$index), "($offset$index)">, FullExtension<0, 1>;
  }

  defvar Offsets = (ins leading:$offset, trailing:$outer);
  let index = 0 in
    def ThroughMemory : Based<0b110, Offsets, "([$offset$base]$outer)">, FullExtension<1, 0>;
  def PreIndexed : Based<0b110, !con(Offsets, (ins index:$index)), "([$offset$base,$index]$outer)">,
                   FullExtension<1, 1>;
  def PostIndexed : Based<0b110, !con(Offsets, (ins index:$index)),
                          "([$offset$base],$index$outer)">, FullExtension<1, 1, 1>;
}

// Beside `%pc`, a number is a distance from the extension word, and a symbol is the place itself.
def PCDisplaced : Special<0b010, (ins simm16:$offset), "$offset(%pc)">, WordOffset;
def PCIndexed : Special<0b011, (ins index:$index, simm8:$offset), "$offset(%pc,$index)">,
                BriefExtension;

// A symbol may be anywhere, so it gets the longest displacement that the processor has.
let Predicates = [Without<Has68020>] in {
  let Relocation = R_68K_PC16 in
    def PCRelative : Special<0b010, (ins relative16:$offset), "$offset(%pc)">, WordOffset;
  let Relocation = R_68K_PC8 in
    def PCTable : Special<0b011, (ins index:$index, relative8:$offset), "$offset(%pc,$index)">,
                  BriefExtension;
}
let Predicates = [Has68020], Relocation = R_68K_PC32 in {
  def PCFar : Special<0b011, (ins relative32:$offset), "$offset(%pc)">, FarExtension;
  def PCFarTable : Special<0b011, (ins index:$index, relative32:$offset), "$offset(%pc,$index)"> {
    bits<7> index;
    bits<32> offset;
    bits<48> Extension = {index, 0b100110000, offset};
  }
}

defvar AlterableModes = [Indirect, Displaced, AtZero, DisplacedBySymbol, Indexed, Far, FarSymbol,
                         InThread, FarIndexed, InTable, ThroughMemory, PreIndexed, PostIndexed,
                         ShortNumber, ShortAbsolute, LongNumber, Absolute];
defvar ProgramModes = [PCDisplaced, PCIndexed, PCRelative, PCTable, PCFar, PCFarTable, PCEntry,
                       ThreadEntry, ThreadIndex];
defvar ControlModes = AlterableModes # ProgramModes;
defvar MemoryModes = AlterableModes # [PostIncrement, PreDecrement];
defvar ReadableModes = MemoryModes # ProgramModes;

// The modes that name an address without changing a register, and those that can also be written.
def control : OneOf<ControlModes>;
def alterable : OneOf<AlterableModes>;
def address : OneOf<MemoryModes>;
def readable : OneOf<ReadableModes>;
def in_program : OneOf<ProgramModes>;
// For runs of registers.
def popping : OneOf<ControlModes # [PostIncrement]>;
def pushing : OneOf<[PreDecrement]>;

defvar ScaledIndex = (shl XR:$index, uimm2:$by);
defvar AsScaled = (Scaled $index, (shl 1, $by));
defvar Table = (Leading (BySymbol $table));
def : OperandPat<(add (add AR:$base, XR:$index), simm8:$offset),
                 (Indexed $base, (LongIndex $index), $offset)>;
def : OperandPat<(add AR:$base, XR:$index), (Indexed $base, (LongIndex $index), 0)>;
def : OperandPat<(add AR:$base, ScaledIndex), (Indexed $base, AsScaled, 0)>;
def : OperandPat<(add (add AR:$base, ScaledIndex), simm8:$offset),
                 (Indexed $base, AsScaled, $offset)>;
def : OperandPat<(add symbol:$table, XR:$index), (InTable Table, (LongIndex $index))>;
def : OperandPat<(add symbol:$table, ScaledIndex), (InTable Table, AsScaled)>;
