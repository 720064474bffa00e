// Effective addresses: each is six bits of mode and register, and perhaps some extension words.

// Nearly every instruction sets the condition codes, moves included.
class M68kInst<dag results, dag operands, string syntax, list<dag> pattern = []>
    : Instruction<results, operands, syntax, pattern> {
  bits<4> dst;
  bits<6> src;
  bits<6> at;
  let Defs = [CCR];
  let Sched = WriteSimple;
}

class OneWord<dag results, dag operands, string syntax, list<dag> pattern = []>
    : M68kInst<results, operands, syntax, pattern> {
  bits<16> Inst;
}

class TwoWords<dag results, dag operands, string syntax, list<dag> pattern = []>
    : M68kInst<results, operands, syntax, pattern> {
  bits<32> Inst;
}

foreach width = [8, 16, 32] in def "simm"#width : SImm<width>;
foreach width = [2, 5, 8, 16, 32] in def "uimm"#width : UImm<width>;
// From 1 to 8, which is written as 0.
def quick : TabulatedImm<3, (add (and (sub $field, 1), 7), 1)>;
def scale : TabulatedImm<2, (shl 1, $field)>;
def symbol : Symbol;
def tls_symbol : Symbol<tls_offset>;

class EA<dag operands, string syntax, list<dag> pattern = []>
    : Alternative<operands, syntax, pattern> {
  bits<6> Bits;
}

class Based<bits<3> mode, dag operands, string syntax, list<dag> pattern = []>
    : EA<!con((ins AR:$base), operands), syntax, pattern> {
  bits<3> base;
  let Bits = {mode, base};
}

// A long word that follows the instruction.
class LongWord<bits<3> kind, Operand type, string syntax> : EA<(ins type:$v), syntax, [(i32 $v)]> {
  bits<32> v;
  bits<32> Extension = v;
  let Bits = {0b111, kind};
  let Relocation = !if(!eq(type, tls_symbol), R_68K_TLS_LE32, R_68K_32);
}

def Indirect : Based<0b010, (ins), "($base)", [(i32 $base)]>;
let Constraints = "@update $base" in {
  def PostIncrement : Based<0b011, (ins), "($base)+">;
  def PreDecrement : Based<0b100, (ins), "-($base)">;
}

def Displaced : Based<0b101, (ins simm16:$offset), "$offset($base)", [(displace $base, $offset)]> {
  bits<16> offset;
  bits<16> Extension = offset;
}

def Indexed : Based<0b110, (ins XR:$index, simm8:$offset), "$offset($base,$index.l)",
                    [(add (add $base, $index), $offset)]> {
  bits<4> index;
  bits<8> offset;
  bits<16> Extension = {index, 0b1000, offset};
}
def : OperandPat<(add AR:$base, XR:$index), (Indexed $base, $index, 0)>;

def Absolute : LongWord<0b001, symbol, "$v">;
def AbsoluteNumber : LongWord<0b001, uimm32, "$v">;

let Predicates = [Has68020] in {
  def Scaled : Based<0b110, (ins XR:$index, scale:$scale, simm8:$offset),
                     "$offset($base,$index.l*$scale)"> {
    bits<4> index;
    bits<2> scale;
    bits<8> offset;
    bits<16> Extension = {index, 1, scale, 0, offset};
  }
  def Far : Based<0b110, (ins simm32:$offset), "$offset($base)", [(displace $base, $offset)]> {
    bits<32> offset;
    bits<48> Extension = {0b0000000101110000, offset};
  }
  def InTable : EA<(ins symbol:$table, XR:$index, scale:$scale), "($table,$index.l*$scale)"> {
    bits<32> table;
    bits<4> index;
    bits<2> scale;
    bits<48> Extension = {index, 1, scale, 0b110110000, table};
    let Bits = 0b110000;
    let Relocation = R_68K_32;
  }
}
defvar ScaledIndex = (shl XR:$index, uimm2:$by);
def : OperandPat<(add AR:$base, ScaledIndex), (Scaled $base, $index, (shl 1, $by), 0)>;
def : OperandPat<(add (add AR:$base, ScaledIndex), simm8:$offset),
                 (Scaled $base, $index, (shl 1, $by), $offset)>;
