// Calling conventions.
//
// Actions are tried in order until one finds a place for the value. They see legal types: a narrow
// integer has been widened, and a wide one or a float without registers is several words, in memory
// order. An array is also one value in several parts. Results that find no place go through memory.

class CCAction;

class CCIf<string condition, CCAction action> : CCAction {
  string Condition = condition;
  CCAction Action = action;
}

class CCIfType<list<ValueType> types, CCAction action> : CCIf<"type", action> {
  list<ValueType> Types = types;
}

class CCIfPtr<CCAction action> : CCIf<"pointer", action>;
// A vector of at least so many bytes. One that has registers of its own keeps its type, unless the
// actions make it an integer. Any other is the integer with its bits, or an array of the widest
// scalars.
class CCIfVector<CCAction action, int minSize = 0> : CCIf<"vector", action> {
  int MinSize = minSize;
}
class CCIfFloatVector<CCAction action> : CCIf<"float vector", action>;
// A `half` without registers is the integer with its bits.
class CCIfHalf<CCAction action> : CCIf<"half", action>;
class CCIfByVal<CCAction action> : CCIf<"byval", action>;
class CCIfSRet<CCAction action> : CCIf<"sret", action>;
class CCIfInReg<CCAction action> : CCIf<"inreg", action>;
// The IR promises copies of its sign above it: it is `signext`, or `zeroext` and has been widened.
class CCIfSignExtended<CCAction action> : CCIf<"signext", action>;
// Any value of a function that takes any number of arguments, and one after the named ones.
class CCIfVarArg<CCAction action> : CCIf<"variadic", action>;
class CCIfArgVarArg<CCAction action> : CCIf<"unnamed", action>;

// Widens an integer, and goes on to the next action.
class CCPromoteToType<ValueType type> : CCAction {
  ValueType Type = type;
}

// A float or a vector is passed as the integer with its bits. Goes on to the next action.
class CCAsInteger : CCAction;

// An integer is passed in the low bits of the narrowest float that has registers and room for it.
// Goes on to the next action.
class CCAsFloat : CCAction;

// A named vector that no register holds is passed as separate values: pieces that registers do
// hold, or else its lanes. This takes no condition, and applies wherever it is in the list.
class CCSplitVectors : CCAction;

// An integer that is narrower than its register lies there as bytes that were loaded with others
// after them: on a big-endian target, at the top. Goes on to the next action.
class CCAsBytes : CCAction;

// The float may arrive with more precision than its type has, so the receiver applies
// `fcanonicalize`. Goes on to the next action.
class CCRoundToType : CCAction;

// A value in several parts gets neighbouring registers, or else none and uses them all up. With
// `aligned`, one that is aligned to twice their size starts at an even place in the list.
class CCAssignToReg<list<Register> registers, bit aligned = false> : CCAction {
  list<Register> Registers = registers;
  bit Aligned = aligned;
  // Registers that one value skips stay free for later ones.
  bit Backfills = false;
  // A value for which there are too few leaves them to later ones.
  bit LeavesRest = false;
  // The registers stand for the words just below the arguments on the stack. While there are none
  // there, a value may begin in the last registers and end on the stack. So may a `byval` one.
  bit Splits = false;
  // The list runs downwards, but the parts of each value go upwards.
  bit Descends = false;
  // The value also uses up the place that the later actions would give to its bits.
  bit KeepsPlace = false;
  // If these are given, a value takes the least of these numbers of registers that has room for it,
  // and leaves the spare ones above its parts unused.
  list<int> Counts = [];
}

// Such a value cannot be passed, and `why` says so.
class CCRefuse<string why> : CCAction {
  string Why = why;
}

// No later value gets one of these registers. Goes on to the next action.
class CCUseUp<list<Register> registers> : CCAction {
  list<Register> Registers = registers;
}

// The value is put in `register` as well as where `action` puts it, which is where it is read from.
class CCAlsoInReg<Register register, CCAction action> : CCAction {
  Register Also = register;
  CCAction Action = action;
}

