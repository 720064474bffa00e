// Counted loops. The low word of a register goes down to -1, and where the loop is within reach,
// `dbra` does the step, the test and the branch.

def : Pat<(or (and DR:$n, -65536), (and (add $n, -1), 0xffff)), (SUBQW $n, 1)>;

foreach branch = [BccS, BccW] in
  def : ShorterBranch<(seq (SUBQW $n, $n, 1),
                           (CMPIW (UnsignedW $n), (ImmediateW -1)),
                           (branch NE, $to)),
                      (DBcc $n, $n, F, $to)>;
