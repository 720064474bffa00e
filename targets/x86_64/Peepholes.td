// Neighbouring instructions that one can do.

foreach size = FullSizes in {
  defvar move = The<"MOV", size, "r">.I;
  defvar lea = The<"LEA", size, "">.I;
  defvar constant = (size.Number $v);

  // A sum whose first operand must be kept needs no copy. Allocation copies all 64 bits.
  let AltersFlags = true in {
    defvar copy = (MOVQr $r, $x);
    def : Peephole<(seq copy, (The<"ADD", size, "ir">.I $r, $r, constant)),
                   (lea $r, (Based $x, $v))>;
    def : Peephole<(seq copy, (The<"ADD", size, "rr">.I $r, $r, $y)),
                   (lea $r, (Indexed $x, $y, 1, 0)), [(setne $y, $r)]>;
    def : Peephole<(seq copy, (The<"SHL", size, "ir">.I $r, $r, 1)),
                   (lea $r, (Indexed $x, $x, 1, 0))>;
    def : Peephole<(seq copy, (The<"SHL", size, "ir">.I $r, $r, $v)),
                   (lea $r, (InArray $x, (shl 1, $v), 0))>;
    def : Shorter<(The<"SHL", size, "ir">.I $r, $r, 1), (The<"ADD", size, "rr">.I $r, $r, $r)>;
  }

  // Logic leaves the flags as a test of its result would. A sum has only Z and N in common.
  defvar retest = (The<"TEST", size, "rr">.I $r, $r);
  foreach form = ["rr", "ir", "mr"] in {
    foreach stem = ["AND", "OR", "XOR"] in {
      defvar step = (The<stem, size, form>.I $r, $r, $x);
      def : Peephole<(seq step, retest), step>;
    }
    foreach stem = ["ADD", "SUB"] in
      foreach cc = [E, NE] in {
        defvar step = (The<stem, size, form>.I $r, $r, $x);
        let AltersFlags = true in
        def : Peephole<(seq step, retest, (J cc, $to)), (seq step, (J cc, $to))>;
      }
  }

  // A reload that nothing else needs becomes an operand in memory.
  defvar reload = (MOVQm $t, Slot);
  let SparesVolatile = true in {
    foreach stem = ["ADD", "SUB", "AND", "OR", "XOR"] in
      def : Peephole<(seq reload, (The<stem, size, "rr">.I $r, $r, $t)),
                     (The<stem, size, "mr">.I $r, $r, Slot)>;
    def : Peephole<(seq reload, (The<"IMUL", size, "r">.I $r, $r, $t)),
                   (The<"IMUL", size, "m">.I $r, $r, Slot)>;
    def : Peephole<(seq reload, (The<"CMP", size, "rr">.I $t, $r)),
                   (The<"CMP", size, "mr">.I Slot, $r)>;
    def : Peephole<(seq reload, (The<"CMP", size, "rr">.I $r, $t)),
                   (The<"CMP", size, "rm">.I $r, Slot)>;
    def : Peephole<(seq reload, (The<"CMP", size, "ir">.I $v, $t)),
                   (The<"CMP", size, "im">.I $v, Slot)>;
    def : Peephole<(seq reload, (The<"TEST", size, "rr">.I $t, $t)),
                   (The<"CMP", size, "im">.I (size.Number 0), Slot)>;
  }
}
def : Peephole<(seq (MOVQm $t, $at), (MOVQr $r, $t)), (MOVQm $r, $at)>;
let KeepsAccesses = true in
def : Peephole<(seq (MOVQm $t, Slot), (ADDQir $t, $t, $v), (STOREQ $t, Slot)), (ADDQim Slot, $v)>;
