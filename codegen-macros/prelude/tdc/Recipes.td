// Code that is written after register allocation.
//
// Here an instruction lists all its operands, results first, and `(seq ...)` gives several. Of the
// recipes for a job, the first is used whose registers and immediates fit.

class Recipe<string job, dag instructions> : Conditional {
  string Job = job;
  dag Result = instructions;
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

// Replaces neighbouring instructions by others, if the new operands fit. A name that comes twice is
// the same operand. Two accesses to memory are never joined if one is volatile.
class Peephole<dag from, dag to, list<dag> when = []> : Conditional {
  dag PatternToMatch = from;
  dag Result = to;
  // Arithmetic on the operands, of which none may be 0. Registers can be compared for equality.
  list<dag> When = when;
}
