// What SSE's instructions share. A vector of 64 bits is held in the lower half of a register.

// What an instruction makes of its result's old value `$a` and of its source `$b`.
class Value<dag value> : PatFrag<(ops node:$a, node:$b), value>;
class Lanewise<ValueType type, SDNode op> : Value<(type (op $a, $b))>;

// `$rm` is a register of `from`, or else memory. A vector there must be aligned, which no pattern
// knows, so only a peephole uses that form.
multiclass Sse<bits<24> encoding, string name, RegisterClass to, RegisterClass from, Value value,
               bit keeps = true, dag more = (ins), Size size = Long> {
  defvar kept = !if(keeps, (ins Tied<to>:$old), (ins));
  defvar old = !if(keeps, (node $old), (undefined));
  defvar syntax = name#"\t"#!if(!empty(more), "", "$$$imm, ")#"$rm, $reg";
  defvar memory = (sized from.RegTypes[!sub(!size(from.RegTypes), 1)].Size, (load $rm));
  let Sched = WriteFloat, Immediate = Chunk<"imm", !size(more)>, Predicates = [HasSSE2] in {
    let Semantics = [(set $reg, (value old, $rm))] in
    def r : Direct<size, encoding, (outs to:$reg), !con(kept, (ins from:$rm), more), syntax>;
    let Semantics = [(set $reg, (value old, !if(!eq(from, Vector), (load $rm), memory)))] in
    def m : Indirect<size, encoding, (outs to:$reg), !con(kept, (ins address:$rm), more), syntax>;
  }
}

// One on two vectors. It takes the place of an aligned load that nothing else needs.
multiclass Packed<bits<24> encoding, string name, Value value> {
  defm NAME : Sse<encoding, name, Vector, Vector, value>;
  let Alignment = 16 in
  def : Peephole<(seq (!cast<Instruction>("MOVUPSm") $t, $at),
                      (!cast<Instruction>(NAME#"r") $r, $r, $t)),
                 (!cast<Instruction>(NAME#"m") $r, $r, $at)>;
}

// The same, with what it computes as its pattern.
multiclass Selects<bits<24> encoding, string name, Value value> {
  defm NAME : Packed<encoding, name, value>;
  def : Pat<(value Vector:$x, Vector:$y), (!cast<Instruction>(NAME#"r") $x, $y)>;
}

// An intrinsic of `emmintrin.h` that only computes.
class Computes<string name> : Intrinsic<"x86."#name> { let IsPure = true; }
multiclass Offered<bits<24> encoding, string name, Value value, string intrinsic> {
  defm NAME : Packed<encoding, name, value>;
  def : Pat<(Computes<intrinsic> Vector:$x, Vector:$y), (!cast<Instruction>(NAME#"r") $x, $y)>;
}

// What differs between floats and doubles.
class Precision<string letter, ValueType type, VectorType vector, RegisterClass registers,
                RegisterClass cleared, int scalar, int packed, string level> {
  string Letter = letter;
  string S = "s"#!tolower(letter);
  string P = "p"#!tolower(letter);
  ValueType Type = type;
  int Width = type.Size;
  VectorType All = vector;
  RegisterClass Registers = registers;
  RegisterClass Cleared = cleared;
  // What comes before the last byte of an opcode, for one float and for a vector.
  int Scalar = scalar;
  int Packed = packed;
  // The integer of the same size.
  Size Integer = !if(!eq(Width, 32), Long, Quad);
  // The extension that its intrinsics are named for.
  string Level = level;
}
def Single : Precision<"S", f32, v4f32, FR32, Cleared32, 0xf30f00, 0x0f00, "sse">;
def Double : Precision<"D", f64, v2f64, FR64, Cleared64, 0xf20f00, 0x660f00, "sse2">;
defvar Precisions = [Single, Double];

class OfFloats<string stem, Precision p, string form> {
  Instruction I = !cast<Instruction>(stem#p.Letter#form);
}
