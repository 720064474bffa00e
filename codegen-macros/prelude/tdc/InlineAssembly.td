// The constraints and modifiers of inline assembly.
//
// `i`, `n`, `s`, `X`, `g`, `{register}` and ties need no declaration, and nor do the modifiers `c`
// and `n`. Without a def for it, `r` is the first class of the value's type.

// Of those with one letter, the first that suits the operand is used.
class Constraint<string letter> : Conditional {
  string Letter = letter;
}

// The register is written as the member of `shown` that has the same storage.
class RegisterConstraint<string letter, RegisterClass registers, RegisterClass shown = registers>
    : Constraint<letter> {
  RegisterClass Registers = registers;
  RegisterClass Shown = shown;
}

// `range` is an `Imm` or a `TabulatedImm`.
class ImmediateConstraint<string letter, Operand range> : Constraint<letter> {
  Operand Range = range;
}

// The address is put in a register, which `syntax` names as `$base`.
class MemoryConstraint<string letter, RegisterClass base, string syntax> : Constraint<letter> {
  RegisterClass Base = base;
  string Syntax = syntax;
}

// `${0:w}` writes a register, or a constant that a register always has, as a member of `shown`.
class OperandModifier<string letter, RegisterClass shown> {
  string Letter = letter;
  RegisterClass Shown = shown;
}
