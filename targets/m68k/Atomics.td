// Atomic accesses. Without `cas` all of them are library calls, so that they agree with one
// another.

let Predicates = [Has68020] in {
  foreach size = Sizes in {
    defvar part = !if(!eq(size, Long), "", "_i"#size.Width);
    defvar exchange = !cast<SDNode>("atomic_cmp_swap"#part);
    def CAS#size.Letter : TwoWords<(outs DR:$dst), (ins address:$at, DR:$old, DR:$new),
                                   "cas"#size.Suffix#"\t$dst,$new,$at",
                                   [(set $dst, (exchange $at, $old, $new))]> {
      bits<2> width = !add(size.Field, 1);
      bits<3> new;
      let Inst = {0b00001, width, 0b011, at, 0b0000000, new, 0b000, dst{2-0}};
      let Constraints = "$dst = $old";
    }
    def : Pat<(i32 (!cast<SDNode>("atomic_load"#part) address:$at)),
              (Of<"MOVEinto", size>.I IMPLICIT_DEF, (size.Memory $at))>;
    def : Pat<(!cast<SDNode>("atomic_store"#part) (i32 size.Source:$v), address:$at),
              (Of<"STORE", size>.I $v, $at)>;
  }
}

// It tests a byte and sets its top bit, in one bus cycle.
defm TAS : Changes<"tas\t">, Opcode<0b0100101011>;

// It waits for all earlier bus cycles.
let hasSideEffects = true, Defs = []<Register> in def NOP : Bare<"nop", 0x4e71, [(atomic_fence)]>;
