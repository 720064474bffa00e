// NEON arithmetic on singles. It takes a subnormal one for zero.

// The upper bit of the size belongs to the opcode.
multiclass OnFloats<string name, bit unsigned, bits<6> opcode, dag value,
                    list<string> intrinsics = [],
                    bit keeps = false, bit givesMask = false, list<Feature> also = []> {
  foreach isa = Isas in
    foreach w = Widths in {
      defvar lanes = Unchanging<".f32", !if(givesMask, w.Types[2], w.Floats)>;
      defvar computing = Computing<lanes, value, intrinsics, (ops $n, $m)>;
      let size = {opcode{5}, 0}, FlushesFloats = true, Also = [HasNeon] # also,
          Semantics = computing.Statements, Pattern = computing.Patterns in
        def isa.Prefix#NAME#w.Suffix : ThreeVectors<isa, w, name, lanes, unsigned, opcode{4-0},
                                                    keeps>;
    }
}
multiclass LaneTest<string name, bit unsigned, bits<6> opcode, dag holds,
                    list<string> intrinsics = []>
    : OnFloats<name, unsigned, opcode, (ones_if holds), intrinsics, false, true>;

// A product with 1 flushes a subnormal.
def flushed : PatFrag<(ops node:$x), (fmul $x, (i32 0x3f800000))>;
class Extreme<PatFrag choose>
    : PatFrag<(ops node:$x, node:$y), (Choose<choose, is_nan> (flushed $x), (flushed $y))>;
// The product in a step towards an estimate.
defvar StepProduct = (select (is_void_product $n, $m), (float_of 0), (fmul $n, $m));

defm VADDf : OnFloats<"vadd", 0, 0b011010, (fadd $n, $m)>;
defm VSUBf : OnFloats<"vsub", 0, 0b111010, (fsub $n, $m)>;
defm VMULf : OnFloats<"vmul", 1, 0b011011, (fmul $n, $m)>;
defm VMLAf : OnFloats<"vmla", 0, 0b011011, (fadd $old, (fmul $n, $m)), [], true>;
defm VMLSf : OnFloats<"vmls", 0, 0b111011, (fsub $old, (fmul $n, $m)), [], true>;
defm VFMAf : OnFloats<"vfma", 0, 0b011001, (fma $n, $m, $old), [], true, false, [HasVFP4]>;
defm VFMSf : OnFloats<"vfms", 0, 0b111001, (fma (fneg $n), $m, $old), [], true, false, [HasVFP4]>;
defm VABDf : OnFloats<"vabd", 1, 0b111010, (fabs (fsub $n, $m)), ["vabds"]>;
defm VMAXf : OnFloats<"vmax", 0, 0b011110, (Extreme<greater> $n, $m), ["vmaxs"]>;
defm VMINf : OnFloats<"vmin", 0, 0b111110, (Extreme<lesser> $n, $m), ["vmins"]>;
defm VRECPS : OnFloats<"vrecps", 0, 0b011111, (fsub (float_of 2), StepProduct), ["vrecps"]>;
defm VRSQRTS : OnFloats<"vrsqrts", 0, 0b111111, (halved_float (fsub (float_of 3), StepProduct)),
                        ["vrsqrts"]>;
defm VCEQf : LaneTest<"vceq", 0, 0b011100, (setfoeq $n, $m)>;
defm VCGEf : LaneTest<"vcge", 1, 0b011100, (setfoge $n, $m)>;
defm VCGTf : LaneTest<"vcgt", 1, 0b111100, (setfogt $n, $m)>;
defm VACGE : LaneTest<"vacge", 1, 0b011101, (setfoge (fabs $n), (fabs $m)), ["vacge"]>;
defm VACGT : LaneTest<"vacgt", 1, 0b111101, (setfogt (fabs $n), (fabs $m)), ["vacgt"]>;

