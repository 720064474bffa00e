// Atomic accesses. Without `cas` all of them are library calls, so that they agree with one
// another.

let Predicates = [Has68020] in {
  foreach size = Sizes in {
    defvar part = !if(!eq(size, Long), "", "_i"#size.Width);
    def CAS#size.Letter : TwoWords<(outs DR:$dst), (ins address:$at, DR:$expected, DR:$new),
                                   "cas"#size.Suffix#"\t$dst,$new,$at",
                                   [(set $dst,
                                         (!cast<SDNode>("atomic_cmp_swap"#part) $at, $expected,
                                                                                $new))]> {
      bits<2> width = !add(size.Field, 1);
      bits<3> new;
      let Inst = {0b00001, width, 0b011, at, 0b0000000, new, 0b000, dst{2-0}};
      let Constraints = "$dst = $expected";
    }
    def : Pat<(i32 (!cast<SDNode>("atomic_load"#part) address:$at)),
              (Of<"MOVEinto", size>.I IMPLICIT_DEF, (size.Memory $at))>;
    def : Pat<(!cast<SDNode>("atomic_store"#part) (i32 size.Source:$v), address:$at),
              (Of<"STORE", size>.I $v, $at)>;
  }
}

// It waits for all earlier bus cycles.
let hasSideEffects = true, Defs = []<Register>, Inst = 0x4e71 in
  def NOP : OneWord<(outs), (ins), "nop", [(atomic_fence)]>;
