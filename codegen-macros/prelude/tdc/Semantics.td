// What instructions do. `Semantics` is a list of statements, in the notation of patterns:
//
//   (set $d, (add $a, $b))      assigns to an operand, a `Register`, a `Flag` or `pc`
//   (store $v, $address)        the same as `(set (load $address), $v)`
//   (set $sum, (add $a, $b))    names a value, since no operand is called `$sum`
//   (when $condition, ...)      does its other statements unless the condition is 0
//   (br $to), (brcond $c, $to), (brind $a), (call $a), (ret), (trap)
//
// All reads come before all writes, so a statement never sees what another assigns. An instruction
// with a `PredicateOperand` does nothing unless that holds. Without `Semantics`, an instruction does
// what its `Pattern` says, and whatever that leaves open is unknown.
//
// A value is 1 to 128 bits, and the operation says whether they are a float. A register operand has
// the bits of its class, a target is the address that it names, and a symbol is the number that its
// relocation fills in. An operation has the width of its operands, and a load or a conversion that
// of the place where it stands. `(i8 $x)` gives either a width, and takes the low bits of anything
// wider; as a place, it leaves the other bits alone. Arithmetic on immediates alone has 64 bits. A
// comparison is one bit, which becomes 0 or 1 wherever more are wanted.
//
// Every operation has a result. A shift by the width or more leaves zeros or signs, and its amount
// may have any width. Unsigned division by 0 gives all ones, signed division by 0 gives -1 or, for a
// negative dividend, 1, and the remainder is the dividend. Floats are rounded to the nearest. One
// that is converted to an integer saturates, and a NaN becomes 0.

class SemanticOperator;

// Named bits of a register.
class Flag<Register register, int lowest, int size = 1> {
  Register Whole = register;
  int Lowest = lowest;
  int Size = size;
}

// What holds of the flags after every comparison, though a program could set them otherwise. Rules
// may assume it, and each comparison is checked to bring it about.
class Invariant<dag holds> {
  dag Holds = holds;
}

// The register that `thread_pointer` stands for. It does not change while a function runs, so reading
// it is no implicit use.
class ThreadPointer<Register reg> {
  Register Holder = reg;
}

// `(seq ...)` groups statements, so that a `PatFrag` can stand for several. A name lasts to the end of
// the `when`, loop or `seq` that it is given in.
def when : SemanticOperator;

// The statement of an instruction that does nothing.
def nothing : SemanticOperator;

// The statement of a system instruction that is not described. It stops the simulator.
def opaque : SemanticOperator;

// `(repeat 4, $i, ...)` does its statements with `$i` from 0 to 3.
def repeat : SemanticOperator;

// `(each $list, $register, $i, ...)` does its statements for each member of a `RegisterList`, which
// `$i` counts from the lowest encoding. As a value, a list has a bit for each encoding.
def each : SemanticOperator;

// The address of the instruction or of its packet. Assigning to it jumps.
def pc : SemanticOperator;

// The same, with a lowest bit that is set in the `CodeMode` that `MarksFunctions`.
def pc_and_mode : SemanticOperator;

// The address after the instruction or its packet.
def next_pc : SemanticOperator;

// In an alternative: the address of its `Extension`.
def here : SemanticOperator;

// Any bits. Nothing may rely on them, and the simulator uses zeros.
def undefined : SemanticOperator;

// What the place that is being assigned holds already.
def unchanged : SemanticOperator;

// `(sized 5, $x)` is like `(i8 $x)`, for any width. Like every width and count, the 5 may be
// arithmetic on what alternatives give, but not on immediates.
def sized : SemanticOperator;

// `(slice $x, lowest, width)` is some bits of a value or a place.
def slice : SemanticOperator;

// `(concat $high, ..., $low)` joins values or places.
def concat : SemanticOperator;

// `(lanes count, width, $i, value)` joins the values for `$i` from 0 up, the first lowest.
def lanes : SemanticOperator;

// `(of $operand, $name)` is an operand of the alternative that `$operand` has, or a value that is
// named in its `Semantics`. If that alternative has neither, it is `unchanged`.
def of : SemanticOperator;

// In an alternative: the bytes of the load or store for which it is first used.
def access_size : SemanticOperator;

// `(with_size bytes, $address)` gives the `access_size` of an operand that serves several accesses.
def with_size : SemanticOperator;

// `(encoding_of $r)` is the number of a register, and `(member Class, number)` the reverse.
def encoding_of : SemanticOperator;
def member : SemanticOperator;

// A `Feature` is 1 where it is on. `(PART $x, n)` is one of a register's `SubRegs`.
def bit_of : PatFrag<(ops node:$x, node:$n), (slice $x, $n, 1)>;
def lane_of : PatFrag<(ops node:$x, node:$width, node:$n), (slice $x, (mul $n, $width), $width)>;
def is_negative : PatFrag<(ops node:$x), (setlt $x, 0)>;
def is_zero : PatFrag<(ops node:$x), (seteq $x, 0)>;
def is_nan : PatFrag<(ops node:$x), (setfuno $x, $x)>;

// Whether `add_carry` or `sub_borrow` overflows as a signed number.
def saddo_carry
    : PatFrag<(ops node:$a, node:$b, node:$carry),
              (is_negative (and (not (xor $a, $b)), (xor $a, (add_carry $a, $b, $carry))))>;
def ssubo_borrow
    : PatFrag<(ops node:$a, node:$b, node:$borrow),
              (is_negative (and (xor $a, $b), (xor $a, (sub_borrow $a, $b, $borrow))))>;

// A further parent of a jump through a table that directly follows it in the code. Its one register
// operand is the `index`. An entry has `bytes` bytes, and counts steps of `scale` bytes forwards
// from the table's start. Each `switch` gets the one with the smallest entries that reach.
class InlineTableJump<dag index, int bytes, int scale> {
  int TableEntryBytes = bytes;
  int TableScale = scale;
  list<dag> Semantics =
      [(br (add next_pc, (mul (zext (sized !mul(8, bytes), (load (add next_pc, (mul index, bytes))))),
                              scale)))];
}

// What an `Intrinsic` does, so that its patterns can be checked and proved. `arguments` names them, as
// `(ins $a, $b)` does. `results` are values, and `effects` are statements that store. Each of the
// `signatures` has the type of the results, if there are any, and then those of the arguments. An
// intrinsic may have more than one specification, for different types.
//
// `$t` is like an operand that has a `Shape`: that of the first vector in the signature, or else one
// lane of its first type. An argument that is a single integer is like an immediate.
class Specification<string intrinsic, list<list<ValueType>> signatures, dag arguments,
                    list<dag> results, list<dag> effects = []> {
  string Name = intrinsic;
  list<list<ValueType>> Signatures = signatures;
  dag Arguments = arguments;
  list<dag> Results = results;
  list<dag> Effects = effects;
  // What a call must see to, such as that it names a lane which there is.
  list<dag> When = [];
}
