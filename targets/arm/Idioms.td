// Shorter ways to do what the other files' patterns would do in more instructions.

// A result can set the flags as it is made. Only N and Z are then those of a test.
multiclass TestedAsMade<Isa isa, dag made> {
  defvar op = !getdagop<Instruction>(made);
  defvar test = (In<isa, "CMP">.I $d, (AlternativeIn<isa, "Number">.A 0));
  defvar branch = !if(isa.T, tBcc, Bcc);
  foreach cc = [[EQ, EQ], [NE, NE], [LT, MI], [GE, PL]] in
    def : Peephole<(seq made, test, (branch cc[0], $to)),
                   (seq !con(made, (op Always, SetFlags)), (branch cc[1], $to))>;
}

// Thumb-2 could add -1, but only a subtraction has a narrow form.
let AddedComplexity = 1 in def : Pat<(add GPR:$n, -1), (t2SUB $n, (t2Number 1))>;

foreach isa = Isas in {
  foreach name = ["ADD", "SUB", "AND", "ORR", "EOR", "LSRi", "ASRi"] in
    defm : TestedAsMade<isa, (In<isa, name>.I $d, $n, $m)>;

  defvar number = AlternativeIn<isa, "Number">.A;
  defvar plain = AlternativeIn<isa, "Plain">.A;
  defvar subtract = In<isa, "SUB">.I;
  foreach m = [(node (number $m), (node 1)), (node (plain $m), (setne $d, $m))] in {
    defvar second = !getdagarg<dag>(m, 0);
    def : Peephole<(seq (subtract $d, $n, second), (In<isa, "CMP">.I $n, second)),
                   (subtract $d, $n, second, Always, SetFlags),
                   [(setne $d, $n), !getdagarg<dag>(m, 1)]>;
  }

  // A negative number's sign clears it.
  defvar positive = (select (setgt GPR:$n, 0), $n, 0);
  let AddedComplexity = 1 in
    def : Pat<positive, (In<isa, "BIC">.I $n, (AlternativeIn<isa, "ASRby">.A $n, 31))>;

  // The two selections of a clamp are shared by their comparisons, so only their shape counts.
  let When = [IsLowMask, (setgt $mask, 0)], AddedComplexity = 2 in
    def : Pat<(select (setult positive, imm:$mask), positive, $mask),
              (In<isa, "USAT">.I (ctpop $mask), $n, Unshifted)>;
}

// Only ARM can align the stack pointer in place.
def : Peephole<(seq (MOV $t, SP), (BIC $d, $t, (Number $mask))), (BIC $d, SP, (Number $mask))>;
def : Peephole<(seq (BIC $t, $n, (Number $mask)), (MOV SP, $t)), (BIC SP, $n, (Number $mask))>;
