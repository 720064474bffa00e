// The two instruction sets, conditions, and the classes that instructions are built on.
//
// Most instructions are stated once, with the bits that they have in each set. The Thumb-2 one has
// `t2` before its name.

class Isa<bit thumb, list<Predicate> needs> {
  bit T = thumb;
  list<Predicate> Needs = needs;
  string Prefix = !if(thumb, "t2", "");
  // Keeps an assembler from choosing a narrow encoding that this description lacks.
  string W = !if(thumb, ".w", "");
  // How far beyond an instruction the program counter reads.
  int Ahead = !if(thumb, 4, 8);
  // What data processing can name, and what an address can be based on.
  RegisterClass Regs = !if(thumb, GPR, AnyGPR);
  RegisterClass Bases = !if(thumb, GPRsp, AnyGPR);
}
def A32 : Isa<false, [IsArm]>;
def T32 : Isa<true, [IsThumb, HasV6T2]>;
defvar Isas = [A32, T32];

// The form of an instruction, an alternative or an operand in one set.
class In<Isa isa, string name> { Instruction I = !cast<Instruction>(isa.Prefix # name); }
class AlternativeIn<Isa isa, string name> { Alternative A = !cast<Alternative>(isa.Prefix # name); }
class OperandIn<Isa isa, string name> { Operand O = !cast<Operand>(isa.Prefix # name); }

// Bit 4 is the lowest bit of the opposite condition, which `it` encodes.
class Condition<bits<4> number> : Alternative<(ins), !tolower(NAME)> {
  bits<5> Bits = {!eq(number{0}, 0), number};
  let Uses = [CPSR];
}

defvar ConditionNames = ["EQ", "NE", "HS", "LO", "MI", "PL", "VS", "VC", "HI", "LS", "GE", "LT",
                         "GT", "LE"];
foreach i = !range(ConditionNames) in def !cast<string>(ConditionNames[i]) : Condition<i>;
defvar Conditions = !foreach(name, ConditionNames, !cast<Alternative>(name));
foreach i = !range(0, !size(Conditions), 2) in
  def : Opposites<Conditions[i], Conditions[!add(i, 1)]>;
def cond : OneOf<Conditions>;

def Always : Alternative<(ins), ""> { bits<5> Bits = 14; }
let Default = Always in def pred : PredicateOperand<Conditions>;

// For what has another encoding outside an `it` block.
def announced : PredicateOperand<Conditions>;

def KeepFlags : Alternative<(ins), ""> { bits<1> Bits = 0; }
let Defs = [CPSR] in def SetFlags : Alternative<(ins), "s"> { bits<1> Bits = 1; }
let Default = KeepFlags in def flags : OneOf<[SetFlags]>;

// Four bytes. Thumb-2 stores them as two halfwords, the high one first.
class Wide<Isa isa, dag results, dag operands, string syntax, list<dag> pattern = []>
    : Instruction<results, operands, syntax, pattern> {
  bits<32> Word;
  bits<32> Inst = !if(isa.T, {Word{15-0}, Word{31-16}}, Word);
  list<Predicate> Also = [];
  let Predicates = !listconcat(isa.Needs, Also);
  let Sched = WriteALU;
}

// It may have a condition, which in Thumb-2 is encoded in an `it` before it.
class Predicable<Isa isa, dag results, dag operands, string syntax, list<dag> pattern = [],
                 dag last = (ins)>
    : Wide<isa, results, !con(operands, (ins pred:$p), last), syntax, pattern> {
  bits<4> p;
  bits<28> Arm;
  bits<32> Thumb;
  let Word = !if(isa.T, Thumb, {p, Arm});
}

// On general registers. Most have a result `$d` and a first operand `$n`.
class Core<Isa isa, dag results, dag operands, string syntax, list<dag> pattern = [],
           dag last = (ins)>
    : Predicable<isa, results, operands, syntax, pattern, last> {
  bits<4> d;
  bits<4> n;
}

// It may also set the flags.
class Flagging<Isa isa, string name, dag results, dag operands, string rest,
               list<dag> pattern = []>
    : Core<isa, results, operands, name#"$s$p\t"#rest, pattern, (ins flags:$s)> {
  bits<1> s;
}

// Two bytes of Thumb.
class Half<dag results, dag operands, string syntax, list<dag> pattern = []>
    : Instruction<results, operands, syntax, pattern> {
  bits<16> Inst;
  let Predicates = T32.Needs;
  let Sched = WriteALU;
}

// The distance to a label, either way, from the program counter as a multiple of four.
class FromHere<Isa isa, int magnitude, int shift = 0>
    : BranchTarget<!add(magnitude, 1), shift, isa.Ahead> {
  let UpDown = true;
  let OriginAlignment = 4;
}
