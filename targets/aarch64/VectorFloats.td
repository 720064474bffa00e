// NEON arithmetic on floats. A float has one bit of size, and the other belongs to the opcode.

// A lane of a pair has no cast around it, so its size is counted.
def quiet_bit : PatFrag<(ops node:$x), (select (seteq (ctlz (xor $x, $x)), 32), 22, 51)>;
def is_signalling
    : PatFrag<(ops node:$x), (and (is_nan $x), (is_zero (and (srl $x, (quiet_bit $x)), 1)))>;

class VectorFloat<string name, bit unsigned, bits<6> opcode, dag value, bit keeps = false>
    : Binary<name, floats, unsigned, opcode{4-0}, value, keeps> {
  let size = {opcode{5}, t{0}};
}
class FloatIntrinsic<string name, bit unsigned, bits<6> opcode, dag value>
    : VectorFloat<name, unsigned, opcode, value> {
  let Pattern = Intrinsics<[name], (ops $n, $m)>.Of;
}
def FADDv : VectorFloat<"fadd", 0, 0b011010, (fadd $n, $m)>;
def FSUBv : VectorFloat<"fsub", 0, 0b111010, (fsub $n, $m)>;
def FMULv : VectorFloat<"fmul", 1, 0b011011, (fmul $n, $m)>;
def FMLAv : VectorFloat<"fmla", 0, 0b011001, (fma $n, $m, $old), true>;
def FMLSv : VectorFloat<"fmls", 0, 0b111001, (fma (fneg $n), $m, $old), true>;
def FABSv : Unary<"fabs", floats, 0, 0b01111, (fabs $n)>;
def FNEGv : Unary<"fneg", floats, 1, 0b01111, (fneg $n)>;
let Sched = WriteFloatDiv in {
  def FDIVv : VectorFloat<"fdiv", 1, 0b011111, (fdiv $n, $m)>;
  def FSQRTv : Unary<"fsqrt", floats, 1, 0b11111, (fsqrt $n)>;
}
def : Pat<(as floats:$t, (fma $m, (fneg $n), $old)), (FMLSv $old, $n, $m, $t)>;

// Each takes the lanes of two vectors, or neighbouring lanes.
multiclass Extremes<bits<6> opcode, PatFrag choose> {
  def v : FloatIntrinsic<!tolower(NAME), 0, opcode, (choose $n, $m)>;
  let size<1> = opcode{5} in def Pv : Pairwise<!tolower(NAME)#"p", floats, 1, opcode{4-0}, choose>;
}
defm FMAX : Extremes<0b011110, Choose<greater, is_nan>>;
defm FMIN : Extremes<0b111110, Choose<lesser, is_nan>>;
defm FMAXNM : Extremes<0b011000, Choose<greater, is_signalling>>;
defm FMINNM : Extremes<0b111000, Choose<lesser, is_signalling>>;
let size<1> = 0 in def FADDPv : Pairwise<"faddp", floats, 1, 0b11010, fadd>;
def : Pat<(as floats:$t, (fmaxnum $n, $m)), (FMAXNMv $n, $m, $t)>;
def : Pat<(as floats:$t, (fminnum $n, $m)), (FMINNMv $n, $m, $t)>;

// These work on an S or a D register too.
multiclass FloatBoth<bit unsigned, bits<6> opcode, dag value, bit isIntrinsic = false> {
  let size<1> = opcode{5} in {
    let Pattern = Intrinsics<!if(isIntrinsic, [!tolower(NAME)], []<string>), (ops $n, $m)>.Of in
      def v : Binary<!tolower(NAME), floats, unsigned, opcode{4-0}, value>;
    foreach e = Elements[2...3] in
      def NAME#e.Letter : ScalarBinary<e, !tolower(NAME), unsigned, opcode{4-0}, value>;
  }
}
multiclass FloatUnaryBoth<bit unsigned, bits<6> opcode, dag value, bit isIntrinsic = true> {
  let size<1> = opcode{5} in {
    let Pattern = Intrinsics<!if(isIntrinsic, [!tolower(NAME)], []<string>), (ops $n)>.Of in
      def v : Unary<!tolower(NAME), floats, unsigned, opcode{4-0}, value>;
    foreach e = Elements[2...3] in
      def NAME#e.Letter : ScalarUnary<e, !tolower(NAME), unsigned, opcode{4-0}, value>;
  }
}
defm FABD : FloatBoth<1, 0b111010, (fabs (fsub $n, $m)), true>;
defm FCMEQ : FloatBoth<0, 0b011100, (ones_if (setfoeq $n, $m))>;
defm FCMGE : FloatBoth<1, 0b011100, (ones_if (setfoge $n, $m))>;
defm FCMGT : FloatBoth<1, 0b111100, (ones_if (setfogt $n, $m))>;
defm FACGE : FloatBoth<1, 0b011101, (ones_if (setfoge (fabs $n), (fabs $m))), true>;
defm FACGT : FloatBoth<1, 0b111101, (ones_if (setfogt (fabs $n), (fabs $m))), true>;
let Expansion = (fabs (fsub $a, $b)) in def : Intrinsic<"aarch64.sisd.fabd">;

