// Exchanges and fences. Aligned accesses are atomic and in order, except that a load may pass an
// earlier store. So only an atomic store needs more than a move.

foreach size = Sizes in {
  defvar rc = size.Registers;
  defvar a = size.Accumulator;
  defvar memory = (size.Type (load $rm));
  defvar swapped = (outs rc:$reg, rc:$rm);
  defvar both = (ins Tied<rc>:$old, Tied<rc, "rm">:$other);
  defvar syntax = size.Implied#"\t$reg, $rm";

  let Semantics = [(set $reg, $rm), (set $rm, $reg)] in
  def XCHG#size.Letter#r : Direct<size, !add(0x86, size.W), swapped, both, "xchg"#syntax>;
  // It is atomic without a prefix.
  let Semantics = [(set $reg, memory), (store $reg, $rm)] in
  def XCHG#size.Letter#m : Indirect<size, !add(0x86, size.W), (outs rc:$reg),
                                    (ins Tied<rc>:$old, address:$rm), "xchg"#syntax>;
  def : Alias<(ins address:$at, rc:$r), "xchg"#size.Implied#"\t$at, $r",
              (The<"XCHG", size, "m">.I $r, $r, $at)>;

  foreach lock = Lockings in let prefix = lock.Prefix in {
    let Semantics = [(set $reg, memory), (add_to memory, $reg)] in
    def XADD#size.Letter#lock.Letter
        : Indirect<size, !add(0x0fc0, size.W), (outs rc:$reg), (ins Tied<rc>:$old, address:$rm),
                   lock.Text#"xadd"#syntax>;
    // It writes the memory either way, and the accumulator only if that differs.
    let Semantics = [(set $found, memory), (set $matches, (seteq $found, $a)), (compare $a, $found),
                     (store (select $matches, $reg, $found), $rm),
                     (when (not $matches), (set $a, $found))] in
    def CMPXCHG#size.Letter#lock.Letter
        : Indirect<size, !add(0x0fb0, size.W), (outs a:$a),
                   (ins Tied<a>:$old, rc:$reg, address:$rm), lock.Text#"cmpxchg"#syntax>;
  }
}

// With the accumulator there is a shorter form. That for `%eax` itself is `nop`, which does not
// clear the upper half.
foreach size = WordSizes in {
  defvar rc = size.Registers;
  defvar a = size.Accumulator;
  let Semantics = [(set $a, $rm), (set $rm, $a)], Valid = [(setne $rm, 0)] in
  def XCHG#size.Letter#"a" : InOpcode<size, 0x90, (outs rc:$rm, a:$a),
                                    (ins Tied<rc>:$old, Tied<a, "a">:$other),
                                    "xchg"#size.Implied#"\t$rm, $a">;
  def : Alias<(ins a:$a, rc:$r), "xchg"#size.Implied#"\t$a, $r",
              (The<"XCHG", size, "a">.I $r, $a, $r, $a)>;
}

multiclass Atomic<Size size, SDNode get, SDNode put, SDNode exchange, Instruction move> {
  defvar rc = size.Held;
  def : Pat<(size.HeldType (get address:$at)), (move $at)>;
  let Ordering = "release" in
    def : Pat<(put rc:$v, address:$at), (The<"STORE", size, "">.I $v, $at)>;
  def : Pat<(put rc:$v, address:$at), (seq (The<"XCHG", size, "m">.I $v, $at))>;
  def : Pat<(exchange address:$at, rc:$expected, rc:$new),
            (COPY (The<"CMPXCHG", size, "locked">.I $expected, $new, $at))>;
}
defm : Atomic<Byte, atomic_load_i8, atomic_store_i8, atomic_cmp_swap_i8, MOVZBLm>;
defm : Atomic<Word, atomic_load_i16, atomic_store_i16, atomic_cmp_swap_i16, MOVZWLm>;
defm : Atomic<Long, atomic_load, atomic_store, atomic_cmp_swap, MOVLm>;
defm : Atomic<Quad, atomic_load, atomic_store, atomic_cmp_swap, MOVQm>;

class Fence<string name, int number> : Direct<Long, 0x0fae, (outs), (ins), name> {
  let reg = number;
  let rm = 0;
  let Semantics = [(nothing)];
  let hasSideEffects = true;
}
def LFENCE : Fence<"lfence", 5>;
let Pattern = [(atomic_fence)] in def MFENCE : Fence<"mfence", 6>;
def SFENCE : Fence<"sfence", 7>;
def : Pat<(Intrinsic<"x86.sse2.lfence">), (LFENCE)>;
def : Pat<(Intrinsic<"x86.sse2.mfence">), (MFENCE)>;
def : Pat<(Intrinsic<"x86.sse.sfence">), (SFENCE)>;
