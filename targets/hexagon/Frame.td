// The frame, and the code that register allocation needs.

def : Frame {
  let StackPointer = R29;
  let FramePointer = R30;
  let ReturnAddress = R31;
  let RecordsInCallers = true;
  let Alignment = 8;
  let Reach = 63;
  let Scratch = [R28];
  let CallTemporaries = [R14, R15, R28];
  let ExceptionRegisters = [R0, R1];
}

// The frame pointer points at a record of its own last value and the link. The machine scrambles
// that link with the register `framekey`, which is taken to be 0.
defvar FrameRecord = (concat R31, R30);

def ALLOCFRAME : Word<(outs), (ins UImm<11, 3>:$size), "allocframe(#$size)"> {
  let Semantics = [(set $record, (sub R29, 8)),
                   (store FrameRecord, $record),
                   (set R30, $record),
                   (set R29, (sub $record, $size))];
  bits<11> size;
  let Upper = 0xa09d;
  let Lower = {0b000, size};
  let Sched = WriteEnter;
}

defvar SavedRecord = (i64 (load R30));
defvar Deallocate = [(set FrameRecord, SavedRecord), (set R29, (add R30, 8))];
let Lower = 0x1e in {
  let Upper = 0x901e, Sched = WriteLoad in
    def DEALLOCFRAME : Word<(outs), (ins), "deallocframe", Deallocate>;
  let Upper = 0x961e, Sched = WriteLeave, isReturn = true in
    def DEALLOCRETURN : Word<(outs), (ins), "dealloc_return",
                             Deallocate # [(set pc, (high_word SavedRecord))]>;
}

def : Enter<(ALLOCFRAME $size)>;
def : Leave<(DEALLOCFRAME)>;
def : Peephole<(seq (DEALLOCFRAME), (RETURN)), (DEALLOCRETURN)>;

foreach move = [TFR, TFRP, TFRpp] in def : Copy<(move $dst, $src)>;
foreach form = [s16short, Extended] in def : AddOffset<(ADDI $dst, $src, (form $offset))>;

// A predicate goes through the scratch register.
multiclass Spills<Alternative toWord, Alternative fromWord, Alternative toPair,
                  Alternative fromPair> {
  def : Spill<(STOREW $reg, (toWord $base, $offset))>;
  def : Reload<(LOADW $reg, (fromWord $base, $offset))>;
  def : Spill<(seq (TFRrp R28, $reg), (STOREW R28, (toWord $base, $offset)))>;
  def : Reload<(seq (LOADW R28, (fromWord $base, $offset)), (TFRpr $reg, R28))>;
  def : Spill<(STORED $reg, (toPair $base, $offset))>;
  def : Reload<(LOADD $reg, (fromPair $base, $offset))>;
}
defm : Spills<StoreOffset2, LoadOffset2, StoreOffset3, LoadOffset3>;
defm : Spills<StoreFar, LoadFar, StoreFar, LoadFar>;
