// Instructions that saturate, and set Q if they do.

class SaturatingSum<Isa isa, string name, bits<16> arm, bits<8> thumb, SDNode op, SDNode overflows,
                    bit doubles>
    : Packed<isa, name, arm, thumb, "$m, $n"> {
  let Also = [HasDSP];
  defvar operand = !if(doubles, (saddsat $n, $n), (node $n));
  let Semantics = [(set $d, (op $m, operand)), (when (overflows $m, operand), (set QF, 1))] #
                  !if(doubles, [(when (saddo $n, $n), (set QF, 1))], []<dag>);
}

class Saturate<Isa isa, string name, bit unsigned>
    : Core<isa, (outs GPR:$d),
           (ins !if(unsigned, uimm5, field_width):$to, GPR:$n, either_shift:$by),
           name#"$p\t$d, #$to, $n$by"> {
  bits<5> to;
  bits<6> by;
  let Arm = {0b01101, unsigned, 1, to, d, by{4-0}, by{5}, 0b01, n};
  let Thumb = {0b11110011, unsigned, 0, by{5}, 0, n, 0, by{4-2}, d, by{1-0}, 0, to};
  defvar clamp = !if(unsigned, clamp_unsigned, clamp_signed);
  let Semantics = [(set $exact, (shifted $n, $by)),
                   (set $fitted, (clamp $exact, $to)),
                   (set $d, $fitted),
                   (when (setne $fitted, $exact), (set QF, 1))];
}

class SaturateHalves<Isa isa, string name, bit unsigned>
    : Core<isa, (outs GPR:$d), (ins Imm<4, false, 0, !not(unsigned)>:$to, GPR:$n),
           name#"$p\t$d, #$to, $n"> {
  bits<4> to;
  let Also = [HasDSP];
  let Arm = {0b01101, unsigned, 0b10, to, d, 0b11110011, n};
  let Thumb = {0b11110011, unsigned, 0b010, n, 0b0000, d, 0b0000, to};
  defvar clamp = !if(unsigned, clamp_unsigned, clamp_signed);
  let Semantics = [(set $fitted, (lanes 2, 16, $i, (clamp (lane_of $n, 16, $i), $to))),
                   (set $d, $fitted),
                   (when (setne $fitted, $n), (set QF, 1))];
}

multiclass Saturating<Isa isa> {
  def QADD : SaturatingSum<isa, "qadd", 0x1005, 0x88, saddsat, saddo, false>;
  def QSUB : SaturatingSum<isa, "qsub", 0x1205, 0x8a, ssubsat, ssubo, false>;
  def QDADD : SaturatingSum<isa, "qdadd", 0x1405, 0x89, saddsat, saddo, true>;
  def QDSUB : SaturatingSum<isa, "qdsub", 0x1605, 0x8b, ssubsat, ssubo, true>;
  def SSAT : Saturate<isa, "ssat", false>;
  def USAT : Saturate<isa, "usat", true>;
  def SSAT16 : SaturateHalves<isa, "ssat16", false>;
  def USAT16 : SaturateHalves<isa, "usat16", true>;
}
defm "" : Saturating<A32>;
defm t2 : Saturating<T32>;

foreach op = [QADD, t2QADD] in def : Pat<(saddsat GPR:$m, GPR:$n), (op $n, $m)>;
foreach op = [QSUB, t2QSUB] in def : Pat<(ssubsat GPR:$m, GPR:$n), (op $n, $m)>;

// A clamp to a number of bits, with its two limits in either order.
defvar IsAllOnes = [(setgt $high, 0), (seteq (and $high, (add $high, 1)), 0)];
multiclass ClampsToBits<Saturate signed, Saturate unsigned> {
  defvar width = (ctpop $high);
  foreach given = [[(node GPR:$n), (Unshifted)], [(sra GPR:$n, amount:$by), (ShiftedRight $by)]] in
    foreach clamp = [(smin (smax given[0], imm:$low), imm:$high),
                     (smax (smin given[0], imm:$high), imm:$low)] in {
      let When = IsAllOnes # [(seteq $low, (not $high))] in
        def : Pat<(i32 clamp), (signed (add width, 1), $n, given[1])>;
      let When = IsAllOnes # [(seteq $low, 0)] in
        def : Pat<(i32 clamp), (unsigned width, $n, given[1])>;
    }
}
defm : ClampsToBits<SSAT, USAT>;
defm : ClampsToBits<t2SSAT, t2USAT>;
