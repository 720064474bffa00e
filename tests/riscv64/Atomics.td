// Atomic accesses.

class Ordering<string suffix, bits<2> order> : Alternative<(ins), suffix> {
  bits<2> Bits = order;
}
def Relaxed : Ordering<"", 0b00>;
def Release : Ordering<".rl", 0b01>;
def Acquire : Ordering<".aq", 0b10>;
def Sequential : Ordering<".aqrl", 0b11>;
def ordering : OneOf<[Relaxed, Release, Acquire, Sequential]>;

// It is written `(a0)` or `0(a0)`.
def At : Alternative<(ins GPR:$a), "($a)"> {
  let StandsFor = (node $a);
  bits<5> a;
  bits<5> Bits = a;
}
def exact_address : OneOf<[At]>;
def : Alias<(ins GPR:$a), "0($a)", (At $a)>;

class Atomic<string name, ValueType vt, bits<5> operation, dag value = (ins GPR:$b)>
    : Wide<0b01011, (outs GPR:$d), !con((ins ordering:$order), value, (ins exact_address:$a)),
           name#!if(!eq(vt, i64), ".d", ".w")#"$order\t$d, "#!if(!empty(value), "", "$b, ")#"$a"> {
  bits<2> order;
  let Inst{31-7} = {operation, order, b, a, 0b01, !eq(vt, i64), d};
  let Predicates = [HasA];
  let Sched = WriteLoad;
}

// It gives what was in memory, and leaves there what `op` makes of that and `$b`.
class Update<string name, ValueType vt, bits<5> operation, Operator op>
    : Atomic<"amo"#name, vt, operation> {
  defvar old = (vt (load $a));
  let Semantics = [(set $d, (sext old)), (store (op old, (vt $b)), $a)];
}
def replace : PatFrag<(ops node:$old, node:$new), (node $new)>;

multiclass Atomics<ValueType vt> {
  let hasSideEffects = true in {
    def LR#NAME : Atomic<"lr", vt, 0b00010, (ins)> {
      let Semantics = [(set $d, (sext (vt (load $a)))),
                       (set ReservedAddress, $a),
                       (set IsReserved, 1)];
      let b = 0;
    }
    def SC#NAME : Atomic<"sc", vt, 0b00011> {
      let Semantics = [(set $succeeds, (and IsReserved, (seteq ReservedAddress, $a))),
                       (when $succeeds, (store (vt $b), $a)),
                       (set $d, (not $succeeds)),
                       (set IsReserved, 0)];
    }
  }
  def AMOSWAP#NAME : Update<"swap", vt, 0b00001, replace>;
  def AMOADD#NAME : Update<"add", vt, 0b00000, add>;
  def AMOXOR#NAME : Update<"xor", vt, 0b00100, xor>;
  def AMOOR#NAME : Update<"or", vt, 0b01000, or>;
  def AMOAND#NAME : Update<"and", vt, 0b01100, and>;
  def AMOMIN#NAME : Update<"min", vt, 0b10000, smin>;
  def AMOMAX#NAME : Update<"max", vt, 0b10100, smax>;
  def AMOMINU#NAME : Update<"minu", vt, 0b11000, umin>;
  def AMOMAXU#NAME : Update<"maxu", vt, 0b11100, umax>;
}
defm W : Atomics<i32>;
defm D : Atomics<i64>;

defvar Barrier = (FENCE OrderRW, OrderRW);
let Ordering = "acquire" in def : Pat<(atomic_fence), (FENCE OrderR, OrderRW)>;
let Ordering = "release" in def : Pat<(atomic_fence), (FENCE OrderRW, OrderW)>;
def : Pat<(atomic_fence), Barrier>;

multiclass Fenced<ValueType vt, SDNode reads, Load get, SDNode writes, Store put> {
  def : Pat<(vt (reads address:$at)),
            (seq Barrier, (set $d, (get $at)), (FENCE OrderR, OrderRW), $d)>;
  def : Pat<(writes (vt GPR:$b), address:$at),
            (seq (FENCE OrderRW, OrderW), (put $b, $at), Barrier)>;
  let Ordering = "acquire" in
    def : Pat<(vt (reads address:$at)), (seq (set $d, (get $at)), (FENCE OrderR, OrderRW), $d)>;
  let Ordering = "release" in
    def : Pat<(writes (vt GPR:$b), address:$at), (seq (FENCE OrderRW, OrderW), (put $b, $at))>;
}
defm : Fenced<i32, atomic_load_i8, LBU, atomic_store_i8, SB>;
defm : Fenced<i32, atomic_load_i16, LHU, atomic_store_i16, SH>;
defm : Fenced<i32, atomic_load, LW, atomic_store, SW>;
defm : Fenced<i64, atomic_load, LD, atomic_store, SD>;

// The loops count their bytes, so an assembler must find nothing in them to compress. That is why
// they end in `bltu`, and why `$expected` is copied: it might be `zero`.
multiclass CompareAndSwap<ValueType vt, Instruction reserve, Instruction commit> {
  def : Pat<(vt (atomic_cmp_swap GPR:$at, GPR:$expected, GPR:$new)),
            (seq (set $old, (reserve Sequential, (At $at))),
                 (BNE $old, (ADDI $expected, 0), 12),
                 (set $failed, (commit Release, $new, (At $at))),
                 (BLTU ZERO, $failed, -12),
                 $old)>;
}
defm : CompareAndSwap<i32, LRW, SCW>;
defm : CompareAndSwap<i64, LRD, SCD>;

// A byte or a half is swapped within its word.
foreach swap = [atomic_cmp_swap_i8, atomic_cmp_swap_i16] in {
  defvar word = (At (ANDI $at, -4));
  defvar position = (SLLI $at, 3);
  defvar mask = (i32 !sub(!shl(1, swap.MemoryType.Size), 1));
  defvar change = (SLLW (AND (XOR $expected, $new), mask), position);
  def : Pat<(i32 (swap GPR:$at, GPR:$expected, GPR:$new)),
            (seq (set $whole, (LRW Sequential, word)),
                 (set $lowered, (SRLW $whole, position)),
                 (set $old, (AND $lowered, mask)),
                 (BNE $old, (ADDI $expected, 0), 16),
                 (set $changed, (XOR $whole, change)),
                 (set $failed, (SCW Release, $changed, word)),
                 (BLTU ZERO, $failed, -24),
                 $old)>;
}