def : OperandPat<(add symbol:$table, XR:$index), (InTable $table, $index, 1)>;
def : OperandPat<(add symbol:$table, ScaledIndex), (InTable $table, $index, (shl 1, $by))>;

defvar ControlModes = [Indirect, Displaced, Indexed, Scaled, Far, InTable, Absolute,
                       AbsoluteNumber];
// The modes that name an address without changing a register.
def control : OneOf<ControlModes>;
def address : OneOf<!listconcat(ControlModes, [PostIncrement, PreDecrement])>;

// Values: in a register, in memory, or in the instruction.
class InRegister<RegisterClass rc, list<dag> pattern> : EA<(ins rc:$r), "$r", pattern> {
  bits<4> r;
  let Bits = {0b00, r};
}

class InMemory<list<SDNode> loads>
    : EA<(ins address:$at), "$at", !foreach(op, loads, (i32 (op $at)))> {
  bits<6> at;
  let Bits = at;
}

class ShortImmediate<Operand range> : EA<(ins range:$v), "#$v"> {
  bits<16> v;
  bits<16> Extension = v;
  let Bits = 0b111100;
}

def AnyRegister : InRegister<XR, [(i32 $r)]>;
def DataRegister : InRegister<DR, [(i32 $r)]>;
def MemoryL : InMemory<[load]>;
def ImmediateL : LongWord<0b100, simm32, "#$v">;
def SymbolValue : LongWord<0b100, symbol, "#$v">;
def ThreadOffset : LongWord<0b100, tls_symbol, "#$v@TLSLE">;

def sourceL : OneOf<[AnyRegister, MemoryL, ImmediateL, SymbolValue, ThreadOffset]>;
def dataL : OneOf<[DataRegister, MemoryL, ImmediateL, SymbolValue]>;

// The low byte or word of a value, whatever its other bits are.
def MemoryB : InMemory<[extloadi8, zextloadi8, sextloadi8]>;
def MemoryW : InMemory<[extloadi16, zextloadi16, sextloadi16]>;
// The CPU ignores the high half of the word, and assemblers fill it with the sign.
def ImmediateB : ShortImmediate<simm8> {
  let Extension{15-8} = {v{7}, v{7}, v{7}, v{7}, v{7}, v{7}, v{7}, v{7}};
}
def ImmediateW : ShortImmediate<simm16>;
def : OperandPat<(i32 imm:$v), (ImmediateB (i8 $v))>;
def : OperandPat<(i32 imm:$v), (ImmediateW (i16 $v))>;
def sourceB : OneOf<[DataRegister, MemoryB, ImmediateB]>;
def sourceW : OneOf<[AnyRegister, MemoryW, ImmediateW]>;

// What differs between the byte, word and long forms of an instruction.
class Size<string letter, int width, bits<2> usual, bits<2> ofMove, SDNode put, list<SDNode> gets> {
  string Letter = letter;
  string Suffix = "." # !tolower(letter);
  int Width = width;
  bits<2> Field = usual;
  bits<2> MoveField = ofMove;
  SDNode Store = put;
  list<SDNode> Loads = gets;
  Operand Source = !cast<Operand>("source" # letter);
  Alternative Memory = !cast<Alternative>("Memory" # letter);
  Alternative Immediate = !cast<Alternative>("Immediate" # letter);
  ValueType Type = !cast<ValueType>("i" # width);
}
def Byte : Size<"B", 8, 0b00, 0b01, truncstorei8, [extloadi8, zextloadi8, sextloadi8]>;
def Word : Size<"W", 16, 0b01, 0b11, truncstorei16, [extloadi16, zextloadi16, sextloadi16]>;
def Long : Size<"L", 32, 0b10, 0b10, store, [load]>;
defvar Sizes = [Byte, Word, Long];

class Of<string name, Size size> { Instruction I = !cast<Instruction>(name # size.Letter); }

// The immediate of `addi` and its kin, which comes before the other operand's extension.
foreach size = Sizes in def "immediate"#size.Letter : OneOf<[size.Immediate]>;
class ImmediateOf<Size size> { Operand O = !cast<Operand>("immediate" # size.Letter); }
