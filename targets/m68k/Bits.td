// Single bits and bit fields.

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
  let Semantics = [(set ZF, (not (select (of $at, $is_register),
                                         (bit_of (i32 $at), (sized 5, $which)),
                                         (bit_of (i8 $at), (sized 3, $which)))))];
}
def BTSTi : BitTest<bit_number, dataVariableB>, NumberedBit<0b00>;
def BTSTr : BitTest<DR, dataB>, ChosenBit<0b00>;

// `new` is what becomes of `$bit`.
multiclass ChangesBit<string name, Operand which, dag new> {
  defvar change = (seq (set ZF, (not $bit)), (set (bit_of $operand, $number), new));
  defvar chosen = (set $bit, (bit_of $operand, $number));
  def NAME : ChangesRegister<name#"\t$which,", (ins which:$which), Long,
                             (seq (set $number, (sized 5, $which)), chosen, change)>;
  def m : ChangesMemory<name#"\t$which,", (ins which:$which), Byte,
                        (seq (set $number, (sized 3, $which)), chosen, change)>;
}
multiclass BitChange<string name, bits<2> kind, dag new> {
  defm i : ChangesBit<name, bit_number, new>, NumberedBit<kind>;
  defm r : ChangesBit<name, DR, new>, ChosenBit<kind>;
}
defm BCHG : BitChange<"bchg", 0b01, (not $bit)>;
defm BCLR : BitChange<"bclr", 0b10, (i1 0)>;
defm BSET : BitChange<"bset", 0b11, (i1 1)>;

// A field's offset counts from the top bit. Its width is from 1 to 32, which is written as 0.
def one_to_32 : PatFrag<(ops node:$n), (add (and (sub $n, 1), 31), 1)>;
def field_bits : TabulatedImm<5, (one_to_32 $field)>;
class FieldNumber<Operand range> : Alternative<(ins range:$v), "#$v"> {
  bits<5> v;
  bits<6> Bits = {0, v};
  let StandsFor = (i32 $v);
}
def Offset : FieldNumber<uimm5>;
def Width : FieldNumber<field_bits>;
def FieldRegister : Alternative<(ins DR:$r), "$r"> {
  bits<3> r;
  bits<6> Bits = {0b100, r};
  let StandsFor = (node $r);
}
def field_offset : OneOf<[Offset, FieldRegister]>;
def field_width : OneOf<[Width, FieldRegister]>;
def field_source : OneOf<[DataRegister] # ControlModes>;

// `syntax` ends where the field's offset and width belong. In the statements, a field is the
// `$size` bits at the top of a long word, which are those of `$mask`.
class BitField<bits<3> opcode, dag results, dag operands, string syntax, list<dag> statements,
               string after = "">
    : TwoWords<results, !con(operands, (ins field_offset:$offset, field_width:$width)),
               syntax#"{$offset:$width}"#after> {
  bits<3> other;
  bits<6> offset;
  bits<6> width;
  let Inst = {0b11101, opcode, 0b11, at, 0, other, offset, width};
  let Predicates = [Has68020];
  let Semantics = [(set $size, (one_to_32 $width)),
                   (set $mask, (not (srl (i32 -1), $size)))] # statements;
}

// A field wraps round a register. In memory its offset is signed, and it lies in up to five bytes,
// of which only those are touched that it needs. Byte 0 is the last of the five.
def byte_address : PatFrag<(ops node:$n), (add $first, (sub 4, $n))>;
def is_needed : PatFrag<(ops node:$n), (setult (mul (sub 4, $n), 8), (add $skipped, $size))>;
defvar FieldBytes = [
  (set $first, (add $at, (sra $offset, 3))),
  (set $skipped, (and $offset, 7)),
  (set $bytes, (lanes 5, 8, $i, (select (is_needed $i), (i8 (load (byte_address $i))), 0))),
  (set $in_memory, (slice (shl $bytes, $skipped), 8, 32))];
def store_byte : PatFrag<(ops node:$n),
                         (when (is_needed $n),
                               (store (lane_of $changed, 8, $n), (byte_address $n)))>;
defvar StoreChanged = !foreach(n, !range(5), (store_byte n));

