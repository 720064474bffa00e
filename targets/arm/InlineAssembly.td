// The constraints of inline assembly.

def : RegisterConstraint<"r", GPR>;
let Predicates = [IsThumb] in def : RegisterConstraint<"l", Low>;
def : RegisterConstraint<"l", GPR>;
foreach letter = ["w", "t"] in
  foreach registers = [SPR, DPR] in def : RegisterConstraint<letter, registers>;
def : OperandModifier<"P", DPR>;

foreach letter = ["m", "o", "Q", "Uv"] in def : MemoryConstraint<letter, GPRsp, "[$base]">;
foreach isa = Isas in
  let Predicates = isa.Needs in def : ImmediateConstraint<"I", OperandIn<isa, "modified">.O>;
def : ImmediateConstraint<"J", UpDownImm<12>>;
def : ImmediateConstraint<"M", UImm<5>>;
def : ImmediateConstraint<"j", uimm16>;
