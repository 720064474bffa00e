// The frame, and the code that register allocation needs.

def : Frame {
  let StackPointer = R29;
  let FramePointer = R30;
  let ReturnAddress = R31;
  let RecordsInCallers = true;
  let Alignment = 8;
  let Reach = 63;
  let Scratch = [R28];
  let ExceptionRegisters = [R0, R1];
}

def ALLOCFRAME : Word<(outs), (ins UImm<11, 3>:$size), "allocframe(#$size)"> {
  bits<11> size;
  let Upper = 0xa09d;
  let Lower = {0b000, size};
  let Defs = [R29, R30];
  let Uses = [R29, R30, R31];
  let mayStore = true;
  let Sched = WriteEnter;
}

let Lower = 0x1e, Defs = [R29, R30, R31], Uses = [R30], mayLoad = true in {
  let Upper = 0x901e, Sched = WriteLoad in def DEALLOCFRAME : Word<(outs), (ins), "deallocframe">;
  let Upper = 0x961e, Sched = WriteLeave, isReturn = true in
    def DEALLOCRETURN : Word<(outs), (ins), "dealloc_return">;
}

def : Enter<(ALLOCFRAME $size)>;
def : Leave<(DEALLOCFRAME)>;
def : Peephole<(seq (DEALLOCFRAME), (RETURN)), (DEALLOCRETURN)>;

foreach move = [TFR, TFRP, TFRpp] in def : Copy<(move $dst, $src)>;
foreach form = [s16short, Extended] in def : AddOffset<(ADDI $dst, $src, (form $offset))>;

foreach isFar = [false, true] in {
  defvar to = (ModeOf<"Store", !if(isFar, "Far", "Offset2")>.A $base, $offset);
  defvar from = (ModeOf<"Load", !if(isFar, "Far", "Offset2")>.A $base, $offset);
  def : Spill<(STOREW $reg, to)>;
  def : Reload<(LOADW $reg, from)>;
  def : Spill<(seq (TFRrp R28, $reg), (STOREW R28, to))>;
  def : Reload<(seq (LOADW R28, from), (TFRpr $reg, R28))>;
  def : Spill<(STORED $reg, (ModeOf<"Store", !if(isFar, "Far", "Offset3")>.A $base, $offset))>;
  def : Reload<(LOADD $reg, (ModeOf<"Load", !if(isFar, "Far", "Offset3")>.A $base, $offset))>;
}
