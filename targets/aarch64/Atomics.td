// Atomic accesses. ARMv8.0 has no compare-and-swap, so that is a loop of exclusive accesses.

// `kind` is bits 23 to 21, and `$status` is written only by an exclusive store.
class Ordered<dag results, dag operands, string syntax, bits<2> size, bits<3> kind, bit orders,
              list<dag> pattern = []>
    : A64<results, !con(operands, (ins GPR64sp:$n)), syntax#", [$n]", pattern> {
  bits<5> status = 31;
  bits<5> second = 31;
  let Inst = {size, 0b001000, kind, status, orders, second, n, d};
  let Sched = !if(kind{1}, WriteLoad, WriteStore);
  let isSelected = false;
}

// It marks its address in the monitor.
class ExclusiveLoad<dag results, string syntax, bits<2> size, bits<3> kind, bit orders, dag access>
    : Ordered<results, (ins), syntax, size, kind, orders> {
  let Semantics = [access, (set ExclusiveAddress, $n), (set IsExclusive, 1)];
}

// It stores only if its address is still marked, and then its status is 0.
class ExclusiveStore<dag operands, string syntax, bits<2> size, bits<3> kind, bit orders,
                     dag access, list<dag> valid = []>
    : Ordered<(outs EarlyClobber<GPR32>:$status), operands, syntax, size, kind, orders> {
  let status = ?;
  let Valid = [(setne $status, $d), (or (setne $status, $n), (seteq $n, 31))] # valid;
  let Semantics = [(set $passes, (and IsExclusive, (seteq ExclusiveAddress, $n))),
                   (when $passes, access),
                   (set $status, (not $passes)),
                   (set IsExclusive, 0)];
}

multiclass Atomics<string letter, bits<2> size, RegisterClass rc, SDNode acquire, SDNode release> {
  defvar width = !shl(8, size);
  defvar get = (set $d, (zext (sized width, (load $n))));
  defvar put = (store (sized width, $d), $n);
  let Semantics = [get] in
    def LDAR#NAME : Ordered<(outs rc:$d), (ins), "ldar"#letter#"\t$d", size, 0b110, true,
                            [(set $d, (acquire $n))]>;
  let Semantics = [put] in
    def STLR#NAME : Ordered<(outs), (ins rc:$d), "stlr"#letter#"\t$d", size, 0b100, true,
                            [(release $d, $n)]>;
  def LDAXR#NAME : ExclusiveLoad<(outs rc:$d), "ldaxr"#letter#"\t$d", size, 0b010, true, get>;
  def STLXR#NAME
      : ExclusiveStore<(ins rc:$d), "stlxr"#letter#"\t$status, $d", size, 0b000, true, put>;
  // These two leave other accesses unordered.
  def LDXR#NAME : ExclusiveLoad<(outs rc:$d), "ldxr"#letter#"\t$d", size, 0b010, false, get>;
  def STXR#NAME
      : ExclusiveStore<(ins rc:$d), "stxr"#letter#"\t$status, $d", size, 0b000, false, put>;
}
defm B : Atomics<"b", 0, GPR32, atomic_load_i8, atomic_store_i8>;
defm H : Atomics<"h", 1, GPR32, atomic_load_i16, atomic_store_i16>;
defm W : Atomics<"", 2, GPR32, atomic_load, atomic_store>;
defm X : Atomics<"", 3, GPR64, atomic_load, atomic_store>;

class Swap<Width w, SDNode op, ExclusiveLoad get, ExclusiveStore put>
    : Pat<(op GPR64:$at, w.GPR:$expected, w.GPR:$new),
          (seq (set $old, (get $at)),
               (CMPrs[w.sf] $old, (Plain[w.sf] $expected)),
               (Bcc NE, 12),
               (set $failed, (put $new, $at)),
               (CBNZW $failed, -16),
               $old)>;
// Of two that cost the same, the earlier is chosen.
multiclass CompareAndSwap<Width w, SDNode op, ExclusiveLoad get, ExclusiveLoad acquire,
                          ExclusiveStore put, ExclusiveStore release> {
  let Ordering = "relaxed" in def : Swap<w, op, get, put>;
  let Ordering = "acquire" in def : Swap<w, op, acquire, put>;
  let Ordering = "release" in def : Swap<w, op, get, release>;
  def : Swap<w, op, acquire, release>;
}
defm : CompareAndSwap<Word, atomic_cmp_swap_i8, LDXRB, LDAXRB, STXRB, STLXRB>;
defm : CompareAndSwap<Word, atomic_cmp_swap_i16, LDXRH, LDAXRH, STXRH, STLXRH>;
defm : CompareAndSwap<Word, atomic_cmp_swap, LDXRW, LDAXRW, STXRW, STLXRW>;
defm : CompareAndSwap<DoubleWord, atomic_cmp_swap, LDXRX, LDAXRX, STXRX, STLXRX>;

// Two registers in one access.
multiclass ExclusivePairs<Width w, string get, string put, bit orders> {
  defvar both = (concat $second, $d);
  let second = ? in {
    let Valid = [(setne $d, $second)] in
      def !toupper(get)#NAME : ExclusiveLoad<(outs w.GPR:$d, w.GPR:$second), get#"\t$d, $second",
                                             {1, w.sf}, 0b011, orders, (set both, (load $n))>;
    def !toupper(put)#NAME
        : ExclusiveStore<(ins w.GPR:$d, w.GPR:$second), put#"\t$status, $d, $second", {1, w.sf},
                         0b001, orders, (store both, $n), [(setne $status, $second)]>;
  }
}
foreach w = Widths in {
  defm w.Suffix : ExclusivePairs<w, "ldxp", "stxp", false>;
  defm w.Suffix : ExclusivePairs<w, "ldaxp", "stlxp", true>;
}
