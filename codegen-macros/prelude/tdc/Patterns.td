// Patterns, which choose instructions for operations.
//
// In what a pattern matches:
//   Class:$x, operand:$x   a value that fits the operand
//   $x, i32:$x             any value; a name that comes again is the same value
//   imm:$x, global:$x      any constant or symbol
//   (add ?, ?):$x          a value of this shape, computed by other instructions
// Commutative operations match either way round, and constants are always on the right.
//
// In its result:
//   (Instruction $x, ...), (Alternative $x, ...), Register, a number
//   (srl $x, 16)           arithmetic on matched constants, in 64 bits
// A pattern applies only if such numbers fit their operands. Where a register is wanted, they are
// put in one.
//
// Of the patterns that match, the one that saves the most instructions wins. A tie goes to the first
// `Pattern` of an instruction, or else to the first `Pat`, or else to one that is found in semantics.
// An operation is expanded only where no pattern has it, alone or as a part.

def set;

// `(displace Class:$base, offset:$n)` matches `base + n`, where n may be 0 and the base may be in
// the frame. An alternative with this pattern has just these two operands, in this order. It takes a
// place in the frame if the class has the stack pointer, and nothing else if it has only that.
def displace;

// `(seq a, b, c)` keeps instructions together, so that one may read the flags of another. Its value
// is that of the last step. `(set $t, a)` names a step's result. Steps may branch among themselves.
// A matched `OneOf` can be a step too, and then stands for the steps of its `OperandPat`.
def seq;

// `(COPY $x)` is the register that holds `$x`, for a conversion that needs no instruction.
def COPY;

// A register with no particular value, for an instruction that writes only part of its result.
def IMPLICIT_DEF;

// As a symbol in a result: the start of the global offset table.
def offset_table;

// `(PART $x, n)` reads the nth of the `SubRegs` of the register that holds `$x`.
def PART;

// `(otherwise (Instruction ...), $x)` is `$x` if the instruction does not run.
def otherwise;

// `(into Register, (Instruction ...))` is a step of a `seq` whose result must be in that register.
def into;

// `(opposite $cc)` is the other of two `Opposites`.
def opposite;

// `(provides (mul $a, $b), (Instruction ...))` says that the instruction's last result is this
// operation on matched values. If the block has just computed that, it is not computed again.
def provides;

class Pattern<dag from, dag to> : Conditional {
  dag PatternToMatch = from;
  dag Result = to;
  // Arithmetic on matched constants. The pattern applies only if none of these is 0.
  list<dag> When = [];
  // Makes it look better by this many instructions.
  int AddedComplexity = 0;
  // It stores what it makes of a load, and its instructions make just those two accesses. It then
  // applies to volatile memory too, as an instruction's own `Pattern` does.
  bit KeepsAccesses = false;
  // A pattern for an atomic operation applies up to this one of C's memory orders: "relaxed",
  // "acquire", "release", "acq_rel" or "seq_cst". A relaxed load or store needs no pattern.
  string Ordering = "seq_cst";
}

class Pat<dag from, dag to> : Pattern<from, to>;

// A pattern for every `OneOf` that has the alternative in its result. In `(seq ..., Alternative)`,
// the steps come directly before the instruction that has the operand.
class OperandPat<dag from, dag to> : Pattern<from, to>;

def ops;
// `(node $x)` is just `$x`, for places where TableGen needs a dag.
def node;

// A name for part of a pattern: `PatFrag<(ops node:$x), (xor $x, -1)>`.
class PatFrag<dag operands, dag fragment> : Operator {
  dag Operands = operands;
  dag Fragment = fragment;
}

def not : PatFrag<(ops node:$x), (xor $x, -1)>;
def ineg : PatFrag<(ops node:$x), (sub 0, $x)>;

// The low `size` bits of a value of type `vt`, extended in place.
class SExtInReg<ValueType vt, int size>
    : PatFrag<(ops node:$x), (vt (sra (shl $x, !sub(vt.Size, size)), !sub(vt.Size, size)))>;
class ZExtInReg<ValueType vt, int size>
    : PatFrag<(ops node:$x), (vt (and $x, !sub(!shl(1, size), 1)))>;

// A match that a Rust function marked `#[hook]` decides. `(Name $a, $b)` names its results.
class ComplexPattern<ValueType vt, int results, string hook> {
  ValueType Type = vt;
  int NumResults = results;
  string Hook = hook;
  // The hook takes an `Edit` and may add nodes, which stay only if the whole pattern is chosen.
  bit Mutating = false;
}

// Rewrites an operation that no pattern covers: `Expand<(abs $a), (smax $a, (ineg $a))>`.
// Later rules are tried first, so a target's own come before the prelude's.
class Expand<dag from, dag to, list<SDNode> ifLegal = []> : Conditional {
  dag PatternToMatch = from;
  dag Result = to;
  // It applies only if patterns cover these, on the type of the operands.
  list<SDNode> IfLegal = ifLegal;
}

// In an expansion: the operands' width in bits, and the integer types of that width and of twice
// it.
def type_width;
def same_int;
def double_int;

// A function that does what neither a pattern nor an expansion can. Later ones are preferred, and an
// empty name says that there is none. A shift, a product or a quotient is then done in a loop.
class Libcall<SDNode operation, ValueType result, ValueType operand, string name> {
  SDNode Operation = operation;
  ValueType ResultType = result;
  ValueType OperandType = operand;
  string Name = name;
  // For a comparison: how the function's result is compared with 0.
  SDNode Test = ?;
  // The type of that result, if it is not C's `int`.
  ValueType TestedType = ?;
  string Convention = "ccc";
  // The function returns this many other values of the same type first.
  int SkippedResults = 0;
}
