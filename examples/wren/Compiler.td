// How C uses the instructions. Nothing here speaks of bytes: tdc makes those accesses of words.

def : Pat<(i16 constant:$v), (ADDI R0, $v)>;
def : Pat<(seteq GPR:$a, GPR:$b), (SLTU (XOR $a, $b), 1)>;
def : Pat<(shl GPR:$a, 1), (ADD $a, $a)>;
def : Pat<(shl GPR:$a, 8), (ANDI (SWAP $a), (Number -256))>;
def : Pat<(srl GPR:$a, 8), (ANDI (SWAP $a), (Number 255))>;
def : Pat<(brcond GPR:$a, target:$to), (BNE $a, R0, $to)>;

def : Pat<(call symbol:$to), (CALL (WordOf $to))>;
def : Pat<(call GPR:$to), (CALLR (SHR $to))>;
def : Pat<(ret), (RET)>;

// An access through a pointer first halves that, which drops its lowest bit. The two steps are one
// until the frame is laid out, since the pointer may be `sp`.
def even : SImm<15, 1>;
def Based : Alternative<(ins GPR:$p, even:$n), "$n($p)", [(displace $p, $n)]>;
def : OperandPat<(and GPR:$p, -2), (Based $p, 0)>;
def place : OneOf<[Based]>;

let Sched = Simple, isSelected = false in {
  let Semantics = [(set $d, (load (and $m, -2))), (set AT, (undefined))] in
  def LOAD : Pseudo<(outs GPR:$d), (ins place:$m)>;
  let Semantics = [(store $d, (and $m, -2)), (set AT, (undefined))] in
  def STORE : Pseudo<(outs), (ins GPR:$d, place:$m)>;
}
def : Pat<(i16 (load place:$m)), (LOAD $m)>;
def : Pat<(store GPR:$d, place:$m), (STORE $d, $m)>;
def : Unfold<(LOAD $d, (Based $p, $n)), (seq (SHR AT, $p), (LD $d, AT, (Number (sra $n, 1))))>;
def : Unfold<(STORE $d, (Based $p, $n)), (seq (SHR AT, $p), (ST $d, AT, (Number (sra $n, 1)))),
             [(setne $d, AT.HWEncoding)]>;

// The address is still there from the access before.
def : Peephole<(seq (SHR AT, $p), (ST $d, AT, $v), (SHR AT, $p)),
               (seq (SHR AT, $p), (ST $d, AT, $v)), [(setne $p, AT.HWEncoding)]>;
def : Peephole<(seq (SHR AT, $p), (LD $d, AT, $v), (SHR AT, $p)),
               (seq (SHR AT, $p), (LD $d, AT, $v)),
               [(setne $p, AT.HWEncoding), (setne $d, AT.HWEncoding), (setne $d, $p)]>;

// The linker halves a symbol.
def : Pat<(i16 (load word_symbol:$s)), (LD R0, (WordOf $s))>;
def : Pat<(i16 (load (add GPR:$i, word_symbol:$s))), (LD (SHR $i), (WordOf $s))>;
def : Pat<(store GPR:$d, word_symbol:$s), (ST $d, R0, (WordOf $s))>;
def : Pat<(store GPR:$d, (add GPR:$i, word_symbol:$s)), (ST $d, (SHR $i), (WordOf $s))>;

def : Copy<(ADD $dst, $src, R0)>;
def : AddOffset<(ADDI $dst, $src, (Number $offset))>;
def : Spill<(STORE $reg, (Based $base, $offset))>;
def : Reload<(LOAD $reg, (Based $base, $offset))>;

def : Frame {
  let StackPointer = SP;
  let FramePointer = R12;
  let ReturnAddress = LR;
  let Alignment = 2;
  let Reach = 32766;
  let Scratch = [AT];
  let CallTemporaries = [];
}

def : CallingConv {
  let Arguments = [CCIfByVal<CCAssignToStack<2>>, CCIfArgVarArg<CCAssignToStack<2>>,
                   CCAssignToReg<[R1, R2, R3, R4]>, CCAssignToStack<2>];
  let Results = [CCAssignToReg<[R1, R2, R3, R4]>];
  let CalleeSaved = (add (sequence "R%u", 8, 12), LR);
  let VaList = [VaNextStackArgument<0, i16>];
}
