// Other spellings of the integer instructions and of addresses.

def : Alias<(ins cond:$cc, medium:$to), "b$cc\t$to", (Bcc $cc, $to)>;
def : Alias<(ins GPR64:$d, Page<global>:$s), "adrp\t$d, :pg_hi21:$s", (ADRP $d, $s)>;

// An instruction whose first source is zero.
class FromZero<Width w, string name, string record, Operand second>
    : Alias<(ins w.GPR:$d, second:$m), name#"\t$d, $m", (Of<record, w>.I $d, w.Zero, $m)>;

// One whose result is thrown away.
class ForFlags<Width w, string name, string record, RegisterClass first, Operand second>
    : Alias<(ins first:$n, second:$m), name#"\t$n, $m", (Of<record, w>.I w.Zero, $n, $m)>;

// A negative constant turns an addition into a subtraction, and the other way round.
multiclass Negated<Width w, string name, dag registers, string syntax, dag other> {
  defvar operands = !con(registers, (ins w.Any:$v));
  defvar op = !getdagop<Instruction>(other);
  foreach range = [Low12, High12] in
    def : Alias<operands, name#syntax#", #$v", !con(other, (op (range (ineg $v))))>;
  def : Alias<operands, name#syntax#", #$v, lsl #12",
              !con(other, (op (High12 (mul $v, -4096)))), [(setlt $v, 0), (setgt $v, -4096)]>;
}

// A field of `$width` bits at `$low`, which is taken to the bottom or put there from the bottom.
multiclass Fields<Width w, string extract, string insert, dag start> {
  defvar operands = (ins w.GPR:$d, w.GPR:$n, w.Amount:$low, uimm7:$width);
  defvar op = !getdagop<Instruction>(start);
  defvar fits = [(setne $width, 0), (setule (add $low, $width), w.Size)];
  def : Alias<operands, extract#"\t$d, $n, #$low, #$width",
              !con(start, (op $low, (sub (add $low, $width), 1))), fits>;
  def : Alias<operands, insert#"\t$d, $n, #$low, #$width",
              !con(start, (op (and (ineg $low), w.Top), (sub $width, 1))), fits>;
}

