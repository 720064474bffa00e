// The frame, and the code that register allocation needs.

def : Frame {
  let StackPointer = SP;
  let FramePointer = FP;
  let ReturnAddress = RA;
  let AllocatesAtOnce = true;
  let Alignment = 8;
  let Reach = 32767;
  let HomeArea = 16;
  let Scratch = [AT];
  let CallTemporaries = [AT, T9];
  let ExceptionRegisters = [A0, A1];
}

def : Copy<(OR $dst, $src, ZERO)>;
def : Copy<(MOV_S $dst, $src)>;
def : Copy<(MOV_D $dst, $src)>;

def : AddOffset<(ADDIU $dst, $src, $offset)>;
def : AddOffset<(seq (LUI AT, (upper_half $offset)),
                     (ADDIU AT, AT, (lower_half $offset)),
                     (ADDU $dst, $src, AT))>;

multiclass Spills<Store put, Load get> {
  def : Spill<(put $reg, (Offset $base, $offset))>;
  def : Reload<(get $reg, (Offset $base, $offset))>;
}
defm : Spills<SW, LW>;
defm : Spills<SWC1, LWC1>;
defm : Spills<SDC1, LDC1>;

def : Nothing<(NOP)>;
