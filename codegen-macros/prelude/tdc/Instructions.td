// Instructions and their operands.

def outs;
def ins;

class Relocation;

// An immediate whose field of `width` bits stands for `(field << shift) + bias`.
class Imm<int width, bit signed, int shift = 0, int bias = 0> : Operand {
  int Width = width;
  bit Signed = signed;
  int Shift = shift;
  int Bias = bias;
  // Whether the field may be 0.
  bit MayBeZero = true;
  // The field is a magnitude, below a bit that is set unless the value is negative.
  bit UpDown = false;
  // In assembly, signed and unsigned numbers of this many bits are the same if their bits are. By
  // default it is the size of a pointer.
  int WrapsAt = ?;
  // For a distance: it counts from an address that is rounded down to a multiple of this.
  int OriginAlignment = 1;
  // It counts from the end of the instruction instead.
  bit CountsFromEnd = false;
}

class UImm<int width, int shift = 0> : Imm<width, false, shift>;
class SImm<int width, int shift = 0> : Imm<width, true, shift>;
class WrappingImm<int width> : SImm<width> {
  let WrapsAt = width;
}
class UpDownImm<int magnitude, int shift = 0, int bias = 0>
    : Imm<!add(magnitude, 1), true, shift, bias> {
  let UpDown = true;
}

// An immediate with an irregular field of at most 16 bits. `value` says what `$field` stands for,
// in 64-bit arithmetic. The generator tabulates and inverts it.
class TabulatedImm<int width, dag value> : Operand {
  int Width = width;
  dag Value = value;
  // Fields for which one of these is 0 stand for nothing.
  list<dag> When = [];
  // Set this for a float constant. `value` then gives its bits.
  ValueType FloatType = ?;
  // As for an `Imm`.
  int WrapsAt = ?;
}

// A block to branch to. The field holds its distance from `origin` bytes into the instruction.
// In an alternative with an `Extension` it counts from that, and in a packet from the packet.
// In the result of a pattern, it may be a number: a distance from the start of the instruction.
class BranchTarget<int width, int shift = 0, int origin = 0> : Imm<width, true, shift, origin>;

// The symbol and offset of a `leaf`, if their sum is known to be a multiple of `alignment`.
class Symbol<SDNode leaf = global, int alignment = 1> : Operand {
  SDNode Leaf = leaf;
  int Alignment = alignment;
  // The largest offset, either way, that its relocation can hold.
  int MaxOffset = ?;
  // Set this if the field holds a distance, as that of a `BranchTarget` does.
  Imm Distance = ?;
}

// A set of registers. Bit N of its field stands for the member whose encoding is N.
class RegisterList<RegisterClass registers, string separator, int minimum = 1> : Operand {
  RegisterClass Registers = registers;
  string Separator = separator;
  int Minimum = minimum;
  // The set has no gaps, and its field is the first encoding above an 8-bit count.
  bit IsRange = false;
}

// A register of a class that has a part to play, in place of an entry in `Constraints`.
class Constrained<RegisterClass registers, string constraint> : Operand {
  RegisterClass Registers = registers;
  string Constraint = constraint;
}
// An operand that is in the register of the result with this name, or else of the first.
class Tied<RegisterClass registers, string result = ""> : Constrained<registers, "="#result>;
// One that is read and then changed, such as the base of a post-increment.
class Updated<RegisterClass registers> : Constrained<registers, "@update">;
// One that reads what its own packet writes.
class Forwarded<RegisterClass registers> : Constrained<registers, "@forwarded">;
// One that is the member after the operand before it, by their encodings, and so needs no bits. The
// first member comes after the last.
class Next<RegisterClass registers> : Constrained<registers, "">;
// A result that is written before every operand has been read.
class EarlyClobber<RegisterClass registers> : Constrained<registers, "@earlyclobber">;

// A form's `bits` field called `variant` may have this value, unless `when` is 0. That is
// arithmetic on the form's operands.
class Variant<int value, dag when = (i8 1)> {
  int Value = value;
  dag When = when;
}

// What instructions and alternatives share. In `AsmString`, `$name` or `${name}` is an operand,
// `${name:0}` the first of its `SubRegs`, `${name?}` a number that is left out if it is 0,
// `$[text]` text that may be left out, and `$$` a dollar sign. An operand whose class has one
// register need not be there. An operand's bits are those of a `bits` field with the same name.
class Form<dag operands, string syntax> : Conditional {
  dag InOperandList = operands;
  string AsmString = syntax;
  // Any of `$result = $operand`, `@earlyclobber $result`, `@update $operand` and `@forwarded
  // $operand`, with commas between. The last reads what its own packet writes.
  string Constraints = "";
  // What it does. See `Semantics.td`.
  list<dag> Semantics = [];
  // Registers that it writes and reads without naming them. A list that is left empty follows from
  // `Semantics`, and one that is stated must have all that those show.
  list<Register> Defs = [];
  list<Register> Uses = [];
  // The form with the same operands, one of which is `@forwarded`.
  Form Forwarding = ?;
  // Arithmetic on the operands, of which none may be 0. A register stands for its encoding. The
  // assembler and disassembler check it; patterns must see to it themselves.
  list<dag> Valid = [];
  // For an encoding with a choice of lengths. The first that applies is written.
  list<Variant> Variants = [];
  // What fills in a symbol among its operands. An alternative without one has its instruction's.
  Relocation Relocation = ?;
}

// A further parent of a form. Its bits or syntax may also be those of another that means the same.
class SpecialCase;

