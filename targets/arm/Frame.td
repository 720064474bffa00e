// The frame, and the code that register allocation needs.

def : Frame {
  let StackPointer = SP;
  let FramePointer = R11;
  let ReturnAddress = LR;
  let Alignment = 8;
  let Reach = 255;
  let Scratch = [R12];
  let ExceptionRegisters = [R0, R1];
}

foreach isa = Isas in {
  def : Copy<(In<isa, "MOV">.I $dst, $src)>;
  foreach f = [F32, F64] in def : Copy<(In<isa, "VMOV"#f.Suffix>.I $dst, $src)>;

  defvar single = In<isa, "VMOVS">.I;
  def : Copy<(seq (single (PART $dst, 0), (PART $src, 0)), (single (PART $dst, 1), (PART $src, 1)))>;

  // A constant is added a byte at a time, if it does not fit. A negative amount never fits.
  defvar number = AlternativeIn<isa, "Number">.A;
  foreach way = [(node "ADD", (node $offset)), (node "SUB", (ineg $offset))] in {
    defvar name = !getdagarg<string>(way, 0);
    defvar by = !getdagarg<dag>(way, 1);
    foreach masks = [[-1], [-256, 255], [-1024, 1023], [!shl(-1, 24), 0xff0000, 0xff00, 0xff]] in {
      foreach step = !foreach(end, !if(isa.T, ["", "sp"], [""]), In<isa, name#end>.I) in
        def : AddOffset<!foldl((seq (step $dst, $src, (number (and by, !head(masks))))),
                               !tail(masks), steps, mask,
                               !con(steps, (seq (step $dst, $dst, (number (and by, mask))))))>;
      if !and(isa.T, !eq(masks[0], -1)) then
        foreach end = ["W", "Wsp"] in def : AddOffset<(In<isa, name#end>.I $dst, $src, by)>;
    }
  }

  foreach mode = !if(isa.T, [t2Offset, t2Below], [Offset]) in {
    def : Spill<(In<isa, "STR">.I $reg, (mode $base, $offset))>;
    def : Reload<(In<isa, "LDR">.I $reg, (mode $base, $offset))>;
  }
  foreach f = [F32, F64] in {
    def : Spill<(In<isa, "VSTR"#f.Suffix>.I $reg, (WordsOffset $base, $offset))>;
    def : Reload<(In<isa, "VLDR"#f.Suffix>.I $reg, (WordsOffset $base, $offset))>;
  }

  foreach stem = ["", "V"] in {
    def : Push<(In<isa, stem#"PUSH">.I $regs)>;
    def : Pop<(In<isa, stem#"POP">.I $regs)>;
  }
  defvar pushing = (AlternativeIn<isa, "PreIndex">.A SP, -4);
  defvar popping = (AlternativeIn<isa, "PostIndex">.A SP, 4);
  def : Push<(In<isa, "STR">.I $regs, pushing)>;
  def : Pop<(In<isa, "LDR">.I $regs, popping)>;
  let Only = FPSCR in {
    def : Push<(seq (In<isa, "VMRScontrol">.I R12, (ControlFPSCR)), (In<isa, "STR">.I R12, pushing))>;
    def : Pop<(seq (In<isa, "LDR">.I R12, popping), (In<isa, "VMSR">.I (ControlFPSCR), R12))>;
  }
}

// The stack pointer from the frame pointer, in an epilogue, which then restores LR.
def : AddOffset<(seq (t2SUB LR, $src, (t2Number (ineg $offset))), (t2MOV $dst, LR))>;
