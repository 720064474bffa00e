// Branches, calls and returns, and the `it` that Thumb-2 needs before conditional instructions.

def arm_target : BranchTarget<24, 2, 8>;
def thumb_near : BranchTarget<8, 1, 4>;
def thumb_short : BranchTarget<11, 1, 4>;
def thumb_medium : BranchTarget<20, 1, 4>;
// Two more bits are encoded against the sign. Within this range both are 1.
def thumb_far : BranchTarget<22, 1, 4>;
let Distance = arm_target in def arm_callee : Symbol;
let Distance = thumb_far in def thumb_callee : Symbol;
// For a call to the other instruction set.
let Distance = BranchTarget<25, 1, 8> in def callee_in_thumb : Symbol;
let OriginAlignment = 4 in def thumb_far_words : BranchTarget<21, 2, 4>;
let Distance = thumb_far_words in def callee_in_arm : Symbol;
let Signed = false in def thumb_ahead : BranchTarget<6, 1, 4>;

// The lowest bit of a return address says which instruction set to return to.
defvar Link = (set LR, (or next_pc, IsThumb));

class ArmBranch<dag operands, string syntax, bit links, list<dag> pattern = []>
    : Wide<A32, (outs), operands, syntax, pattern> {
  bits<4> cc;
  bits<24> to;
  let Word = {cc, 0b101, links, to};
  let Semantics = !if(links, [Link], []<dag>) # [(br $to)];
  let Relocation = R_ARM_JUMP24;
}

class ThumbBranch<dag operands, string syntax, bit links, list<dag> pattern = []>
    : Wide<T32, (outs), operands, syntax, pattern> {
  bits<22> to;
  let Word = {0b11110, to{21}, to{20-11}, 1, links, 0b111, to{10-0}};
  let Semantics = !if(links, [Link], []<dag>) # [(br $to)];
  let Relocation = !if(links, R_ARM_THM_CALL, R_ARM_THM_JUMP24);
}

class NarrowJump<dag operands, string syntax, list<dag> pattern = []>
    : Half<(outs), operands, syntax, pattern> {
  bits<11> to;
  let Inst = {0b11100, to};
  let Semantics = [(br $to)];
}

// These two jump to either instruction set.
class ArmExchange<dag operands, string syntax, bit links, list<dag> pattern>
    : Predicable<A32, (outs), operands, syntax, pattern> {
  bits<4> m;
  let Arm = {0b0001001011111111111100, links, 1, m};
  let Semantics = !if(links, [Link], []<dag>) # [(set pc_and_mode, $m)];
}

class ThumbExchange<dag operands, string syntax, bit links, list<dag> pattern = []>
    : Half<(outs), !con(operands, (ins pred:$p)), syntax, pattern> {
  bits<4> m;
  let Inst = {0b01000111, links, m, 0b000};
  let Semantics = !if(links, [Link], []<dag>) # [(set pc_and_mode, $m)];
}

class CompareAndBranch<string name, bit nonzero>
    : Half<(outs), (ins Low:$n, thumb_ahead:$to), name#"\t$n, $to"> {
  bits<3> n;
  bits<6> to;
  let Inst = {0b1011, nonzero, 0, to{5}, 1, to{4-0}, n};
  let Also = [HasV6T2];
  let Semantics = [(brcond !if(nonzero, (setne $n, 0), (is_zero $n)), $to)];
}

// The table holds distances forwards, in halfwords.
class TableBranch<string syntax, bit halfwords>
    : Core<T32, (outs), (ins GPRpc:$n, GPR:$m), syntax> {
  bits<4> m;
  let Thumb = {0b111010001101, n, 0b11110000000, halfwords, m};
  defvar entry = !if(halfwords, (zextloadi16 (add $n, (shl $m, 1))), (zextloadi8 (add $n, $m)));
  let Semantics = [(br (add PC, (shl (i32 entry), 1)))];
}

// With `pc` as its base, the table follows the instruction.
class SwitchBranch<string syntax, int bytes>
    : Wide<T32, (outs), (ins GPR:$m), syntax>, InlineTableJump<(node $m), bytes, 2>, SpecialCase {
  bits<4> m;
  let Word = {0b111010001101111111110000000, !eq(bytes, 2), m};
}

