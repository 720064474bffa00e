// The frame, and the code that register allocation needs.

def : Frame {
  let StackPointer = SP;
  let FramePointer = A6;
  let Alignment = 4;
  let Reach = 32767;
  let Scratch = [A4, A5];
}

def register_list : RegisterList<Listed, "/">;

class MoveMultiple<bit loads, Operand place, string syntax>
    : TwoWords<(outs), (ins register_list:$regs, place:$at), "movem.l\t"#syntax> {
  bits<16> regs;
  let Inst = {0b01001, loads, 0b0011, at, regs};
  let Defs = [];
  let mayLoad = loads;
  let mayStore = !not(loads);
}

def popping : OneOf<!listconcat(ControlModes, [PostIncrement])>;
def pushing : OneOf<[PreDecrement]>;
def MOVEMload : MoveMultiple<1, popping, "$at,$regs">;
def MOVEMstore : MoveMultiple<0, control, "$regs,$at">;
// This one goes downwards, so its list is the other way round.
def MOVEMpush : MoveMultiple<0, pushing, "$regs,$at"> { let Inst{15-0} = regs{0-15}; }

def : Copy<(MOVEL $dst, (AnyRegister $src))>;
def : Copy<(FMOVE $dst, (FloatRegister $src))>;

foreach mode = [Displaced, Far] in {
  defvar slot = (mode $base, $offset);
  def : AddOffset<(LEA $dst, (mode $src, $offset))>;
  def : Spill<(STOREL (AnyRegister $reg), slot)>;
  def : Reload<(MOVEL $reg, (MemoryL slot))>;
  def : Spill<(FSTORED $reg, slot)>;
  def : Reload<(FMOVE $reg, (FromDouble slot))>;
}
def : AddOffset<(seq (MOVEL $dst, (AnyRegister $src)), (ADD $dst, $dst, (ImmediateL $offset)))>;

def : Save<(FSTOREX $reg, (Displaced $base, $offset))>;
def : Restore<(FMOVE $reg, (FromExtended (Displaced $base, $offset)))>;
def : SaveMultiple<(MOVEMstore $regs, (Displaced $base, $offset))>;
def : RestoreMultiple<(MOVEMload $regs, (Displaced $base, $offset))>;

// Making room and then saving is a push, and restoring and then releasing is a pop.
defvar Top = (Displaced SP, 0);
defvar Adjust = (LEA SP, (Displaced SP, $size));
defvar ListSize = (mul (ctpop $regs), 4);
def : Peephole<(seq Adjust, (MOVEMstore $regs, Top)), (MOVEMpush $regs, (PreDecrement SP)),
               [(seteq (ineg $size), ListSize)]>;
def : Peephole<(seq (MOVEMload $regs, Top), Adjust), (MOVEMload $regs, (PostIncrement SP)),
               [(seteq $size, ListSize)]>;
def : Peephole<(seq (LEA SP, (Displaced SP, -4)), (STOREL (AnyRegister $r), Top)),
               (STOREL (AnyRegister $r), (PreDecrement SP))>;
def : Peephole<(seq (MOVEL $r, (MemoryL Top)), (LEA SP, (Displaced SP, 4))),
               (MOVEL $r, (MemoryL (PostIncrement SP)))>;
