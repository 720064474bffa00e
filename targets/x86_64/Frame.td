// The frame, and the code that register allocation needs.

def : Frame {
  let StackPointer = RSP;
  let FramePointer = RBP;
  let Alignment = 16;
  let Reach = 0x7fffffff;
  let RedZone = 128;
  let Scratch = [R11];
  let CallTemporaries = [];
  let ExceptionRegisters = [RAX, RDX];
}

let TripleParts = ["linux"] in def OnLinux : Feature<"linux">;
def : ThreadGuard<40>, Requires<[OnLinux]>;

// These have 64 bits without REX's bit for that.
def push : PatFrag<(ops node:$x), (seq (store (i64 $x), (sub RSP, 8)), (set RSP, (sub RSP, 8)))>;
let Sched = WriteStore in {
  let Semantics = [(push $rm)] in
  def PUSH : InOpcode<Long, 0x50, (outs), (ins GR64:$rm), "push$[q]\t$rm">;
  let reg = 6, Semantics = [(push (load $rm))] in
  def PUSHm : Indirect<Long, 0xff, (outs), (ins address:$rm), "push$[q]\t$rm">;
  let Immediate = Quad.Shortened, Semantics = [(push $imm)] in
  def PUSHi : Plain<Long, 0x68, (outs), (ins Quad.Constant:$imm), "push$[q]\t$imm"> {
    let opcode{1} = imm{32};
  }
}
let Sched = WriteLoad in {
  let Semantics = [(set RSP, (add RSP, 8)), (set $rm, (load RSP))] in
  def POP : InOpcode<Long, 0x58, (outs GR64:$rm), (ins), "pop$[q]\t$rm">;
  def LEAVE : Bare<0xc9, "leave$[q]", [(set RSP, (add RBP, 8)), (set RBP, (load RBP))]>;
}

defvar Slot = (Based $base, $offset);
def : Copy<(MOVQr $dst, $src)>;
def : Spill<(STOREQ $reg, Slot)>;
def : Reload<(MOVQm $reg, Slot)>;
def : Copy<(MOVAPSr $dst, $src)>;
def : Spill<(MOVUPSstore $reg, Slot)>;
def : Reload<(MOVUPSm $reg, Slot)>;
def : Copy<(FCOPY $dst, $src)>;
def : Spill<(FSTORET $reg, Slot)>;
def : Reload<(FLOADT $reg, Slot)>;
def : Vacate<(FFREE $reg)>;
def : AddOffset<(LEAQ $dst, (Based $src, $offset))>;
def : Push<(PUSH $regs)>;
def : Pop<(POP $regs)>;
def : CallTarget<(ENDBR64)>;
def : JumpTarget<(ENDBR64)>;
def : Nothing<(NOP)>;

def : Shorter<(LEAQ $to, (Based $from, 0)), (MOVQr $to, $from)>;
def : Shorter<(LEAQ RSP, (Based RSP, $v)), (SUBQir RSP, RSP, (NumberQ (ineg $v))), [(setlt $v, 0)]>;
def : Shorter<(LEAQ RSP, (Based RSP, $v)), (ADDQir RSP, RSP, (NumberQ $v))>;
