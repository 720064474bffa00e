// Branches, calls and returns. A displacement counts from the end of the first word.

// A byte of 0 means that a word follows.
let MayBeZero = false in def short : BranchTarget<8, 0, 2>;
def word : BranchTarget<16, 0, 2>;
def long : BranchTarget<32, 0, 2>;
def anywhere : BranchTarget<32>;

let Defs = []<Register> in {
  // The three lengths of a branch, whose condition is `cc`.
  multiclass Branch<string name, dag condition, list<dag> pattern> {
    let Predicates = [Has68020] in
      def L : M68kInst<(outs), !con(condition, (ins long:$to)), name#".l\t$to"> {
        bits<4> cc;
        bits<32> to;
        bits<48> Inst = {0b0110, cc, 0b11111111, to};
      let Relocation = R_68K_PC32;
      }
    def W : TwoWords<(outs), !con(condition, (ins word:$to)), name#".w\t$to"> {
      bits<4> cc;
      bits<16> to;
      let Inst = {0b0110, cc, 0b00000000, to};
      let Relocation = R_68K_PC16;
      let Longer = !if(!empty(condition), !cast<Instruction>("JMPblock"),
                                          !cast<Instruction>(NAME#"L"));
    }
    def S : OneWord<(outs), !con(condition, (ins short:$to)), name#".s\t$to", pattern> {
      bits<4> cc;
      bits<8> to;
      let Inst = {0b0110, cc, to};
      let Longer = !cast<Instruction>(NAME#"W");
    }
  }

  let isBranch = true, isBarrier = true in {
    // `:l` stops the assembler from shortening it, since a branch over it counts on its size.
    def JMPblock : M68kInst<(outs), (ins anywhere:$to), "jmp\t$to:l"> {
      bits<32> to;
      bits<48> Inst = {0b0100111011111001, to};
      let Relocation = R_68K_32;
    }
    def JMP : OneWord<(outs), (ins control:$at), "jmp\t$at", [(brind $at)]> {
      let Inst = {0b0100111011, at};
    }
    let cc = 0 in defm BRA : Branch<"bra", (ins), [(br $to)]>;
  }
  let isBranch = true, Uses = [CCR] in
    defm Bcc : Branch<"b$cc", (ins cond:$cc), [(brcond $cc, $to)]>;

  let Uses = [SP] in {
    let isCall = true in
      def JSR : OneWord<(outs), (ins control:$at), "jsr\t$at", [(call $at)]> {
        let Inst = {0b0100111010, at};
      }
    let isReturn = true, Inst = 0x4e75 in def RTS : OneWord<(outs), (ins), "rts", [(ret)]>;
  }
  let hasSideEffects = true, Inst = 0x4afc in
    def ILLEGAL : OneWord<(outs), (ins), "illegal", [(trap)]>;
}

def : Pat<(brcond testedL:$c, short:$to), (seq (TSTL $c), (BccS NE, $to))>;

// There is no conditional move, so a branch skips a move.
defvar Otherwise = (MOVEintoL $yes, (AnyRegister $no));
def : Pat<(select cond:$cc, XR:$yes, XR:$no), (seq (BccS $cc, 4), Otherwise)>;
def : Pat<(select testedL:$c, XR:$yes, XR:$no), (seq (TSTL $c), (BccS NE, 4), Otherwise)>;
