// The constraints and modifiers of inline assembly.
//
// `i`, `n`, `s`, `p`, `X`, `g`, `{register}` and ties need no declaration, and nor do the modifiers
// `a`, `c`, `l` and `n`. Without a def for it, `r` is the first class of the value's type. A value
// that is too wide for its class gets neighbouring registers, of which the first is even.

// Of those with one letter, the first that suits the operand is used.
class Constraint<string letter> : Conditional {
  string Letter = letter;
}

// The register is written as the member of `shown` that has the same storage. The narrowest `shown`
// that has room for the value is preferred. That of `r` also serves for a `{register}`.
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

// A result that says whether a condition holds, as C's `=@ccne` asks. `text` follows the template,
// and puts 0 or 1 in `$0`.
class FlagConstraint<string condition, RegisterClass registers, string text>
    : Constraint<"@cc"#condition> {
  RegisterClass Registers = registers;
  string Text = text;
}

// The `w` of `${0:w}`, which says how to write an operand.
class Modifier<string letter> {
  string Letter = letter;
}

// Writes a register, or a constant that a register always has, as a member of `shown`.
class OperandModifier<string letter, RegisterClass shown> : Modifier<letter> {
  RegisterClass Shown = shown;
}

// Writes one register of a pair: the "second", or that with the "low" or the "high" bits.
class PairModifier<string letter, string part> : Modifier<letter> {
  string Part = part;
}

// Writes the register that has this byte of a value, counted from the lowest.
class ByteModifier<string letter, int byte> : Modifier<letter> {
  int Byte = byte;
}

// Writes the result of arithmetic on the constant `$v`, without a prefix.
class ValueModifier<string letter, dag value> : Modifier<letter> {
  dag Value = value;
}

// Writes `text` for a constant, and nothing for a register.
class ConstantSuffix<string letter, string text> : Modifier<letter> {
  string Text = text;
}
