// Branches, calls and returns. A displacement counts from the end of the first word.

// A byte of 0 means that a word follows, and one of -1 a long word.
let MayBeZero = false in def short : BranchTarget<7, 1, 2>;
def word : BranchTarget<16, 0, 2>;
def long : BranchTarget<32, 0, 2>;
def anywhere : BranchTarget<32>;

class WordBranch<string name, dag condition>
    : TwoWords<(outs), !con(condition, (ins word:$to)), name#".w\t$to"> {
  bits<4> cc;
  bits<16> to;
  let Inst = {0b0110, cc, 0b00000000, to};
}

class ShortBranch<string name, dag condition, list<dag> pattern>
    : OneWord<(outs), !con(condition, (ins short:$to)), name#".s\t$to", pattern> {
  bits<4> cc;
  bits<7> to;
  let Inst = {0b0110, cc, to, 0};
}

// The three lengths of a branch, whose condition is `cc`.
multiclass Branch<string name, dag condition, list<dag> pattern = []> {
  def L : M68kInst<(outs), !con(condition, (ins long:$to)), name#".l\t$to"> {
    bits<4> cc;
    bits<32> to;
    bits<48> Inst = {0b0110, cc, 0b11111111, to};
    let Relocation = R_68K_PC32;
    let Predicates = [Has68020];
  }
  def W : WordBranch<name, condition> {
    let Relocation = R_68K_PC16;
    let Longer = !cast<Instruction>(NAME#"L");
  }
  // `jra` and its kin take this one, which leaves a target that may be anywhere to a longer one.
  def N : WordBranch<name, condition>;
  def S : ShortBranch<name, condition, pattern> { let Longer = !cast<Instruction>(NAME#"W"); }
}

let isBranch = true, isBarrier = true in {
  // Without `bra.l`, a jump grows into an absolute one, and so it has its own chain of lengths.
  let Predicates = [Without<Has68020>], Semantics = [(br $to)] in {
    // `:l` stops the assembler from shortening it, since a branch over it counts on its size.
    def GOTOL : M68kInst<(outs), (ins anywhere:$to), "jmp\t$to:l"> {
      bits<32> to;
      bits<48> Inst = {0b0100111011111001, to};
      let Relocation = R_68K_32;
    }
    let cc = 0, Longer = GOTOL, Relocation = R_68K_PC16 in def GOTOW : WordBranch<"bra", (ins)>;
    let cc = 0, Longer = GOTOW in def GOTOS : ShortBranch<"bra", (ins), [(br $to)]>;
  }
  def JMP : WithAddress<(ins control:$at), "jmp\t$at", 0b0100111011, [(brind $at)]>;
  let cc = 0, Semantics = [(br $to)] in defm BRA : Branch<"bra", (ins), [(br $to)]>;
}

let isBranch = true in {
  let Semantics = [(brcond $cc, $to)] in
    defm Bcc : Branch<"b$cc", (ins cond:$cc), [(brcond $cc, $to)]>;
  // Unless the condition holds, it counts a word down, and branches until that is -1.
  def DBcc : TwoWords<(outs DR:$dst), (ins Tied<DR>:$old, any_cond:$cc, word:$to),
                      "db$cc\t$dst,$to"> {
    bits<4> cc;
    bits<16> to;
    let Inst = {0b0101, cc, 0b11001, dst{2-0}, to};
    let Relocation = R_68K_PC16;
    let Semantics = [(set $count, (sub (i16 $old), 1)),
                     (when (not $cc), (set (i16 $dst), $count), (brcond (setne $count, -1), $to))];
  }
}

let isCall = true in {
  def JSR : WithAddress<(ins control:$at), "jsr\t$at", 0b0100111010, [(call $at)]>;
  let cc = 1, Semantics = [(call $to)] in defm BSR : Branch<"bsr", (ins)>;
}

// A function that is near is reached in a word.
let Distance = word in def near_function : Symbol;
class ToNearFunction<string name, bits<4> kind>
    : TwoWords<(outs), (ins near_function:$to), name#".w\t$to">, SpecialCase {
  bits<16> to;
  let Inst = {0b0110, kind, 0b00000000, to};
  let Relocation = R_68K_PC16;
  let isSelected = false;
}
let isCall = true, Semantics = [(call $to)] in def NEARCALL : ToNearFunction<"bsr", 1>;
def : ShorterCall<(JSR (Absolute $to)), (NEARCALL $to)>;

let isReturn = true in {
  def RTS : Bare<"rts", 0x4e75, [(ret)]>;
  def RTR : Bare<"rtr", 0x4e77> {
    let Semantics = [(set CCR, (trunc (i16 (load SP)))),
                     (set pc, (load (add SP, 2))),
                     (set SP, (add SP, 6))];
  }
  def RTD : OneWord<(outs), (ins immediateW:$size), "rtd\t$size"> {
    let Inst = 0x4e74;
    let Predicates = [Has68010];
    let Semantics = [(set pc, (load SP)), (set SP, (add (add SP, 4), (sext (i16 $size))))];
  }
}

def : Pat<(brcond testedL:$c, short:$to), (seq (TSTL $c), (BccS NE, $to))>;

// There is no conditional move, so a branch skips a move.
defvar Otherwise = (MOVEintoL $yes, (AnyRegister $no));
def : Pat<(select cond:$cc, XR:$yes, XR:$no), (seq (BccS $cc, 4), Otherwise)>;
def : Pat<(select testedL:$c, XR:$yes, XR:$no), (seq (TSTL $c), (BccS NE, 4), Otherwise)>;
// A small constant is made in the move's place.
defvar OrSmall = (otherwise (MOVEQ $v), $x);
def : Pat<(select cond:$cc, DR:$x, simm8:$v), (seq (BccS $cc, 4), OrSmall)>;
def : Pat<(select cond:$cc, simm8:$v, DR:$x), (seq (BccS (opposite $cc), 4), OrSmall)>;

// A tail call's address is a symbol, or is in a register that no epilogue writes.
def Volatile : RegisterClass<[i32], (add A0, A1)>;
def InVolatile : EA<(ins Volatile:$base), "($base)", [(i32 $base)]> {
  bits<3> base;
  let Bits = {0b010, base};
}
let isReturn = true, Uses = [SP] in
def TAIL : WithAddress<(ins OneOf<[InVolatile, Absolute]>:$at), "jmp\t$at", 0b0100111011,
                       [(tail_call $at)]>, SpecialCase;
let isReturn = true, Uses = [SP], Semantics = [(br $to)] in def NEARTAIL : ToNearFunction<"bra", 0>;
def : ShorterCall<(TAIL (Absolute $to)), (NEARTAIL $to)>;
