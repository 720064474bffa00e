// Between floats and integers, and between precisions.

// Between a float and a general register. `opcode` is rmode:opcode.
class Convert<Precision p, Width w, string name, bits<5> opcode, RegisterClass to,
              RegisterClass from, list<dag> values>
    : FloatInst<p, (outs to:$d), (ins from:$n), name#"\t$d, $n",
                !foreach(value, values, (set $d, value))> {
  let Inst{31} = w.sf;
  let body = {opcode, 0b000000};
}

// The same, where the integer has bits after its point.
class ConvertFixed<Precision p, Width w, string name, bits<5> opcode, RegisterClass to,
                   RegisterClass from>
    : FloatInst<p, (outs to:$d), (ins from:$n, OperandOf<"fraction", w>.O:$point),
                name#"\t$d, $n, #$point"> {
  bits<6> point;
  let Inst{31} = w.sf;
  let Inst{21} = 0;
  let body = {opcode, point};
}

foreach w = Widths in
  let When = [(setule (sub 64, $field), w.Size)] in
    def "fraction"#w.Suffix : TabulatedImm<6, (sub 64, $field)>;

// To a signed and to an unsigned integer. `rounded` is `$n` as the instruction rounds it.
multiclass ToInteger<Precision p, Width w, string name, bits<4> opcode, dag rounded> {
  def S#w.Suffix#p.Suffix
      : Convert<p, w, name#"s", {opcode, 0}, w.GPR, p.FPR, [(fp_to_sint rounded)]>;
  def U#w.Suffix#p.Suffix
      : Convert<p, w, name#"u", {opcode, 1}, w.GPR, p.FPR, [(fp_to_uint rounded)]>;
}

foreach p = [Single, Double] in {
  foreach w = Widths in {
    defvar both = w.Suffix#p.Suffix;
    def SCVTF#both : Convert<p, w, "scvtf", 0b00010, p.FPR, w.GPR, [(sint_to_fp $n)]>;
    def UCVTF#both : Convert<p, w, "ucvtf", 0b00011, p.FPR, w.GPR, [(uint_to_fp $n)]>;
    defm FCVTZ : ToInteger<p, w, "fcvtz", 0b1100, (node $n)>;
    defm FCVTN : ToInteger<p, w, "fcvtn", 0b0000, (froundeven $n)>;
    defm FCVTP : ToInteger<p, w, "fcvtp", 0b0100, (fceil $n)>;
    defm FCVTM : ToInteger<p, w, "fcvtm", 0b1000, (ffloor $n)>;
    defm FCVTA : ToInteger<p, w, "fcvta", 0b0010, (fround $n)>;

    def SCVTFfixed#both : ConvertFixed<p, w, "scvtf", 0b00010, p.FPR, w.GPR>;
    def UCVTFfixed#both : ConvertFixed<p, w, "ucvtf", 0b00011, p.FPR, w.GPR>;
    def FCVTZSfixed#both : ConvertFixed<p, w, "fcvtzs", 0b11000, w.GPR, p.FPR>;
    def FCVTZUfixed#both : ConvertFixed<p, w, "fcvtzu", 0b11001, w.GPR, p.FPR>;
  }

  defvar same = p.Integer;
  def FMOVto#p.Suffix : Convert<p, same, "fmov", 0b00111, p.FPR, same.GPR, [(bitconvert $n)]>;
  def FMOVfrom#p.Suffix : Convert<p, same, "fmov", 0b00110, same.GPR, p.FPR, [(bitconvert $n)]>;
  def : Pat<(node p.Zero:$zero), (FloatOf<"FMOVto", p>.I same.Zero)>;

  // Half precision is only a format to store floats in.
  def FCVTH#p.Suffix : FloatUnary<p, "fcvt", 0b000111, [], FPR16>;
  def FCVT#p.Suffix#H : FloatInst<p, (outs p.FPR:$d), (ins FPR16:$n), "fcvt\t$d, $n"> {
    let Inst{23-22} = 0b11;
    let body = {0b0001, p.Type{1-0}, 0b10000};
  }
}

def FCVTDS : FloatUnary<Single, "fcvt", 0b000101, [fpextend], FPR64>;
def FCVTSD : FloatUnary<Double, "fcvt", 0b000100, [fpround], FPR32>;