let Sched = WriteBranch in {
  let isBranch = true in {
    let Semantics = [(brcond $cc, $to)] in {
      def Bcc : ArmBranch<(ins cond:$cc, arm_target:$to), "b$cc\t$to", false, [(brcond $cc, $to)]>;
      def t2Bcc : Wide<T32, (outs), (ins cond:$cc, thumb_medium:$to), "b$cc.w\t$to"> {
        bits<4> cc;
        bits<20> to;
        let Word = {0b11110, to{19}, cc, to{16-11}, 0b10, to{17}, 0, to{18}, to{10-0}};
        let Relocation = R_ARM_THM_JUMP19;
      }
      def tBcc : Half<(outs), (ins cond:$cc, thumb_near:$to), "b$cc.n\t$to", [(brcond $cc, $to)]> {
        bits<4> cc;
        bits<8> to;
        let Inst = {0b1101, cc, to};
        let Longer = t2Bcc;
      }
    }
    // At the end of an `it` block, a jump takes its condition from there.
    def t2Bit : ThumbBranch<(ins thumb_far:$to, announced:$p), "b$p.w\t$to", false>;
    let Also = [HasV6T2] in
      def tBit : NarrowJump<(ins thumb_short:$to, announced:$p), "b$p.n\t$to">;
    def tCBZ : CompareAndBranch<"cbz", false>;
    def tCBNZ : CompareAndBranch<"cbnz", true>;
  }

  let isReturn = true, m = 14, Semantics = [(set pc_and_mode, LR)] in {
    def RET : ArmExchange<(ins), "bx$p\tlr", false, [(ret)]>;
    def tRET : ThumbExchange<(ins), "bx$p\tlr", false, [(ret)]>;
  }

  let isBranch = true, isBarrier = true in {
    let cc = 14 in def B : ArmBranch<(ins arm_target:$to), "b\t$to", false, [(br $to)]>;
    def t2B : ThumbBranch<(ins thumb_far:$to), "b.w\t$to", false>;
    let Longer = t2B, Also = [HasV6T2] in
      def tB : NarrowJump<(ins thumb_short:$to), "b.n\t$to", [(br $to)]>;
    // In Thumb-1, only a call reaches further.
    let Needs = Thumb1 in {
      def t1BFar : ThumbBranch<(ins thumb_far:$to), "bl\t$to", true>, SpecialCase;
      let Longer = t1BFar in def t1B : NarrowJump<(ins thumb_short:$to), "b.n\t$to", [(br $to)]>;
    }
    def BX : ArmExchange<(ins AnyGPR:$m), "bx$p\t$m", false, [(brind $m)]>;
    def tBX : ThumbExchange<(ins AnyGPR:$m), "bx$p\t$m", false>;
    // Unlike `bx`, it stays in Thumb whatever the lowest bit of a label's address is.
    def tJUMP : Half<(outs), (ins GPR:$m, pred:$p), "mov$p\tpc, $m"> {
      bits<4> m;
      let Inst = {0b010001101, m, 0b111};
      let Semantics = [(brind $m)];
    }
    def t2TBB : TableBranch<"tbb$p\t[$n, $m]", false>;
    def t2TBBhere : SwitchBranch<"tbb\t[pc, $m]", 1>;
    def t2TBHhere : SwitchBranch<"tbh\t[pc, $m, lsl #1]", 2>;
    def t2TBH : TableBranch<"tbh$p\t[$n, $m, lsl #1]", true>;
  }

  let isCall = true, Uses = [SP] in {
    let cc = 14, Relocation = R_ARM_CALL in
      def BL : ArmBranch<(ins arm_callee:$to), "bl\t$to", true>;
    // It is relocated as a jump, since no `blx` has a condition.
    let Semantics = [(when $cc, Link, (br $to))] in
      def BLcc : ArmBranch<(ins cond:$cc, arm_callee:$to), "bl$cc\t$to", true>;
    let Needs = [IsThumb] in
      def t2BL : ThumbBranch<(ins thumb_callee:$to, pred:$p), "bl$p\t$to", true>;
    def BLX : ArmExchange<(ins GPR:$m), "blx$p\t$m", true, [(call $m)]>;
    def tBLX : ThumbExchange<(ins GPR:$m), "blx$p\t$m", true>;
    def BLXi : Wide<A32, (outs), (ins callee_in_thumb:$to), "blx\t$to"> {
      bits<25> to;
      let Word = {0b1111101, to{0}, to{24-1}};
      let Relocation = ArmCallToThumb;
      let Semantics = [Link, (set pc_and_mode, (or $to, 1))];
    }
    def t2BLXi : ThumbBranch<(ins callee_in_arm:$to, pred:$p), "blx$p\t$to", true> {
      let Word = {0b11110, to{20-10}, 0b11101, to{9-0}, 0};
      let Also = [NotM];
      let Relocation = ThumbCallToArm;
      let Semantics = [Link, (set pc_and_mode, $to)];
    }
  }
}

