// `adr`, and the narrow load, which count from the program counter.

// Distances forwards, from a multiple of four.
let Signed = false, OriginAlignment = 4 in {
  def words_ahead : BranchTarget<8, 2, 4>;
  def bytes_ahead : BranchTarget<12, 0, 4>;
}
def narrow_literal : Literal<[Word, Address, ThreadOffset], words_ahead>;

class NarrowRelative<string name, bits<5> opcode, Operand type, string rest = "$v">
    : Narrow<name, (outs Low:$d), (ins type:$v), "$d, "#rest, pred> {
  bits<8> v;
  let Inst = {opcode, d{2-0}, v};
}
let Semantics = [(set $d, $v)] in def tADR : NarrowRelative<"adr", 0b10100, words_ahead>;
let Sched = WriteLoad in {
  let Semantics = [(set $d, (load $v))], Cost = 3 in
    def tLDRliteral : NarrowRelative<"ldr", 0b01001, narrow_literal>;
  // A number here counts from a rounded address, so it cannot stand for a label.
  let Semantics = [(set $d, (load (add (as_base PC), $v)))] in
    def tLDRfromPC : NarrowRelative<"ldr", 0b01001, words8, "[pc, #$v]">, SpecialCase;
}

def t2ADRahead : Core<T32, (outs GPR:$d), (ins bytes_ahead:$v), "adr$p.w\t$d, $v">, SpecialCase {
  bits<12> v;
  let Thumb = {0b11110, v{11}, 0b1000001111, 0, v{10-8}, d, v{7-0}};
  let Semantics = [(set $d, $v)];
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

let Distance = UpDownImm<8, 0, 8> in def nearby : Symbol;
let Distance = UpDownImm<8, 0, 4> in def t2nearby : Symbol;

class NearAddress<Isa isa, Symbol place>
    : Core<isa, (outs GPRsp:$d), (ins place:$at), "adr$p"#isa.W#"\t$d, $at"> {
  let Arm = {0b001001001111, d, 0b000000000000};
  let Thumb = {0b11110010101011110000, d, 0b00000000};
  let Semantics = [(set $d, $at)];
}
let Relocation = R_ARM_ALU_PC_G0 in def ADR : NearAddress<A32, nearby>;
let Relocation = R_ARM_THM_ALU_PREL_11_0 in def t2ADR : NearAddress<T32, t2nearby>;

class Ahead<int width, int shift> : BranchTarget<width, shift, 8> { let Signed = false; }
class Behind<int width, int shift> : BranchTarget<!add(width, 1), shift, 8> { let UpDown = true; }

// `adrl` is two instructions, each of which adds or subtracts one byte of the distance. Those that
// go down take only distances whose direction bit is clear.
class LongAddress<bit up, int bytes, int shift>
    : Instruction<(outs GPR:$d),
                  (ins !if(up, Ahead<!mul(bytes, 8), shift>, Behind<!mul(bytes, 8), shift>):$v,
                       pred:$p),
                  "adrl$p\t$d, $v">, SpecialCase {
  bits<4> p;
  bits<4> d;
  bits<17> v;
  bits<2> Operation = !if(up, 0b10, !if(!eq(bytes, 1), {v{8}, 1}, {v{16}, 1}));
  bits<12> Head = {p, 0b0010, Operation, 0b00};
  bits<8> Rotations = !if(shift, 0xbf, 0xc0);
  bits<32> First = {Head, 0b1111, d, Rotations{3-0}, v{7-0}};
  bits<32> Further = {Head, d, d, Rotations{7-4}, v{15-8}};
  bits<32> Nothing = 0xe1a00000;
  bits<32> Second = !if(!eq(bytes, 1), Nothing, Further);
  bits<64> Inst = {Second, First};
  let Valid = !if(up, []<dag>, [(setlt $v, 8)]);
  let Predicates = A32.Needs;
  let Sched = WriteALU;
  let isAsmParserOnly = true;
  let isSelected = false;
  let Semantics = [(set $d, $v)];
}
foreach up = [true, false] in def : LongAddress<up, 1, 0>;
foreach shift = [0, 2] in
  foreach up = [true, false] in def : LongAddress<up, 2, shift>;
def : Shorter<(t2LDRliteral $d, $at), (tLDRliteral $d, $at)>;
