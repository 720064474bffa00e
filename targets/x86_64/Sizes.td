// The four sizes of integer operands, and their immediates.

// The top bit says that one byte will do, which some opcodes repeat as their second bit.
class Number<Imm range, list<dag> pattern = []> : Alternative<(ins range:$v), "$$$v", pattern> {
  bits<32> v;
  bits<1> variant;
  bits<33> Bits = {variant, v};
  let Variants = [Variant<1, (seteq (i8 $v), $v)>, Variant<0>];
  let StandsFor = (node $v);
}
class OfSymbol<Operand type, Relocation relocation, string suffix = "", list<dag> pattern = []>
    : Alternative<(ins type:$v), "$$$v"#suffix, pattern> {
  bits<32> v;
  bits<33> Bits = {0, v};
  let Relocation = relocation;
  let StandsFor = (node $v);
}
foreach width = [8, 16, 32, 64] in def "imm"#width : WrappingImm<width>;
def NumberB : Number<imm8>;
def NumberW : Number<imm16>;
def NumberL : Number<imm32, [(i32 $v)]>;
def NumberQ : Number<simm32, [(i64 $v)]>;
def : OperandPat<(i32 imm:$v), (NumberB (i8 $v))>;
def : OperandPat<(i32 imm:$v), (NumberW (i16 $v))>;
def SymbolB : OfSymbol<symbol, R_X86_64_8>;
def SymbolW : OfSymbol<symbol, R_X86_64_16>;
def SymbolL : OfSymbol<symbol, R_X86_64_32>;
def SymbolQ : OfSymbol<symbol, R_X86_64_32S, "", [(i64 $v)]>;
def ThreadOffset : OfSymbol<tls_symbol, R_X86_64_TPOFF32, "@tpoff", [(i64 $v)]>;
def ModuleOffset : OfSymbol<symbol, R_X86_64_DTPOFF32, "@dtpoff">;

// `all` are the general registers of this size, and `constants` start with the number.
class Size<string letter, ValueType type, RegisterClass registers, list<Register> all,
           list<Alternative> constants, SDNode put, list<SDNode> gets> {
  string Letter = letter;
  // The suffix, and the same where a register's name says the size too.
  string Suffix = !tolower(letter);
  string Implied = "$["#Suffix#"]";
  ValueType Type = type;
  int Width = type.Size;
  int Bytes = !div(Width, 8);
  // The lowest bit of most opcodes.
  int W = !ne(Width, 8);
  RegisterClass Registers = registers;
  RegisterClass Accumulator = Only<all[0], registers>;
  RegisterClass Data = Only<all[2], registers>;
  // The class and the type that values of this size are held in.
  RegisterClass Held = !if(!eq(Width, 64), GR64, GR32);
  ValueType HeldType = !if(!eq(Width, 64), i64, i32);
  Operand Constant = OneOf<constants>;
  list<Alternative> Constants = constants;
Alternative Number = constants[0];
  // An immediate has at most four bytes, or one if the opcode says so.
  Chunk Immediate = Chunk<"imm", !if(!eq(Width, 64), 4, Bytes)>;
  Chunk Shortened = VariableChunk<"imm", Immediate.Bytes,
                                  (select (and $opcode, 2), 1, Immediate.Bytes)>;
  SDNode Store = put;
  // Those whose low bits are the bits in memory.
  list<SDNode> Loads = gets;
}
def Byte : Size<"B", i8, GR8, ByteRegisters, [NumberB, SymbolB], truncstorei8,
                [extloadi8, zextloadi8, sextloadi8]>;
def Word : Size<"W", i16, GR16, WordRegisters, [NumberW, SymbolW], truncstorei16,
                [extloadi16, zextloadi16, sextloadi16]>;
def Long : Size<"L", i32, GR32, LongRegisters, [NumberL, SymbolL], store, [load]>;
def Quad : Size<"Q", i64, GR64, QuadRegisters, [NumberQ, SymbolQ, ThreadOffset, ModuleOffset],
                store, [load]>;
// Whether the constant `$v` takes the whole immediate.
class IsLong<Size size, Alternative constant> {
  list<dag> When = !if(!and(size.W, !eq(constant, size.Number)), [(setne (i8 $v), $v)], []<dag>);
}

defvar Sizes = [Byte, Word, Long, Quad];
defvar WordSizes = [Word, Long, Quad];
// Only these fill the registers that values are held in, and so have patterns there.
defvar FullSizes = [Long, Quad];
class IfFull<Size size, dag pattern> { list<dag> P = !if(!ge(size.Width, 32), [pattern], []<dag>); }
