// Values that pass through a register which nothing needs afterwards. Most are reloads and spills,
// which the allocator adds after operands have been chosen.

// Where `$r` is an address register, only the first of the old instructions has set the flags.
multiclass IntoEitherKind<dag old, dag new> {
  def : Peephole<old, new, [(setlt $r, 8)]>;
  let AltersFlags = true in def : Peephole<old, new, [(setge $r, 8)]>;
}

defvar Passing = (AnyRegister $t);
def : Peephole<(seq (MOVEL $t, $src), (STOREL Passing, $at)), (STOREL $src, $at)>;
defvar Source = (AnyRegister $s);
defm : IntoEitherKind<(seq (MOVEL $t, Source), (MOVEL $r, Passing)), (MOVEL $r, Source)>;
let AltersFlags = true in
  def : Peephole<(seq (MOVEL $t, Source), (MOVEL $s, Passing)), (MOVEL $t, Source)>;
def : Peephole<(seq (MOVEQ $t, 0), (STOREL Passing, $at)), (CLRmL $at)> {
  let Predicates = [Has68010];
}

// Each comparison with the one that holds when its operands are exchanged.
defvar Mirrors = [[EQ, EQ], [NE, NE], [LT, GT], [GT, LT], [LE, GE], [GE, LE], [CS, HI], [HI, CS],
                  [LS, CC], [CC, LS]];

// A store leaves the flags of a test, and a sum in memory has only N and Z in common with those.
let KeepsAccesses = true in
multiclass InPlace<dag steps, dag sum> {
  let AltersFlags = true in def : Peephole<steps, sum>;
  foreach cc = [EQ, NE, MI, PL] in
    def : Peephole<!con(steps, (seq (BccS cc, $to))), (seq sum, (BccS cc, $to))>;
}

foreach at = [(AtZero $base, $offset), (Displaced $base, $offset)] in {
  defvar value = (MemoryL at);
  defvar get = (MOVEL $t, value);
  defvar put = (STOREL Passing, at);
  defm : IntoEitherKind<(seq get, (MOVEL $r, Passing)), (MOVEL $r, value)>;
  foreach op = [ADDL, SUBL] in
    defm : IntoEitherKind<(seq get, (op $r, $r, Passing)), (op $r, $r, value)>;
  foreach op = [ANDL, ORL, MULS] in
    def : Peephole<(seq get, (op $r, $r, (DataRegister $t))), (op $r, $r, value)>;

  def : Peephole<(seq get, (CMPL $r, Passing)), (CMPL $r, value)>;
  def : Peephole<(seq get, (CMPIL (DataRegister $t), $v)), (CMPIL (Alterable at), $v)>;
  def : Peephole<(seq get, (TSTL (TestedAddress $t))), (TSTL (Alterable at))>;
  foreach cc = Mirrors in
    def : Peephole<(seq get, (CMPL $t, (AnyRegister $r)), (BccS cc[0], $to)),
                   (seq (CMPL $r, value), (BccS cc[1], $to))>;

  defm : InPlace<(seq get, (ADDQL $t, $t, $v), put), (ADDQLm $v, at)>;
  defm : InPlace<(seq get, (SUBQL $t, $t, $v), put), (SUBQLm $v, at)>;
  defm : InPlace<(seq get, (ADDL $t, $t, (AnyRegister $r)), put), (ADDLm $r, at)>;
  defm : InPlace<(seq get, (SUBL $t, $t, (AnyRegister $r)), put), (SUBLm $r, at)>;

  // A count in memory that is tested as it goes down.
  foreach cc = [EQ, NE] in
    def : Peephole<(seq (MOVEQ $t, $v), (ADDL $t, $t, value), put, (BccS cc, $to)),
                   (seq (SUBQLm (ineg $v), at), (BccS cc, $to))>;
}

defvar PassingFloat = (FloatRegister $t);
def : Peephole<(seq (FMOVE $t, $from), (FCMP $r, PassingFloat)), (FCMP $r, $from)>;
def : Peephole<(seq (FMOVE $t, $from), (FMOVE $r, PassingFloat)), (FMOVE $r, $from)>;
foreach op = [FADDS, FADDD, FSUBS, FSUBD, FMULS, FMULD, FDIVS, FDIVD] in
  def : Peephole<(seq (FMOVE $t, $from), (op $r, $r, PassingFloat)), (op $r, $r, $from)>;
