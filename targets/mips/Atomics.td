// Atomic accesses.

let hasSideEffects = true, isSelected = false, Sched = WriteLoad in {
  def LL : Access<0b110000, (outs GPR:$rt), (ins address:$at),
                  [(set $rt, (load $at)), (set LLbit, 1)]>;
  def SC : Access<0b111000, (outs GPR:$rt), (ins Tied<GPR>:$new, address:$at),
                  [(when LLbit, (store $new, $at)), (set $rt, (zext LLbit))]>;
  // For the loops below, where a tied operand would get a copy that their distances do not count.
  let rt = 1, AsmString = "sc\t$$at, $at" in
    def SCat : Access<0b111000, (outs), (ins address:$at),
                      [(when LLbit, (store AT, $at)), (set AT, (zext LLbit))]>, SpecialCase;
}

def : Pat<(atomic_fence), (SYNC)>;
multiclass Fenced<SDNode reads, Load get, SDNode writes, Store put> {
  def : Pat<(i32 (reads address:$at)), (seq (SYNC), (set $rt, (get $at)), (SYNC), $rt)>;
  def : Pat<(writes GPR:$rt, address:$at), (seq (SYNC), (put $rt, $at), (SYNC))>;
  let Ordering = "acquire" in
    def : Pat<(i32 (reads address:$at)), (seq (set $rt, (get $at)), (SYNC), $rt)>;
  let Ordering = "release" in def : Pat<(writes GPR:$rt, address:$at), (seq (SYNC), (put $rt, $at))>;
}
defm : Fenced<atomic_load_i8, LBU, atomic_store_i8, SB>;
defm : Fenced<atomic_load_i16, LHU, atomic_store_i16, SH>;
defm : Fenced<atomic_load, LW, atomic_store, SW>;

// The distances count a delay slot after each branch.
def : Pat<(i32 (atomic_cmp_swap GPR:$at, GPR:$expected, GPR:$new)),
          (seq (SYNC),
               (set $old, (LL (Offset $at, 0))),
               (BNE $old, $expected, 24),
               (into AT, (OR $new, ZERO)),
               (SCat (Offset $at, 0)),
               (BEQ AT, ZERO, -20),
               (SYNC),
               $old)>;

// A byte or a half is swapped within its word.
foreach swap = [atomic_cmp_swap_i8, atomic_cmp_swap_i16] in {
  defvar size = swap.MemoryType.Size;
  defvar whole = (Offset (AND $at, (i32 -4)), 0);
  defvar position = (SLL !if(IsBigEndian, (XORI $at, !sub(4, !div(size, 8))), (COPY $at)), 3);
  defvar mask = !sub(!shl(1, size), 1);
  defvar change = (SLLV (ANDI (XOR $expected, $new), mask), position);
  def : Pat<(i32 (swap GPR:$at, GPR:$expected, GPR:$new)),
            (seq (SYNC),
                 (set $loaded, (LL whole)),
                 (set $lowered, (SRLV $loaded, position)),
                 (set $old, (ANDI $lowered, mask)),
                 (BNE $old, $expected, 24),
                 (into AT, (XOR $loaded, change)),
                 (SCat whole),
                 (BEQ AT, ZERO, -28),
                 (SYNC),
                 $old)>;
}
