// What each intrinsic of `arm_neon.h` does.

defvar P = "aarch64.neon.";

foreach s = Signs in {
  defvar S = P#s.Letter;
  defm : EitherSign<s, S, "", "shl">;
  def : Keeps2<S#"qadd", (s.AddSat $n, $m)>;
  def : Keeps2<S#"qsub", (s.SubSat $n, $m)>;
  def : OfNeighbours<S#"maxp", s.Max>;
  def : OfNeighbours<S#"minp", s.Min>;
  def : Takes1<S#"addlp", Picked<SinglyAndPaired, [1, 0]>.Of, (PairSum<s> $n)>;
}
def : Keeps1<P#"abs", (abs $n)>;
def : Keeps1<P#"cls", (leading_signs $n)>;
def : Keeps1<P#"sqabs", (saturated_magnitude $n)>;
def : Keeps1<P#"sqneg", (saturated_negation $n)>;
def : Keeps1<P#"urecpe", (integer_reciprocal $n), WordVectors>;
def : Keeps1<P#"ursqrte", (integer_root $n), WordVectors>;
def : Keeps2<P#"pmul", (polynomial_product $n, $m), ByteVectors>;
def : Keeps2<P#"suqadd", (trunc (fit_signed (add (sext $n), (zext $m))))>;
def : Keeps2<P#"usqadd", (trunc (fit_positive (add (zext $n), (sext $m))))>;
def : Keeps2<P#"sqshlu", (saturate_left_unsigned $n, $m)>;
def : OfNeighbours<P#"addp", add>;

defvar Factors = [v4i16, v8i16, v2i32, v4i32];
multiclass HighProduct<string name, PatFrag high> {
  def : Keeps2<P#name, (high $n, $m), Factors>;
  foreach w = [".lane", ".laneq"] in
    foreach type = Factors in {
      defvar size = !if(!eq(w, ".lane"), 64, 128);
      defvar alike = !filter(own, Factors, !eq(own.Lane, type.Lane));
      defvar from = !head(!filter(own, alike, !eq(own.Size, size)));
      let When = [(setult $i, from.Lanes)] in
        def : Specification<P#name#w, [[type, type, from, i32]], (ins $n, $m, $i),
                            [(as $t, (high $n, (splat (element $m, $i))))]>;
    }
}
defm : HighProduct<"sqdmulh", doubled_high>;
defm : HighProduct<"sqrdmulh", rounded_doubled_high>;

class Inserts<string name, SDNode shift>
    : Specification<P#name, !foreach(type, IntegerVectors, [type, type, type, i32]),
                    (ins $old, $n, $by), [(as $t, (Inserted<shift> $old, $n, $by))]>;
def : Inserts<"vsli", shl>;
def : Inserts<"vsri", srl>;

// Between sizes of lane.
def : Widens<P#"pmull", (polynomial_product (zext $n), (zext $m))>;
foreach name = ["sqdmull", "sqdmulls.scalar"] in def : Widens<P#name, (doubled_product $n, $m)>;
foreach kind = ["", "scalar."] in {
  def : Halves<P#kind#"sqxtn", (fit_signed $n)>;
  def : Halves<P#kind#"uqxtn", (fit_unsigned $n)>;
  def : Halves<P#kind#"sqxtun", (fit_positive $n)>;
}
def : RoundsUpper<P#"raddhn", add>;
def : RoundsUpper<P#"rsubhn", sub>;

class ShiftsAndHalves<string name, dag value>
    : Specification<P#name, Picked<NarrowAndWide, [0, 1, 2]>.Of, (ins $n, $by),
                    [(as $t, (trunc value))]>;
def : ShiftsAndHalves<"rshrn", (RoundRight<Unsigned> $n, $by)>;
def : ShiftsAndHalves<"sqshrn", (fit_signed (sra $n, $by))>;
def : ShiftsAndHalves<"uqshrn", (fit_unsigned (srl $n, $by))>;
def : ShiftsAndHalves<"sqshrun", (fit_positive (sra $n, $by))>;
def : ShiftsAndHalves<"sqrshrn", (fit_signed (RoundRight<Signed> $n, $by))>;
def : ShiftsAndHalves<"uqrshrn", (fit_unsigned (RoundRight<Unsigned> $n, $by))>;
def : ShiftsAndHalves<"sqrshrun", (fit_positive (RoundRight<Signed> $n, $by))>;

