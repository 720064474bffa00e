// Branches that compare a value which their own packet makes.

def nearest : BranchTarget<9, 2>;

// `$s` is the new value, and `$t` a register or a number.
class NewValueJump<bits<4> opcode, bit negated, dag operands, string syntax, dag test>
    : Word<(outs), !con((ins Forwarded<GPR>:$s), operands, (ins nearest:$to)),
           "if ("#!if(negated, "!", "")#syntax#") jump:nt $to",
           [(brcond !if(negated, (not test), test), $to)]> {
  bits<9> to;
  let Upper = {0b00100, opcode, negated, to{8-7}, 0, s{1-0}, 0};
  let Lower = {0, t, to{6-0}, 0};
  let ForwardsByDistance = true;
  let Relocation = R_HEX_B9_PCREL;
  let Sched = WriteNewJump;
  let isBranch = true;
  let isSelected = false;
}

// Both senses of a jump, each in the place of `compare` and the branch on its result.
multiclass NewValueJumps<bits<4> opcode, dag operands, string syntax, dag test, dag compare> {
  foreach sense = [IfNew, UnlessNew] in {
    defvar jump = NAME#sense;
    let t = !if(!empty(operands), 0, ?) in
      def NAME#sense : NewValueJump<opcode, !eq(sense, UnlessNew), operands, syntax, test>;
    def : ForwardingBranch<(seq compare, (JUMPif (sense $p), $to)),
                           !if(!empty(operands), (!cast<Instruction>(jump) $s, $to),
                                                 (!cast<Instruction>(jump) $s, $t, $to))>;
  }
}

defm JUMPEQ : NewValueJumps<0, (ins GPR:$t), "cmp.eq($s.new,$t)", (seteq $s, $t), (CMPEQ $p, $s, $t)>;
defm JUMPGT : NewValueJumps<1, (ins GPR:$t), "cmp.gt($s.new,$t)", (setgt $s, $t), (CMPGT $p, $s, $t)>;
defm JUMPGTU : NewValueJumps<2, (ins GPR:$t), "cmp.gtu($s.new,$t)", (setugt $s, $t),
                             (CMPGTU $p, $s, $t)>;
defm JUMPLT : NewValueJumps<3, (ins GPR:$t), "cmp.gt($t,$s.new)", (setlt $s, $t), (CMPGT $p, $t, $s)>;
defm JUMPLTU : NewValueJumps<4, (ins GPR:$t), "cmp.gtu($t,$s.new)", (setult $s, $t),
                             (CMPGTU $p, $t, $s)>;
defm JUMPEQi : NewValueJumps<8, (ins uimm5:$t), "cmp.eq($s.new,#$t)", (seteq $s, $t),
                             (CMPEQi $p, $s, (s10short $t))>;
defm JUMPGTi : NewValueJumps<9, (ins uimm5:$t), "cmp.gt($s.new,#$t)", (setgt $s, $t),
                             (CMPGTi $p, $s, (s10short $t))>;
defm JUMPGTUi : NewValueJumps<10, (ins uimm5:$t), "cmp.gtu($s.new,#$t)", (setugt $s, $t),
                              (CMPGTUi $p, $s, (u9short $t))>;
defm JUMPODD : NewValueJumps<11, (ins), "tstbit($s.new,#0)", (bit_of $s, 0), (TSTBIT $p, $s, 0)>;
defm JUMPONES : NewValueJumps<12, (ins), "cmp.eq($s.new,#-1)", (seteq $s, -1),
                              (CMPEQi $p, $s, (s10short -1))>;
defm JUMPPLUS : NewValueJumps<13, (ins), "cmp.gt($s.new,#-1)", (setgt $s, -1),
                              (CMPGTi $p, $s, (s10short -1))>;

// Either operand of an equality may be the new one.
def : ForwardingBranch<(seq (CMPEQ $p, $t, $s), (JUMPif (IfNew $p), $to)), (JUMPEQIfNew $s, $t, $to)>;
def : ForwardingBranch<(seq (CMPEQ $p, $t, $s), (JUMPif (UnlessNew $p), $to)),
                       (JUMPEQUnlessNew $s, $t, $to)>;
