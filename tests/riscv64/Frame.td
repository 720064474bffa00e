// The frame, and the code that register allocation needs.

def : Frame {
  let StackPointer = SP;
  let FramePointer = S0;
  let FramePointerBias = 16;
  let ReturnAddress = RA;
  let AllocatesAtOnce = true;
  let Alignment = 16;
  let Reach = 2047;
  let Scratch = [T6];
  let CallTemporaries = [T1];
  let ExceptionRegisters = [A0, A1];
}

def : Copy<(ADDI $dst, $src, 0)>;
def : Copy<(FSGNJD $dst, $src, $src)>;
def : Copy<(FSGNJS $dst, $src, $src)>;

def : AddOffset<(ADDI $dst, $src, $offset)>;
// Two steps, each of which leaves the stack pointer aligned.
foreach first = [2032, -2048] in
  def : AddOffset<(seq (ADDI $dst, $src, first), (ADDI $dst, $dst, (sub $offset, first)))>;
def : AddOffset<(seq (LUI T6, (upper_field $offset)),
                     (ADDIW T6, T6, (lower_part $offset)),
                     (ADD $dst, $src, T6))>;

multiclass Spills<Store put, Load get> {
  def : Spill<(put $reg, (Offset $base, $offset))>;
  def : Reload<(get $reg, (Offset $base, $offset))>;
}
defm : Spills<SD, LD>;
defm : Spills<FSD, FLD>;
defm : Spills<FSW, FLW>;

let Only = FCSR in {
  def : Save<(seq (CSRRS T6, (Csr 3), ZERO), (SD T6, (Offset $base, $offset)))>;
  def : Restore<(seq (LD T6, (Offset $base, $offset)), (CSRRW ZERO, (Csr 3), T6))>;
}
def : Nothing<(ADDI ZERO, ZERO, 0)>;
