// Frames. The stack pointer is a pair of ports, so Y holds a copy of it.

def : Frame {
  let StackPointer = SP;
  let StackPointerBias = 1;
  let ReturnStack = SP;
  let FramePointer = Y;
  let IsBased = true;
  let Alignment = 1;
  let Reach = 0x7fff;
  let Scratch = [R0];
  let CallTemporaries = [];
}

// An interrupt must not find half of a new value. None comes right after they are allowed again.
def GETSP : Macro<2, (outs Pair:$d), (ins Stack:$sp), [(set $d, $sp)], []>;
def SETSP : Macro<5, (outs Stack:$sp), (ins Pair:$a), [(set $sp, $a), (set IF, IF)], WithR0>;
def : Unfold<(GETSP $d, SP), (seq (IN (lo $d), 0x3d), (IN (hi $d), 0x3e))>;
def : Unfold<(SETSP SP, $a),
             (seq (IN R0, 0x3f), (CLI), (OUT (hi $a), 0x3e), (OUT R0, 0x3f), (OUT (lo $a), 0x3d))>;

def : Copy<(MOV $dst, $src)>;
def : Copy<(MOVW $dst, $src)>;
def : Copy<(GETSP $dst, $src)>;
def : Copy<(SETSP $dst, $src)>;

// A lower pair takes no constant, so it gets the sum from an upper one.
def : AddOffset<(STEP $dst, $src, $offset)>;
def : AddOffset<(seq (MOVW $dst, $src), (STEP $dst, $dst, $offset))>;
def : AddOffset<(seq (STEP $src, $src, $offset), (MOVW $dst, $src),
                     (STEP $src, $src, (negated $offset)))>;
def : AddOffset<(seq (GETSP $dst, $src), (STEP $dst, $dst, $offset))>;
def ADDLOW : Macro<6, (outs Pair:$d), (ins Tied<Pair>:$a, word:$v),
                   [(set $d, (add $a, $v))], WithR0>;
def : Unfold<(ADDLOW $d, $d, $v),
             (seq (MOV R0, R31), (LDI R31, (low_byte $v)), (ADD (lo $d), (lo $d), R31),
                  (LDI R31, (high_byte $v)), (ADC (hi $d), (hi $d), R31), (MOV R31, R0)),
             [(setne $d, 30)]>;
def : AddOffset<(seq (GETSP $dst, $src), (ADDLOW $dst, $dst, $offset))>;

defvar Slot = (Based $base, $offset);
def : Spill<(STORE $reg, Slot)>;
def : Spill<(STOREW $reg, Slot)>;
def : Reload<(LOAD $reg, Slot)>;
def : Reload<(LOADW $reg, Slot)>;

def : Push<(PUSH $regs)>;
def : Push<(seq (PUSH (hi $regs)), (PUSH (lo $regs)))>;
def : Pop<(POP $regs)>;
def : Pop<(seq (POP (lo $regs)), (POP (hi $regs)))>;
def : Nothing<(NOP)>;

// A call pushes the low byte of its return address first.
def : AssemblyIntrinsic<"strip.return",
                        "mov r0, ${0:A}\nmov ${0:A}, ${0:B}\nmov ${0:B}, r0", "=r,0">;
