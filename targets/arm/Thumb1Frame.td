// The frame of Thumb-1, and the code that register allocation needs there.
//
// A far address needs a low register, which is r6. No value ever lives in r12, so that can hold a
// low register while a high one passes through it.

def : Frame {
  let Predicates = Thumb1;
  let StackPointer = SP;
  let FramePointer = R7;
  let ReturnAddress = LR;
  let Alignment = 8;
  let Reach = 1020;
  let ReachesDown = false;
  let Fillers = [R0, R1, R2, R3];
  let ReturnsByPopping = true;
  let Scratch = [R6, R12];
  let CallTemporaries = [R12];
  let ExceptionRegisters = [R0, R1];
}

// The stack pointer moves by at most 508 at a time.
multiclass MovingStack<Narrow step, dag by> {
  defvar most = (step $dst, $src, 508);
  def : AddOffset<(step $dst, $src, by)>;
  def : AddOffset<(seq most, (step $dst, $src, (sub by, 508)))>;
  def : AddOffset<(seq most, most, (step $dst, $src, (sub by, 1016)))>;
}

// `steps` may use r3.
class WithR3<dag steps> {
  dag Steps = !con((seq (tMOV R12, R3)), steps, (seq (tMOV R3, R12)));
}
defvar OnlyR3 = 0b1000;

let Predicates = Thumb1 in {
  def : Copy<(tMOV $dst, $src)>;
  def : Spill<(tSTRsp $reg, $base, $offset)>;
  def : Spill<(tSTR $reg, $base, $offset)>;
  def : Reload<(tLDRsp $reg, $base, $offset)>;
  def : Reload<(tLDR $reg, $base, $offset)>;

  defm : MovingStack<tADDsp, (node $offset)>;
  defm : MovingStack<tSUBsp, (ineg $offset)>;
  defvar words = (umin (and $offset, -4), 1020);
  def : AddOffset<(tADDframe $dst, $src, $offset)>;
  def : AddOffset<(seq (tADDframe $dst, $src, words), (tADDi8 $dst, $dst, (sub $offset, words)))>;
  def : AddOffset<(tADDi3 $dst, $src, $offset)>;
  def : AddOffset<(tSUBi3 $dst, $src, (ineg $offset))>;
  def : AddOffset<(seq (tMOV $dst, $src), (tADDi8 $dst, $dst, $offset))>;
  def : AddOffset<(seq (tMOV $dst, $src), (tSUBi8 $dst, $dst, (ineg $offset)))>;
  def : AddOffset<(seq (tLDRliteral R6, (Word $offset)), (tADDhigh $dst, $src, R6))>;
  def : AddOffset<(seq (tLDRliteral $dst, (Word $offset)), (tADDhigh $dst, $dst, $src))>;
  // The stack pointer from the frame pointer, in an epilogue.
  def : AddOffset<(seq (tMOV R6, $src), (tSUBi8 R6, R6, (ineg $offset)), (tMOV $dst, R6))>;

  // It is `pop` with a list that has LR. Before a return, that goes straight to `pc`.
  def t1POP : Pseudo<(outs), (ins narrow_pushed:$regs)> {
    let Sched = WriteLoad;
    let isSelected = false;
    let Semantics = StackTransfer<true>.Statements # [(set R12, (undefined))];
  }
  defvar link = WithR3<(seq (tPOP OnlyR3), (tMOV LR, R3))>.Steps;
  defvar others = (xor $regs, LinkBit);
  def : Unfold<(t1POP $regs), link, [(seteq $regs, LinkBit)]>;
  def : Unfold<(t1POP $regs), !con((seq (tPOP others)), link), [(and $regs, LinkBit)]>;
  def : Peephole<(seq (t1POP $regs), (tRET)), (tPOPonlyPC), [(seteq $regs, LinkBit)]>;
  def : Peephole<(seq (t1POP $regs), (tRET)), (tPOPreturn others), [(and $regs, LinkBit)]>;

  def : Pop<(t1POP $regs)>;

  // Only inline assembly and `setjmp` make it necessary to save the high registers.
  foreach high = [R8, R9, R10, R11] in let Only = high in {
    def : Push<WithR3<(seq (tMOV R3, high), (tPUSH OnlyR3))>.Steps>;
    def : Pop<WithR3<(seq (tPOP OnlyR3), (tMOV high, R3))>.Steps>;
  }
  foreach high = [R8, R9, R10, R11, LR] in let Only = high in {
    def : Save<WithR3<(seq (tMOV R3, high), (tSTR R3, $base, $offset))>.Steps>;
    def : Restore<WithR3<(seq (tLDR R3, $base, $offset), (tMOV high, R3))>.Steps>;
  }
}
