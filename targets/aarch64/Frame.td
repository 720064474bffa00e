// The frame, and the code that register allocation needs.

def : Frame {
  let StackPointer = SP;
  let FramePointer = X29;
  let ReturnAddress = X30;
  let Alignment = 16;
  let Reach = 255;
  let Scratch = [X16];
  let CallTemporaries = [X16, X17];
  let ExceptionRegisters = [X0, X1];
}

def : Copy<(MOVX $dst, $src)>;
def : Copy<(ADDriX $dst, $src, (Low12 0))>;
def : Copy<(FMOVD $dst, $src)>;
def : Copy<(MOVV $dst, $src)>;

multiclass AddOffsetWith<Instruction step, dag amount> {
  def : AddOffset<(step $dst, $src, (Low12 amount))>;
  def : AddOffset<(step $dst, $src, (High12 amount))>;
  def : AddOffset<(seq (step $dst, $src, (High12 (and amount, -4096))),
                       (step $dst, $dst, (Low12 (and amount, 4095))))>;
}
defm : AddOffsetWith<ADDriX, (node $offset)>;
defm : AddOffsetWith<SUBriX, (ineg $offset)>;
def : AddOffset<(seq (MOVZW W16, (and $offset, 0xffff), 0),
                     (MOVKW W16, W16, (and (srl $offset, 16), 0xffff), 16),
                     (ADDrxX $dst, $src, (SxtwX W16, 0)))>;

multiclass SpillWith<Instruction save, Instruction restore, int scale> {
  foreach mode = [Scaled[scale], Unscaled[scale]] in {
    def : Spill<(save $reg, (mode $base, $offset))>;
    def : Reload<(restore $reg, (mode $base, $offset))>;
  }
}

defm : SpillWith<STRX, LDRX, 3>;
defm : SpillWith<STRD, LDRD, 3>;
defm : SpillWith<STRQ, LDRQ, 4>;