// A subclass or the def itself declares the encoding: `bits<N> Inst`, for N up to 128, or else the
// fields of its `Chunks`.
class Instruction<dag results, dag operands, string syntax, list<dag> pattern = []>
    : Form<operands, syntax> {
  dag OutOperandList = results;
  list<Chunk> Chunks = [];
  // Each is `(set $result, ...)` or an operation without a result.
  list<dag> Pattern = pattern;
  // Without a `Pattern`, its first statement is one, if that can be matched and the others only set
  // flags. The result of a `Shorter` rule never gets one, nor an instruction that clears this.
  bit isSelected = true;
  SchedWrite Sched;
  // How many ordinary instructions it is worth, when patterns are compared.
  int Cost = 1;

  // These two also follow from `Semantics` and from `Pattern`.
  bit mayLoad = false;
  bit mayStore = false;
  // It is never moved or shared.
  bit hasSideEffects = false;
  // Its arithmetic takes a subnormal float for zero, and gives zero in place of one. Its patterns
  // apply all the same.
  bit FlushesFloats = false;

  bit isCall = false;
  bit isReturn = false;
  bit isBranch = false;
  // A branch that is always taken.
  bit isBarrier = false;
  // The same branch with more reach. Its target may be a `Symbol`, and in a function that needs it,
  // its `Defs` are kept free. Without one, a far conditional branch skips over a jump.
  Instruction Longer = ?;
  // The instruction after this branch, call or return runs before control leaves. The compiler puts
  // the `Nothing` recipe there, or an instruction of its size. `next_pc` is the address after that,
  // and a distance in a pattern counts it.
  bit hasDelaySlot = false;
  // That instruction runs only if the branch is taken.
  bit AnnulsSlot = false;

  // Its results come too late to be forwarded.
  bit isLate = false;
  // The field of its `@forwarded` operand is how many instructions back the value is written.
  bit ForwardsByDistance = false;
  // It must come before predicated instructions, and has their condition as its operand. For each
  // of them: whether that runs if the condition holds, or if it does not. A processor that
  // has this instruction set without such an instruction predicates nothing there.
  list<bit> Announces = [];
  // It is several instructions under one name, so the disassembler never shows it.
  bit isAsmParserOnly = false;
}

// Several instructions that are selected, and given registers, as one. It has no syntax or bits,
// and `Unfold` rules then replace it. Its `Defs` are all the other registers that those overwrite.
class Pseudo<dag results, dag operands, list<dag> pattern = []>
    : Instruction<results, operands, "", pattern> {
  // Its operands are copied to the `SubRegs` of its result, in order, so the allocator tries to
  // have them there already.
  bit JoinsParts = false;
}

// An instruction with no operands and no bits, which is written after its packet in one of these
// `spellings`. It is told by which `words` of the packet are marked, counting from 0. None of those
// may be the last, so a packet that is too short gets more of `filler`, which is one word.
class PacketSuffix<list<string> spellings, list<int> words, Instruction filler>
    : Pseudo<(outs), (ins)> {
  list<string> Spellings = spellings;
  list<int> Words = words;
  Instruction Filler = filler;
}

// One way to write an operand, such as an addressing mode or a condition. A subclass or the def may
// declare `bits<N> Bits`, which is what an instruction takes its field from, `bits<N> Extension`,
// which follows the instruction, and `bits<N> Prefix`, which comes before it.
class Alternative<dag operands, string syntax, list<dag> pattern = []> : Form<operands, syntax> {
  list<dag> Pattern = pattern;
  // The value or the place that it stands for in `Semantics`. By default that is its `Pattern`. Its
  // own `Semantics` are for an effect such as an increment, which alternatives that are used later
  // in the instruction see.
  dag StandsFor = ?;
  // What fills in the part of a symbol that is in its `Prefix`.
  Relocation PrefixRelocation = ?;
  // It is an address that cannot be stored to.
  bit isReadOnly = false;
}

// An operand with alternatives. An alternative may belong to several, and may have one as an
// operand.
class OneOf<list<Alternative> alternatives> : Operand {
  list<Alternative> Alternatives = alternatives;
  // One without operands. Patterns and recipes may leave the operand out, if it is among the last.
  Alternative Default = ?;
}

// A way to store an instruction in fewer `Bits`, as half of a `Fusion`. `instruction` has its results
// first, and says what the abbreviation means and how it is written. A branch is abbreviated only if
// its target is a local label, and some abbreviation of it reaches as far as it does.
class Abbreviation<dag operands, dag instruction> : Alternative<operands, ""> {
  dag Abbreviates = instruction;
}

// One encoding for two instructions of a packet, each of which has one of these abbreviations. The
// compiler and the assembler use it wherever the packet's rules allow. It takes one slot.
class Fusion<OneOf first, OneOf second>
    : Instruction<(outs), (ins first:$first, second:$second), "$first; $second"> {
  OneOf First = first;
  OneOf Second = second;
  // Nothing can come after it in memory.
  bit EndsPacket = false;
}

// The condition under which an instruction runs. With its `Default`, it always does. Short branches
// are replaced by such operands.
class PredicateOperand<list<Alternative> conditions> : OneOf<conditions>;

// Data in a pool among the code. The syntax of each alternative is a directive, and its `Bits` are
// the data, which are aligned as a pointer is. The operand itself is the distance to them.
// A `TabulatedImm` must have every aligned distance up to its greatest.
class Literal<list<Alternative> entries, Operand distance> : OneOf<entries> {
  Operand Distance = distance;
}

// Two branches, or two conditions, of which exactly one is taken. Their operands are the same.
class Opposites<Form first, Form second> {
  Form First = first;
  Form Second = second;
}
