// Atomic accesses, from ARMv7 on. Compare-and-swap is a loop of exclusive accesses.

// An exclusive load starts to watch its address. A store is made only if that is still being
// watched, and its status is 0 if it is.
def load_exclusive : PatFrag<(ops node:$place, node:$value, node:$at),
                             (seq (set $place, $value),
                                  (set ExclusiveAddress, $at),
                                  (set IsExclusive, 1))>;
def store_exclusive : PatFrag<(ops node:$status, node:$value, node:$at),
                              (seq (set $passes, (and IsExclusive, (seteq ExclusiveAddress, $at))),
                                   (when $passes, (store $value, $at)),
                                   (set $status, (not $passes)),
                                   (set IsExclusive, 0))>;

// `size` is 0 for a word, 1 for two, 2 for a byte and 3 for a halfword.
class Exclusive<Isa isa, dag results, dag operands, string syntax, bits<2> size, bit loads>
    : Core<isa, results, !con(operands, (ins GPRsp:$n)), syntax#", [$n]"> {
  bits<4> status;
  bits<16> ArmLow = !if(loads, {d, 0b11111001, status}, {status, 0b11111001, d});
  bits<12> ThumbLow = !if(size{1}, {0b1111010, size{0}, status}, {status, 0b00000000});
  let Arm = {0b00011, size, loads, n, ArmLow};
  let Thumb = {0b11101000, size{1}, 0b10, loads, n, d, ThumbLow};
  let Also = [HasV7];
}

multiclass ExclusiveAccesses<Isa isa, string letter, bits<2> size, ValueType type> {
  let status = 15, Semantics = [(load_exclusive $d, (zext (type (load $n))), $n)] in
    def load : Exclusive<isa, (outs GPR:$d), (ins), "ldrex"#letter#"$p\t$d", size, true>;
  let Semantics = [(store_exclusive $status, (type $d), $n)] in
    def store : Exclusive<isa, (outs EarlyClobber<GPR>:$status), (ins GPR:$d),
                          "strex"#letter#"$p\t$status, $d", size, false>;
}

class ExclusivePair<Isa isa, dag results, dag operands, string syntax, bit loads>
    : Exclusive<isa, results, operands, syntax#"$d, $next", 1, loads> {
  bits<4> next;
  let Also = [HasV7A];
  let Thumb = {0b11101000110, loads, n, d, next, 0b0111, status};
  let Valid = !if(isa.T, [(setne $d, $next)], [(seteq (and $d, 1), 0), (seteq $next, (add $d, 1))]);
}

multiclass Exclusives<Isa isa> {
  defm EXB : ExclusiveAccesses<isa, "b", 2, i8>;
  defm EXH : ExclusiveAccesses<isa, "h", 3, i16>;
  defm EX : ExclusiveAccesses<isa, "", 0, i32>;
  let status = 15, Semantics = [(load_exclusive (concat $next, $d), (load $n), $n)] in
    def LDREXD : ExclusivePair<isa, (outs GPR:$d, GPR:$next), (ins), "ldrexd$p\t", true>;
  let Semantics = [(store_exclusive $status, (concat $next, $d), $n)] in
    def STREXD : ExclusivePair<isa, (outs EarlyClobber<GPR>:$status), (ins GPR:$d, GPR:$next),
                               "strexd$p\t$status, ", false>;
}
defm "" : Exclusives<A32>;
defm t2 : Exclusives<T32>;

foreach fence = [DMB, t2DMB] in def : Pat<(atomic_fence), (fence ISH)>;

// The atomic operations on one size.
class AtomicSize<SDNode get, SDNode put, SDNode swap> {
  SDNode Load = get;
  SDNode Store = put;
  SDNode Swap = swap;
}
def AtomicByte : AtomicSize<atomic_load_i8, atomic_store_i8, atomic_cmp_swap_i8>;
def AtomicHalf : AtomicSize<atomic_load_i16, atomic_store_i16, atomic_cmp_swap_i16>;
def AtomicWord : AtomicSize<atomic_load, atomic_store, atomic_cmp_swap>;

multiclass Atomics<AtomicSize size, Single get, Single put, Exclusive watch, Exclusive commit> {
  defvar thumb = get.Set.T;
  defvar fence = !if(thumb, (t2DMB ISH), (DMB ISH));
  defvar at = (get.Modes.Offset $at, 0);
  def : Pat<(i32 (size.Load GPR:$at)), (seq (set $value, (get at)), fence, $value)>;
  def : Pat<(size.Store GPR:$value, GPR:$at), (seq fence, (put $value, at), fence)>;
  let Ordering = "release" in
    def : Pat<(size.Store GPR:$value, GPR:$at), (seq fence, (put $value, at))>;

  // The distances count on each step being the shortest form that fits.
  defvar same = !if(thumb, (tCMP $old, $expected), (CMP $old, (Plain $expected)));
  defvar stored = !if(thumb, (tCMPi $failed, 0), (CMP $failed, (Number 0)));
  defvar branch = !if(thumb, tBcc, Bcc);
  defvar swap = (size.Swap GPR:$at, GPR:$expected, GPR:$new);
  defvar loop = (seq (set $old, (watch $at)),
                     same, (branch NE, !if(thumb, 10, 16)),
                     (set $failed, (commit $new, $at)),
                     stored, (branch NE, !if(thumb, -14, -20)));
  def : Pat<swap, !con((seq fence), loop, (seq fence, $old))>;
  let Ordering = "acquire" in def : Pat<swap, !con(loop, (seq fence, $old))>;
  let Ordering = "release" in def : Pat<swap, !con((seq fence), loop, (seq $old))>;
  let Ordering = "relaxed" in def : Pat<swap, !con(loop, (seq $old))>;
}
defm : Atomics<AtomicByte, LDRB, STRB, EXBload, EXBstore>;
defm : Atomics<AtomicHalf, LDRH, STRH, EXHload, EXHstore>;
defm : Atomics<AtomicWord, LDR, STR, EXload, EXstore>;
defm : Atomics<AtomicByte, t2LDRB, t2STRB, t2EXBload, t2EXBstore>;
defm : Atomics<AtomicHalf, t2LDRH, t2STRH, t2EXHload, t2EXHstore>;
defm : Atomics<AtomicWord, t2LDR, t2STR, t2EXload, t2EXstore>;
