// Addresses in memory. Each feeds two bits of REX, five of ModRM, and the SIB byte and displacement
// that follow if ModRM asks for them.

class Address<dag operands, string syntax, list<dag> pattern = []>
    : Alternative<operands, syntax, pattern> {
  bits<2> mod;
  // An `rm` of 4 means that there is a SIB byte, and an `index` of 4 that this has no index.
  bits<3> rm = 4;
  bits<2> scale = 0;
  bits<4> index = 4;
  bits<4> base;
  bits<32> offset;
  bits<47> Bits = {offset, scale, index{2-0}, base{2-0}, index{3}, base{3}, mod, rm};
}

def scale : TabulatedImm<2, (shl 1, $field)>;
defvar Scaled = (mul $index, $scale);

// The four shapes of an address. `offset` is how the syntax shows the operand of that name.
class FromBase<Operand type, string offset, list<dag> pattern = []>
    : Address<(ins GR64:$base, type:$offset), offset#"($base)", pattern> {
  let rm = base{2-0};
  let StandsFor = (add $base, $offset);
}
class FromBoth<Operand type, string offset>
    : Address<(ins GR64:$base, Index:$index, scale:$scale, type:$offset),
              offset#"($base,$index,$scale)"> {
  let scale = ?;
  let index = ?;
  let StandsFor = (add (add $base, Scaled), $offset);
}
// With a `mod` of 0, a `base` of 5 means that there is none.
class FromIndex<Operand type, string offset>
    : Address<(ins Index:$index, scale:$scale, type:$offset), offset#"(,$index,$scale)"> {
  let mod = 0;
  let scale = ?;
  let index = ?;
  let base = 5;
  let StandsFor = (add Scaled, $offset);
}
class FromZero<Operand type, string offset, list<dag> pattern = []>
    : Address<(ins type:$offset), offset, pattern> {
  let mod = 0;
  let base = 5;
  let StandsFor = (i64 $offset);
}

// A number takes the shortest displacement that holds it.
class Shortest {
  bits<2> variant;
  bits<2> mod = variant;
  list<Variant> Variants = [Variant<0, (and (seteq $offset, 0), (setne (and $base, 7), 5))>,
                            Variant<1, (seteq (i8 $offset), $offset)>, Variant<2>];
}
def Based : FromBase<simm32, "${offset?}", [(displace $base, $offset)]>, Shortest;
def Indexed : FromBoth<simm32, "${offset?}">, Shortest;
def InArray : FromIndex<simm32, "${offset?}">;
def AtNumber : FromZero<simm32, "$offset", [(i64 $offset)]>;
def : Alias<(ins GR64:$base, Index:$index, simm32:$offset), "${offset?}($base,$index)",
            (Indexed $base, $index, 1, $offset)>;
def : Alias<(ins Index:$index, simm32:$offset), "${offset?}(,$index)",
            (InArray $index, 1, $offset)>;

// A symbol as the displacement of each shape. Everything lies within 2 GiB.
multiclass BySymbol<Operand type, string suffix, Relocation relocation> {
  let Relocation = relocation in {
    let mod = 2 in {
      def Based : FromBase<type, "$offset"#suffix>;
      def Indexed : FromBoth<type, "$offset"#suffix>;
    }
    def InArray : FromIndex<type, "$offset"#suffix>;
    def NAME : FromZero<type, "$offset"#suffix>;
  }
  def : Alias<(ins GR64:$base, Index:$index, type:$offset), "$offset"#suffix#"($base,$index)",
              (!cast<Alternative>(NAME#"Indexed") $base, $index, 1, $offset)>;
}
defm Global : BySymbol<symbol, "", R_X86_64_32S>;
defm Low : BySymbol<symbol, "", R_X86_64_32>;
defm Local : BySymbol<tls_symbol, "@tpoff", R_X86_64_TPOFF32>;
let mod = 2, Relocation = R_X86_64_DTPOFF32 in def InModule : FromBase<symbol, "$offset@dtpoff">;

// With a `mod` of 0, an `rm` of 5 means the end of the instruction.
let CountsFromEnd = true in def from_end : SImm<32>;
let Distance = from_end in def relative : Symbol<global>;
class FromHere<Operand type, string suffix> : FromZero<type, "$offset"#suffix#"(%rip)"> {
  let rm = 5;
}
class ToSymbol<string suffix, Relocation relocation> : FromHere<relative, suffix> {
  let Relocation = relocation;
}
let StandsFor = (add next_pc, $offset) in def AfterHere : FromHere<simm32, "">;
def Nearby : ToSymbol<"", R_X86_64_PC32>;
def Entry : ToSymbol<"@GOTPCREL", R_X86_64_GOTPCREL>;

defvar Numeric = [Based, Indexed, InArray, AtNumber];
defvar OfThread = [Local, LocalBased, LocalIndexed, LocalInArray, InModule];
def InSegment : Alternative<(ins Segment:$segment, OneOf<Numeric # OfThread>:$at), "$segment:$at"> {
  bits<3> segment;
  bits<47> at;
  bits<47> Bits = at;
  bits<8> Prefix = {0b01100, segment};
  let StandsFor = (add $segment, $at);
}

// What `lea` can work out in fewer than 64 bits and in all of them, and what can be accessed.
defvar FromCode = [AfterHere, Nearby, Entry];
def short_sum : OneOf<Numeric # [Low, LowBased, LowIndexed, LowInArray] # FromCode>;
def sum
    : OneOf<Numeric # [Global, GlobalBased, GlobalIndexed, GlobalInArray] # FromCode # OfThread>;
def address : OneOf<sum.Alternatives # [InSegment]>;

defvar Shifted = (shl GR64:$index, uimm2:$by);
defvar Factor = (shl 1, $by);
def : OperandPat<(add GR64:$base, GR64:$index), (Indexed $base, $index, 1, 0)>;
def : OperandPat<(add GR64:$base, Shifted), (Indexed $base, $index, Factor, 0)>;
def : OperandPat<(add (add GR64:$base, GR64:$index), simm32:$v), (Indexed $base, $index, 1, $v)>;
def : OperandPat<(add (add GR64:$base, Shifted), simm32:$v), (Indexed $base, $index, Factor, $v)>;
def : OperandPat<(add (add GR64:$base, simm32:$v), Shifted), (Indexed $base, $index, Factor, $v)>;
foreach leaf = [global, relative_global] in def : OperandPat<(i64 Symbol<leaf>:$s), (Nearby $s)>;
def : OperandPat<(add symbol:$s, GR64:$base), (GlobalBased $base, $s)>;
def : OperandPat<(add symbol:$s, Shifted), (GlobalInArray $index, Factor, $s)>;
def : OperandPat<(add thread_pointer, tls_symbol:$s), (InSegment FS, (Local $s))>;
def : OperandPat<(add thread_pointer, simm32:$v), (InSegment FS, (AtNumber $v))>;
def : OperandPat<(add thread_pointer, GR64:$base), (InSegment FS, (Based $base, 0))>;
