// The base of all instructions, and the operands of data processing.

// Every instruction is one word. Most have a result `$d` and a first operand `$n`.
class A64<dag results, dag operands, string syntax, list<dag> pattern = []>
    : Instruction<results, operands, syntax, pattern> {
  bits<32> Inst;
  bits<5> d;
  bits<5> n;
  let Sched = WriteALU;
}

foreach width = [2, 3, 4, 5, 6, 7, 12, 16, 32] in def "uimm"#width : UImm<width>;
def any32 : WrappingImm<32>;
def any64 : WrappingImm<64>;
let MayBeZero = false in def uimm12_high : UImm<12, 12>;
def symbol : Symbol;

// Twelve bits, which may be shifted left by twelve.
class TwelveBits<Operand range, bit high> : Alternative<(ins range:$v), "#$v", [(node $v)]> {
  bits<12> v;
  bits<13> Bits = {high, v};
}
def Low12 : TwelveBits<uimm12, 0>;
def High12 : TwelveBits<uimm12_high, 1>;
// Written as a plain number, this would be read as the unshifted zero.
def HighZero : Alternative<(ins), "#0, lsl #12"> { bits<13> Bits = 0x1000; }
def arith_imm : OneOf<[Low12, High12, HighZero]>;
def : Alias<(ins uimm12:$v), "#$v, lsl #0", (Low12 $v)>;
def : Alias<(ins uimm12:$v), "#$v, lsl #12", (High12 (shl $v, 12))>;

// A run of ones, rotated within an element of 2 to 64 bits that is then repeated.
// The field is N:immr:imms, where the leading ones of !N:imms give the element's size.
defvar SizeBits = (or (and (srl $field, 6), 64), (and (not $field), 63));
defvar ElementMask = (srl -1, (add (ctlz SizeBits), 1));
defvar Run = (sub (shl 2, (and $field, ElementMask)), 1);
defvar Repeat = (udiv -1, (srl -1, (sub 63, ElementMask)));
defvar BitMask = (rotr (mul Run, Repeat), (and (srl $field, 6), ElementMask));
let When = [(setugt SizeBits, 1), (setne (and $field, ElementMask), ElementMask)] in {
  let WrapsAt = 32 in def bit_mask32 : TabulatedImm<12, (and BitMask, 0xffffffff)>;
  def bit_mask64 : TabulatedImm<13, BitMask>;
}

// What differs between the W and the X form of an instruction.
class Width<ValueType type, RegisterClass gpr, RegisterClass gprsp, Operand amount, Operand mask> {
  ValueType Type = type;
  int Size = type.Size;
  int Top = !sub(type.Size, 1);
  bit sf = !eq(type.Size, 64);
  string Suffix = !if(sf, "X", "W");
  RegisterClass GPR = gpr;
  RegisterClass GPRsp = gprsp;
  Operand Amount = amount;
  Operand Mask = mask;
  Operand Any = !if(sf, any64, any32);
  Register Zero = !if(sf, XZR, WZR);
}
def Word : Width<i32, GPR32, GPR32sp, uimm5, bit_mask32>;
def DoubleWord : Width<i64, GPR64, GPR64sp, uimm6, bit_mask64>;
defvar Widths = [Word, DoubleWord];