// The steps round once. The greater factor is halved, since that loses no bit.
defvar IsVoid = (is_void_product $n, $m);
defvar ThreeHalves = (halved_float (float_of 3));
defvar ExtendedProduct = (select IsVoid, (fcopysign (float_of 2), (xor $n, $m)), (fmul $n, $m));
defvar ReciprocalStep = (select IsVoid, (float_of 2), (fma (fneg $n), $m, (float_of 2)));
defvar RootStep = (select IsVoid, ThreeHalves,
                          (select (setfogt (fabs $n), (fabs $m)),
                                  (fma (halved_float (fneg $n)), $m, ThreeHalves),
                                  (fma (fneg $n), (halved_float $m), ThreeHalves)));
defm FMULX : FloatBoth<0, 0b011011, ExtendedProduct, true>;
defm FRECPS : FloatBoth<0, 0b011111, ReciprocalStep, true>;
defm FRSQRTS : FloatBoth<0, 0b111111, RootStep, true>;
defm FRECPE : FloatUnaryBoth<0, 0b111101, (reciprocal_estimate $n)>;
defm FRSQRTE : FloatUnaryBoth<1, 0b111101, (root_estimate $n)>;
def URECPEv : UnaryIntrinsic<"urecpe", words, 0, 0b11100, (integer_reciprocal $n)>;
def URSQRTEv : UnaryIntrinsic<"ursqrte", words, 1, 0b11100, (integer_root $n)>;

// The exponent is inverted, but never becomes all ones, and the fraction is dropped.
defvar ExponentMask = (shl (srl (srl AllOnes, 1), FractionBits), FractionBits);
defvar Inverted = (umin (and (not $n), ExponentMask), (sub ExponentMask, (shl 1, FractionBits)));
defvar ReciprocalExponent = (select (is_nan $n), (fadd $n, $n), (fcopysign Inverted, $n));
foreach e = Elements[2...3] in
  let Pattern = [(set $d, (Computes<"frecpx"> $n))] in
    def FRECPX#e.Letter : ScalarUnary<e, "frecpx", 0, 0b11111, ReciprocalExponent>;

multiclass InPlaceToInteger<bits<6> opcode, dag rounded> {
  defm S : FloatUnaryBoth<0, opcode, (fp_to_sint rounded)>;
  defm U : FloatUnaryBoth<1, opcode, (fp_to_uint rounded)>;
}
defm SCVTF : FloatUnaryBoth<0, 0b011101, (sint_to_fp $n), false>;
defm UCVTF : FloatUnaryBoth<1, 0b011101, (uint_to_fp $n), false>;
defm FCVTN : InPlaceToInteger<0b011010, (froundeven $n)>;
defm FCVTP : InPlaceToInteger<0b111010, (fceil $n)>;
defm FCVTM : InPlaceToInteger<0b011011, (ffloor $n)>;
defm FCVTZ : InPlaceToInteger<0b111011, (node $n)>;
defm FCVTA : InPlaceToInteger<0b011100, (fround $n)>;

class Round<string letter, bit unsigned, bits<2> opcode, SDNode op>
    : Unary<"frint"#letter, floats, unsigned, {0b1100, opcode{0}}, (op $n)> {
  let size{1} = opcode{1};
}
def FRINTNv : Round<"n", 0, 0b00, froundeven>;
def FRINTMv : Round<"m", 0, 0b01, ffloor>;
def FRINTPv : Round<"p", 0, 0b10, fceil>;
def FRINTZv : Round<"z", 0, 0b11, ftrunc>;
def FRINTAv : Round<"a", 1, 0b00, fround>;
def FRINTXv : Round<"x", 1, 0b01, frint>;
def FRINTIv : Round<"i", 1, 0b11, fnearbyint>;
