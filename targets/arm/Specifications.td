// What each intrinsic of `arm_neon.h` does.

defvar P = "arm.neon.v";

// An amount has the type of what it shifts, and is negative for the right.
foreach s = Signs in {
  defvar k = s.Letter;
  defm : EitherSign<s, P, k, "shift">;
  def : OfNeighbours<P#"pmax"#k, s.Max>;
  def : OfNeighbours<P#"pmin"#k, s.Min>;
  def : Takes1<P#"paddl"#k, Picked<SinglyAndPaired, [1, 0]>.Of, (PairSum<s> $n)>;
  def : Takes2<P#"padal"#k, Picked<SinglyAndPaired, [1, 1, 0]>.Of, (add $n, (PairSum<s> $m))>;
}
def : Keeps1<P#"abs", (abs $n)>;
def : Keeps1<P#"cls", (leading_signs $n)>;
def : Keeps1<P#"qabs", (saturated_magnitude $n)>;
def : Keeps1<P#"qneg", (saturated_negation $n)>;
def : Keeps1<P#"recpe", (integer_reciprocal $n), WordVectors>;
def : Keeps1<P#"rsqrte", (integer_root $n), WordVectors>;
def : Keeps2<P#"mulp", (polynomial_product $n, $m), ByteVectors>;
def : Keeps2<P#"qdmulh", (doubled_high $n, $m)>;
def : Keeps2<P#"qrdmulh", (rounded_doubled_high $n, $m)>;
def : Keeps2<P#"qshiftsu", (saturate_left_unsigned $n, $m)>;
def : OfNeighbours<P#"padd", add>;
def : Specification<P#"shiftins", Alike<IntegerVectors, 3>.Of, (ins $old, $n, $by),
                    [(as $t, (select (is_negative $by), (Inserted<srl> $old, $n, (ineg $by)),
                                     (Inserted<shl> $old, $n, $by)))]>;

// Between sizes of lane.
def : Widens<P#"mullp", (polynomial_product (zext $n), (zext $m))>;
def : Widens<P#"qdmull", (doubled_product $n, $m)>;
def : Halves<P#"qmovns", (fit_signed $n)>;
def : Halves<P#"qmovnu", (fit_unsigned $n)>;
def : Halves<P#"qmovnsu", (fit_positive $n)>;
def : RoundsUpper<P#"raddhn", add>;
def : RoundsUpper<P#"rsubhn", sub>;

class ShiftsAndHalves<string name, Operator right, PatFrag fit>
    : Takes2<P#name, Picked<NarrowAndWide, [0, 1, 1]>.Of, (trunc (fit (right $n, (ineg $m))))>;
def : ShiftsAndHalves<"rshiftn", RoundRight<Unsigned>, PatFrag<(ops node:$x), (node $x)>>;
def : ShiftsAndHalves<"qshiftns", sra, fit_signed>;
def : ShiftsAndHalves<"qshiftnu", srl, fit_unsigned>;
def : ShiftsAndHalves<"qshiftnsu", sra, fit_positive>;
def : ShiftsAndHalves<"qrshiftns", RoundRight<Signed>, fit_signed>;
def : ShiftsAndHalves<"qrshiftnu", RoundRight<Unsigned>, fit_unsigned>;
def : ShiftsAndHalves<"qrshiftnsu", RoundRight<Signed>, fit_positive>;

defvar OfSingles = [v2f32, v4f32];
def : Keeps1<P#"abs", (fabs $n), OfSingles>;
def : Keeps1<P#"recpe", (reciprocal_estimate $n), OfSingles>;
def : Keeps1<P#"rsqrte", (root_estimate $n), OfSingles>;
def : Keeps2<P#"abds", (fabs (fsub $n, $m)), OfSingles>;
def : Keeps2<P#"maxs", (Extreme<greater> $n, $m), OfSingles>;
def : Keeps2<P#"mins", (Extreme<lesser> $n, $m), OfSingles>;
def : Keeps2<P#"recps", (fsub (float_of 2), StepProduct), OfSingles>;
def : Keeps2<P#"rsqrts", (halved_float (fsub (float_of 3), StepProduct)), OfSingles>;
def : OfNeighbours<P#"padd", fadd, OfSingles>;
def : OfNeighbours<P#"pmaxs", Extreme<greater>, OfSingles>;
def : OfNeighbours<P#"pmins", Extreme<lesser>, OfSingles>;
def : TestsFloats<P#"acge", setfoge>;
def : TestsFloats<P#"acgt", setfogt>;
defm : FixedAndHalves<"arm.neon.">;

foreach count = 1...4 in {
  def : LooksUp<P#"tbl"#count, count, v8i8, [v8i8], false>;
  def : LooksUp<P#"tbx"#count, count, v8i8, [v8i8], true>;
}

// The address comes first, and most end in its alignment.
foreach count = 1...4 in {
  defvar does = Transfers<count>;
  defvar vectors = !con((ins $at), Several<count>.Arguments);
  defvar aligned = Addressed<1, [i32, i32]>.Of;
  def : Specification<P#"ld"#count, aligned, (ins $at, $alignment), does.LoadInTurns>;
  def : Specification<P#"st"#count, Addressed<0, [i32], count, [i32]>.Of,
                      !con(vectors, (ins $alignment)), [], does.StoreInTurns>;
  if !gt(count, 1) then {
    def : Specification<P#"ld"#count#"dup", aligned, (ins $at, $alignment), does.LoadToAll>;
    def : Specification<P#"ld1x"#count, Addressed<1, [i32]>.Of, (ins $at), does.LoadWhole>;
    def : Specification<P#"st1x"#count, Addressed<0, [i32], count>.Of, vectors, [],
                        does.StoreWhole>;

    defvar oneLane = !con(vectors, (ins $i, $alignment));
    let When = [(setult $i, ElementCount)] in {
      def : Specification<P#"ld"#count#"lane", Addressed<1, [i32], count, [i32, i32]>.Of, oneLane,
                          does.LoadLane>;
      def : Specification<P#"st"#count#"lane", Addressed<0, [i32], count, [i32, i32]>.Of, oneLane,
                          [], does.StoreLane>;
    }
  }
}
