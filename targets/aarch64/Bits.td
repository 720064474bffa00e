// Logic, shifts, bit fields and changes of width.

class LogicalRegister<Width w, string name, bits<2> opcode, bit inverts, list<dag> pattern>
    : A64<(outs w.GPR:$d), (ins w.GPR:$n, OperandOf<"rotated", w>.O:$m), name#"\t$d, $n, $m",
          pattern> {
  bits<13> m;
  let Inst = {w.sf, opcode, 0b01010, m{12-11}, inverts, m{10-0}, n, d};
}

class LogicalImmediate<Width w, RegisterClass result, string name, bits<2> opcode,
                       list<dag> pattern>
    : A64<(outs result:$d), (ins w.GPR:$n, w.Mask:$v), name#"\t$d, $n, #$v", pattern> {
  bits<13> v;
  let Inst = {w.sf, opcode, 0b100100, v, n, d};
}

multiclass Logical<Width w, string name, string inverting, bits<2> opcode, SDNode op> {
  def rs#w.Suffix : LogicalRegister<w, name, opcode, 0, [(set $d, (op $n, $m))]>;
  def rn#w.Suffix : LogicalRegister<w, inverting, opcode, 1, [(set $d, (op $n, (not $m)))]>;
  def ri#w.Suffix : LogicalImmediate<w, w.GPRsp, name, opcode, [(set $d, (op $n, $v))]>;
}

class OneSource<Width w, string name, bits<6> opcode, list<SDNode> ops = []>
    : A64<(outs w.GPR:$d), (ins w.GPR:$n), name#"\t$d, $n", !foreach(op, ops, (set $d, (op $n)))> {
  let Inst = {w.sf, 0b101101011000000, opcode, n, d};
}

// Takes bits `$r` to `$s` to the bottom or, if `$r` is the greater, bits 0 to `$s` to `size - $r`.
// Shifts by a constant and extensions are special cases, with names of their own.
class BitField<Width w, bit unsigned, dag operands, string syntax, list<dag> pattern = []>
    : A64<(outs w.GPR:$d), operands, syntax, pattern> {
  bits<6> r;
  bits<6> s;
  let Inst = {w.sf, unsigned, 0b0100110, w.sf, r, s, n, d};
  let Sched = WriteShift;
}

class ShiftRight<Width w, bit unsigned, string name, SDNode op>
    : BitField<w, unsigned, (ins w.GPR:$n, w.Amount:$r), name#"\t$d, $n, #$r",
               [(set $d, (op $n, $r))]>, SpecialCase {
  let s = w.Top;
}

class SignExtend<Width w, string name, int size>
    : BitField<w, 0, (ins GPR32:$n), name#"\t$d, $n">, SpecialCase {
  let r = 0;
  let s = !sub(size, 1);
}

// `$mask` is ones at the bottom, and so many of them.
defvar IsLowMask = (and (setne $mask, 0), (seteq (and $mask, (add $mask, 1)), 0));
defvar MaskTop = (sub (ctpop $mask), 1);

