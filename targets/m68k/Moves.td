// Moves, and changes of width. Only `i32` lives in registers, so a narrow move into one is a write
// to part of it, and has the old value as a tied operand.

// A destination's register and mode fields are the other way round from a source's.
class MoveToRegister<Size size, RegisterClass rc, dag kept, list<dag> pattern = []>
    : OneWord<(outs rc:$dst), !con(kept, (ins size.Source:$src)), "move"#size.Suffix#"\t$src,$dst",
              pattern> {
  let Inst = {0b00, size.MoveField{1-0}, dst{2-0}, 0b00, dst{3}, src};
  let Constraints = !if(!empty(kept), "", "$dst = $old");
  let mayLoad = true;
}

def MOVEL : MoveToRegister<Long, XR, (ins), [(set $dst, $src)]>;
def MOVEintoB : MoveToRegister<Byte, DR, (ins DR:$old)>;
def MOVEintoW : MoveToRegister<Word, DR, (ins DR:$old)>;
// For a move that a branch may skip.
def MOVEintoL : MoveToRegister<Long, XR, (ins XR:$old)>;

def MOVEQ : OneWord<(outs DR:$dst), (ins simm8:$v), "moveq\t#$v,$dst", [(set $dst, $v)]> {
  bits<8> v;
  let Inst = {0b0111, dst{2-0}, 0, v};
}

foreach size = Sizes in {
  def CLR#size.Letter : OneWord<(outs), (ins address:$at), "clr"#size.Suffix#"\t$at"> {
    let Inst = {0b01000010, size.Field{1-0}, at};
    let mayStore = true;
  }
  // The 68000 reads the operand of `clr` first, which a device would notice.
  let Predicates = [Has68010] in
    def : Pat<(size.Store (i32 0), address:$at), (Of<"CLR", size>.I $at)>;

  def STORE#size.Letter : OneWord<(outs), (ins size.Source:$src, address:$at),
                                  "move"#size.Suffix#"\t$src,$at", [(size.Store (i32 $src), $at)]> {
    let Inst = {0b00, size.MoveField{1-0}, at{2-0}, at{5-3}, src};
  }
}

class OnRegister<string syntax, bits<13> opcode, list<dag> pattern = []>
    : OneWord<(outs DR:$dst), (ins DR:$old), syntax#"$dst", pattern> {
  let Inst = {opcode, dst{2-0}};
  let Constraints = "$dst = $old";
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
def : Pat<(zextloadi8 address:$at), (MOVEintoB (MOVEQ 0), (MemoryB $at))>;
def : Pat<(zextloadi16 address:$at), (MOVEintoW (MOVEQ 0), (MemoryW $at))>;
def : Pat<(i32 (sextloadi8 address:$at)), (EXTB LoadedByte)>;
def : Pat<(i32 (sextloadi8 address:$at)), (EXTL (EXTW LoadedByte))>;
def : Pat<(i32 (sextloadi16 address:$at)), (EXTL LoadedWord)>;

let Defs = []<Register> in def LEA : OneWord<(outs AR:$dst), (ins control:$at), "lea\t$at,$dst"> {
  let Inst = {0b0100, dst{2-0}, 0b111, at};
}
// Only where it saves an instruction, since it draws its operands into address registers.
def : Pat<(add AR:$base, ScaledIndex), (LEA (Scaled $base, $index, (shl 1, $by), 0))>;
def : Pat<(add symbol:$table, ScaledIndex), (LEA (InTable $table, $index, (shl 1, $by)))>;

def : Libcall<thread_pointer, i32, i32, "__m68k_read_tp">;
