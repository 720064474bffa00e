// Conversions between floats, integers and fixed-point numbers, which all stay in VFP's registers.

class Convert<Isa isa, Precision result, Precision source, Precision size, string name,
              bits<5> opcode, dag value>
    : FloatOther<isa, result, source, size, (outs result.FPR:$d), (ins source.FPR:$m),
                 name#"\t$d, $m", opcode> {
  let Semantics = [(set $d, value)];
}

class IntegerKind<string letter, bit isSigned, SDNode extend, SDNode toFloat, SDNode fromFloat> {
  string Letter = letter;
  bit IsSigned = isSigned;
  SDNode Extend = extend;
  SDNode ToFloat = toFloat;
  SDNode FromFloat = fromFloat;
}
def AsUnsigned : IntegerKind<"u", false, zext, uint_to_fp, fp_to_uint>;
def AsSigned : IntegerKind<"s", true, sext, sint_to_fp, fp_to_sint>;

// The number of bits after the point, in a fixed-point number of this size.
class FixedFraction<int size> : TabulatedImm<5, (sub size, $field)> {
  let When = [(setule $field, size)];
}

class FixedPoint<Isa isa, Precision f, string types, bit toFixed, IntegerKind sign, int size>
    : Vfp<isa, f, f, (outs f.FPR:$d), (ins Tied<f.FPR>:$old, FixedFraction<size>:$by),
          "vcvt$p"#types#"\t$d, $d, #$by"> {
  bits<5> by;
  let Arm = {0b11101, Vd{4}, 0b111, toFixed, 1, !eq(sign.IsSigned, 0), Vd{3-0}, 0b101, f.IsDouble,
             !eq(size, 32), 1, by{0}, 0, by{4-1}};
  let Also = [f.V3];
  let Semantics = [(set $one, (f.Type (uint_to_fp (i64 (shl 1, $by))))),
                   (set $d, !if(toFixed,
                                (sign.Extend (sized size, (sign.FromFloat (fmul $old, $one)))),
                                (fdiv (sign.ToFloat (sized size, $old)), $one)))];
}

multiclass IntegerConversions<Isa isa, Precision f, IntegerKind sign> {
  defvar integer = "."#sign.Letter#"32";
  defvar from = f.Suffix#sign.Letter;
  defvar to = sign.Letter#f.Suffix;
  def NAME#from : Convert<isa, f, F32, f, "vcvt$p"#f.Name#integer, {0b1000, sign.IsSigned},
                          (sign.ToFloat $m)>;
  def NAME#to : Convert<isa, F32, f, f, "vcvt$p"#integer#f.Name, {0b110, sign.IsSigned, 1},
                        (sign.FromFloat $m)>;
  // It rounds as the control register says, and not towards zero.
  let Uses = [FPSCR] in
    def NAME#to#"round" : Convert<isa, F32, f, f, "vcvtr$p"#integer#f.Name,
                                  {0b110, sign.IsSigned, 0}, (sign.FromFloat (froundeven $m))>;
  foreach size = [16, 32] in {
    defvar fixed = "."#sign.Letter#size;
    def NAME#from#size : FixedPoint<isa, f, f.Name#fixed, false, sign, size>;
    def NAME#to#size : FixedPoint<isa, f, fixed#f.Name, true, sign, size>;
  }
}

// A word goes between a general register and a single as it is.
class MoveWord<Isa isa, bit toCore, dag results, dag operands, string rest, dag pattern>
    : Vfp<isa, F32, F32, results, operands, "vmov$p\t"#rest, [pattern]> {
  bits<4> t;
  let Arm = {0b1110000, toCore, Vn{3-0}, t, 0b1010, Vn{4}, 0b0010000};
}

multiclass Conversions<Isa isa> {
  def VMOVSR
      : MoveWord<isa, false, (outs SPR:$n), (ins GPR:$t), "$n, $t", (set $n, (bitconvert $t))>;
  def VMOVRS
      : MoveWord<isa, true, (outs GPR:$t), (ins SPR:$n), "$t, $n", (set $t, (bitconvert $n))>;
  let isSelected = true in {
    def VCVTDS : Convert<isa, F64, F32, F32, "vcvt$p.f64.f32", 0b01111, (fpextend $m)>;
    def VCVTSD : Convert<isa, F32, F64, F64, "vcvt$p.f32.f64", 0b01111, (fpround $m)>;
  }
  foreach f = Precisions in
    foreach sign = [AsUnsigned, AsSigned] in defm VCVT : IntegerConversions<isa, f, sign>;
}
defm "" : Conversions<A32>;
defm t2 : Conversions<T32>;

foreach move = [VMOVRS, t2VMOVRS] in {
  def : Pat<(i32 (low_word DPR:$x)), (move (PART $x, 0))>;
  def : Pat<(i32 (high_word DPR:$x)), (move (PART $x, 1))>;
}

// An integer is converted in a single register.
multiclass ThroughSingle<IntegerKind sign, Convert toFloat, Convert fromFloat> {
  defvar f = toFloat.Format;
  defvar fromCore = !if(toFloat.Set.T, t2VMOVSR, VMOVSR);
  defvar toCore = !if(toFloat.Set.T, t2VMOVRS, VMOVRS);
  def : Pat<(f.Type (sign.ToFloat GPR:$x)), (toFloat (fromCore $x))>;
  def : Pat<(i32 (sign.FromFloat f.FPR:$x)), (toCore (fromFloat $x))>;
  def : Pat<(f.Type (sign.ToFloat (i32 (sign.FromFloat f.FPR:$x)))), (toFloat (fromFloat $x))>;
}
defm : ThroughSingle<AsUnsigned, VCVTSu, VCVTuS>;
defm : ThroughSingle<AsSigned, VCVTSs, VCVTsS>;
defm : ThroughSingle<AsUnsigned, VCVTDu, VCVTuD>;
defm : ThroughSingle<AsSigned, VCVTDs, VCVTsD>;
defm : ThroughSingle<AsUnsigned, t2VCVTSu, t2VCVTuS>;
defm : ThroughSingle<AsSigned, t2VCVTSs, t2VCVTsS>;
defm : ThroughSingle<AsUnsigned, t2VCVTDu, t2VCVTuD>;
defm : ThroughSingle<AsSigned, t2VCVTDs, t2VCVTsD>;

// An integer that has just come from a single register is still there.
class StillThere<Instruction toCore, Instruction fromCore>
    : Peephole<(seq (toCore $core, $single), (fromCore $single, $core)), (toCore $core, $single)>;
def : StillThere<VMOVRS, VMOVSR>;
def : StillThere<t2VMOVRS, t2VMOVSR>;
