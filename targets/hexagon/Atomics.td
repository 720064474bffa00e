// Atomic accesses. Compare-and-swap is a loop of locked ones, which exist for words and pairs.

let hasSideEffects = true, Upper = 0xa800, Lower = 0, Sched = WriteSystem in
  def BARRIER : Word<(outs), (ins), "barrier", [(atomic_fence)]>;

multiclass Atomic<RegisterClass rc, int size, string part, Instruction get, Instruction put> {
  def : Pat<(!cast<SDNode>("atomic_load"#part) AddressOf<"load", size>.O:$at), (get $at)>;
  def : Pat<(!cast<SDNode>("atomic_store"#part) rc:$t, AddressOf<"store", size>.O:$at),
            (put $t, $at)>;
}
defm : Atomic<GPR, 0, "_i8", LOADUB, STOREB>;
defm : Atomic<GPR, 1, "_i16", LOADUH, STOREH>;
defm : Atomic<GPR, 2, "", LOADW, STOREW>;
defm : Atomic<Pair, 3, "", LOADD, STORED>;

foreach w = [OneWord, TwoWords] in {
  defvar isPair = !eq(w.Size, 64);
  defvar name = !if(isPair, "memd", "memw")#"_locked";
  let Sched = WriteSystem, hasSideEffects = true in {
    def LOADLOCKED#w.Suffix : Unary<name, 0b10010010000, 0, w.RC, GPR> {
      let Lower{12} = isPair;
      let mayLoad = true;
    }
    def STORELOCKED#w.Suffix : Regular<{0b101000001, isPair, 1}, 0, (outs PR:$d),
                                       (ins GPR:$s, w.RC:$t), name#"($s,$d) = $t"> {
      let mayStore = true;
      let isLate = true;
    }
  }
  def : Pat<(atomic_cmp_swap GPR:$at, w.RC:$expected, w.RC:$new),
            (seq (set $old, (!cast<Instruction>("LOADLOCKED"#w.Suffix) $at)),
                 (set $same, (!cast<Instruction>("CMPEQ"#w.Suffix) $old, $expected)),
                 (JUMPif (Unless $same), 12),
                 (set $stored, (!cast<Instruction>("STORELOCKED"#w.Suffix) $at, $new)),
                 (JUMPif (Unless $stored), -16),
                 $old)>;
}
