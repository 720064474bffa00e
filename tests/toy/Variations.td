// What the tests add to the tutorial's CPU. A macro chooses each part.

#ifdef DELAY_SLOTS
def : Nothing<(ADD R0, R0, R0)>;
#endif

#ifdef PSEUDOS
// Twice a sum, without a register for the sum.
def TWICE : Pseudo<(outs GPR:$d), (ins GPR:$a, GPR:$b), [(set $d, (shl (add $a, $b), 1))]> {
  let Sched = Simple;
}
def : Unfold<(TWICE $d, $a, $b), (seq (ADD $d, $a, $b), (ADD $d, $d, $d))>;

def MOVE : Pseudo<(outs GPR:$d), (ins GPR:$a)> {
  let Sched = Simple;
  let Semantics = [(set $d, $a)];
  let isSelected = false;
}
def : Unfold<(MOVE $a, $a), (seq)>;
def : Unfold<(MOVE $d, $a), (ADD $d, $a, R0)>;
def : Peephole<(seq (ADD $d, $a, R0), (ADD $a, $d, R0)), (ADD $d, $a, R0), [(node $d)]>;
#endif

#ifdef MEMORY_XOR
let b = 2 in
def XORM : Word<13, (outs), (ins GPR:$d, place:$a), "xorm $d, $a", [(store (xor (load $a), $d), $a)]>;
#endif

#ifdef WINDOWS
// The caller's `r1` to `r4` become `r8` to `r11`, and its `lr` becomes `r12`. What those held goes
// on the stack.
defvar Moved = [[R1, R8], [R2, R9], [R3, R10], [R4, R11], [LR, R12]];
defvar Kept = [R8, R9, R10, R11, R12, R13];
let a = 0 in {
  let Semantics = !foreach(i, !range(6), (store Kept[i], (add SP, !sub(!mul(i, 2), 12))))
                # !foreach(pair, Moved, (set pair[1], pair[0])) # [(set SP, (add SP, -12))] in
  def SAVE : Control<6, (ins), "save">;
  let Semantics = !foreach(i, !range(6), (set Kept[i], (load (add SP, !mul(i, 2)))))
                # !foreach(pair, Moved, (set pair[0], pair[1])) # [(set SP, (add SP, 12))] in
  def RESTORE : Control<7, (ins), "restore">;
}
let Entry = (SAVE), EntryBytes = 12, Return = (seq (RESTORE), (RET)),
    Outer = [R1, R2, R3, R4, LR], Inner = [R8, R9, R10, R11, R12] in
def : CallingConv {
  let Arguments = [CCIfByVal<CCAssignToStack<2>>, CCIfArgVarArg<CCAssignToStack<2>>,
                   CCAssignToReg<[R1, R2, R3, R4]>, CCAssignToStack<2>];
  let Results = [CCAssignToReg<[R1, R2, R3, R4]>];
  let CalleeSaved = (add (sequence "R%u", 8, 13));
  let VaList = [VaNextStackArgument<0, i16>];
}
#endif