class ReadsField<bits<3> opcode, dag results, string name, dag does, string after = ",$other">
    : BitField<opcode, results, (ins field_source:$at), name#"\t$at",
               FieldBytes # [
                 (set $field, (and (select (of $at, $is_register), (rotl $at, $offset), $in_memory),
                                   $mask)),
                 (test_flags $field),
                 does],
               after>;

class Extracts<string name, bits<3> opcode, dag result>
    : ReadsField<opcode, (outs DR:$other), name, (set $other, result)>;

// `new` is what becomes of `$field`, and `tested` is what the flags tell of.
multiclass ChangesField<string syntax, bits<3> opcode, dag new, dag tested = (node $field),
                        dag operands = (ins)> {
  def NAME : BitField<opcode, (outs DR:$dst), !con((ins Tied<DR>:$old), operands), syntax#"$dst",
                      [(set $field, (and (rotl $old, $offset), $mask)),
                       (test_flags tested),
                       (set $dst, (xor $old, (rotr (xor $field, new), $offset)))]> {
    let at = {0b00, dst};
  }
  defvar flipped = (srl (concat (xor $field, new), (i8 0)), $skipped);
  def m : BitField<opcode, (outs), !con(operands, (ins alterable:$at)), syntax#"$at",
                   FieldBytes # [(set $field, (and $in_memory, $mask)),
                                 (test_flags tested),
                                 (set $changed, (xor $bytes, flipped))] # StoreChanged>;
}

def BFEXTU : Extracts<"bfextu", 0b001, (srl $field, (sub 32, $size))>;
def BFEXTS : Extracts<"bfexts", 0b011, (sra $field, (sub 32, $size))>;
def BFFFO : Extracts<"bfffo", 0b101, (add $offset, (umin (ctlz $field), $size))>;
let other = 0 in {
  def BFTST : ReadsField<0b000, (outs), "bftst", (nothing), "">;
  defm BFCHG : ChangesField<"bfchg\t", 0b010, (xor $field, $mask)>;
  defm BFCLR : ChangesField<"bfclr\t", 0b100, (i32 0)>;
  defm BFSET : ChangesField<"bfset\t", 0b110, (node $mask)>;
}
defvar Inserted = (shl $other, (sub 32, $size));
defm BFINS : ChangesField<"bfins\t$other,", 0b111, Inserted, Inserted, (ins DR:$other)>;

defvar InX = (DataRegister $x);
def : Pat<(ctlz DR:$x), (BFFFO InX, (Offset 0), (Width 32))>;
def : Pat<(srl DR:$x, uimm5:$by), (BFEXTU InX, (Offset 0), (Width (sub 32, $by)))>;
def : Pat<(sra DR:$x, uimm5:$by), (BFEXTS InX, (Offset 0), (Width (sub 32, $by)))>;
defvar MaskWidth = (ctpop $mask);
defvar IsLowMask = (seteq (and $mask, (add $mask, 1)), 0);
let When = [IsLowMask] in {
  def : Pat<(and (srl DR:$x, uimm5:$by), uimm32:$mask),
            (BFEXTU InX, (Offset (sub (sub 32, $by), MaskWidth)), (Width MaskWidth))>;
  def : Pat<(srl (and DR:$x, uimm32:$mask), uimm5:$by),
            (BFEXTU InX, (Offset (sub 32, MaskWidth)), (Width (sub MaskWidth, $by)))>;
}
// It is shorter than a long mask, though no faster.
let When = [IsLowMask, (setge $mask, 255)] in
  def : Pat<(and DR:$x, uimm32:$mask),
            (BFEXTU InX, (Offset (sub 32, MaskWidth)), (Width MaskWidth))>;

class ShiftedOut<SDNode right, Instruction extract>
    : Pat<(right (shl DR:$x, uimm5:$left), uimm5:$by),
          (extract InX, (Offset $left), (Width (sub 32, $by)))> {
  let When = [(setlt $left, $by)];
}
def : ShiftedOut<srl, BFEXTU>;
def : ShiftedOut<sra, BFEXTS>;

// The low word of a pair that is shifted right.
let When = [(seteq (add $by, $rest), 32)] in
  def : Pat<(or (srl DR:$x, uimm5:$by):$low, (shl DR:$high, uimm5:$rest)),
            (BFINS $low, $high, (Offset 0), (Width $by))>;
