// Atomic accesses, from ARMv7 on. Compare-and-swap is a loop of exclusive accesses.

// `size` is 0 for a word, 1 for two, 2 for a byte and 3 for a halfword.
class Exclusive<Isa isa, dag results, dag operands, string syntax, bits<2> size, bit loads>
    : Core<isa, results, !con(operands, (ins GPRsp:$n)), syntax#"$d, [$n]"> {
  bits<4> status = 15;
  bits<16> ArmLow = !if(loads, {d, 0b11111001, status}, {status, 0b11111001, d});
  bits<12> ThumbLow = !if(size{1}, {0b1111010, size{0}, status}, {status, 0b00000000});
  let Arm = {0b00011, size, loads, n, ArmLow};
  let Thumb = {0b11101000, size{1}, 0b10, loads, n, d, ThumbLow};
  let mayLoad = loads;
  let mayStore = !not(loads);
  let Also = [HasV7];
}

class ExclusivePair<Isa isa, dag results, dag operands, string syntax, bit loads>
    : Exclusive<isa, results, operands, syntax, 1, loads> {
  bits<4> next;
  let AsmString = syntax#"$d, $next, [$n]";
  let status = ?;
  let Thumb = {0b11101000110, loads, n, d, next, 0b0111, status};
  let Valid = !if(isa.T, [(setne $d, $next)], [(seteq (and $d, 1), 0), (seteq $next, (add $d, 1))]);
}

multiclass Atomics<Isa isa, string letter, bits<2> size, string part> {
  def load : Exclusive<isa, (outs GPR:$d), (ins), "ldrex"#letter#"$p\t", size, true>;
  let status = ?, Constraints = "@earlyclobber $status" in
    def store : Exclusive<isa, (outs GPR:$status), (ins GPR:$d), "strex"#letter#"$p\t$status, ",
                          size, false>;

  defvar fence = (In<isa, "DMB">.I ISH);
  defvar offset = !if(isa.T, t2Offset, !if(!eq(letter, "h"), ShortOffset, Offset));
  defvar at = (offset $at, 0);
  def : Pat<(!cast<SDNode>("atomic_load"#part) GPR:$at),
            (seq (set $value, (In<isa, "LDR"#!toupper(letter)>.I at)), fence, $value)>;
  def : Pat<(!cast<SDNode>("atomic_store"#part) GPR:$value, GPR:$at),
            (seq fence, (In<isa, "STR"#!toupper(letter)>.I $value, at), fence)>;

  // The distances count on each step being the shortest form that fits.
  defvar same = !if(isa.T, (tCMP $old, $expected), (CMP $old, (Plain $expected)));
  defvar stored = !if(isa.T, (tCMPi $failed, 0), (CMP $failed, (Number 0)));
  defvar branch = !if(isa.T, tBcc, Bcc);
  def : Pat<(!cast<SDNode>("atomic_cmp_swap"#part) GPR:$at, GPR:$expected, GPR:$new),
            (seq fence,
                 (set $old, (!cast<Instruction>(NAME#"load") $at)),
                 same, (branch NE, !if(isa.T, 10, 16)),
                 (set $failed, (!cast<Instruction>(NAME#"store") $new, $at)),
                 stored, (branch NE, !if(isa.T, -14, -20)),
                 fence,
                 $old)>;
}

foreach isa = Isas in {
  def : Pat<(atomic_fence), (In<isa, "DMB">.I ISH)>;
  defm isa.Prefix#"EXB" : Atomics<isa, "b", 2, "_i8">;
  defm isa.Prefix#"EXH" : Atomics<isa, "h", 3, "_i16">;
  defm isa.Prefix#"EX" : Atomics<isa, "", 0, "">;

  let status = 15 in
    def isa.Prefix#"LDREXD"
        : ExclusivePair<isa, (outs GPR:$d, GPR:$next), (ins), "ldrexd$p\t", true>;
  let Constraints = "@earlyclobber $status" in
    def isa.Prefix#"STREXD" : ExclusivePair<isa, (outs GPR:$status), (ins GPR:$d, GPR:$next),
                                            "strexd$p\t$status, ", false>;
}
