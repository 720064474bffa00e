// Unwinding by an index. Without a def of `UnwindIndex`, frames are described in `.eh_frame`, which
// needs only each register's `DwarfNumber`.

// An entry of the index is two distances: to a function, and to its entry in the table. That has
// the distance to the personality routine, a byte that counts further words, and the steps, which
// fill words from the top. The call-site table follows.
class UnwindIndex<string section, int type, string table> {
  string Section = section;
  int Type = type;
  string TableSection = table;
  // For the distances, and for a symbol that must only be linked in.
  Relocation Distance;
  Relocation Mention;
  // What follows the symbol of a type that can be caught.
  string TypeSuffix;
  // For a function without a personality, one byte stands for this routine.
  string Routine;
  int RoutineCode;
  // The byte that fills the last word.
  int Padding;
  // A personality routine, and the function that its cleanups call in place of `_Unwind_Resume`.
  list<string> OwnResume = [];
}

// Arithmetic on `$n` that gives the bytes of a step. The first for which no condition is 0 is used.
class UnwindStep<string job, dag registers, list<dag> bytes, list<dag> when> {
  string Job = job;
  dag Registers = registers;
  list<dag> Bytes = bytes;
  list<dag> When = when;
}

// Adds `$n` to the stack pointer.
class UnwindRelease<list<dag> bytes, list<dag> when = []>
    : UnwindStep<"release", (add), bytes, when>;

// Pops the register with the encoding `$n`, or sets the stack pointer to it.
class UnwindPop<dag registers, list<dag> bytes> : UnwindStep<"pop", registers, bytes, []>;
class UnwindSetStack<dag registers, list<dag> bytes>
    : UnwindStep<"set-stack", registers, bytes, []>;
