// Atomic accesses. ARMv8.0 has no compare-and-swap, so that is a loop of exclusive accesses.

// `kind` is bits 23 to 21, and `$status` is written only by an exclusive store.
class Ordered<dag results, dag operands, string syntax, bits<2> size, bits<3> kind,
              list<dag> pattern = []>
    : A64<results, !con(operands, (ins GPR64sp:$n)), syntax#"$d, [$n]", pattern> {
  bits<5> status = 31;
  let Inst = {size, 0b001000, kind, status, 0b111111, n, d};
  let mayLoad = kind{1};
  let mayStore = !not(kind{1});
  let Sched = !if(kind{1}, WriteLoad, WriteStore);
}

multiclass Atomics<string letter, bits<2> size, Width w, string part> {
  def LDAR#NAME : Ordered<(outs w.GPR:$d), (ins), "ldar"#letter#"\t", size, 0b110,
                          [(set $d, (!cast<SDNode>("atomic_load"#part) $n))]>;
  def STLR#NAME : Ordered<(outs), (ins w.GPR:$d), "stlr"#letter#"\t", size, 0b100,
                          [(!cast<SDNode>("atomic_store"#part) $d, $n)]>;
  def LDAXR#NAME : Ordered<(outs w.GPR:$d), (ins), "ldaxr"#letter#"\t", size, 0b010>;
  let status = ?, Constraints = "@earlyclobber $status" in
    def STLXR#NAME
        : Ordered<(outs GPR32:$status), (ins w.GPR:$d), "stlxr"#letter#"\t$status, ", size, 0b000>;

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

let hasSideEffects = true, Inst = 0xd5033bbf in
  def DMB : A64<(outs), (ins), "dmb\tish", [(atomic_fence)]>;
