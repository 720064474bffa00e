// What the intrinsics of `arm_neon.h` have in common on AArch64 and ARM. Each CPU lists its own by
// name, and its patterns are checked against that list.

defvar AllVectors = !listconcat(Vectors64, Vectors128);
defvar ByteVectors = [v8i8, v16i8];
defvar WordVectors = [v2i32, v4i32];
defvar IntegerVectors = !filter(type, AllVectors, !not(type.IsFloat));
defvar FloatVectors = !filter(type, AllVectors, type.IsFloat);

// Signatures in which the result and all `count` arguments have one type.
class Alike<list<ValueType> types, int count> {
  list<list<ValueType>> Of = !foreach(type, types, !listsplat(type, !add(count, 1)));
}

// Each of these pairs has a vector, and one with as many lanes of twice the size.
defvar NarrowAndWide = [[v8i8, v8i16], [v4i16, v4i32], [v2i32, v2i64]];
// Here the second has as many bits, in half as many lanes.
defvar SinglyAndPaired = [[v8i8, v4i16], [v4i16, v2i32], [v2i32, v1i64],
                          [v16i8, v8i16], [v8i16, v4i32], [v4i32, v2i64]];
defvar WordsAndFloats = [[v2i32, v2f32], [v4i32, v4f32], [v2i64, v2f64]];