// The value takes a multiple of `slot` bytes, and is aligned as its type is, up to `maxAlignment`.
// On a big-endian target, one that is smaller than a slot is at its end. A value of fewer than
// `minSize` bytes is taken to have that many.
class CCAssignToStack<int slot, int maxAlignment = slot, int minSize = 0> : CCAction {
  int Slot = slot;
  int MaxAlignment = maxAlignment;
  int MinSize = minSize;
}

// Argument registers that a variadic function stores on entry, if its named arguments left them.
// The end of the area is aligned as the stack is.
class VaSaveArea<list<Register> registers, ValueType type> {
  list<Register> Registers = registers;
  ValueType Type = type;
  // It ends where the arguments on the stack begin, and so goes on into them.
  bit Adjoins = false;
}

// A field of `va_list`, and what `va_start` puts there.
class VaField<int offset, ValueType type, string value> {
  int Offset = offset;
  ValueType Type = type;
  string Value = value;
  VaSaveArea Area = ?;
}

// The address of the first unnamed argument on the stack.
class VaNextStackArgument<int offset, ValueType type> : VaField<offset, type, "stack">;

// The address of the first unnamed argument in an area.
class VaAreaStart<int offset, ValueType type, VaSaveArea area> : VaField<offset, type, "start"> {
  let Area = area;
}

// The address just past an area.
class VaAreaEnd<int offset, ValueType type, VaSaveArea area> : VaField<offset, type, "end"> {
  let Area = area;
}

// Minus the number of bytes stored in an area.
class VaAreaOffset<int offset, ValueType type, VaSaveArea area> : VaField<offset, type, "offset"> {
  let Area = area;
}

// With one of these two, all areas lie in one block, in the order in which `VaList` names them,
// and each has room for all its registers. The first is the address of the block, and the second
// the offset in it of the first unnamed argument in an area.
class VaBlock<int offset, ValueType type> : VaField<offset, type, "block">;
class VaBlockOffset<int offset, ValueType type, VaSaveArea area>
    : VaField<offset, type, "block offset"> {
  let Area = area;
}

// A call of a variadic function says in `holder` how many of these registers it has filled.
class VaCount<Register holder, list<Register> registers> {
  Register Holder = holder;
  list<Register> Registers = registers;
}

class CallingConv : Conditional {
  // Its names in IR. Library calls use `ccc`. A function with the attribute `"interrupt"="kind"`
  // uses `interrupt-kind`, or `interrupt` if it has no kind. The attribute `"signal"` is that kind.
  list<string> Keywords = ["ccc", "fastcc", "coldcc"];
  list<CCAction> Arguments;
  list<CCAction> Results;
  // In the order in which they are saved, lowest address first. Include the frame pointer, and the
  // return address if it is in a register.
  dag CalleeSaved;
  // A function with an `sret` parameter returns that pointer.
  bit ReturnsStructAddress = false;
  // A small struct that C compilers hold as one of these types is returned as that, although the IR
  // gives it an `sret` parameter. It is a float if that is its only member, and else an integer.
  list<ValueType> StructResults = [];
  // What the stack pointer is aligned to on entry, if that is less than the frame's `Alignment`.
  int EntryAlignment = ?;
  // The members of a struct that is returned in registers lie side by side, as an array of bytes.
  bit PacksResults = false;
  // Every compiler extends a value that the IR marks `zeroext` or `signext`, so its receiver need not.
  bit TrustsExtension = false;
  // Instructions that come before the prologue, written as in a `Recipe`, and the bytes that they
  // leave on the stack for `Return` to take off.
  dag Entry = ?;
  int EntryBytes = 0;
  // Instructions to return with, in place of the pattern for `ret`.
  dag Return = ?;
  // A register window. After `Entry`, each of `Inner` holds what the caller has in the same place of
  // `Outer`, and `Return` hands them back. Those two also keep all of `CalleeSaved`, so the function
  // saves none. The actions name the caller's registers. List the return address too, if it moves.
  list<Register> Outer = [];
  list<Register> Inner = [];
  list<VaField> VaList = [];
  VaCount Count = ?;
}
