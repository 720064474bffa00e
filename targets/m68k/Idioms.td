// Shorter ways to do what the other files' patterns would do in more bytes or instructions.

// `moveq` and a register are shorter than a long constant, and the register can be shared.
defvar Small = (AnyRegister (MOVEQ $v));
let AddedComplexity = 1, When = [(node $v)] in
  def : Pat<(store (i32 simm8:$v), address:$at), (STOREL Small, $at)>;
def : Shorter<(CMPAL $a, (ImmediateL $v)), (CMPAW $a, (ImmediateW $v)), [(seteq (i16 $v), $v)]>;

// Logic that leaves the high word alone.
let AltersFlags = true in {
  def : Shorter<(ANDIL $r, $r, (ImmediateL $v)), (ANDIW $r, $r, (ImmediateW (i16 $v))),
                [(seteq (sra $v, 16), -1)]>;
  foreach name = ["ORI", "EORI"] in
    def : Shorter<(Of<name, Long>.I $r, $r, (ImmediateL $v)),
                  (Of<name, Word>.I $r, $r, (ImmediateW (i16 $v))), [(seteq (sra $v, 16), 0)]>;
}

// After a sum, only N and Z are those of a test.
foreach sum = [ADDL, SUBL, ADDQL, SUBQL] in
  foreach cc = [[EQ, EQ], [NE, NE], [LT, MI], [GE, PL]] in
    def : Peephole<(seq (sum $r, $r, $src), Retest, (BccS cc[0], $to)),
                   (seq (sum $r, $r, $src), (BccS cc[1], $to))>;

// A step of the base by the size of an access becomes part of it.
class Stepping<int bytes, dag before, dag after, list<dag> when = []>
    : Peephole<(seq before, (ADDQL $a, $a, bytes)), after, [(setne $a, 15)] # when>;

defvar Stepped = (PostIncrement $a);
foreach at = [(Indirect $a), (AtZero $a, 0)] in {
  foreach op = [ADDL, SUBL, ANDL, ORL] in
    def : Stepping<4, (op $r, $r, (MemoryL at)), (op $r, $r, (MemoryL Stepped)), [(setne $r, $a)]>;
  def : Stepping<4, (MOVEL $r, (MemoryL at)), (MOVEL $r, (MemoryL Stepped)), [(setne $r, $a)]>;
  foreach size = Sizes in {
    defvar bytes = !div(size.Width, 8);
    defvar put = Of<"STORE", size>.I;
    defvar get = Of<"MOVEinto", size>.I;
    def : Stepping<bytes, (put $src, at), (put $src, Stepped)>;
    def : Stepping<bytes, (Of<"CLRm", size>.I at), (Of<"CLRm", size>.I Stepped)>;
    if !ne(size, Long) then
      def : Stepping<bytes, (get $r, $r, (size.Memory at)), (get $r, $r, (size.Memory Stepped))>;
    foreach to = [(Indirect $b), (AtZero $b, 0), (PostIncrement $b)] in
      def : Stepping<bytes, (put (size.Memory at), to), (put (size.Memory Stepped), to),
                     [(setne $a, $b)]>;
  }
  foreach format = [(FromSingle FSTORES, 4), (FromDouble FSTORED, 8)] in {
    defvar from = !getdagop<Alternative>(format);
    defvar put = !getdagarg<Instruction>(format, 0);
    defvar bytes = !getdagarg<int>(format, 1);
    def : Stepping<bytes, (FMOVE $r, (from at)), (FMOVE $r, (from Stepped))>;
    def : Stepping<bytes, (put $r, at), (put $r, Stepped)>;
  }
}
