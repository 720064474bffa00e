// Calls, frames and the convention. Return addresses stay on the CPU's stack, which has room for
// 128 of them, and all else is on the stack that `sp` points to.

def : Pat<(call constant:$to), (JSR $to)>;
def : Pat<(ret), (RTS)>;

let isReturn = true, Uses = [S] in
def TAIL : Plain<0x4c, 3, (ins constant:$to), "jmp $to", [(brind $to)]>, SpecialCase;
def : Pat<(tail_call constant:$to), (TAIL $to)>;

// There is no `jsr` through a pointer.
def : IndirectCalls<Routine<"__call_pointer", "jmp (r19)">, R19>;

def : Copy<(MOVW $dst, $src)>;
def : AddOffset<(ADDWi $dst, $src, (Number $offset))>;
def : Spill<(STW $reg, (Based $base, $offset))>;
def : Reload<(LDW $reg, (Based $base, $offset))>;

def : Copy<(seq (LDAr $src), (STAr $dst))>;
def : Spill<(seq (LDAr $reg), (LDYi (Small $offset)), (STAp $base))>;
def : Reload<(seq (LDYi (Small $offset)), (LDAp $base), (STAr $reg))>;

def : Frame {
  let StackPointer = SP;
  let FramePointer = R30;
  let ReturnStack = S;
  let Alignment = 2;
  let AllocatesAtOnce = true;
  let Reach = 254;
  let ReachesDown = false;
  let Scratch = [R20];
  let CallTemporaries = [];
}

def : CallingConv {
  defvar passing = CCAssignToReg<[R0, R1, R2, R3, R4, R5, R6, R7]>;
  let Arguments = [CCIfByVal<CCAssignToStack<2>>, CCIfArgVarArg<CCAssignToStack<2>>,
                   passing, CCAssignToStack<2>];
  let Results = [passing];
  let CalleeSaved = (sequence "R%u", 21, 30);
  let VaList = [VaNextStackArgument<0, i16>];
}
