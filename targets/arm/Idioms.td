// Shorter ways to do what the other files' patterns would do in more instructions.

// A result can set the flags as it is made. Only N and Z are then those of a test.
class TestedAsMade<Repertoire isa, Flagging op, Condition tested, Condition made>
    : Peephole<(seq (op $d, $n, $m), (isa.Cmp $d, (isa.Const 0)), (isa.Branch tested, $to)),
               (seq (op $d, $n, $m, Always, SetFlags), (isa.Branch made, $to))>;
multiclass Testable<Repertoire isa, list<Flagging> instructions> {
  foreach op = instructions in {
    def : TestedAsMade<isa, op, EQ, EQ>;
    def : TestedAsMade<isa, op, NE, NE>;
    def : TestedAsMade<isa, op, LT, MI>;
    def : TestedAsMade<isa, op, GE, PL>;
  }
}
defm : Testable<ArmRepertoire, [ADD, SUB, AND, ORR, EOR, LSRi, ASRi]>;
defm : Testable<ThumbRepertoire, [t2ADD, t2SUB, t2AND, t2ORR, t2EOR, t2LSRi, t2ASRi]>;

// A subtraction can stand for a comparison of the same operands, if it leaves them as they were.
class ComparedAsMade<Repertoire isa, dag operand, list<dag> provided = []>
    : Peephole<(seq (isa.Subtract $d, $n, operand), (isa.Cmp $n, operand)),
               (isa.Subtract $d, $n, operand, Always, SetFlags), [(setne $d, $n)] # provided>;

// Thumb-2 could take -1 as an operand, but only these have narrow forms.
let AddedComplexity = 1 in {
  def : Pat<(add GPR:$n, -1), (t2SUB $n, (t2Number 1))>;
  def : Pat<(not GPR:$n), (t2MVN (t2Plain $n))>;
}

foreach isa = Repertoires in {
  def : ComparedAsMade<isa, (isa.Const $m)>;
  def : ComparedAsMade<isa, (isa.Bare $m), [(setne $d, $m)]>;

  // A negative number's sign clears it.
  defvar positive = (select (setgt GPR:$n, 0), $n, 0);
  defvar sign = !if(isa.T, (t2ASRby $n, 31), (ASRby $n, 31));
  let AddedComplexity = 1 in def : Pat<positive, (isa.Clear $n, sign)>;

  // The two selections of a clamp are shared by their comparisons, so only their shape counts.
  defvar usat = !if(isa.T, t2USAT, USAT);
  let When = [IsLowMask, (setgt $mask, 0)], AddedComplexity = 2 in
    def : Pat<(select (setult positive, imm:$mask), positive, $mask),
              (usat (ctpop $mask), $n, Unshifted)>;
  defvar lowered = (select (setgt (sra GPR:$n, amount:$by):$m, 0), $m, 0);
  let When = [IsLowMask, (setgt $mask, 0)], AddedComplexity = 3 in
    def : Pat<(select (setult lowered, imm:$mask), lowered, $mask),
              (usat (ctpop $mask), $n, (ShiftedRight $by))>;

  // A difference tells its own sign.
  def : Pat<(abs (sub GPR:$n, isa.Flexible:$m)),
            (seq (set $d, (isa.Subtract $n, $m, Always, SetFlags)),
                 (otherwise (isa.SubtractFrom $d, (isa.Const 0), MI), $d))>;

  // Two conditional moves need neither condition in a register.
  def : Pat<(select (or cond:$a, cond:$b), GPR:$x, GPR:$y),
            (otherwise (isa.Move $x, $a), (otherwise (isa.Move $x, $b), $y))>;
  def : Pat<(select (and cond:$a, cond:$b), GPR:$x, GPR:$y),
            (otherwise (isa.Move $y, (opposite $a)), (otherwise (isa.Move $y, (opposite $b)), $x))>;
}

// A shift and a small sum are both narrow.
def : Peephole<(seq (t2MOVi $t, $v), (t2ADD $d, $t, (t2LSLby $m, $by))),
               (seq (t2LSLi $d, $m, $by), (t2ADD $d, $d, (t2Number $v)))>;

// Only ARM can align the stack pointer in place.
def : Peephole<(seq (MOV $t, SP), (BIC $d, $t, (Number $mask))), (BIC $d, SP, (Number $mask))>;
def : Peephole<(seq (BIC $t, $n, (Number $mask)), (MOV SP, $t)), (BIC SP, $n, (Number $mask))>;