foreach w = Widths in {
  defvar shifted = OperandOf<"shifted", w>.O;
  defvar rotated = OperandOf<"rotated", w>.O;
  def : FromZero<w, "neg", "SUBrs", shifted>;
  def : FromZero<w, "negs", "SUBSrs", shifted>;
  def : FromZero<w, "ngc", "SBC", w.GPR>;
  def : FromZero<w, "ngcs", "SBCS", w.GPR>;
  def : FromZero<w, "mvn", "ORRrn", rotated>;
  def : FromZero<w, "mov", "ORRrs", rotated>;
  def : ForFlags<w, "cmn", "ADDSrs", w.GPR, shifted>;
  def : ForFlags<w, "cmn", "ADDSrx", w.GPRsp, OperandOf<"extended", w>.O>;
  def : ForFlags<w, "tst", "ANDSrs", w.GPR, rotated>;
  def : Alias<(ins w.GPR:$d, w.GPR:$n, w.GPR:$m), "mneg\t$d, $n, $m",
              (Of<"MSUB", w>.I $d, $n, $m, w.Zero)>;

  defvar plain = (ins w.GPRsp:$d, w.GPRsp:$n);
  defvar flagging = (ins w.GPR:$d, w.GPRsp:$n);
  defm : Negated<w, "add", plain, "\t$d, $n", (Of<"SUBri", w>.I $d, $n)>;
  defm : Negated<w, "sub", plain, "\t$d, $n", (Of<"ADDri", w>.I $d, $n)>;
  defm : Negated<w, "adds", flagging, "\t$d, $n", (Of<"SUBSri", w>.I $d, $n)>;
  defm : Negated<w, "subs", flagging, "\t$d, $n", (Of<"ADDSri", w>.I $d, $n)>;
  defm : Negated<w, "cmp", (ins w.GPRsp:$n), "\t$n", (Of<"CMNri", w>.I $n)>;
  defm : Negated<w, "cmn", (ins w.GPRsp:$n), "\t$n", (Of<"CMPri", w>.I $n)>;
  def : Alias<(ins w.GPRsp:$d, w.GPR:$n, w.Any:$v), "bic\t$d, $n, #$v",
              (Of<"ANDri", w>.I $d, $n, (not $v))>;

  // `mov` takes the stack pointer, and any constant that one instruction can make.
  def : Alias<plain, "mov\t$d, $n", (Of<"ADDri", w>.I $d, $n, (Low12 0))>;
  defvar small = (ins w.GPR:$d, uimm16:$v);
  def : Alias<small, "mov\t$d, #$v", (Of<"MOVZ", w>.I $d, $v, 0)>;
  foreach way = [(node "MOVZ", (node $v)), (node "MOVN", (not $v))] in
    foreach at = !range(0, w.Size, 16) in {
      defvar value = (and !getdagarg<dag>(way, 1), !srl(-1, !sub(64, w.Size)));
      def : Alias<(ins w.GPR:$d, w.Any:$v), "mov\t$d, #$v",
                  (Of<!getdagarg<string>(way, 0), w>.I $d, (srl value, at), at),
                  [(seteq (and value, !sub(!shl(1, at), 1)), 0)]>;
    }
  def : Alias<(ins w.GPRsp:$d, w.Mask:$v), "mov\t$d, #$v", (Of<"ORRri", w>.I $d, w.Zero, $v)>;
  def : Alias<small, "movz\t$d, #$v", (Of<"MOVZ", w>.I $d, $v, 0)>;
  def : Alias<small, "movn\t$d, #$v", (Of<"MOVN", w>.I $d, $v, 0)>;
  def : Alias<small, "movk\t$d, #$v", (Of<"MOVK", w>.I $d, $d, $v, 0)>;

  defm : Fields<w, "ubfx", "ubfiz", (Of<"UBFM", w>.I $d, $n)>;
  defm : Fields<w, "sbfx", "sbfiz", (Of<"SBFM", w>.I $d, $n)>;
  defm : Fields<w, "bfxil", "bfi", (Of<"BFM", w>.I $d, $d, $n)>;
  def : Alias<(ins w.GPR:$d, GPR32:$n), "uxtb\t$d, $n", (UBFMW $d, $n, 0, 7)>;
  def : Alias<(ins w.GPR:$d, GPR32:$n), "uxth\t$d, $n", (UBFMW $d, $n, 0, 15)>;
  def : Alias<(ins w.GPR:$d, GPR32:$n), "uxtw\t$d, $n", (MOVW $d, $n)>;

  def : Alias<(ins w.GPR:$d, w.GPR:$n), "lsl\t$d, $n, #0", (Of<"LSRri", w>.I $d, $n, 0)>;
  def : Alias<(ins w.GPR:$d, w.GPR:$n, w.Amount:$by), "ror\t$d, $n, #$by",
              (Of<"EXTR", w>.I $d, $n, $n, $by)>;
  foreach name = ["lsl", "lsr", "asr", "ror"] in
    def : Alias<(ins w.GPR:$d, w.GPR:$n, w.GPR:$m), name#"v\t$d, $n, $m",
                (Of<!toupper(name)#"rr", w>.I $d, $n, $m)>;
}

def : Alias<(ins GPR64:$d, GPR64:$n), "rev64\t$d, $n", (REVX $d, $n)>;
def : Alias<(ins GPR64:$d, GPR32:$n, GPR32:$m), "smnegl\t$d, $n, $m", (SMSUBL $d, $n, $m, XZR)>;
def : Alias<(ins GPR64:$d, GPR32:$n, GPR32:$m), "umnegl\t$d, $n, $m", (UMSUBL $d, $n, $m, XZR)>;

// An offset of 0 may be left out, and a shift by 0 written.
class NoOffset<string mode, int scale>
    : Alias<(ins GPR64sp:$base), "[$base]", (ModeOf<mode, scale>.A $base, 0)>;
foreach scale = 0...4 in
  foreach mode = ["Scaled", "Scalable"] # !if(!ge(scale, 2), ["Pair", "Streamed"], []<string>) in
    def : NoOffset<mode, scale>;

class NoShift<Alternative mode, RegisterClass indices, string how>
    : Alias<(ins GPR64sp:$base, indices:$index), "[$base, $index, "#how#" #0]",
            (mode $base, $index)>;
def : NoShift<IndexX, GPR64, "lsl">;
def : NoShift<IndexS, GPR32, "sxtw">;
def : NoShift<IndexU, GPR32, "uxtw">;
def : NoShift<IndexSX, GPR64, "sxtx">;
