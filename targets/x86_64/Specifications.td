// What each intrinsic of `emmintrin.h` does.

class Takes1<string name, list<ValueType> signature, dag value>
    : Specification<"x86."#name, [signature], (ins $a), [value]>;
class Takes2<string name, list<ValueType> signature, dag value>
    : Specification<"x86."#name, [signature], (ins $a, $b), [value]>;
class EachLane<string name, ValueType type, dag value>
    : Takes2<name, [type, type, type], (type value)>;

def : EachLane<"sse2.pmulh.w", v8i16, (trunc (srl (mul (sext $a), (sext $b)), 16))>;
def : EachLane<"sse2.pmulhu.w", v8i16, (trunc (srl (mul (zext $a), (zext $b)), 16))>;
foreach i = 0...1 in
  def : EachLane<!strconcat("sse2.pavg.", LaneLetters[i]), IntegerLanes[i],
                 (trunc (srl (add (add (zext $a), (zext $b)), 1), 1))>;

def word_product : PatFrag<(ops node:$k),
                           (mul (i32 (sext (lane_of $a, 16, $k))), (sext (lane_of $b, 16, $k)))>;
def : Takes2<"sse2.pmadd.wd", [v4i32, v8i16, v8i16],
             (lanes 4, 32, $i, (add (word_product (mul $i, 2)),
                                    (word_product (add (mul $i, 2), 1))))>;
def : Takes2<"sse2.psad.bw", [v2i64, v16i8, v16i8], (v2i64 Distances)>;

// The amount has no sign, and may be too large.
multiclass ShiftsLanes<string name, SDNode op, list<int> sizes> {
  foreach i = sizes in {
    defvar type = IntegerLanes[i];
    defvar letter = LaneLetters[i];
    defvar width = !shl(8, i);
    defvar shifted =
        PatFrag<(ops node:$by),
                (lanes !div(128, width), width, $i, (op (lane_of $a, width, $i), $by))>;
    def : Takes2<"sse2."#name#"."#letter, [type, type, type], (shifted (i64 $b))>;
    def : Takes2<"sse2."#name#"i."#letter, [type, type, i32], (shifted (i32 $b))>;
  }
}
defm : ShiftsLanes<"psrl", srl, [1, 2, 3]>;
defm : ShiftsLanes<"psra", sra, [1, 2]>;
defm : ShiftsLanes<"psll", shl, [1, 2, 3]>;

class Packs<string name, VectorType to, VectorType from, int least, int greatest>
    : Takes2<"sse2."#name#".128", [to, from, from], ?> {
  defvar clamped = PatFrag<(ops node:$x), (trunc (smax (smin $x, greatest), least))>;
  defvar half = PatFrag<(ops node:$x),
                        (lanes from.Lanes, to.LaneSize, $i,
                               (clamped (lane_of $x, from.LaneSize, $i)))>;
  let Results = [(concat (half $b), (half $a))];
}
def : Packs<"packsswb", v16i8, v8i16, -128, 127>;
def : Packs<"packuswb", v16i8, v8i16, 0, 255>;
def : Packs<"packssdw", v8i16, v4i32, -32768, 32767>;

class GathersSigns<string name, VectorType type>
    : Takes1<name, [i32, type],
             (zext (lanes type.Lanes, 1, $i,
                          (bit_of $a, (sub (mul (add $i, 1), type.LaneSize), 1))))>;
def : GathersSigns<"sse2.pmovmskb.128", v16i8>;
def : GathersSigns<"sse.movmsk.ps", v4f32>;
def : GathersSigns<"sse2.movmsk.pd", v2f64>;

// Those for one float leave the other lanes of `$a` as they are.
class WithFirst<int width>
    : PatFrag<(ops node:$x), (concat (slice $a, width, !sub(128, width)), (sized width, $x))>;

foreach p = Precisions in {
  defvar x = (sized p.Width, $a);
  defvar y = (sized p.Width, $b);
  defvar alike = [p.All, p.All, p.All];
  // If either is no number, or they are equal, the second wins.
  foreach wins = [setfolt, setfogt] in {
    defvar name = p.Level#!if(!eq(wins, setfolt), ".min.", ".max.");
    def : EachLane<name#p.P, p.All, (select (wins $a, $b), $a, $b)>;
    def : Takes2<name#p.S, alike, (WithFirst<p.Width> (select (wins x, y), x, y))>;
  }
  defvar holds = !foldl((node 0), !range(Relations), other, i,
                        (select (seteq $which, i), (Relations[i] x, y), other));
  def : Specification<"x86."#p.Level#".cmp."#p.S, [alike # [i8]], (ins $a, $b, $which),
                      [(WithFirst<p.Width> (sext (sized 1, holds)))]>;

  foreach type = [i32, i64] in {
    defvar name = p.S#"2si"#!if(!eq(type, i64), "64", "");
    def : Takes1<p.Level#".cvtt"#name, [type, p.All], (AsInteger<type.Size> x)>;
    def : Takes1<p.Level#".cvt"#name, [type, p.All], (AsInteger<type.Size> (frint x))>;
  }
  defvar each = (lane_of $a, p.Width, $i);
  defvar words = PatFrag<(ops node:$x), (zext (lanes p.All.Lanes, 32, $i, (AsInteger<32> $x)))>;
  def : Takes1<"sse2.cvtt"#p.P#"2dq", [v4i32, p.All], (words each)>;
  def : Takes1<"sse2.cvt"#p.P#"2dq", [v4i32, p.All], (words (frint each))>;
}
def : Takes2<"sse2.cvtsd2ss", [v4f32, v4f32, v2f64], (WithFirst<32> (fpround (i64 $b)))>;
def : Takes1<"sse2.cvtpd2ps", [v4f32, v2f64],
             (zext (lanes 2, 32, $i, (fpround (lane_of $a, 64, $i))))>;
