// The constraints of inline assembly.

def : RegisterConstraint<"r", GPR>;
foreach registers = [FPR32, FPR64] in def : RegisterConstraint<"f", registers>;
foreach letter = ["m", "o", "A"] in def : MemoryConstraint<letter, GPR, "0($base)">;
def : ImmediateConstraint<"I", simm12>;
def : ImmediateConstraint<"K", uimm5>;
def : OperandModifier<"z", GPR>;
def : ConstantSuffix<"i", "i">;
