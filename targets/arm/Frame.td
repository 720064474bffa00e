// The frame, and the code that register allocation needs.

def : Frame {
  let StackPointer = SP;
  let FramePointer = R11;
  let ReturnAddress = LR;
  let Alignment = 8;
  let Reach = 255;
  let Fillers = [R0, R1, R2, R3];
  let ReturnsByPopping = true;
  let Scratch = [R12];
  let CallTemporaries = [R12];
  let ExceptionRegisters = [R0, R1];
}

// A constant is added a byte at a time, if it does not fit. A negative amount never fits.
multiclass Stepping<list<DataProcessing> steps, list<Instruction> twelveBits, dag by> {
  defvar number = !head(steps).Set.Const;
  foreach step = steps in def : AddOffset<(step $dst, $src, (number by))>;
  foreach step = twelveBits in def : AddOffset<(step $dst, $src, by)>;
  foreach masks = [[-256, 255], [-1024, 1023], [!shl(-1, 24), 0xff0000, 0xff00, 0xff]] in
    foreach step = steps in
      def : AddOffset<!foldl((seq (step $dst, $src, (number (and by, !head(masks))))),
                             !tail(masks), earlier, mask,
                             !con(earlier, (seq (step $dst, $dst, (number (and by, mask))))))>;
}
defm : Stepping<[ADD], [], (node $offset)>;
defm : Stepping<[SUB], [], (ineg $offset)>;
defm : Stepping<[t2ADD, t2ADDsp], [t2ADDW, t2ADDWsp], (node $offset)>;
defm : Stepping<[t2SUB, t2SUBsp], [t2SUBW, t2SUBWsp], (ineg $offset)>;

foreach isa = Repertoires in {
  foreach move = [isa.Move, isa.MoveSingle, isa.MoveDouble] in def : Copy<(move $dst, $src)>;
  def : Copy<(seq (isa.MoveSingle (PART $dst, 0), (PART $src, 0)),
                  (isa.MoveSingle (PART $dst, 1), (PART $src, 1)))>;

  foreach mode = !if(isa.T, [t2Offset, t2Below], [Offset]) in {
    def : Spill<(isa.Store $reg, (mode $base, $offset))>;
    def : Reload<(isa.Load $reg, (mode $base, $offset))>;
  }
}
foreach put = [VSTRS, VSTRD, t2VSTRS, t2VSTRD] in
  def : Spill<(put $reg, (WordsOffset $base, $offset))>;
foreach get = [VLDRS, VLDRD, t2VLDRS, t2VLDRD] in
  def : Reload<(get $reg, (WordsOffset $base, $offset))>;

// A quad register is copied by an `orr`, and spilled by halves.
foreach move = [VORRq, t2VORRq] in def : Copy<(move $dst, $src, $src)>;
class ByHalves<Instruction access> {
  dag Steps = (seq (access (PART $reg, 0), (WordsOffset $base, $offset)),
                   (access (PART $reg, 1), (WordsOffset $base, (add $offset, 8))));
}
foreach put = [VSTRD, t2VSTRD] in def : Spill<ByHalves<put>.Steps>;
foreach get = [VLDRD, t2VLDRD] in def : Reload<ByHalves<get>.Steps>;

foreach push = [PUSH, VPUSH, t2PUSH, tPUSH, t2VPUSH] in def : Push<(push $regs)>;
foreach pop = [POP, VPOP, t2POP, tPOP, t2VPOP] in def : Pop<(pop $regs)>;
foreach isa = Repertoires in {
  def : Push<(isa.Store $regs, isa.Pushing)>;
  def : Pop<(isa.Load $regs, isa.Popping)>;
  defvar read = !if(isa.T, t2VMRScontrol, VMRScontrol);
  defvar write = !if(isa.T, t2VMSR, VMSR);
  let Only = FPSCR in {
    def : Push<(seq (read R12, (ControlFPSCR)), (isa.Store R12, isa.Pushing))>;
    def : Pop<(seq (isa.Load R12, isa.Popping), (write (ControlFPSCR), R12))>;
  }
}

// The stack pointer from the frame pointer, in an epilogue, which then restores LR.
def : AddOffset<(seq (t2SUB LR, $src, (t2Number (ineg $offset))), (t2MOV $dst, LR))>;
