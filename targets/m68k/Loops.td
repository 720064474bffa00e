// Counted loops. The low word of a register goes down to -1, and where the loop is within reach,
// `dbra` does the step, the test and the branch.

// In an address register, `subq.w` would change the high word too.
def SUBQWdata
    : ChangesRegister<"subq.w\t#$v,", (ins quick:$v), Word, (subtract_from $operand, (i16 $v))>,
      Quick<true, Word>;
def : Pat<(or (and DR:$n, -65536), (and (add $n, -1), 0xffff)), (SUBQWdata $n, 1)>;

foreach branch = [BccS, BccW] in
  def : ShorterBranch<(seq (SUBQWdata $n, $n, 1),
                           (CMPIW (UnsignedW $n), (ImmediateW -1)),
                           (branch NE, $to)),
                      (DBcc $n, $n, F, $to)>;
