// The constraints of inline assembly.

def : RegisterConstraint<"r", XR>;
def : RegisterConstraint<"d", DR>;
def : RegisterConstraint<"a", AR>;
def : RegisterConstraint<"f", FPR>;
foreach letter = ["m", "o", "Q", "U"] in def : MemoryConstraint<letter, AR, "($base)">;

def : ImmediateConstraint<"I", Imm<3, false, 0, 1>>;
def : ImmediateConstraint<"J", simm16>;
def : ImmediateConstraint<"L", Imm<3, false, 0, -8>>;
def : ImmediateConstraint<"N", Imm<3, false, 0, 24>>;
def : ImmediateConstraint<"P", Imm<3, false, 0, 8>>;

def : PairModifier<"R", "second">;
