// NEON arithmetic: the part that compilers reach for in scalar code, and its close kin.

// How a register is divided. One operand, `$t`, gives it for all of an instruction's registers.
class Arrangement<string name, bit whole, bits<2> size> : Alternative<(ins), name> {
  bits<3> Bits = {whole, size};
}
foreach size = 0...3 in
  foreach whole = !if(!eq(size, 3), [1], [0, 1]) in {
    defvar name = !srl(!shl(8, whole), size)#["b", "h", "s", "d"][size];
    def "As"#name : Arrangement<name, whole, size>;
  }
def bytes : OneOf<[As8b, As16b]>;
def halves : OneOf<[As4h, As8h]>;
def words : OneOf<[As2s, As4s]>;
def doublewords : OneOf<[As2d]>;
def below32 : OneOf<[As8b, As16b, As4h, As8h]>;
def below64 : OneOf<[As8b, As16b, As4h, As8h, As2s, As4s]>;
def integers : OneOf<[As8b, As16b, As4h, As8h, As2s, As4s, As2d]>;
def floats : OneOf<[As2s, As4s, As2d]>;

// What differs between the sizes of an element.
class Element<int log, string letter, RegisterClass scalar, Operand arrangements> {
  int Log = log;
  bits<2> Code = log;
  int Size = !shl(8, log);
  string Letter = letter;
  string Suffix = !toupper(letter);
  RegisterClass Scalar = scalar;
  RegisterClass GPR = !if(!eq(log, 3), GPR64, GPR32);
  Operand Arrangements = arrangements;
  // The arrangements of half a register and of a whole one.
  string Half = !cast<string>(!srl(8, log))#letter;
  string Whole = !cast<string>(!srl(16, log))#letter;
}
defvar Elements = [Element<0, "b", FPR8, bytes>, Element<1, "h", FPR16, halves>,
                   Element<2, "s", FPR32, words>, Element<3, "d", FPR64, doublewords>];
