// The constraints and modifiers of inline assembly.

// A register is written with the size of its value, unless a modifier says otherwise.
foreach size = Sizes in
  foreach letter = ["r", "q", "l"] in def : RegisterConstraint<letter, size.Held, size.Registers>;
// The registers that need no REX, and those that have a second byte.
class Among<Size size, list<Register> members>
    : RegisterClass<[size.HeldType], !dag(add, members, ?)> {
  let UpperBits = size.Held.UpperBits;
}
foreach size = Sizes in {
  defvar all = !if(!eq(size, Quad), QuadRegisters, LongRegisters);
  def : RegisterConstraint<"R", Among<size, all[0...3, 5...7]>, size.Registers>;
  def : RegisterConstraint<"Q", Among<size, all[0...3]>, size.Registers>;
}
foreach registers = [FR32, FR64, FR128, Vector] in
  foreach letter = ["x", "v"] in def : RegisterConstraint<letter, registers>;
// The top two of the x87's stack.
def : RegisterConstraint<"t", Only<ST0, FR80>>;
def : RegisterConstraint<"u", Only<ST1, FR80>>;
foreach letter = ["m", "o"] in def : MemoryConstraint<letter, GR64, "($base)">;

def : ImmediateConstraint<"I", uimm5>;
def : ImmediateConstraint<"J", uimm6>;
def : ImmediateConstraint<"K", simm8>;
def : ImmediateConstraint<"M", uimm2>;
def : ImmediateConstraint<"N", uimm8>;
def : ImmediateConstraint<"e", simm32>;
def : ImmediateConstraint<"Z", uimm32>;

let SaveSize = 1 in def SecondBytes : RegisterClass<[], !dag(add, HighBytes, ?)>;
def : OperandModifier<"b", GR8>;
def : OperandModifier<"h", SecondBytes>;
def : OperandModifier<"w", GR16>;
def : OperandModifier<"k", GR32>;
def : OperandModifier<"q", GR64>;
def : OperandModifier<"x", Vector>;
def : ValueModifier<"P", (node $v)>;

foreach own = Conditions in
  foreach name = [own.AsmString] # own.OtherNames in
    def : FlagConstraint<name, GR32, "set"#name#" ${0:b}; movzbl ${0:b}, ${0:k}">;