// What no epilogue writes, unless it is the scratch register of a large frame.
def Volatile : RegisterClass<[i32], (add R12, (sequence "R%u", 0, 3))>;
let Sched = WriteBranch, isReturn = true, Uses = [LR] in {
  let cc = 14 in def TAIL : ArmBranch<(ins arm_callee:$to), "b\t$to", false>, SpecialCase;
  def t2TAIL : ThumbBranch<(ins thumb_callee:$to), "b.w\t$to", false>, SpecialCase;
  def TAILR : ArmExchange<(ins Volatile:$m), "bx$p\t$m", false, [(tail_call $m)]>, SpecialCase;
  let Also = [HasV6T2] in
    def tTAILR : ThumbExchange<(ins Volatile:$m), "bx$p\t$m", false, [(tail_call $m)]>, SpecialCase;

  // Returns from an exception.
  def SUBSpc : Wide<A32, (outs), (ins UImm<8>:$v), "subs\tpc, lr, #$v">, SpecialCase {
    bits<8> v;
    let Word = {0b111000100101111011110000, v};
    let hasSideEffects = true;
    let Semantics = [(opaque)];
  }
}

multiclass ThroughRegister<RegisterClass registers> {
  def : Pat<(brind registers:$m), (tJUMP $m)>;
  def : Pat<(call registers:$m), (tBLX $m)>;
}
let Predicates = [HasV6T2] in defm : ThroughRegister<GPR>;
let Predicates = Thumb1 in defm : ThroughRegister<Low>;

let Predicates = [Without<LongCalls>] in {
  def : Pat<(call arm_callee:$to), (BL $to)>;
  def : Pat<(call thumb_callee:$to), (t2BL $to)>;
  def : Pat<(tail_call arm_callee:$to), (TAIL $to)>;
  def : Pat<(tail_call thumb_callee:$to), (t2TAIL $to)>;
}

// After the first, each instruction has a bit of the mask. A 1 ends them. The conditions are
// operands of those instructions, so `it` itself has nothing to do.
class IfThen<string rest> : Half<(outs), (ins cond:$cc), "it"#rest#"\t$cc"> {
  bits<5> cc;
  defvar count = !size(rest);
  defvar thens = !foreach(i, !range(count), !eq(!substr(rest, i, 1), "t"));
  defvar padded = thens # [false, false, false];
  let Also = [HasV6T2];
  let Announces = [true] # thens;
  let Semantics = [(nothing)];
  let Inst = {0b10111111, cc{3-0},
              !if(!gt(count, 0), !if(padded[0], cc{0}, cc{4}), !eq(count, 0)),
              !if(!gt(count, 1), !if(padded[1], cc{0}, cc{4}), !eq(count, 1)),
              !if(!gt(count, 2), !if(padded[2], cc{0}, cc{4}), !eq(count, 2)),
              !eq(count, 3)};
}

foreach rest = ["", "t", "e", "tt", "te", "et", "ee",
                "ttt", "tte", "tet", "tee", "ett", "ete", "eet", "eee"] in
  def "IT"#!toupper(rest) : IfThen<rest>;