foreach w = Widths in {
  defm AND : Logical<w, "and", "bic", 0b00, and>;
  defm ORR : Logical<w, "orr", "orn", 0b01, or>;
  defm EOR : Logical<w, "eor", "eon", 0b10, xor>;
  def : Pat<(w.Type (not OperandOf<"rotated", w>.O:$m)), (Of<"ORRrn", w>.I w.Zero, $m)>;

  def RBIT#w.Suffix : OneSource<w, "rbit", 0b000000, [bitreverse]>;
  def REV#w.Suffix : OneSource<w, "rev", {0b00001, w.sf}, [bswap]>;
  def CLZ#w.Suffix : OneSource<w, "clz", 0b000100, [ctlz]>;
  def CLS#w.Suffix : OneSource<w, "cls", 0b000101>;
  def REV16#w.Suffix : OneSource<w, "rev16", 0b000001>;
  if w.sf then def REV32 : OneSource<w, "rev32", 0b000010>;

  foreach shift = [(shl "lsl", 8), (srl "lsr", 9), (sra "asr", 10), (rotr "ror", 11)] in {
    defvar op = !getdagop<SDNode>(shift);
    defvar name = !getdagarg<string>(shift, 0);
    defvar record = !toupper(name) # "rr";
    let Sched = WriteShift in
      def record#w.Suffix : TwoSource<w, name, !getdagarg<int>(shift, 1), op>;
    // The instruction looks only at the low bits of the amount.
    def : Pat<(op w.GPR:$n, (and w.GPR:$m, w.Top)), (Of<record, w>.I $n, $m)>;
    if w.sf then def : Pat<(op GPR64:$n, (zext GPR32:$m)), (Of<record, w>.I $n, $m)>;
  }

  def LSRri#w.Suffix : ShiftRight<w, 1, "lsr", srl>;
  def ASRri#w.Suffix : ShiftRight<w, 0, "asr", sra>;
  // The field is r:s, both of which follow from the amount.
  let When = [(seteq (srl $field, 6), (add (and $field, 63), 1)),
              (setult (srl $field, 6), w.Size)] in
    def "left_amount"#w.Suffix : TabulatedImm<12, (sub w.Size, (srl $field, 6))>;
  def LSLri#w.Suffix : BitField<w, 1, (ins w.GPR:$n, OperandOf<"left_amount", w>.O:$by),
                                "lsl\t$d, $n, #$by", [(set $d, (shl $n, $by))]>, SpecialCase {
    bits<12> by;
    let r = by{11-6};
    let s = by{5-0};
  }

  defvar bounds = (ins w.GPR:$n, w.Amount:$r, w.Amount:$s);
  def UBFM#w.Suffix : BitField<w, 1, bounds, "ubfm\t$d, $n, #$r, #$s">;
  def SBFM#w.Suffix : BitField<w, 0, bounds, "sbfm\t$d, $n, #$r, #$s">;
  // This one keeps the other bits of its result.
  def BFM#w.Suffix : BitField<w, 0, !con((ins w.GPR:$old), bounds), "bfm\t$d, $n, #$r, #$s"> {
    let Inst{29} = 1;
    let Constraints = "$d = $old";
  }
  let When = [IsLowMask] in
    def : Pat<(and (srl w.GPR:$n, w.Amount:$by), uimm32:$mask),
              (Of<"UBFM", w>.I $n, $by, (add $by, MaskTop))>;
  let When = [IsLowMask, (setult (add $by, MaskTop), w.Size)] in
    def : Pat<(shl (and w.GPR:$n, uimm32:$mask), w.Amount:$by),
              (Of<"UBFM", w>.I $n, (sub w.Size, $by), MaskTop)>;
  let When = [(seteq (and (srl $mask, $by), (add (srl $mask, $by), 1)), 0),
              (seteq (cttz $mask), $by)] in
    def : Pat<(and (shl w.GPR:$n, w.Amount:$by), uimm32:$mask),
              (Of<"UBFM", w>.I $n, (sub w.Size, $by), MaskTop)>;

  def SXTB#w.Suffix : SignExtend<w, "sxtb", 8>;
  def SXTH#w.Suffix : SignExtend<w, "sxth", 16>;
  def : Pat<(SExtInReg<w.Type, 8> w.GPR:$n), (Of<"SXTB", w>.I $n)>;
  def : Pat<(SExtInReg<w.Type, 16> w.GPR:$n), (Of<"SXTH", w>.I $n)>;
  foreach kind = [(sra "SBFM"), (srl "UBFM")] in
    def : Pat<(!getdagop<SDNode>(kind) (shl w.GPR:$n, w.Amount:$left), w.Amount:$right),
              (Of<!getdagarg<string>(kind, 0), w>.I $n, (and (sub $right, $left), w.Top),
                                           (sub w.Top, $left))>;

  def EXTR#w.Suffix : A64<(outs w.GPR:$d), (ins w.GPR:$n, w.GPR:$m, w.Amount:$by),
                          "extr\t$d, $n, $m, #$by"> {
    bits<5> m;
    bits<6> by;
    let Inst = {w.sf, 0b00100111, w.sf, 0, m, by, n, d};
    let Sched = WriteShift;
  }
  def : Pat<(rotr w.GPR:$n, w.Amount:$by), (Of<"EXTR", w>.I $n, $n, $by)>;
  let When = [(seteq (add $left, $right), w.Size)] in
    def : Pat<(or (shl w.GPR:$n, w.Amount:$left), (srl w.GPR:$m, w.Amount:$right)),
              (Of<"EXTR", w>.I $n, $m, $right)>;

  def MOV#w.Suffix : A64<(outs w.GPR:$d), (ins w.GPR:$n), "mov\t$d, $n">, SpecialCase {
    let Inst = {w.sf, 0b0101010000, n, 0b00000011111, d};
  }
}

def SXTW : SignExtend<DoubleWord, "sxtw", 32>;
def : Pat<(i64 (sext GPR32:$n)), (SXTW $n)>;
def : Pat<(i64 (sext (SExtInReg<i32, 8> GPR32:$n))), (SXTBX $n)>;
def : Pat<(i64 (sext (SExtInReg<i32, 16> GPR32:$n))), (SXTHX $n)>;
def : Pat<(i64 (shl (sext GPR32:$n), uimm5:$by)), (SBFMX $n, (sub 64, $by), 31)>;
def : Pat<(i64 (shl (zext GPR32:$n), uimm5:$by)), (UBFMX $n, (sub 64, $by), 31)>;

def : Pat<(i32 (trunc GPR64:$n)), (COPY $n)>;
def : Pat<(i64 (anyext GPR32:$n)), (COPY $n)>;
def : Pat<(i64 (zext GPR32:$n)), (COPY (MOVW $n))>;

// These end in an instruction that writes a W register, and so have cleared the upper half already.
foreach op = [add, sub, mul, udiv, sdiv, and, or, xor, shl, srl, sra, rotr] in
  def : Pat<(i64 (zext (i32 (op ?, ?)):$n)), (COPY $n)>;
foreach op = [load, zextloadi8, zextloadi16, sextloadi8, sextloadi16, ctlz, bswap] in
  def : Pat<(i64 (zext (i32 (op ?)):$n)), (COPY $n)>;
def : Pat<(i64 (zext (i32 (select ?, ?, ?)):$n)), (COPY $n)>;
