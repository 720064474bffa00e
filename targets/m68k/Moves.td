// Moves, and changes of width. Only `i32` lives in registers, so a narrow move into one is a write
// to part of it, and has the old value as a tied operand.

// A destination's register and mode fields are the other way round from a source's.
class MoveToRegister<Size size, RegisterClass rc, dag kept, list<dag> pattern = [],
                     Operand source = size.Source>
    : OneWord<(outs rc:$dst), !con(kept, (ins source:$src)),
              !if(!eq(rc, AR), "movea", "move")#size.Suffix#"\t$src,$dst", pattern> {
  let Inst = {0b00, size.MoveField{1-0}, dst{2-0}, 0b00, dst{3}, src};
  let Constraints = !if(!empty(kept), "", "$dst = $old");
  let mayLoad = true;
}

def MOVEL : MoveToRegister<Long, XR, (ins), [(set $dst, $src)]>;
def MOVEintoB : MoveToRegister<Byte, DR, (ins DR:$old)>;
def MOVEintoW : MoveToRegister<Word, DR, (ins DR:$old)>;
// For a move that a branch may skip.
def MOVEintoL : MoveToRegister<Long, XR, (ins XR:$old), [], variableL>;
// A word is extended to fill an address register.
let Defs = []<Register> in def MOVEAW : MoveToRegister<Word, AR, (ins)>;

def MOVEQ : OneWord<(outs DR:$dst), (ins simm8:$v), "moveq\t#$v,$dst", [(set $dst, $v)]> {
  bits<8> v;
  let Inst = {0b0111, dst{2-0}, 0, v};
}
def : Shorter<(MOVEL $r, (ImmediateL $v)), (MOVEQ $r, $v)>;
def : Shorter<(MOVEL $r, (ImmediateL $v)), (MOVEAW $r, (ImmediateW $v))>;

foreach size = Sizes in {
  def CLR#size.Letter : ChangesRegister<"clr"#size.Suffix#"\t", (ins)>, Sized<0x42, size>;
  let mayLoad = false in
    def CLRm#size.Letter : ChangesMemory<"clr"#size.Suffix#"\t", (ins)>, Sized<0x42, size>;
  // The 68000 reads the operand of `clr` first, which a device would notice.
  let Predicates = [Has68010] in
    def : Pat<(size.Store (i32 0), address:$at), (Of<"CLRm", size>.I $at)>;

  def STORE#size.Letter : OneWord<(outs), (ins size.Source:$src, address:$at),
                                  "move"#size.Suffix#"\t$src,$at", [(size.Store (i32 $src), $at)]> {
    let Inst = {0b00, size.MoveField{1-0}, at{2-0}, at{5-3}, src};
  }
}

def sext8 : SExtInReg<i32, 8>;
def sext16 : SExtInReg<i32, 16>;
def EXTW : OnRegister<"ext.w\t", 0b0100100010000>;
def EXTL : OnRegister<"ext.l\t", 0b0100100011000, [(set $dst, (sext16 $old))]>;
let Predicates = [Has68020] in
  def EXTB : OnRegister<"extb.l\t", 0b0100100111000, [(set $dst, (sext8 $old))]>;
def : Pat<(sext8 DR:$x), (EXTL (EXTW $x))>;

defvar LoadedByte = (MOVEintoB IMPLICIT_DEF, (MemoryB $at));
defvar LoadedWord = (MOVEintoW IMPLICIT_DEF, (MemoryW $at));
def : Pat<(extloadi8 address:$at), LoadedByte>;
def : Pat<(extloadi16 address:$at), LoadedWord>;
def : Pat<(zextloadi8 address:$at), (MOVEintoB 0, (MemoryB $at))>;
def : Pat<(zextloadi16 address:$at), (MOVEintoW 0, (MemoryW $at))>;
def : Pat<(i32 (sextloadi8 address:$at)), (EXTB LoadedByte)>;
def : Pat<(i32 (sextloadi8 address:$at)), (EXTL (EXTW LoadedByte))>;
def : Pat<(i32 (sextloadi16 address:$at)), (EXTL LoadedWord)>;

let Defs = []<Register> in def LEA : OneWord<(outs AR:$dst), (ins control:$at), "lea\t$at,$dst"> {
  let Inst = {0b0100, dst{2-0}, 0b111, at};
}
// Only where it saves an instruction, since it draws its operands into address registers.
def : Pat<(add AR:$base, ScaledIndex), (LEA (Indexed $base, AsScaled, 0))>;
def : Pat<(add symbol:$table, ScaledIndex), (LEA (InTable Table, AsScaled))>;

class Exchange<RegisterClass first, RegisterClass second, bits<5> opmode>
    : OneWord<(outs first:$dst, second:$dst2), (ins first:$old, second:$old2), "exg\t$dst,$dst2"> {
  bits<3> dst2;
  let Inst = {0b1100, dst{2-0}, 1, opmode, dst2};
  let Constraints = "$dst = $old, $dst2 = $old2";
}

// Every other byte of memory, for a device with a narrow bus.
class MovePeripheral<Size size, bit stores, dag results, dag operands, string syntax>
    : TwoWords<results, !con(operands, (ins AR:$base, simm16:$offset)),
               "movep"#size.Suffix#"\t"#syntax> {
  bits<3> base;
  bits<16> offset;
  let Inst = {0b0000, dst{2-0}, 1, stores, size.Field{1}, 0b001, base, offset};
  let mayLoad = !not(stores);
  let mayStore = stores;
}

let Defs = []<Register> in {
  def EXGdata : Exchange<DR, DR, 0b01000>;
  def EXGaddress : Exchange<AR, AR, 0b01001>;
  def EXGmixed : Exchange<DR, AR, 0b10001>;

  foreach size = [Word, Long] in {
    let Constraints = "$dst = $old" in def MOVEPload#size.Letter
        : MovePeripheral<size, 0, (outs DR:$dst), (ins DR:$old), "$offset($base),$dst">;
    def MOVEPstore#size.Letter
        : MovePeripheral<size, 1, (outs), (ins DR:$dst), "$dst,$offset($base)">;
  }

  // One aligned line of the cache.
  def MOVE16 : TwoWords<(outs), (ins AR:$from, AR:$dst), "move16\t($from)+,($dst)+"> {
    bits<3> from;
    let Inst = {0b1111011000100, from, 1, dst{2-0}, 0b000000000000};
    let Constraints = "@update $from, @update $dst";
    let Predicates = [Has68040];
    let mayLoad = true;
    let mayStore = true;
  }
}

def : Libcall<thread_pointer, i32, i32, "__m68k_read_tp">;
