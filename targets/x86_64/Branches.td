// Branches, calls and returns. A distance counts from the end of the instruction.

def short : BranchTarget<8, 0, 2>;

let isBranch = true in {
  let Semantics = [(brcond $cc, $imm)] in {
    let Immediate = Long.Immediate, Relocation = R_X86_64_PLT32 in
    def Jfar : Plain<Long, 0x0f80, (outs), (ins cond:$cc, BranchTarget<32, 0, 6>:$imm),
                     "j$cc\t$imm">,
               IfCondition<8>;
    let Immediate = Byte.Immediate, Longer = Jfar in
    def J : Plain<Long, 0x70, (outs), (ins cond:$cc, short:$imm), "j$cc\t$imm",
                  [(brcond $cc, $imm)]>, IfCondition<7>;
  }
  let Immediate = Byte.Immediate in {
    let Semantics = [(brcond (is_zero RCX), $imm)] in
    def JRCXZ : Plain<Long, 0xe3, (outs), (ins short:$imm), "jrcxz\t$imm">;
    let Semantics = [(set RCX, (sub RCX, 1)), (brcond (setne RCX, 1), $imm)] in
    def LOOP : Plain<Long, 0xe2, (outs), (ins short:$imm), "loop\t$imm">;
  }
}
def : Pat<(brcond GR32:$c, short:$to), (seq (TESTLrr $c, $c), (J NE, $to))>;
def : Pat<(brcond (and GR32:$c, 1), short:$to), (seq (TESTBir (NumberB 1), $c), (J NE, $to))>;

def far : BranchTarget<32, 0, 5>;
let isBranch = true, isBarrier = true, Semantics = [(br $imm)] in {
  let Immediate = Long.Immediate, Relocation = R_X86_64_PLT32 in
  def JMPfar : Plain<Long, 0xe9, (outs), (ins far:$imm), "jmp\t$imm">;
  let Immediate = Byte.Immediate, Longer = JMPfar in
  def JMP : Plain<Long, 0xeb, (outs), (ins short:$imm), "jmp\t$imm", [(br $imm)]>;
}

// To a function, by its name or through the procedure linkage table.
class Callee<SDNode leaf> : Symbol<leaf> { let Distance = far; }
multiclass ToFunction<int encoding, string name, SDNode op> {
  let Immediate = Long.Immediate, Relocation = R_X86_64_PLT32 in {
    def NAME : Plain<Long, encoding, (outs), (ins Callee<global>:$imm), name#"\t$imm", [(op $imm)]>,
               SpecialCase;
    def linked : Plain<Long, encoding, (outs), (ins Callee<plt_global>:$imm), name#"\t$imm@PLT",
                       [(op $imm)]>, SpecialCase;
  }
}
// To an address in a register of `rc`.
class Through<int number, string name, SDNode op, RegisterClass rc = GR64>
    : Direct<Long, 0xff, (outs), (ins rc:$rm), name#"$[q]\t*$rm", [(op $rm)]> {
  let reg = number;
}
class ThroughMemory<int number, string name, SDNode op>
    : Indirect<Long, 0xff, (outs), (ins address:$rm), name#"$[q]\t*$rm", [(op (load $rm))]> {
  let reg = number;
}

let isBranch = true, isBarrier = true in {
  def JMPr : Through<4, "jmp", brind>;
  def JMPm : ThroughMemory<4, "jmp", brind>;
}
let isCall = true in {
  defm CALL : ToFunction<0xe8, "call$[q]", call>;
  def CALLr : Through<2, "call", call>;
  def CALLm : ThroughMemory<2, "call", call>;
}

// No epilogue writes it, and no argument is in it.
def Volatile : RegisterClass<[i64], (add R11)>;
let isReturn = true in {
  def RET : Plain<Long, 0xc3, (outs), (ins), "ret$[q]", [(ret)]>;
  def REPRET : Bare<0xf300c3, "rep ret", [(ret)]>;
  let Immediate = Word.Immediate,
      Semantics = [(set pc, (load RSP)), (set RSP, (add (add RSP, 8), $imm))] in
  def RETi : Plain<Long, 0xc2, (outs), (ins uimm16:$imm), "ret$[q]\t$$$imm">;
  let Uses = [RSP] in {
    defm TAIL : ToFunction<0xe9, "jmp", tail_call>;
    def TAILr : Through<4, "jmp", tail_call, Volatile>, SpecialCase;
  }
}
