// Code that is written after register allocation.
//
// Here an instruction lists all its operands, results first, and `(seq ...)` gives several. Of the
// recipes for a job, the first is used whose registers and immediates fit. `(add $symbol, 1)` is a
// symbol with a greater offset.

class Recipe<string job, dag instructions> : Conditional {
  string Job = job;
  dag Result = instructions;
  // With this, it is for no other register, and need not name that one.
  Register Only = ?;
}

// `$dst = $src`.
class Copy<dag instructions> : Recipe<"copy", instructions>;

// `$dst = $src + $offset`, for addresses in the frame.
class AddOffset<dag instructions> : Recipe<"add-offset", instructions>;

// Stores or loads `$reg` at `$base + $offset`.
class Spill<dag instructions> : Recipe<"spill", instructions>;
class Reload<dag instructions> : Recipe<"reload", instructions>;

// The same for a register of the caller's, if that differs.
class Save<dag instructions> : Recipe<"save", instructions>;
class Restore<dag instructions> : Recipe<"restore", instructions>;

// The same for two or more neighbouring registers, as the `RegisterList` `$regs`.
class SaveMultiple<dag instructions> : Recipe<"save-multiple", instructions>;
class RestoreMultiple<dag instructions> : Recipe<"restore-multiple", instructions>;

// Lowers the stack pointer and stores `$regs` there, and the reverse. `$regs` is a `RegisterList`
// or one register. Where these fit, they are used in place of the four above.
class Push<dag instructions> : Recipe<"push", instructions>;
class Pop<dag instructions> : Recipe<"pop", instructions>;

// Pushes the frame pointer and whatever `CalleeSaved` has after it, points the frame pointer there,
// and lowers the stack pointer by `$size` more. `Leave` undoes it all.
class Enter<dag instructions> : Recipe<"enter", instructions>;
class Leave<dag instructions> : Recipe<"leave", instructions>;

// Signs the return address before the prologue, and checks it after the epilogue.
class SignReturn<dag instructions> : Recipe<"sign-return", instructions>;
class CheckReturn<dag instructions> : Recipe<"check-return", instructions>;

// Marks a place that an indirect call may reach, and one that an indirect jump may.
class CallTarget<dag instructions> : Recipe<"call-target", instructions>;
class JumpTarget<dag instructions> : Recipe<"jump-target", instructions>;

// Marks `$reg` as empty, for a class whose registers must be so whenever control leaves a function
// or enters inline assembly, unless they pass a value.
class Vacate<dag instructions> : Recipe<"vacate", instructions>;

// Does nothing, and leaves room for a patch.
class Nothing<dag instructions> : Recipe<"nothing", instructions>;

// Replaces neighbouring instructions by others, if the new operands fit. A name that comes twice is
// the same operand. A result that overwrites more flags is used only where they are dead. One that
// does not name the first instruction's result is used only where that register is dead. `(seq)` is
// no instruction at all.
class Peephole<dag from, dag to, list<dag> when = []> : Conditional {
  dag PatternToMatch = from;
  dag Result = to;
  // Arithmetic on the operands, of which none may be 0. A register stands for its encoding.
  list<dag> When = when;
  // What the matched accesses must be aligned to.
  int Alignment = 1;
  // The result leaves other values in the flags, so it too is used only where they are dead.
  bit AltersFlags = false;
  // The result may leave other values in just these, so it is used only where they are dead. Unlike
  // one that `AltersFlags`, it can apply while other flags are live.
  list<Register> Spoils = [];
  // The result makes the same loads and stores, of the same sizes. Only then are two accesses joined
  // if one is volatile.
  bit KeepsAccesses = false;
  // It never applies to a volatile access, as when it moves the bytes in another order.
  bit SparesVolatile = false;
}

// More instructions in fewer bytes, with the help of a dead register, `$spare`. It is left out of
// innermost loops, except beside a call or in a function that is optimised for size.
class Borrowing<dag from, dag to, list<dag> when = []> : Peephole<from, to, when>;

// A shorter encoding. These are tried last, so that other rules need to know only the general form.
class Shorter<dag from, dag to, list<dag> when = []> : Peephole<from, to, when>;

// One shorter branch in place of a comparison and its branch, wherever it reaches.
class ShorterBranch<dag from, dag to> : Peephole<from, to>;

// One branch with a `Forwarded` operand, in place of a comparison and its branch. It is used where
// those have a packet to themselves, and it can join the packet before, which makes that operand.
class ForwardingBranch<dag from, dag to, list<dag> when = []> : Peephole<from, to, when>;

// A shorter call or tail call, for code that is to be small. It is used where the function is in the
// same section, and sure to be within the `Distance` of the new `Symbol`.
class ShorterCall<dag from, dag to> : Peephole<from, to>;

// One instruction in place of two: a store just below the stack pointer, and the `AddOffset` that
// then lowers the stack pointer to it. With such a rule, code that is to be small pushes arguments.
class Pushing<dag from, dag to, list<dag> when = []> : Peephole<from, to, when>;

// How an instruction without a `PredicateOperand` runs only under the condition `$if`.
class Predicated<dag from, dag to> : Peephole<from, to>;

// What a `Pseudo` becomes. The first rule that fits is used, and its result may have others.
class Unfold<dag from, dag to, list<dag> when = []> : Peephole<from, to, when>;

// The CPU counts the rounds of a loop in reserved registers. One of `starts` comes before the loop,
// and takes their number, which is not 0, as an immediate or a register. The branch `end` goes back
// until they are done. Either may have the loop's first block as an operand. For a start, that may
// be a `OneOf` of targets, and the first that reaches is used.
//
// Innermost loops without calls get one, except in code that is to be small.
class HardwareLoop<list<Instruction> starts, Instruction end> {
  list<Instruction> Starts = starts;
  Instruction End = end;
}