// All lanes make one number of `size` bits, which is then extended to a word or two.
class OfAllLanes<string name, Signedness s, SDNode op, VectorType type, int size>
    : Specification<P#s.Letter#name, [[!if(!gt(size, 32), i64, i32), type]], (ins $n), []> {
  defvar each = !foreach(k, !range(type.Lanes), (sized size, (s.Extend (element $n, k))));
  let Results = [(s.Extend !foldl(!head(each), !tail(each), all, one, (op all, one)))];
}
foreach s = Signs in
  foreach type = [v8i8, v16i8, v4i16, v8i16, v2i32, v4i32, v2i64] in {
    def : OfAllLanes<"addv", s, add, type, type.LaneSize>;
    if !lt(type.LaneSize, 64) then {
      def : OfAllLanes<"addlv", s, add, type, !mul(type.LaneSize, 2)>;
      def : OfAllLanes<"maxv", s, s.Max, type, type.LaneSize>;
      def : OfAllLanes<"minv", s, s.Min, type, type.LaneSize>;
    }
  }

// Floats are combined in pairs.
multiclass Combines<string name, Operator op> {
  def : OfNeighbours<P#name#"p", op, FloatVectors>;
  defvar first = (op (element $n, 0), (element $n, 1));
  def : Specification<P#name#"v", [[f32, v2f32], [f64, v2f64]], (ins $n), [first]>;
  def : Specification<P#name#"v", [[f32, v4f32]], (ins $n),
                      [(op first, (op (element $n, 2), (element $n, 3)))]>;
}
multiclass Chooses<string name, PatFrag choose> : Combines<name, choose> {
  def : Keeps2<P#name, (choose $n, $m), FloatVectors>;
}
defm : Combines<"fadd", fadd>;
defm : Chooses<"fmax", Choose<greater, is_nan>>;
defm : Chooses<"fmin", Choose<lesser, is_nan>>;
defm : Chooses<"fmaxnm", Choose<greater, is_signalling>>;
defm : Chooses<"fminnm", Choose<lesser, is_signalling>>;

def : Keeps2<P#"fabd", (fabs (fsub $n, $m)), FloatVectors>;
def : Keeps2<P#"fmulx", ExtendedProduct, FloatVectors>;
def : Keeps2<P#"frecps", ReciprocalStep, FloatVectors>;
def : Keeps2<P#"frsqrts", RootStep, FloatVectors>;
def : Keeps1<P#"frecpe", (reciprocal_estimate $n), FloatVectors>;
def : Keeps1<P#"frsqrte", (root_estimate $n), FloatVectors>;
def : Keeps1<P#"frecpx", ReciprocalExponent, [f32, f64]>;
def : TestsFloats<P#"facge", setfoge>;
def : TestsFloats<P#"facgt", setfogt>;

defm : FixedAndHalves<P>;
foreach name = [P#"fcvtxn", "aarch64.sisd.fcvtxn"] in def : Takes1<name, [[v2f32, v2f64]], ToOdd>;
multiclass GivesInteger<string name, dag value> {
  def : Takes1<P#name, WordsAndFloats, value>;
  def : Specification<P#name, [[i32, f32], [i32, f64], [i64, f32], [i64, f64]], (ins $n), [value]>;
}
multiclass RoundsToInteger<string way, dag rounded> {
  defm : GivesInteger<"fcvt"#way#"s", (fp_to_sint rounded)>;
  defm : GivesInteger<"fcvt"#way#"u", (fp_to_uint rounded)>;
}
defm : RoundsToInteger<"n", (froundeven $n)>;
defm : RoundsToInteger<"p", (fceil $n)>;
defm : RoundsToInteger<"m", (ffloor $n)>;
defm : RoundsToInteger<"a", (fround $n)>;
defm : RoundsToInteger<"z", (node $n)>;

foreach count = 1...4 in {
  def : LooksUp<P#"tbl"#count, count, v16i8, ByteVectors, false>;
  def : LooksUp<P#"tbx"#count, count, v16i8, ByteVectors, true>;
}

// The address comes last.
foreach count = 2...4 in {
  defvar does = Transfers<count>;
  defvar vectors = Several<count>.Arguments;
  defvar load = Addressed<1, [i64]>.Of;
  def : Specification<P#"ld1x"#count, load, (ins $at), does.LoadWhole>;
  def : Specification<P#"ld"#count, load, (ins $at), does.LoadInTurns>;
  def : Specification<P#"ld"#count#"r", load, (ins $at), does.LoadToAll>;

  defvar store = Addressed<count, [i64]>.Of;
  def : Specification<P#"st1x"#count, store, !con(vectors, (ins $at)), [], does.StoreWhole>;
  def : Specification<P#"st"#count, store, !con(vectors, (ins $at)), [], does.StoreInTurns>;
  defvar oneLane = !con(vectors, (ins $i, $at));
  let When = [(setult $i, ElementCount)] in {
    def : Specification<P#"ld"#count#"lane", Addressed<!add(count, 1), [i64, i64]>.Of, oneLane,
                        does.LoadLane>;
    def : Specification<P#"st"#count#"lane", Addressed<count, [i64, i64]>.Of, oneLane, [],
                        does.StoreLane>;
  }
}