class ElementOperand<string name, Element e> { Operand O = !cast<Operand>(name # e.Suffix); }
class ElementForm<string name, Element e> { Instruction I = !cast<Instruction>(name # e.Suffix); }

// `body` is bits 21 to 10. One that `keeps` reads its result's register too.
class Neon<RegisterClass result, dag operands, string syntax, bit unsigned, bit keeps = false>
    : A64<(outs result:$d), !con(!if(keeps, (ins result:$old), (ins)), operands), syntax> {
  bits<5> m;
  bits<3> t;
  bits<1> whole = {t{2}};
  bits<2> size = t{1-0};
  bit isScalar = false;
  bit hasImmediate = false;
  bits<12> body;
  let Inst = {0, whole, unsigned, isScalar, 0b111, hasImmediate, size, body, n, d};
  let Constraints = !if(keeps, "$d = $old", "");
  let Predicates = [HasNeon];
  let Sched = WriteFloat;
}

class NeonScalar<Element e, dag operands, string syntax, bit unsigned, bit keeps = false>
    : Neon<e.Scalar, operands, syntax, unsigned, keeps> {
  let whole = true;
  let size = e.Log;
  let isScalar = true;
}

class Binary<string name, Operand shapes, bit unsigned, bits<5> opcode, bit keeps = false>
    : Neon<Vector, (ins Vector:$n, Vector:$m, shapes:$t), name#"\t$d.$t, $n.$t, $m.$t", unsigned,
           keeps> {
  let body = {1, m, opcode, 1};
}
class ScalarBinary<Element e, string name, bit unsigned, bits<5> opcode>
    : NeonScalar<e, (ins e.Scalar:$n, e.Scalar:$m), name#"\t$d, $n, $m", unsigned> {
  let body = {1, m, opcode, 1};
}
class Unary<string name, Operand shapes, bit unsigned, bits<5> opcode, string rest = "">
    : Neon<Vector, (ins Vector:$n, shapes:$t), name#"\t$d.$t, $n.$t"#rest, unsigned> {
  let body = {0b10000, opcode, 0b10};
}
class ScalarUnary<Element e, string name, bit unsigned, bits<5> opcode, string rest = "">
    : NeonScalar<e, (ins e.Scalar:$n), name#"\t$d, $n"#rest, unsigned> {
  let body = {0b10000, opcode, 0b10};
}

// Logic has no use for a size, and keeps its opcode there.
foreach opcode = 0...7 in {
  defvar name = ["and", "bic", "orr", "orn", "eor", "bsl", "bit", "bif"][opcode];
  let size = !and(opcode, 3) in
    def !toupper(name)#"v" : Binary<name, bytes, !ge(opcode, 4), 0b00011, !gt(opcode, 4)>;
}
def MVNv : Unary<"mvn", bytes, 1, 0b00101>;
def CNTv : Unary<"cnt", bytes, 0, 0b00101>;
let size = 1 in def RBITv : Unary<"rbit", bytes, 1, 0b00101>;
def REV16v : Unary<"rev16", bytes, 0, 0b00001>;
def REV32v : Unary<"rev32", below32, 1, 0b00000>;
def REV64v : Unary<"rev64", below64, 0, 0b00000>;
def CLSv : Unary<"cls", below64, 0, 0b00100>;
def CLZv : Unary<"clz", below64, 1, 0b00100>;
def : Alias<(ins Vector:$d, Vector:$n, bytes:$t), "not\t$d.$t, $n.$t", (MVNv $d, $n, $t)>;
def : Alias<(ins Vector:$d, Vector:$n, bytes:$t), "mov\t$d.$t, $n.$t", (ORRv $d, $n, $n, $t)>;

// These work on a D register too.
multiclass IntegerBinary<bit unsigned, bits<5> opcode> {
  def v : Binary<!tolower(NAME), integers, unsigned, opcode>;
  def d : ScalarBinary<Elements[3], !tolower(NAME), unsigned, opcode>;
}
multiclass IntegerUnary<string name, bit unsigned, bits<5> opcode, string rest = ""> {
  def v : Unary<name, integers, unsigned, opcode, rest>;
  def d : ScalarUnary<Elements[3], name, unsigned, opcode, rest>;
}
defm ADD : IntegerBinary<0, 0b10000>;
defm SUB : IntegerBinary<1, 0b10000>;
defm SSHL : IntegerBinary<0, 0b01000>;
defm USHL : IntegerBinary<1, 0b01000>;
defm CMTST : IntegerBinary<0, 0b10001>;
defm CMEQ : IntegerBinary<1, 0b10001>;
defm CMGT : IntegerBinary<0, 0b00110>;
defm CMHI : IntegerBinary<1, 0b00110>;
defm CMGE : IntegerBinary<0, 0b00111>;
defm CMHS : IntegerBinary<1, 0b00111>;
defm ABS : IntegerUnary<"abs", 0, 0b01011>;
defm NEG : IntegerUnary<"neg", 1, 0b01011>;
defm CMGTzero : IntegerUnary<"cmgt", 0, 0b01000, ", #0">;
defm CMGEzero : IntegerUnary<"cmge", 1, 0b01000, ", #0">;
defm CMEQzero : IntegerUnary<"cmeq", 0, 0b01001, ", #0">;
defm CMLEzero : IntegerUnary<"cmle", 1, 0b01001, ", #0">;
defm CMLTzero : IntegerUnary<"cmlt", 0, 0b01010, ", #0">;

def ADDPv : Binary<"addp", integers, 0, 0b10111>;
def MULv : Binary<"mul", below64, 0, 0b10011>;
def MLAv : Binary<"mla", below64, 0, 0b10010, true>;
def MLSv : Binary<"mls", below64, 1, 0b10010, true>;
def SMAXv : Binary<"smax", below64, 0, 0b01100>;
def UMAXv : Binary<"umax", below64, 1, 0b01100>;
def SMINv : Binary<"smin", below64, 0, 0b01101>;
def UMINv : Binary<"umin", below64, 1, 0b01101>;

// A float has one bit of size, and the other belongs to the opcode.
class VectorFloat<bit unsigned, bits<6> opcode, bit keeps = false>
    : Binary<!tolower(!subst("v", "", NAME)), floats, unsigned, opcode{4-0}, keeps> {
  let size = {opcode{5}, t{0}};
}
def FADDv : VectorFloat<0, 0b011010>;
def FSUBv : VectorFloat<0, 0b111010>;
def FMULv : VectorFloat<1, 0b011011>;
def FDIVv : VectorFloat<1, 0b011111>;
def FMLAv : VectorFloat<0, 0b011001, true>;
def FMLSv : VectorFloat<0, 0b111001, true>;
def FABSv : Unary<"fabs", floats, 0, 0b01111>;
def FNEGv : Unary<"fneg", floats, 1, 0b01111>;
def FSQRTv : Unary<"fsqrt", floats, 1, 0b11111>;

// These work on an S or a D register too.
multiclass FloatBoth<bit unsigned, bits<6> opcode> {
  let size<1> = opcode{5} in {
    def v : Binary<!tolower(NAME), floats, unsigned, opcode{4-0}>;
    foreach e = Elements[2...3] in
      def NAME#e.Letter : ScalarBinary<e, !tolower(NAME), unsigned, opcode{4-0}>;
  }
}
multiclass InPlaceConversion<bit unsigned, bits<6> opcode> {
  let size<1> = opcode{5} in {
    def v : Unary<!tolower(NAME), floats, unsigned, opcode{4-0}>;
    foreach e = Elements[2...3] in
      def NAME#e.Letter : ScalarUnary<e, !tolower(NAME), unsigned, opcode{4-0}>;
  }
}
defm FABD : FloatBoth<1, 0b111010>;
defm FCMEQ : FloatBoth<0, 0b011100>;
defm FCMGE : FloatBoth<1, 0b011100>;
defm FCMGT : FloatBoth<1, 0b111100>;
foreach unsigned = [0, 1] in {
  defvar sign = !if(unsigned, "U", "S");
  defm sign#"CVTF" : InPlaceConversion<unsigned, 0b011101>;
  defm FCVTN#sign : InPlaceConversion<unsigned, 0b011010>;
  defm FCVTP#sign : InPlaceConversion<unsigned, 0b111010>;
  defm FCVTM#sign : InPlaceConversion<unsigned, 0b011011>;
  defm FCVTZ#sign : InPlaceConversion<unsigned, 0b111011>;
  defm FCVTA#sign : InPlaceConversion<unsigned, 0b011100>;
}

// All elements give one result.
def four_words : OneOf<[As4s]>;
class Across<Element e, Element result, string name, bit unsigned, bits<5> opcode>
    : Neon<result.Scalar, (ins Vector:$n, !if(!eq(e.Log, 2), four_words, e.Arrangements):$t),
           name#"\t$d, $n.$t", unsigned> {
  let body = {0b11000, opcode, 0b10};
}
foreach e = Elements[0...2] in {
  defvar wider = Elements[!add(e.Log, 1)];
  def ADDV#e.Suffix : Across<e, e, "addv", 0, 0b11011>;
  foreach unsigned = [0, 1] in {
    defvar sign = !if(unsigned, "u", "s");
    def !toupper(sign)#"ADDLV"#e.Suffix : Across<e, wider, sign#"addlv", unsigned, 0b00011>;
    def !toupper(sign)#"MAXV"#e.Suffix : Across<e, e, sign#"maxv", unsigned, 0b01010>;
    def !toupper(sign)#"MINV"#e.Suffix : Across<e, e, sign#"minv", unsigned, 0b11010>;
  }
}
let body = 0b110001101110 in
  def ADDPd : NeonScalar<Elements[3], (ins Vector:$n), "addp\t$d, $n.2d", 0>;