class OnPair<Operator op> : PatFrag<(ops node:$x), (op (lane_of $x, 32, 0), (lane_of $x, 32, 1))>;
multiclass FloatPairs<string name, bits<6> opcode, Operator op, string intrinsic> {
  foreach isa = Isas in
    let size = {opcode{5}, 0}, FlushesFloats = true,
        Pattern = [(set $d, (v2f32 (Computes<intrinsic> $n, $m)))],
        Semantics = [(set $d, (concat (OnPair<op> $m), (OnPair<op> $n)))] in
      def isa.Prefix#NAME : ThreeVectors<isa, Doubleword, name, Unchanging<".f32", v2f32>, 1,
                                         opcode{4-0}>;
}
defm VPADDf : FloatPairs<"vpadd", 0b011010, fadd, "vpadd">;
defm VPMAXf : FloatPairs<"vpmax", 0b011110, Extreme<greater>, "vpmaxs">;
defm VPMINf : FloatPairs<"vpmin", 0b111110, Extreme<lesser>, "vpmins">;

// One operand of 32 bits.
multiclass OnWords<string name, string suffix, bits<6> opcode, bit givesFloats, dag value,
                   list<string> intrinsics = []> {
  foreach isa = Isas in
    foreach w = Widths in {
      defvar lanes = Unchanging<suffix, !if(givesFloats, w.Floats, w.Types[2])>;
      defvar computing = Computing<lanes, value, intrinsics, (ops $m)>;
      let size = 2, FlushesFloats = true, Semantics = computing.Statements,
          Pattern = computing.Patterns in
        def isa.Prefix#NAME#w.Suffix : TwoVectors<isa, w, w, name, lanes, opcode>;
    }
}
defm VABSf : OnWords<"vabs", ".f32", 0b011110, true, (fabs $m), ["vabs"]>;
defm VNEGf : OnWords<"vneg", ".f32", 0b011111, true, (fneg $m)>;
defm VRECPEf : OnWords<"vrecpe", ".f32", 0b111010, true, (reciprocal_estimate $m), ["vrecpe"]>;
defm VRSQRTEf : OnWords<"vrsqrte", ".f32", 0b111011, true, (root_estimate $m), ["vrsqrte"]>;
defm VRECPEu : OnWords<"vrecpe", ".u32", 0b111000, false, (integer_reciprocal $m), ["vrecpe"]>;
defm VRSQRTEu : OnWords<"vrsqrte", ".u32", 0b111001, false, (integer_root $m), ["vrsqrte"]>;
defm VCVTfs : OnWords<"vcvt", ".f32.s32", 0b111100, true, (sint_to_fp $m)>;
defm VCVTfu : OnWords<"vcvt", ".f32.u32", 0b111101, true, (uint_to_fp $m)>;
defm VCVTsf : OnWords<"vcvt", ".s32.f32", 0b111110, false, (fp_to_sint $m)>;
defm VCVTuf : OnWords<"vcvt", ".u32.f32", 0b111111, false, (fp_to_uint $m)>;

// A half is never flushed, and a subnormal single is too small to matter as one.
foreach isa = Isas in
  let size = 1, Q = 0, Also = [HasNeon, HasHalves] in {
    let Semantics = [(set $d, (v4i16 (fpround $m)))],
        Pattern = [(set $d, (v4i16 (Computes<"vcvtfp2hf"> $m)))] in
      def isa.Prefix#VCVThf : TwoVectors<isa, Doubleword, Quadword, "vcvt",
                                         Unchanging<".f16.f32", v4i16>, 0b101100>;
    let Semantics = [(set $d, (v4f32 (fpextend $m)))],
        Pattern = [(set $d, (v4f32 (Computes<"vcvthf2fp"> $m)))] in
      def isa.Prefix#VCVTfh : TwoVectors<isa, Quadword, Doubleword, "vcvt",
                                         Unchanging<".f32.f16", v4f32>, 0b101110>;
  }
