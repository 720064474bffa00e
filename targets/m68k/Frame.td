// The frame, and the code that register allocation needs.

def : Frame {
  let StackPointer = SP;
  let FramePointer = A6;
  let Alignment = 4;
  let Reach = 32767;
  let Scratch = [A4, A5];
  let CallTemporaries = [];
  let ExceptionRegisters = [D0, D1];
}

def register_list : RegisterList<Listed, "/">;

class MoveMultiple<Size size, bit loads, Operand place, string syntax>
    : TwoWords<(outs), (ins register_list:$regs, place:$at), "movem"#size.Suffix#"\t"#syntax> {
  bits<16> regs;
  let Inst = {0b01001, loads, 0b001, size.Field{1}, at, regs};
  // Words are extended to fill their registers. A base that is stepped is not loaded, and from the
  // 68020 on, it is stored as it is after one step.
  let Semantics = [
    (set $bytes, (mul (ctpop $regs), size.Bytes)),
    (set $start, (with_size $bytes, $at)),
    (each $regs, $r, $i,
          (set $slot, (add $start, (mul $i, size.Bytes))),
          (set $is_base, (with_size $bytes, (steps $at, $r))),
          (set $stored, (select (and $is_base, Has68020), (sub $r, size.Bytes), $r)),
          !if(loads, (when (not $is_base), (set $r, (sext (size.Type (load $slot))))),
                     (store (size.Type $stored), $slot)))];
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
    : OneWord<(outs AR:$dst), !con((ins Tied<AR>:$old), operands), syntax> {
  let Inst = {opcode, dst{2-0}};
}

class Link<Size size, Operand range, bits<13> opcode>
    : OnFramePointer<(ins range:$size), "link"#size.Suffix#"\t$dst,$size", opcode> {
  let Semantics = [(set $top, (sub SP, 4)),
                   (store $old, $top),
                   (set $dst, $top),
                   (set SP, (add $top, (sext (size.Type $size))))];
}

// A size is signed, so that `link` can tell which form it needs.
def ShortFrame : ShortImmediate<simm16>;
def short_frame : OneOf<[ShortFrame]>;

let Semantics = [(store (i32 $at), (sub SP, 4)), (set SP, (sub SP, 4))] in
  def PEA : WithAddress<(ins control:$at), "pea\t$at", 0b0100100001>;
def LINKW : Link<Word, short_frame, 0b0100111001010>;
let Predicates = [Has68020] in def LINKL : Link<Long, immediateL, 0b0100100000001>;
let Uses = [SP], Semantics = [(set SP, (add $old, 4)), (set $dst, (load $old))] in
  def UNLK : OnFramePointer<(ins), "unlk\t$dst", 0b0100111001011>;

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
def : AddOffset<(ADDAL $dst, $src, (ImmediateL $offset))>;
def : AddOffset<(seq (MOVEL $dst, (AnyRegister $src)), (ADDAL $dst, $dst, (ImmediateL $offset)))>;

defvar Down = (PreDecrement SP);
defvar Up = (PostIncrement SP);
def : Push<(STOREL (AnyRegister $regs), Down)>;
def : Pop<(MOVEL $regs, (MemoryL Up))>;
foreach push = [MOVEMpushL, FMOVEMpush] in def : Push<(push $regs, Down)>;
foreach pop = [MOVEMloadL, FMOVEMload] in def : Pop<(pop $regs, Up)>;
let Only = FPSR in {
  def : Push<(FMOVEfromControlm (FloatStatus), Down)>;
  def : Pop<(FMOVEtoControl (FloatStatus), (MemoryL Up))>;
}

// Arguments.
multiclass Pushed<int bytes, dag below, dag pushed> {
  def : Pushing<(seq below, (LEA SP, (Displaced SP, !sub(0, bytes)))), pushed>;
}
defm : Pushed<4, (STOREL $src, (Displaced SP, -4)), (STOREL $src, Down)>;
defm : Pushed<2, (STOREW $src, (Displaced SP, -2)), (STOREW $src, Down)>;
defm : Pushed<4, (CLRmL (Displaced SP, -4)), (CLRmL Down)>;
defm : Pushed<4, (FSTORES $r, (Displaced SP, -4)), (FSTORES $r, Down)>;
defm : Pushed<8, (FSTORED $r, (Displaced SP, -8)), (FSTORED $r, Down)>;
let AltersFlags = true in {
  def : Peephole<(seq (LEA $t, $at), (STOREL (AnyRegister $t), Down)), (PEA $at)>;
  def : Peephole<(seq (MOVEQ $t, $v), (STOREL (AnyRegister $t), Down)), (PEA (ShortNumber $v))>;
  def : Shorter<(STOREL (ImmediateL $v), Down), (PEA (ShortNumber $v))>;
}
// They are dropped together with the frame.
def : Peephole<(seq (LEA SP, (Displaced SP, $a)), (LEA SP, (Displaced SP, $b))),
               (LEA SP, (Displaced SP, (add $a, $b)))>;

// A short way along an address register.
def : Shorter<(LEA $a, (Displaced $a, $v)), (ADDQL $a, $a, $v)>;
def : Shorter<(LEA $a, (Displaced $a, $v)), (SUBQL $a, $a, (ineg $v))>;
