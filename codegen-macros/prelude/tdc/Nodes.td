// The types and operations that patterns are written in.

// As an operator, a type says what its operand's type is: `(i32 (fp_to_sint $x))`.
class ValueType<int size, bit isFloat = false> {
  int Size = size;
  bit IsFloat = isFloat;
}

foreach size = [1, 8, 16, 32, 64, 128] in def i#size : ValueType<size>;
foreach size = [16, 32, 64, 80, 128] in def f#size : ValueType<size, true>;

// An operation, an `Intrinsic` or a `PatFrag`, for a class that takes any.
class Operator;

class SDNode : Operator {
  string Operation = NAME;
  // For a load or store of part of a register: the type in memory.
  ValueType MemoryType = ?;
}

// Leaves: an integer, a float, and the address of a symbol plus an offset.
def imm : SDNode;
def fpimm : SDNode;
def global : SDNode;
// In position-independent code, these take the place of `global` if they have patterns: the address
// of a symbol in this module, that of any other from the offset table, and what `call` names.
// Without `relative_global`, `global` is taken to be relative, and all code uses `got_global`.
def relative_global : SDNode;
def got_global : SDNode;
def plt_global : SDNode;

// A thread-local variable is at `thread_pointer` plus an offset. That is a constant in the
// executable, and is in the offset table for what is loaded with it.
def thread_pointer : SDNode;
def tls_offset : SDNode;
def got_tls_offset : SDNode;
// A shared library asks for the offset, or else for `(tls_address tls_index:$variable)`.
def dynamic_tls_offset : SDNode;
def tls_index : SDNode;
def tls_address : SDNode;

// Integers. Both operands of a shift have one type, and a shift by the width or more is undefined.
// Rotates and funnel shifts take their amount modulo the width. `ctlz` and `cttz` of 0 are the
// width.
foreach name = ["add", "sub", "mul", "sdiv", "udiv", "srem", "urem", "mulhs", "mulhu",
                "and", "or", "xor", "shl", "srl", "sra", "rotl", "rotr", "fshl", "fshr",
                "smin", "smax", "umin", "umax", "saddsat", "uaddsat", "ssubsat", "usubsat",
                "abs", "ctlz", "cttz", "ctpop", "bswap", "bitreverse"] in
  def name : SDNode;

foreach name = ["fadd", "fsub", "fmul", "fdiv", "frem", "fma", "fneg", "fabs", "fsqrt",
                "fcopysign", "fminnum", "fmaxnum", "ffloor", "fceil", "ftrunc", "fround",
                "froundeven", "frint", "fnearbyint"] in
  def name : SDNode;

// Rounds a float that has more precision than its type.
def fcanonicalize : SDNode;

// Comparisons give 0 or 1. Those of floats are ordered (`setfolt`) or unordered (`setfult`).
foreach test = ["eq", "ne", "lt", "le", "gt", "ge", "ult", "ule", "ugt", "uge"] in
  def "set"#test : SDNode;
foreach test = ["oeq", "one", "olt", "ole", "ogt", "oge", "ord",
                "ueq", "une", "ult", "ule", "ugt", "uge", "uno"] in
  def "setf"#test : SDNode;

// Whether the sum, difference or product of two unsigned or signed integers overflows.
foreach name = ["uaddo", "usubo", "saddo", "ssubo", "umulo", "smulo"] in def name : SDNode;

// The upper words of wide arithmetic. Each takes two words and the carry or borrow from below,
// which is 0 or 1, and gives the word of the result or what is carried on. `less_borrow` ends a
// signed comparison: it is `$a < $b + $borrow`. The carry from the lowest words is `uaddo` or
// `usubo`. Without patterns, all these become comparisons.
foreach name = ["add_carry", "sub_borrow", "carry_out", "borrow_out", "less_borrow"] in
  def name : SDNode;

// `(select $condition, $ifTrue, $ifFalse)`.
def select : SDNode;

// `anyext` leaves the new bits unspecified. A value that is not negative is widened by `zext`,
// unless there is a pattern such as `Pat<(i64 (sext i32:$x)), (COPY $x)>`.
foreach name = ["trunc", "zext", "sext", "anyext", "fpextend", "fpround", "bitconvert",
                "sint_to_fp", "uint_to_fp", "fp_to_sint", "fp_to_uint"] in
  def name : SDNode;

// The two words of a float's bits, and `(join_words $low, $high)`. Without patterns for these, the
// bits go through memory.
foreach name = ["low_word", "high_word", "join_words"] in def name : SDNode;

// `(load $address)`, `(store $value, $address)` and `(atomic_cmp_swap $address, $expected, $new)`,
// which gives the old value. Atomic operations are sequentially consistent.
foreach name = ["load", "store", "atomic_load", "atomic_store", "atomic_cmp_swap",
                "atomic_fence"] in
  def name : SDNode;

// A `load` or `store` of a word at any address, on a processor that needs alignment. Without
// patterns for both, the word is moved in pieces.
def unaligned_load : SDNode;
def unaligned_store : SDNode;

// Loads, stores and atomics on the low bits of a register. Except after `zextload` and `sextload`,
// the other bits of a result are unspecified. Those of an expected value are zero.
foreach vt = [i8, i16, i32] in
  let MemoryType = vt in {
    let Operation = "load" in def "extload"#vt : SDNode;
    let Operation = "zextload" in def "zextload"#vt : SDNode;
    let Operation = "sextload" in def "sextload"#vt : SDNode;
    let Operation = "store" in def "truncstore"#vt : SDNode;
    let Operation = "atomic_load" in def "atomic_load_"#vt : SDNode;
    let Operation = "atomic_store" in def "atomic_store_"#vt : SDNode;
    let Operation = "atomic_cmp_swap" in def "atomic_cmp_swap_"#vt : SDNode;
  }

// `(br $target)`, `(brcond $condition, $target)`, `(brind $address)` and `(call $address)`.
// The calling convention adds the operands of `call` and `ret`.
foreach name = ["br", "brcond", "brind", "call", "ret", "trap"] in
  def name : SDNode;

// A breakpoint, after which the program can go on. Without a pattern, it is a `trap`.
def debugtrap : SDNode;

// `(tail_call $address)` follows the epilogue, so its instruction sets `isReturn`, and a register
// that it takes must be one that the epilogue leaves alone.
def tail_call : SDNode;

// An intrinsic of the target's own, by its name after `llvm.`. Patterns name it as an operation. If
// it has several results, they are those of the pattern's last instruction.
class Intrinsic<string name> : Operator {
  string Name = name;
  // Its results depend on its operands alone. Otherwise it is never moved or removed.
  bit IsPure = false;
  // Each lane of its result depends only on that lane of so many first operands. Patterns for
  // vectors then serve for shorter ones, and for scalars.
  int LanewiseOperands = 0;
  // Where it has no pattern: arithmetic on its arguments `$a`, `$b` and `$c`, lane by lane.
  dag Expansion = ?;
  // `$a` and `$b` are instead neighbouring lanes of all its arguments.
  bit IsPairwise = false;
}

// One that stands for inline assembly, in LLVM's notation. If there is one named `strip.return`, it
// makes a pointer of a return address, which may be signed or have its bytes in another order. If a
// profiler's hook is one, it gets that address. One named `guard.NAME` reads the register that a
// compiler flag calls NAME, for a stack guard beside it.
class AssemblyIntrinsic<string name, string template, string constraints> : Intrinsic<name> {
  string Template = template;
  string Constraints = constraints;
}
