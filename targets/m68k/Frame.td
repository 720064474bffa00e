// The frame, and the code that register allocation needs.

def : Frame {
  let StackPointer = SP;
  let FramePointer = A6;
  let Alignment = 4;
  let Reach = 32767;
  let Scratch = [A4, A5];
  let ExceptionRegisters = [D0, D1];
}

def register_list : RegisterList<Listed, "/">;

class MoveMultiple<Size size, bit loads, Operand place, string syntax>
    : TwoWords<(outs), (ins register_list:$regs, place:$at), "movem"#size.Suffix#"\t"#syntax> {
  bits<16> regs;
  let Inst = {0b01001, loads, 0b001, size.Field{1}, at, regs};
  let Defs = [];
  let mayLoad = loads;
  let mayStore = !not(loads);
}

foreach size = [Word, Long] in {
  def MOVEMload#size.Letter : MoveMultiple<size, 1, popping, "$at,$regs">;
  def MOVEMstore#size.Letter : MoveMultiple<size, 0, alterable, "$regs,$at">;
  // This one goes downwards, so its list is the other way round.
  def MOVEMpush#size.Letter : MoveMultiple<size, 0, pushing, "$regs,$at"> {
    let Inst{15-0} = regs{0-15};
  }
}

class OnFramePointer<dag operands, string syntax, bits<13> opcode>
    : OneWord<(outs AR:$dst), !con((ins AR:$old), operands), syntax> {
  let Inst = {opcode, dst{2-0}};
  let Constraints = "$dst = $old";
}

// A size is signed, so that `link` can tell which form it needs.
def ShortFrame : ShortImmediate<simm16>;
def short_frame : OneOf<[ShortFrame]>;

let Uses = [SP], Defs = [SP] in {
  let mayStore = true in {
    def PEA : WithAddress<(ins control:$at), "pea\t$at", 0b0100100001>;
    def LINKW : OnFramePointer<(ins short_frame:$size), "link.w\t$dst,$size", 0b0100111001010>;
    let Predicates = [Has68020] in
      def LINKL : OnFramePointer<(ins immediateL:$size), "link.l\t$dst,$size", 0b0100100000001>;
  }
  let mayLoad = true in def UNLK : OnFramePointer<(ins), "unlk\t$dst", 0b0100111001011>;
}

def : Copy<(MOVEL $dst, (AnyRegister $src))>;
def : Copy<(FMOVE $dst, (FloatRegister $src))>;

foreach mode = [AtZero, Displaced, Far] in {
  defvar slot = (mode $base, $offset);
  def : AddOffset<(LEA $dst, (mode $src, $offset))>;
  def : Spill<(STOREL (AnyRegister $reg), slot)>;
  def : Reload<(MOVEL $reg, (MemoryL slot))>;
  def : Spill<(FSTORED $reg, slot)>;
  def : Reload<(FMOVE $reg, (FromDouble slot))>;
  def : Save<(FSTOREX $reg, slot)>;
  def : Restore<(FMOVE $reg, (FromExtended slot))>;
  let Only = FPSR in {
    def : Save<(FMOVEfromControlm (FloatStatus), slot)>;
    def : Restore<(FMOVEtoControl (FloatStatus), (MemoryL slot))>;
  }
  def : SaveMultiple<(MOVEMstoreL $regs, slot)>;
  def : RestoreMultiple<(MOVEMloadL $regs, slot)>;
  def : SaveMultiple<(FMOVEMstore $regs, slot)>;
  def : RestoreMultiple<(FMOVEMload $regs, slot)>;
}
def : AddOffset<(seq (MOVEL $dst, (AnyRegister $src)), (ADDAL $dst, $dst, (ImmediateL $offset)))>;

// Making room and then saving is a push, and restoring and then releasing is a pop.
defvar Top = (AtZero SP, 0);
defvar Adjust = (LEA SP, (Displaced SP, $size));
defvar ListSize = (mul (ctpop $regs), 4);
def : Peephole<(seq Adjust, (MOVEMstoreL $regs, Top)), (MOVEMpushL $regs, (PreDecrement SP)),
               [(seteq (ineg $size), ListSize)]>;
def : Peephole<(seq (MOVEMloadL $regs, Top), Adjust), (MOVEMloadL $regs, (PostIncrement SP)),
               [(seteq $size, ListSize)]>;
def : Peephole<(seq (LEA SP, (Displaced SP, -4)), (STOREL (AnyRegister $r), Top)),
               (STOREL (AnyRegister $r), (PreDecrement SP))>;
def : Peephole<(seq (MOVEL $r, (MemoryL Top)), (LEA SP, (Displaced SP, 4))),
               (MOVEL $r, (MemoryL (PostIncrement SP)))>;

// A short way along an address register.
def : Shorter<(LEA $a, (Displaced $a, $v)), (ADDQL $a, $a, $v)>;
def : Shorter<(LEA $a, (Displaced $a, $v)), (SUBQL $a, $a, (ineg $v))>;