// Signatures made of such pairs. Each place is 0 or 1 for a member of the pair, or 2 for an `int`.
class Picked<list<list<ValueType>> pairs, list<int> places> {
  list<list<ValueType>> Of = !foreach(types, !foreach(pair, pairs, pair # [i32]), types[places]);
}

// `value` is each lane of the result, from those of `$n`, or of `$n` and `$m`.
class Takes1<string name, list<list<ValueType>> signatures, dag value>
    : Specification<name, signatures, (ins $n), [(as $t, value)]>;
class Takes2<string name, list<list<ValueType>> signatures, dag value>
    : Specification<name, signatures, (ins $n, $m), [(as $t, value)]>;
class Keeps1<string name, dag value, list<ValueType> types = IntegerVectors>
    : Takes1<name, Alike<types, 1>.Of, value>;
class Keeps2<string name, dag value, list<ValueType> types = IntegerVectors>
    : Takes2<name, Alike<types, 2>.Of, value>;
class Widens<string name, dag value>
    : Takes2<name, Picked<NarrowAndWide, [1, 0, 0]>.Of, value>;
class Halves<string name, dag value>
    : Takes1<name, Picked<NarrowAndWide, [0, 1]>.Of, (trunc value)>;
class RoundsUpper<string name, SDNode op>
    : Takes2<name, Picked<NarrowAndWide, [0, 1, 1]>.Of,
             (trunc (srl (add (op $n, $m), (shl 1, (sub HalfWidth, 1))), HalfWidth))>;
class TestsFloats<string name, SDNode holds>
    : Takes2<name, Picked<WordsAndFloats, [0, 1, 1]>.Of, (holds (fabs $n), (fabs $m))>;

// Those that come signed and unsigned. The CPUs put the letter for that on different sides of a
// name, and have different words for a `shift`.
multiclass EitherSign<Signedness s, string before, string after, string shift> {
  defvar x = (s.Extend $n);
  defvar y = (s.Extend $m);
  def : Keeps2<before#"max"#after, (s.Max $n, $m)>;
  def : Keeps2<before#"min"#after, (s.Min $n, $m)>;
  def : Keeps2<before#"abd"#after, (Distance<s> $n, $m)>;
  def : Keeps2<before#"hadd"#after, (trunc (srl (add x, y), 1))>;
  def : Keeps2<before#"hsub"#after, (trunc (srl (sub x, y), 1))>;
  def : Keeps2<before#"rhadd"#after, (trunc (srl (add (add x, y), 1), 1))>;
  def : Keeps2<before#shift#after, (EitherWay<shl, s.Right> $n, $m)>;
  def : Keeps2<before#"q"#shift#after, (EitherWay<SaturateLeft<s>, s.Right> $n, $m)>;
  def : Keeps2<before#"r"#shift#after, (EitherWay<shl, RoundRight<s>> $n, $m)>;
  def : Keeps2<before#"qr"#shift#after, (EitherWay<SaturateLeft<s>, RoundRight<s>> $n, $m)>;
}

// The first half of the result is from neighbours in `$n`, and the second from those in `$m`.
def neighbour : PatFrag<(ops node:$k),
                        (element (select (setult (mul $e, 2), ElementCount), $n, $m),
                                 (urem (add (mul $e, 2), $k), ElementCount))>;
class OfNeighbours<string name, Operator op, list<ValueType> types = IntegerVectors>
    : Specification<name, Alike<types, 2>.Of, (ins $n, $m),
                    [(lanes ElementCount, ElementSize, $e, (op (neighbour 0), (neighbour 1)))]>;

// Both name their conversions alike.
multiclass FixedAndHalves<string prefix> {
  foreach way = [["vcvtfxs2fp", "vcvtfp2fxs"], ["vcvtfxu2fp", "vcvtfp2fxu"]] in {
    defvar isSigned = !eq(way[0], "vcvtfxs2fp");
    def : Specification<prefix#way[0], Picked<WordsAndFloats, [1, 0, 2]>.Of, (ins $n, $by),
                        [(as $t, !if(isSigned, FromSignedFixed, FromUnsignedFixed))]>;
    def : Specification<prefix#way[1], Picked<WordsAndFloats, [0, 1, 2]>.Of, (ins $n, $by),
                        [(as $t, !if(isSigned, ToSignedFixed, ToUnsignedFixed))]>;
  }
  def : Takes1<prefix#"vcvtfp2hf", [[v4i16, v4f32]], (fpround $n)>;
  def : Takes1<prefix#"vcvthf2fp", [[v4f32, v4i16]], (fpextend $n)>;
}

// The arguments `$v0` and so on, of an intrinsic that takes several vectors.
class Several<int count> {
  defvar names = !foreach(k, !range(count), "v"#k);
  dag Arguments = !dag(ins, ?, names);
  list<dag> Each = !foreach(name, names, !dag(node, ?, [name]));
}

// Each byte of `$m` picks one from `count` tables of `bytes`. One beyond them gives 0, or `$old`'s.
class LooksUp<string name, int count, ValueType table, list<ValueType> types, bit keeps>
    : Specification<name,
          !foreach(type, types,
                   !listsplat(type, !add(keeps, 1)) # !listsplat(table, count) # [type]),
          !con(!if(keeps, (ins $old), (ins)), Several<count>.Arguments, (ins $m)), []> {
  defvar bytes = !div(table.Size, 8);
  defvar index = (element $m, $e);
  let Results = [(lanes ElementCount, 8, $e,
      !foldl(!if(keeps, (element $old, $e), (node 0)), !range(count), other, k,
             (select (seteq (udiv index, bytes), k),
                     (element Several<count>.Each[k], (urem index, bytes)), other)))];
}

// What the loads give, and what the stores do, with `count` vectors at `$at`.
class Transfers<int count> {
  defvar each = Several<count>.Each;
  defvar all = !range(count);
  defvar whole = !foreach(k, all, (add $at, (mul k, (udiv (mul ElementCount, ElementSize), 8))));
  defvar single = !foreach(k, all, (add $at, (mul k, (udiv ElementSize, 8))));
  defvar turn = !foreach(k, all, (add $at, (mul (add (mul $e, count), k), (udiv ElementSize, 8))));

  list<dag> LoadWhole = !foreach(k, all, (load whole[k]));
  list<dag> StoreWhole = !foreach(k, all, (store each[k], whole[k]));
  list<dag> LoadInTurns = !foreach(k, all, (lanes ElementCount, ElementSize, $e, (load turn[k])));
  list<dag> StoreInTurns =
      [!foldl((repeat ElementCount, $e), all, earlier, k,
              !con(earlier, (repeat (store (element each[k], $e), turn[k]))))];
  list<dag> LoadLane = !foreach(k, all, (as $t, (set_lane each[k], (load single[k]), $i)));
  list<dag> StoreLane = !foreach(k, all, (store (element each[k], $i), single[k]));
  list<dag> LoadToAll = !foreach(k, all, (as $t, (splat (load single[k]))));
}

// Signatures for every vector: so many `first` of it, `middle`, so many `later` of it, and `last`.
class Addressed<int first, list<ValueType> middle, int later = 0, list<ValueType> last = []> {
  list<list<ValueType>> Of =
      !foreach(type, AllVectors, !listsplat(type, first) # middle # !listsplat(type, later) # last);
}
