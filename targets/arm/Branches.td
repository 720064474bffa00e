// Branches, calls and returns, and the `it` that Thumb-2 needs before conditional instructions.

def arm_target : BranchTarget<24, 2, 8>;
def thumb_near : BranchTarget<8, 1, 4>;
def thumb_short : BranchTarget<11, 1, 4>;
def thumb_medium : BranchTarget<20, 1, 4>;
// Two more bits are encoded against the sign. Within this range both are 1.
def thumb_far : BranchTarget<22, 1, 4>;
let Distance = arm_target in def arm_callee : Symbol;
let Distance = thumb_far in def thumb_callee : Symbol;

class ArmBranch<dag operands, string syntax, bit links, dag pattern>
    : Wide<A32, (outs), operands, syntax, [pattern]> {
  bits<4> cc;
  bits<24> to;
  let Word = {cc, 0b101, links, to};
  let Relocation = !if(links, R_ARM_CALL, R_ARM_JUMP24);
}

class ThumbBranch<Operand target, string syntax, bit links, list<dag> pattern = []>
    : Wide<T32, (outs), (ins target:$to), syntax, pattern> {
  bits<22> to;
  let Word = {0b11110, to{21}, to{20-11}, 1, links, 0b111, to{10-0}};
  let Relocation = !if(links, R_ARM_THM_CALL, R_ARM_THM_JUMP24);
}

class ArmExchange<dag operands, string syntax, bit links, dag pattern>
    : Wide<A32, (outs), operands, syntax, [pattern]> {
  bits<4> m;
  let Word = {0b11100001001011111111111100, links, 1, m};
}

class ThumbExchange<dag operands, string syntax, bit links, dag pattern>
    : Half<(outs), operands, syntax, [pattern]> {
  bits<4> m;
  let Inst = {0b01000111, links, m, 0b000};
}

let Sched = WriteBranch in {
  let isBranch = true in {
    def Bcc : ArmBranch<(ins cond:$cc, arm_target:$to), "b$cc\t$to", false, (brcond $cc, $to)>;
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

  let isBranch = true, isBarrier = true in {
    let cc = 14 in def B : ArmBranch<(ins arm_target:$to), "b\t$to", false, (br $to)>;
    def t2B : ThumbBranch<thumb_far, "b.w\t$to", false>;
    def tB : Half<(outs), (ins thumb_short:$to), "b.n\t$to", [(br $to)]> {
      bits<11> to;
      let Inst = {0b11100, to};
      let Longer = t2B;
    }
    def BX : ArmExchange<(ins GPR:$m), "bx\t$m", false, (brind $m)>;
    // Unlike `bx`, it stays in Thumb whatever the lowest bit of a label's address is.
    def tJUMP : Half<(outs), (ins GPR:$m), "mov\tpc, $m", [(brind $m)]> {
      bits<4> m;
      let Inst = {0b010001101, m, 0b111};
    }
  }

  let isCall = true, Defs = [LR], Uses = [SP] in {
    let cc = 14 in def BL : ArmBranch<(ins arm_callee:$to), "bl\t$to", true, (call $to)>;
    def t2BL : ThumbBranch<thumb_callee, "bl\t$to", true, [(call $to)]>;
    def BLX : ArmExchange<(ins GPR:$m), "blx\t$m", true, (call $m)>;
    def tBLX : ThumbExchange<(ins GPR:$m), "blx\t$m", true, (call $m)>;
  }

  let isReturn = true, Uses = [LR], m = 14 in {
    def RET : ArmExchange<(ins), "bx\tlr", false, (ret)>;
    def tRET : ThumbExchange<(ins), "bx\tlr", false, (ret)>;
  }

  let hasSideEffects = true in {
    let Word = 0xe7f00ffe in def UDF : Wide<A32, (outs), (ins), "udf\t#254", [(trap)]>;
    let Inst = 0xdefe in def tUDF : Half<(outs), (ins), "udf\t#254", [(trap)]>;
  }
}

// After the first, each instruction has a bit of the mask. A 1 ends them.
class IfThen<string rest> : Half<(outs), (ins cond:$cc), "it"#rest#"\t$cc"> {
  bits<5> cc;
  defvar count = !size(rest);
  defvar thens = !foreach(i, !range(count), !eq(!substr(rest, i, 1), "t"));
  defvar padded = thens # [false, false, false];
  let Announces = [true] # thens;
  let Inst = {0b10111111, cc{3-0},
              !if(!gt(count, 0), !if(padded[0], cc{0}, cc{4}), !eq(count, 0)),
              !if(!gt(count, 1), !if(padded[1], cc{0}, cc{4}), !eq(count, 1)),
              !if(!gt(count, 2), !if(padded[2], cc{0}, cc{4}), !eq(count, 2)),
              !eq(count, 3)};
}

foreach rest = ["", "t", "e", "tt", "te", "et", "ee",
                "ttt", "tte", "tet", "tee", "ett", "ete", "eet", "eee"] in
  def "IT"#!toupper(rest) : IfThen<rest>;
