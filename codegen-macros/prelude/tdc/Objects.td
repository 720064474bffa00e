// Object files: the ELF header, relocations and attributes.

// A description may have one def of this. Without it, the machine number is 0.
class Elf<int machine> {
  int Machine = machine;
  // Relocations have addends of their own. Otherwise an addend is kept in the relocated place.
  bit HasAddends = true;
  // The mapping symbol of data among code, if the `CodeMode`s have symbols.
  string DataSymbol = "";
  // What the segments of an executable are aligned to.
  int PageSize = 4096;
  // The DWARF number of the return address, unless it is that of the frame's `ReturnAddress`.
  int ReturnColumn = ?;
  // Unwind tables have the distances to a personality routine and to its table. Clear this for an
  // assembler that takes only their addresses.
  bit UnwindsByDistance = true;
  // With two names here, constructors go to `.ctors` and destructors to `.dtors`, and an object that
  // has any asks for the symbol of the code that runs them.
  list<string> ListRunners = [];
}

// Bits of the header's flags.
class ElfFlags<int value, list<Predicate> predicates = []> : Conditional {
  int Value = value;
  let Predicates = predicates;
}

// The bytes of an instruction that does nothing, and that only some processors have.
class NewerPadding<list<int> bytes, list<Predicate> predicates> : Conditional {
  list<int> Bytes = bytes;
  let Predicates = predicates;
}

// An instruction set. `padding` is the bytes of an instruction that does nothing. Without a mode,
// code is padded with zeros.
class CodeMode<list<int> padding, string symbol = "", list<Predicate> predicates = []>
    : Conditional {
  list<int> Padding = padding;
  // What processors that have it are padded with instead.
  NewerPadding BetterPadding = ?;
  // Instructions that do nothing and are longer. A gap is filled with the longest that fit.
  list<list<int>> LongPadding = [];
  // The mapping symbol at the start of its code.
  string Symbol = symbol;
  let Predicates = predicates;
  // The address of a function in this mode has its lowest bit set.
  bit MarksFunctions = false;
  // The assembler aligns its code after that of a mode with shorter padding, and after data.
  bit AlignsOnEntry = false;
  bit AlignsAfterData = false;
}

// How the linker fills in a place. `value` is arithmetic on these, and must fit `range`:
//   $s          the symbol's address plus the addend
//   $p          the address of the place
//   $got        the address of a word that holds `$s`, and `$got_base` that of the first such word
//   $function   1 if the symbol is a function, and otherwise 0
// A subclass or the def declares `bits<N> Place`, in terms of a field `v` that `range` encodes. Its
// unset bits are left alone. If it is narrower than an instruction, it lies at the operand's field.
//
// Several defs may have one number. The linker takes the first that applies: none of `When` is 0,
// and the place has the bits that an optional `bits<N> Matches` sets.
class Relocation<int number, Imm range, dag value = (node $s)> {
  int Number = number;
  Imm Range = range;
  dag Value = value;
  list<dag> When = [];
  // What `v` stands for in an object file, where that holds the addend.
  Imm Addend = range;
  // Its symbol is a thread-local variable. It is left to the system's linker.
  bit IsThreadLocal = false;
  // A second relocation, `PartnerOffset` bytes on, whose symbol is a label at this one's place.
  // The label's name is `PartnerLabel` and a count. Both are left to the system's linker.
  Relocation Partner = ?;
  int PartnerOffset = 4;
  string PartnerLabel = ".Lpair";
}

// One for a data directive such as `.long`. It needs no `Place`.
class DataRelocation<int number, Imm range, dag value, string suffix = "">
    : Relocation<number, range, value> {
  // What follows the expression to ask for it.
  string Suffix = suffix;
  // Or else the expression is written as an argument of this, as in `lo8(table)`.
  string Function = "";
}
class AddressRelocation<int number, int bytes, string suffix = "">
    : DataRelocation<number, WrappingImm<!mul(bytes, 8)>, (node $s), suffix>;
class DistanceRelocation<int number, int bytes>
    : DataRelocation<number, SImm<!mul(bytes, 8)>, (sub $s, $p)>;

// Bits of an entry in `.note.gnu.property`, which are set if the module says that all its code
// protects its "branch-targets", its "return-addresses" or the "control-stack".
class Property<string protects, int type, int mask> {
  string Protects = protects;
  int Type = type;
  int Bits = mask;
}

// A section of build attributes. `directive` sets one, as in `.attribute 4, 16`.
class Attributes<string section, int type, string vendor, string directive> {
  string Section = section;
  int Type = type;
  string Vendor = vendor;
  string Directive = directive;
  // The tags up to 32 whose values are text. Later ones are if they are odd.
  list<int> TextTags = [];
}

// A name that the directive takes in place of a tag.
class AttributeName<string name, int tag> {
  string Name = name;
  int Tag = tag;
}

// Of those with one tag, the last that applies is written. It is `Text`, if that is set.
class Attribute<int tag, int value, list<Predicate> predicates = []> : Conditional {
  int Tag = tag;
  int Value = value;
  string Text = ?;
  // Only the compiler states it, by the directive.
  bit IsOfCompiledCode = false;
  let Predicates = predicates;
}

// Objects cannot be linked if they differ in this attribute, which says `what`. Only those count that
// also have the attribute `witness`.
class AgreedAttribute<int tag, int witness, string what> {
  int Tag = tag;
  int Witness = witness;
  string What = what;
}
