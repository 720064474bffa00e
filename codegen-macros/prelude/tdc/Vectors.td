// Vectors. A class that has one of these types makes it legal, and the first lane is in the lowest
// bits.
//
// A cast to such a type, in a pattern or in semantics, makes all within it work lane by lane:
//
//   (v4i32 (add $a, (sext $b)))
//
// A register that can hold vectors stands for each of its lanes there, and a constant for a vector
// that has it in every lane. What is extended has lanes of half the size, and what is truncated of
// twice the size. A comparison gives all ones in a lane where it holds, as `sext` of it does too,
// and the condition of a `select` is such a vector. `type_width` is the size of a lane, and outside
// a cast that of the instruction's first operand.
//
// A pattern that only loads, stores, does logic or moves halves is for every vector of its size.
// Shuffles need no patterns: tdc finds the instructions whose semantics only move bytes.

class VectorType<int lanes, ValueType lane> : ValueType<!mul(lanes, lane.Size), lane.IsFloat> {
  int Lanes = lanes;
  ValueType Lane = lane;
  int LaneSize = lane.Size;
}

defset list<ValueType> Vectors32 = {
  def v4i8 : VectorType<4, i8>;
  def v2i16 : VectorType<2, i16>;
}
defset list<ValueType> Vectors64 = {
  foreach lane = [i8, i16, i32, i64, f32, f64] in
    def "v"#!div(64, lane.Size)#lane : VectorType<!div(64, lane.Size), lane>;
}
defset list<ValueType> Vectors128 = {
  foreach lane = [i8, i16, i32, i64, f32, f64] in
    def "v"#!div(128, lane.Size)#lane : VectorType<!div(128, lane.Size), lane>;
}

// The part of an instruction's syntax and bits that says what lanes its registers have.
class Shape<string syntax, VectorType type> : Alternative<(ins), syntax> {
  VectorType Type = type;
  // Its lanes are integers or floats as `type` says, whatever a pattern would allow.
  bit IsExact = false;
  let Semantics = [(set $lane_count, type.Lanes), (set $lane_size, type.LaneSize)];
}

// `(as $t, value)` is a cast to the lanes of the `Shape` that the operand `$t` has. They are
// integers or floats as `value` needs. A pattern with it stands for one pattern for each shape.
def as : SemanticOperator;

// `(splat $x)` has `$x` in every lane, and `(set_lane $vector, $x, index)` in one. Only as many
// bits of `$x` count as a lane has. `(get_lane $vector, index)` has zeros above those.
def splat : SDNode;
def set_lane : SDNode;
def get_lane : SDNode;

// The first and the second half of the lanes, and `(join_lanes $low, $high)`.
def low_lanes : SDNode;
def high_lanes : SDNode;
def join_lanes : SDNode;

// A value that nothing reads, such as the upper half of a short vector in a long register.
def undef : SDNode;

// All lanes combined into one, with zeros above it. Without patterns, halves are combined.
foreach op = ["add", "smin", "smax", "umin", "umax"] in def "reduce_"#op : SDNode;

// `(lookup $table, $indices)` on bytes. An index is within the table, or else is 255 and gives 0.
def lookup : SDNode;

// `(load2 $address)` gives two vectors whose lanes take turns in memory. They are the results of
// its instruction, in order. `(store2 $a, $b, $address)` is the reverse.
class Interleaved<SDNode access, int ways> : Intrinsic<"interleaved."#access.Operation#ways> {
  SDNode Access = access;
  int Ways = ways;
}
foreach access = [load, store] in
  foreach ways = 2...4 in def access.Operation#ways : Interleaved<access, ways>;
