// Branches, calls and returns.

def near : BranchTarget<12, 1>;
def far : BranchTarget<20, 1>;

class Branch<string name, bits<3> minor, SDNode test>
    : Wide<0b11000, (outs), (ins GPR:$a, GPR:$b, near:$to), name#"\t$a, $b, $to",
           [(brcond (test $a, $b), $to)]> {
  bits<12> to;
  let Inst{31-7} = {to{11}, to{9-4}, b, a, minor, to{3-0}, to{10}};
  let Relocation = R_RISCV_BRANCH;
  let isBranch = true;
}

def BEQ : Branch<"beq", 0b000, seteq>;
def BNE : Branch<"bne", 0b001, setne>;
def BLT : Branch<"blt", 0b100, setlt>;
def BGE : Branch<"bge", 0b101, setge>;
def BLTU : Branch<"bltu", 0b110, setult>;
def BGEU : Branch<"bgeu", 0b111, setuge>;
def : Opposites<BEQ, BNE>;
def : Opposites<BLT, BGE>;
def : Opposites<BLTU, BGEU>;
def : Pat<(brcond GPR:$a, near:$to), (BNE $a, ZERO, $to)>;

multiclass Swapped<string name, SDNode test, Instruction branch> {
  def : Pat<(brcond (test GPR:$a, GPR:$b), near:$to), (branch $b, $a, $to)>;
  def : Alias<(ins GPR:$a, GPR:$b, near:$to), name#" $a, $b, $to", (branch $b, $a, $to)>;
}
defm : Swapped<"bgt", setgt, BLT>;
defm : Swapped<"ble", setle, BGE>;
defm : Swapped<"bgtu", setugt, BLTU>;
defm : Swapped<"bleu", setule, BGEU>;

class AgainstZero<string name, dag result> : Alias<(ins GPR:$a, near:$to), name#" $a, $to", result>;
def : AgainstZero<"beqz", (BEQ $a, ZERO, $to)>;
def : AgainstZero<"bnez", (BNE $a, ZERO, $to)>;
def : AgainstZero<"bltz", (BLT $a, ZERO, $to)>;
def : AgainstZero<"bgez", (BGE $a, ZERO, $to)>;
def : AgainstZero<"bgtz", (BLT ZERO, $a, $to)>;
def : AgainstZero<"blez", (BGE ZERO, $a, $to)>;

// What `jal` and `jalr` do to the flow of control depends on their registers, so each use has its
// own record.
class Direct<dag results, string syntax, Operand target = far>
    : Wide<0b11011, results, (ins target:$to), syntax> {
  bits<20> to;
  let Inst{31-7} = {to{19}, to{9-0}, to{10}, to{18-11}, d};
  let Relocation = R_RISCV_JAL;
  let isSelected = false;
}
class Indirect<dag results, dag operands, string syntax, list<dag> pattern = []>
    : IType<0b11001, 0b000, results, operands, syntax, pattern>, SpecialCase;

// No instruction is at an odd address.
def jump : PatFrag<(ops node:$to), (set pc, (and $to, -2))>;

let isReturn = true, Semantics = [(jump RA)], d = 0, a = 1, v = 0 in
  def RET : Indirect<(outs), (ins), "ret", [(ret)]>;

// `auipc` and `jalr`, which one relocation fills in.
let Distance = SImm<32> in def anywhere : Symbol;
class Far<string name, Register link, Register through, list<dag> pattern = []>
    : Instruction<(outs), (ins anywhere:$to), name#"\t$to", pattern> {
  let Semantics = [(set through, undefined), (set link, next_pc), (set pc, $to)];
  bits<5> Link = link.HWEncoding;
  bits<5> Through = through.HWEncoding;
  bits<64> Inst = 0;
  let Inst{11-0} = {Through, 0b0010111};
  let Inst{51-32} = {Through, 0b000, Link, 0b1100111};
  let Relocation = R_RISCV_CALL_PLT;
  let Sched = WriteALU;
}

let isBranch = true, isBarrier = true in {
  let AsmString = "jump\t$to, t6" in def JUMP : Far<"jump", ZERO, T6>;
  let d = 0, Longer = JUMP, Semantics = [(br $to)] in def J : Direct<(outs), "j\t$to">;
  let d = 0, v = 0, Semantics = [(jump $a)] in
    def JR : Indirect<(outs), (ins GPR:$a), "jr\t$a", [(brind $a)]>;
}

let Predicates = [Without<HasC>] in def : Pat<(br far:$to), (J $to)>;

// What no epilogue writes.
def Volatile : Integers<(sequence "T%u", 1, 5)>;
let isReturn = true, Uses = [RA] in {
  def TAIL : Far<"tail", ZERO, T1, [(tail_call $to)]>;
  let d = 0, v = 0, Semantics = [(jump $a)] in
    def TAILR : Indirect<(outs), (ins Volatile:$a), "jr\t$a", [(tail_call $a)]>;
}

let isCall = true, Uses = [SP] in {
  let Semantics = [(set $d, next_pc), (br $to)] in
    def JAL : Direct<(outs NonZero:$d), "jal\t$d, $to">;
  let Semantics = [(set $d, next_pc), (jump (add $a, $v))] in
    def JALR : Indirect<(outs GPR:$d), (ins GPR:$a, simm12:$v), "jalr\t$d, $v($a)">;
  let d = 1, v = 0, Semantics = [(set RA, next_pc), (jump $a)] in
    def CALLR : Indirect<(outs), (ins GPR:$a), "jalr\t$a", [(call $a)]>;
  def CALL : Far<"call", RA, RA, [(call $to)]>;
}

// A function that is near needs no `auipc`.
let Distance = far in def near_function : Symbol;
let isCall = true, Uses = [SP], d = 1, Semantics = [(set RA, next_pc), (br $to)] in
  def NEARCALL : Direct<(outs), "jal\t$to", near_function>, SpecialCase;
def : ShorterCall<(CALL $to), (NEARCALL $to)>;

def : Alias<(ins far:$to), "jal $to", (JAL RA, $to)>;
def : Alias<(ins Zero:$d, far:$to), "jal $d, $to", (J $to)>;
def : Alias<(ins GPR:$d, GPR:$a, simm12:$v), "jalr $d, $a, $v", (JALR $d, $a, $v)>;
def : Alias<(ins GPR:$a, simm12:$v), "jalr $v($a)", (JALR RA, $a, $v)>;
def : Alias<(ins GPR:$a, simm12:$v), "jr $v($a)", (JALR ZERO, $a, $v)>;
def : Unary<"jalr", (JALR $d, $a, 0)>;
def : Alias<(ins anywhere:$to), "call $to@plt", (CALL $to)>;
def : Alias<(ins anywhere:$to), "tail $to@plt", (TAIL $to)>;
