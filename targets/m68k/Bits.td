// Shifts, rotates, single bits and bit fields.

// `kind` is the type of shift and its direction.
class ShiftBy<string name, bits<3> kind, Size size, Operand count, list<SDNode> ops>
    : OneWord<(outs DR:$dst), (ins DR:$old, count:$by),
              name#size.Suffix#!if(!eq(count, quick), "\t#", "\t")#"$by,$dst",
              !if(!eq(size, Long), !foreach(op, ops, (set $dst, (op $old, $by))), []<dag>)> {
  bits<3> by;
  bit inRegister = !ne(count, quick);
  let Inst = {0b1110, by, kind{0}, size.Field{1-0}, inRegister, kind{2-1}, dst{2-0}};
  let Constraints = "$dst = $old";
}

// A count in a register is taken modulo 64. In memory, a word moves by one bit.
multiclass Shift<string name, bits<3> kind, list<SDNode> ops = []> {
  foreach size = Sizes in {
    def NAME#size.Letter#"i" : ShiftBy<name, kind, size, quick, ops>;
    def NAME#size.Letter#"r" : ShiftBy<name, kind, size, DR, ops>;
  }
  def m : ChangesMemory<name#".w\t", (ins)>, Opcode<{0b11100, kind, 0b11}>;
}

defm ASR : Shift<"asr", 0b000, [sra]>;
defm LSR : Shift<"lsr", 0b010, [srl]>;
defm LSL : Shift<"lsl", 0b011, [shl]>;
defm ASL : Shift<"asl", 0b001, [shl]>;
defm ROR : Shift<"ror", 0b110, [rotr]>;
defm ROL : Shift<"rol", 0b111, [rotl]>;
let Uses = [CCR] in {
  defm ROXR : Shift<"roxr", 0b100>;
  defm ROXL : Shift<"roxl", 0b101>;
}
def : Pat<(rotl DR:$x, imm:$by), (RORLi $x, (sub 32, $by))>;

def SWAP : OnRegister<"swap\t", 0b0100100001000, [(set $dst, (rotl $old, 16))]>;
def : Pat<(bswap DR:$x), (ROLWi (SWAP (ROLWi $x, 8)), 8)>;

// One bit of a register, or of a byte in memory. All of these test it first.
def bit_number : OneOf<[ImmediateB]>;
class NumberedBit<bits<2> kind> : Opcode<{0b00001000, kind}>;
class ChosenBit<bits<2> kind> {
  bits<3> which;
  bits<10> Opcode = {0b0000, which, 1, kind};
}

class BitTest<Operand which, Operand place>
    : OneWord<(outs), (ins place:$at, which:$which), "btst\t$which,$at"> {
  bits<10> Opcode;
  let Inst = {Opcode, at};
  let mayLoad = true;
}
def BTSTi : BitTest<bit_number, dataVariableB>, NumberedBit<0b00>;
def BTSTr : BitTest<DR, dataB>, ChosenBit<0b00>;

multiclass BitChange<string name, bits<2> kind> {
  defm i : Changes<name#"\t$which,", (ins bit_number:$which)>, NumberedBit<kind>;
  defm r : Changes<name#"\t$which,", (ins DR:$which)>, ChosenBit<kind>;
}
defm BCHG : BitChange<"bchg", 0b01>;
defm BCLR : BitChange<"bclr", 0b10>;
defm BSET : BitChange<"bset", 0b11>;

// A field's offset counts from the top bit. Its width is from 1 to 32, which is written as 0.
def field_bits : TabulatedImm<5, (add (and (sub $field, 1), 31), 1)>;
class FieldNumber<Operand range> : Alternative<(ins range:$v), "#$v"> {
  bits<5> v;
  bits<6> Bits = {0, v};
}
def Offset : FieldNumber<uimm5>;
def Width : FieldNumber<field_bits>;
def FieldRegister : Alternative<(ins DR:$r), "$r"> {
  bits<3> r;
  bits<6> Bits = {0b100, r};
}
def field_offset : OneOf<[Offset, FieldRegister]>;
def field_width : OneOf<[Width, FieldRegister]>;
def field_source : OneOf<[DataRegister] # ControlModes>;

// `syntax` ends where the field's offset and width belong.
class BitField<bits<3> opcode, dag results, dag operands, string syntax, string after = "">
    : TwoWords<results, !con(operands, (ins field_offset:$offset, field_width:$width)),
               syntax#"{$offset:$width}"#after> {
  bits<3> other;
  bits<6> offset;
  bits<6> width;
  let Inst = {0b11101, opcode, 0b11, at, 0, other, offset, width};
  let Predicates = [Has68020];
}

class ReadsField<string name, bits<3> opcode>
    : BitField<opcode, (outs DR:$other), (ins field_source:$at), name#"\t$at", ",$other">;

multiclass ChangesField<string syntax, bits<3> opcode, dag operands = (ins)> {
  def NAME : BitField<opcode, (outs DR:$dst), !con((ins DR:$old), operands), syntax#"$dst"> {
    let at = {0b00, dst};
    let Constraints = "$dst = $old";
  }
  let mayLoad = true, mayStore = true in
    def m : BitField<opcode, (outs), !con(operands, (ins alterable:$at)), syntax#"$at">;
}

let mayLoad = true in {
  def BFEXTU : ReadsField<"bfextu", 0b001>;
  def BFEXTS : ReadsField<"bfexts", 0b011>;
  def BFFFO : ReadsField<"bfffo", 0b101>;
  let other = 0 in def BFTST : BitField<0b000, (outs), (ins field_source:$at), "bftst\t$at">;
}
let other = 0 in {
  defm BFCHG : ChangesField<"bfchg\t", 0b010>;
  defm BFCLR : ChangesField<"bfclr\t", 0b100>;
  defm BFSET : ChangesField<"bfset\t", 0b110>;
}
defm BFINS : ChangesField<"bfins\t$other,", 0b111, (ins DR:$other)>;

defvar InX = (DataRegister $x);
def : Pat<(ctlz DR:$x), (BFFFO InX, (Offset 0), (Width 32))>;
def : Pat<(srl DR:$x, uimm5:$by), (BFEXTU InX, (Offset 0), (Width (sub 32, $by)))>;
def : Pat<(sra DR:$x, uimm5:$by), (BFEXTS InX, (Offset 0), (Width (sub 32, $by)))>;
let When = [(seteq (and $mask, (add $mask, 1)), 0)] in
  def : Pat<(and (srl DR:$x, uimm5:$by), uimm32:$mask),
            (BFEXTU InX, (Offset (sub (sub 32, $by), (ctpop $mask))), (Width (ctpop $mask)))>;
