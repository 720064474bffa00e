// `adr`, and the narrow load, which count from the program counter.

// Distances forwards, from a multiple of four.
let Signed = false, OriginAlignment = 4 in {
  def words_ahead : BranchTarget<8, 2, 4>;
  def bytes_ahead : BranchTarget<12, 0, 4>;
}
def narrow_literal : Literal<[Word, Address, ThreadOffset], words_ahead>;

class NarrowRelative<string name, bits<5> opcode, Operand type, string rest = "$v">
    : Narrow<name, (outs Low:$d), (ins type:$v), "$d, "#rest, pred> {
  let Inst = {opcode, d{2-0}, v};
}
def tADR : NarrowRelative<"adr", 0b10100, words_ahead>;
let Sched = WriteLoad, mayLoad = true in {
  def tLDRliteral : NarrowRelative<"ldr", 0b01001, narrow_literal>;
  // A number here counts from a rounded address, so it cannot stand for a label.
  def tLDRfromPC : NarrowRelative<"ldr", 0b01001, words8, "[pc, #$v]">, SpecialCase;
}

def t2ADRahead : Core<T32, (outs GPR:$d), (ins bytes_ahead:$v), "adr$p.w\t$d, $v">, SpecialCase {
  bits<12> v;
  let Thumb = {0b11110, v{11}, 0b1000001111, 0, v{10-8}, d, v{7-0}};
}

// In general `adr` is an addition or a subtraction, and a relocation chooses. It starts as a
// subtraction, so its addend cannot be positive. One that is spoils the opcode.
class ArmRelative<bit up, int shift, dag size = !if(up, (sub $s, $p), (sub $p, $s))>
    : InWord<false, 58, UImm<8, shift>, size> {
  bits<4> turns = !and(!div(!sub(32, shift), 2), 15);
  let Had{24-21} = 0b0010;
  let Word{23-22} = {!if(up, 1, v{8}), !eq(up, 0)};
  let Word{11-0} = {turns, v{7-0}};
  let When = [(seteq (and size, !xor(!shl(255, shift), -1)), 0)] #
             !if(up, []<dag>, [(setne size, 0)]);
  let Addend = UpDownImm<8>;
}
def R_ARM_ALU_PC_G0 : ArmRelative<false, 0>;
def : ArmRelative<true, 0>;
foreach shift = !range(24, 0, -2) in foreach up = [true, false] in def : ArmRelative<up, shift>;

defvar FromWord = (sub $s, (and $p, -4));
class ThumbRelative<bit up> : InWord<true, 53, UImm<12>, !if(up, FromWord, (ineg FromWord))> {
  let Had{23-21} = 0b101;
  let Word{26} = v{11};
  let Word{23-21} = {!eq(up, 0), v{12}, !eq(up, 0)};
  let Word{14-12} = v{10-8};
  let Word{7-0} = v{7-0};
  let When = [!if(up, (setge FromWord, 0), (setlt FromWord, 0))];
  let Addend = UpDownImm<12>;
}
def R_ARM_THM_ALU_PREL_11_0 : ThumbRelative<false>;
def : ThumbRelative<true>;

foreach isa = Isas in {
  let Distance = UpDownImm<8, 0, isa.Ahead> in def isa.Prefix#"nearby" : Symbol;
  def isa.Prefix#"ADR" : Core<isa, (outs GPRsp:$d), (ins OperandIn<isa, "nearby">.O:$at),
                              "adr$p"#isa.W#"\t$d, $at"> {
    let Arm = {0b001001001111, d, 0b000000000000};
    let Thumb = {0b11110010101011110000, d, 0b00000000};
    let Relocation = !if(isa.T, R_ARM_THM_ALU_PREL_11_0, R_ARM_ALU_PC_G0);
  }
}
