// Atomic accesses. ARMv8.0 has no compare-and-swap, so that is a loop of exclusive accesses.

// `kind` is bits 23 to 21, and `$status` is written only by an exclusive store.
class Ordered<dag results, dag operands, string syntax, bits<2> size, bits<3> kind,
              list<dag> pattern = []>
    : A64<results, !con(operands, (ins GPR64sp:$n)), syntax#", [$n]", pattern> {
  bits<5> status = 31;
  bits<5> second = 31;
  bit orders = true;
  let Inst = {size, 0b001000, kind, status, orders, second, n, d};
  let mayLoad = kind{1};
  let mayStore = !not(kind{1});
  let Sched = !if(kind{1}, WriteLoad, WriteStore);
}

class ExclusiveStore<dag operands, string syntax, bits<2> size, bits<3> kind, list<dag> valid = []>
    : Ordered<(outs GPR32:$status), operands, syntax, size, kind> {
  let status = ?;
  let Constraints = "@earlyclobber $status";
  let Valid = [(setne $status, $d), (or (setne $status, $n), (seteq $n, 31))] # valid;
}

multiclass Atomics<string letter, bits<2> size, Width w, string part> {
  def LDAR#NAME : Ordered<(outs w.GPR:$d), (ins), "ldar"#letter#"\t$d", size, 0b110,
                          [(set $d, (!cast<SDNode>("atomic_load"#part) $n))]>;
  def STLR#NAME : Ordered<(outs), (ins w.GPR:$d), "stlr"#letter#"\t$d", size, 0b100,
                          [(!cast<SDNode>("atomic_store"#part) $d, $n)]>;
  def LDAXR#NAME : Ordered<(outs w.GPR:$d), (ins), "ldaxr"#letter#"\t$d", size, 0b010>;
  def STLXR#NAME : ExclusiveStore<(ins w.GPR:$d), "stlxr"#letter#"\t$status, $d", size, 0b000>;
  // These two leave other accesses unordered.
  let orders = false in {
    def LDXR#NAME : Ordered<(outs w.GPR:$d), (ins), "ldxr"#letter#"\t$d", size, 0b010>;
    def STXR#NAME : ExclusiveStore<(ins w.GPR:$d), "stxr"#letter#"\t$status, $d", size, 0b000>;
  }

  def : Pat<(!cast<SDNode>("atomic_cmp_swap"#part) GPR64:$at, w.GPR:$expected, w.GPR:$new),
            (seq (set $old, (!cast<Instruction>("LDAXR"#NAME) $at)),
                 (Of<"CMPrs", w>.I $old, (AlternativeOf<"Plain", w>.A $expected)),
                 (Bcc NE, 12),
                 (set $failed, (!cast<Instruction>("STLXR"#NAME) $new, $at)),
                 (CBNZW $failed, -16),
                 $old)>;
}

defm B : Atomics<"b", 0, Word, "_i8">;
defm H : Atomics<"h", 1, Word, "_i16">;
defm W : Atomics<"", 2, Word, "">;
defm X : Atomics<"", 3, DoubleWord, "">;

// Two registers at once.
foreach w = Widths in
  foreach ordered = [0, 1] in {
    defvar load = !if(ordered, "ldaxp", "ldxp");
    defvar store = !if(ordered, "stlxp", "stxp");
    def !toupper(load)#w.Suffix
        : Ordered<(outs w.GPR:$d, w.GPR:$second), (ins), load#"\t$d, $second", {1, w.sf}, 0b011> {
      let second = ?;
      let orders = ordered;
      let Valid = [(setne $d, $second)];
    }
    def !toupper(store)#w.Suffix
        : ExclusiveStore<(ins w.GPR:$d, w.GPR:$second), store#"\t$status, $d, $second", {1, w.sf},
                         0b001, [(setne $status, $second)]> {
      let second = ?;
      let orders = ordered;
    }
  }
