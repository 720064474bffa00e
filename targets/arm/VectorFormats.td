// What NEON instructions share: the sizes of lanes, the two widths of register, and the commonest
// encodings. They have no condition.

// What follows the dot of a mnemonic. `letter` is empty where the kind of lane does not matter,
// `size` is the number that is shown, and `log` says the same in the bits.
class Size<string letter, VectorType type, int size = type.LaneSize,
           int log = !logtwo(!div(size, 8))>
    : Shape<letter#size, type> {
  bits<2> Bits = log;
  let IsExact = !not(!empty(letter));
  // Assembly may be more exact than it needs to be.
  list<string> OtherNames = !foreach(other, !cond(!eq(letter, "i"): ["s", "u"],
                                                  !empty(letter): ["i", "s", "u", "p", "f"],
                                                  true: []<string>), other#size);
}
class Sizes<string letter, list<VectorType> types>
    : OneOf<!foreach(type, types, Size<letter, type>)>;

// `Types` has one for each size of lane, the bytes first.
class Width<string suffix, RegisterClass registers, list<VectorType> types, VectorType floats> {
  string Suffix = suffix;
  RegisterClass Regs = registers;
  bit Q = !eq(suffix, "q");
  list<VectorType> Types = types;
  VectorType Floats = floats;
}
def Doubleword : Width<"d", DVector, [v8i8, v4i16, v2i32, v1i64], v2f32>;
def Quadword : Width<"q", QVector, [v16i8, v8i16, v4i32, v2i64], v4f32>;
defvar Widths = [Doubleword, Quadword];

// Sizes of lanes, as places in `Types`.
defvar OfBytes = [0];
defvar Below32 = [0, 1];
defvar Below64 = [0, 1, 2];
defvar Middling = [1, 2];
defvar AllSizes = [0, 1, 2, 3];
class SizesOf<string letter, Width w, list<int> logs>
    : Sizes<letter, !foreach(log, logs, w.Types[log])>;

// An intrinsic of `arm_neon.h` that only computes, with so many operands that it takes lane by
// lane.
class Computes<string name, int lanewise = 0> : Intrinsic<"arm.neon."#name> {
  let IsPure = true;
  let LanewiseOperands = lanewise;
}

// `body` is bits 23 to 0, and `Vd`, `Vn` and `Vm` are the numbers of double registers.
class Neon<Isa isa, Width result, Width first, Width second, dag operands, string syntax,
           bit unsigned,
           bit keeps = false, dag results = (outs result.Regs:$d)>
    : Wide<isa, results, !con(!if(keeps, (ins Tied<result.Regs>:$old), (ins)), operands), syntax> {
  Width Result = result;
  bits<5> d;
  bits<5> n;
  bits<5> m;
  bits<2> t;
  bits<5> Vd = !if(result.Q, {d{3-0}, 0}, d);
  bits<5> Vn = !if(first.Q, {n{3-0}, 0}, n);
  bits<5> Vm = !if(second.Q, {m{3-0}, 0}, m);
  bits<2> size = t;
  bits<1> U = unsigned;
  bits<24> body;
  let Word = !if(isa.T, {0b111, U, 0b1111, body}, {0b1111001, U, body});
  let Also = [HasNeon];
  let Sched = WriteFloat;
  let isSelected = true;
}

// The one of `all` that is in this instruction set, and has results of this width.
class Pick<list<Neon> all, Isa isa, Width w> {
  Neon It = !head(!filter(own, all, !and(!eq(own.Set, isa), !eq(own.Result, w))));
}

// The lanes of an instruction: those that `$t` says, or else always the same.
class Lanes<string suffix, dag operand, PatFrag cast> {
  string Suffix = suffix;
  dag Operand = operand;
  PatFrag Cast = cast;
}
class Chosen<Operand sizes> : Lanes<".$t", (ins sizes:$t), PatFrag<(ops node:$x), (as $t, $x)>>;
class Unchanging<string suffix, VectorType type>
    : Lanes<suffix, (ins), PatFrag<(ops node:$x), (type $x)>>;

// What an instruction computes, and the intrinsics that do the same with `operands`.
class Computing<Lanes lanes, dag value, list<string> intrinsics, dag operands,
                int lanewise = !size(operands)> {
  list<dag> Statements = [(set $d, (lanes.Cast value))];
  list<dag> Patterns = !foreach(name, intrinsics,
                                (set $d,
                                     (lanes.Cast !setdagop(operands, Computes<name, lanewise>))));
}

// `opcode` is bits 11 to 8 and bit 4.
class ThreeVectors<Isa isa, Width w, string name, Lanes lanes, bit unsigned, bits<5> opcode,
                   bit keeps = false>
    : Neon<isa, w, w, w, !con((ins w.Regs:$n, w.Regs:$m), lanes.Operand),
           name#lanes.Suffix#"\t$d, $n, $m",
           unsigned, keeps> {
  let body = {0, Vd{4}, size, Vn{3-0}, Vd{3-0}, opcode{4-1}, Vn{4}, w.Q, Vm{4}, opcode{0}, Vm{3-0}};
}

// `opcode` is bits 17 and 16, and then bits 10 to 7.
class TwoVectors<Isa isa, Width result, Width w, string name, Lanes lanes, bits<6> opcode,
                 string rest = "",
                 bit keeps = false>
    : Neon<isa, result, w, w, !con((ins w.Regs:$m), lanes.Operand),
           name#lanes.Suffix#"\t$d, $m"#rest, true, keeps> {
  bits<1> Q = w.Q;
  let body = {1, Vd{4}, 0b11, size, opcode{5-4}, Vd{3-0}, 0, opcode{3-0}, Q, Vm{4}, 0, Vm{3-0}};
}

// For semantics in which each lane `$e` of the result has a value of its own.
def each_lane : PatFrag<(ops node:$value), (lanes ElementCount, ElementSize, $e, $value)>;
// A lane of two registers that are laid end to end.
def joined_lane : PatFrag<(ops node:$low, node:$high, node:$index),
                          (select (setult $index, ElementCount), (element $low, $index),
                                  (element $high, (sub $index, ElementCount)))>;