// The form of an instruction, an alternative or an operand for one width.
class Of<string name, Width w> { Instruction I = !cast<Instruction>(name # w.Suffix); }
class AlternativeOf<string name, Width w> { Alternative A = !cast<Alternative>(name # w.Suffix); }
class OperandOf<string name, Width w> { Operand O = !cast<Operand>(name # w.Suffix); }

// A register that is shifted by a constant. The bits are shift:Rm:imm6.
class Shifted<Width w, string name, bits<2> kind, SDNode op>
    : Alternative<(ins w.GPR:$m, w.Amount:$by), "$m, "#name#" #$by", [(op $m, $by)]> {
  bits<5> m;
  bits<6> by;
  bits<13> Bits = {kind, m, by};
}

// A register that is extended and then shifted. The bits are Rm:option:imm3.
let When = [(setule $field, 4)] in def up_to_four : TabulatedImm<3, (node $field)>;
multiclass Extended<string name, bits<3> option, RegisterClass from = GPR32> {
  def NAME : Alternative<(ins from:$m, up_to_four:$by), "$m, "#name#" #$by"> {
    bits<5> m;
    bits<3> by;
    bits<11> Bits = {m, option, by};
  }
  def : Alias<(ins from:$m), "$m, "#name, (!cast<Alternative>(NAME) $m, 0)>;
}

multiclass Extension<string name, bits<3> option, dag value> {
  defm NAME : Extended<name, option>;
  def : OperandPat<value, (!cast<Alternative>(NAME) $m, 0)>;
  def : OperandPat<(shl value, uimm2:$by), (!cast<Alternative>(NAME) $m, $by)>;
}

// The low word of an X register, or a W register, extended with zeros.
def zext32 : ZExtInReg<i64, 32>;
defm UxtwX : Extension<"uxtw", 0b010, (i64 (zext GPR32:$m))>;
defm SxtwX : Extension<"sxtw", 0b110, (i64 (sext GPR32:$m))>;
defm UxtwW : Extended<"uxtw", 0b010>;
defm SxtwW : Extended<"sxtw", 0b110>;

foreach w = Widths in {
  def "Plain"#w.Suffix : Alternative<(ins w.GPR:$m), "$m", [(node $m)]> {
    bits<5> m;
    bits<13> Bits = {0b00, m, 0b000000};
  }
  def "Lsl"#w.Suffix : Shifted<w, "lsl", 0b00, shl>;
  def "Lsr"#w.Suffix : Shifted<w, "lsr", 0b01, srl>;
  def "Asr"#w.Suffix : Shifted<w, "asr", 0b10, sra>;
  def "Ror"#w.Suffix : Shifted<w, "ror", 0b11, rotr>;
  defvar shifts = !foreach(name, ["Plain", "Lsl", "Lsr", "Asr"], AlternativeOf<name, w>.A);
  def "shifted"#w.Suffix : OneOf<shifts>;
  def "rotated"#w.Suffix : OneOf<shifts # [AlternativeOf<"Ror", w>.A]>;

  defm "Uxtb"#w.Suffix : Extension<"uxtb", 0b000, (ZExtInReg<w.Type, 8> w.GPR:$m)>;
  defm "Uxth"#w.Suffix : Extension<"uxth", 0b001, (ZExtInReg<w.Type, 16> w.GPR:$m)>;
  defm "Sxtb"#w.Suffix : Extension<"sxtb", 0b100, (SExtInReg<w.Type, 8> w.GPR:$m)>;
  defm "Sxth"#w.Suffix : Extension<"sxth", 0b101, (SExtInReg<w.Type, 16> w.GPR:$m)>;
  defm "Uxtx"#w.Suffix : Extended<"uxtx", 0b011, w.GPR>;
  defm "Sxtx"#w.Suffix : Extended<"sxtx", 0b111, w.GPR>;
  defvar names = ["Uxtb", "Uxth", "Sxtb", "Sxth", "Uxtw", "Sxtw", "Uxtx", "Sxtx"];
  def "extended"#w.Suffix : OneOf<!foreach(name, names, AlternativeOf<name, w>.A)>;

  // Beside the stack pointer, a plain or shifted register is one that is extended to its own width.
  defvar whole = AlternativeOf<!if(w.sf, "Uxtx", "Uxtw"), w>.A;
  def : Alias<(ins w.GPR:$m), "$m", (whole $m, 0)>;
  def : Alias<(ins w.GPR:$m, up_to_four:$by), "$m, lsl #$by", (whole $m, $by)>;
}
def : OperandPat<(zext32 GPR64:$m), (UxtwX $m, 0)>;
