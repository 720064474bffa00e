// Branches, calls and returns. A distance counts from the start of the packet.

def near : BranchTarget<15, 2>;
def far : BranchTarget<22, 2>;
let Distance = far in def callee : Symbol;

class Direct<string name, bit links, Operand target, list<dag> pattern = []>
    : Word<(outs), (ins target:$to), name#" $to", pattern> {
  bits<22> to;
  let Upper = {0b010110, links, to{21-13}};
  let Lower = {to{12-0}, 0};
  let Relocation = R_HEX_B22_PCREL;
  let Sched = WriteJump;
}

class Indirect<bits<11> major, dag operands, string syntax, dag pattern>
    : Word<(outs), operands, syntax, [pattern]> {
  let Upper = {major, s};
  let Lower = 0;
  let Sched = WriteIndirect;
}

let isBranch = true, Sched = WriteJump in
  def JUMPif : Guarded<(outs), (ins near:$to), "jump:nt $to"> {
    bits<15> to;
    let Upper = {0b01011100, to{14-13}, Negated, to{12-8}};
    let Lower = {to{7}, 0, New, 0, c{1-0}, to{6-0}, 0};
  let Relocation = R_HEX_B15_PCREL;
  }
def : Pat<(brcond cond:$c, near:$to), (JUMPif $c, $to)>;
def : Pat<(brcond GPR:$c, near:$to), (JUMPif (nonzero $c), $to)>;

let isBranch = true, isBarrier = true in {
  def JUMP : Direct<"jump", false, far, [(br $to)]>;
  def JUMPR : Indirect<0b01010010100, (ins GPR:$s), "jumpr $s", (brind $s)>;
}

let isCall = true, Defs = [R31] in {
  def CALL : Direct<"call", true, callee>;
  def CALLR : Indirect<0b01010000101, (ins GPR:$s), "callr $s", (call $s)>;
}

let isReturn = true, Uses = [R31], s = 31 in
  def RETURN : Indirect<0b01010010100, (ins), "jumpr r31", (ret)>;

// What no epilogue writes.
def Volatile : RegisterClass<[i32], (sequence "R%u", 6, 15)>;
let isReturn = true, Uses = [R31] in {
  def TAIL : Direct<"jump", false, callee>, SpecialCase;
  def TAILR : Indirect<0b01010010100, (ins Volatile:$s), "jumpr $s", (tail_call $s)>, SpecialCase;
}

// With this, a call goes through a register, and so reaches any address.
let IsRequest = true in def LongCalls : Feature<"long-calls">;
let Predicates = [Without<LongCalls>] in {
  def : Pat<(call callee:$to), (CALL $to)>;
  def : Pat<(tail_call callee:$to), (TAIL $to)>;
}
