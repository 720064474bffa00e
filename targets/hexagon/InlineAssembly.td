// The constraints of inline assembly.

foreach registers = [GPR, Pair] in def : RegisterConstraint<"r", registers>;
foreach letter = ["m", "o"] in def : MemoryConstraint<letter, GPR, "$base+#0">;

def : PairModifier<"L", "low">;
def : PairModifier<"H", "high">;
def : ConstantSuffix<"I", "i">;
