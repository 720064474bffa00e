// Between floats and integers, and between precisions.

// `$x` is a whole number. One that does not fit gives the least integer, as a NaN does.
class AsInteger<int width> : PatFrag<(ops node:$x),
    (select (and (not (is_nan $x)), (seteq (i128 (fp_to_sint $x)),
                                           (i128 (sext (sized width, (fp_to_sint $x)))))),
            (sized width, (fp_to_sint $x)), (shl (sized width, 1), !sub(width, 1)))>;
class Truncated<int width> : Value<(AsInteger<width> $b)>;
class Nearest<int width> : Value<(AsInteger<width> (frint $b))>;

foreach p = Precisions in
  foreach size = FullSizes in {
    defvar rc = p.Registers;
    defvar both = p.Letter#size.Letter;
    defvar suffix = size.Implied;
    defm CVTSI2S#both : Sse<!or(p.Scalar, 0x2a), "cvtsi2"#p.S#suffix, rc, size.Held,
                            Value<(sint_to_fp $b)>, true, (ins), size>, SpecialCase;
    defm CVTTS#both : Sse<!or(p.Scalar, 0x2c), "cvtt"#p.S#"2si"#suffix, size.Held, rc,
                          Truncated<size.Width>, false, (ins), size>;
    defm CVTS#both : Sse<!or(p.Scalar, 0x2d), "cvt"#p.S#"2si"#suffix, size.Held, rc,
                         Nearest<size.Width>, false, (ins), size>;
    // It would otherwise wait for whatever last wrote its register.
    def : Pat<(p.Type (sint_to_fp size.Held:$x)), (The<"CVTSI2S"#p.Letter, size, "r">.I (ZEROS),
                                                   $x)>;
    defvar truncate = The<"CVTTS"#p.Letter, size, "r">.I;
    def : Pat<(size.Type (fp_to_sint rc:$x)), (truncate $x)>;
    defvar name = p.S#"2si"#!if(!eq(size, Quad), "64", "");
    def : Pat<(Computes<p.Level#".cvtt"#name> Vector:$x), (truncate $x)>;
    def : Pat<(Computes<p.Level#".cvt"#name> Vector:$x), (The<"CVTS"#p.Letter, size, "r">.I $x)>;
  }

defm CVTSS2SD : Sse<0xf30f5a, "cvtss2sd", FR64, FR32, Value<(fpextend $b)>>;
defm CVTSD2SS : Sse<0xf20f5a, "cvtsd2ss", FR32, FR64, Value<(fpround $b)>>;
def : Pat<(f64 (fpextend FR32:$x)), (CVTSS2SDr $x, $x)>;
def : Pat<(f32 (fpround FR64:$x)), (CVTSD2SSr $x, $x)>;
def : Pat<(Computes<"sse2.cvtsd2ss"> Vector:$x, Vector:$y), (COPY (CVTSD2SSr $x, $y))>;

// The processor converts only signed integers. `top` is the float 2^63.
multiclass FromSigned<ValueType type, dag top> {
  def : Expand<(type (uint_to_fp i32:$x)), (sint_to_fp (i64 (zext $x)))>;
  def : Expand<(i32 (fp_to_uint type:$x)), (trunc (i64 (fp_to_sint $x)))>;
  def : Expand<(i64 (fp_to_uint type:$x)),
               (select (setfolt $x, top), (i64 (fp_to_sint $x)),
                       (xor (i64 (fp_to_sint (fsub $x, top))), (shl 1, 63)))>;
}
let Predicates = [HasSSE2] in {
  defm : FromSigned<f32, (f32 (bitconvert (i32 0x5f000000)))>;
  defm : FromSigned<f64, (f64 (bitconvert (i64 0x43e0000000000000)))>;
  // A large number is halved, with its lowest bit kept for the rounding.
  foreach type = [f32, f64] in {
    defvar half = (type (sint_to_fp (or (srl $x, 1), (and $x, 1))));
    def : Expand<(type (uint_to_fp i64:$x)),
                 (select (setlt $x, 0), (fadd half, half), (type (sint_to_fp $x)))>;
  }
}

defm CVTDQ2PS : Sse<0x0f5b, "cvtdq2ps", Vector, Vector, Value<(v4f32 (sint_to_fp $b))>, false>;
def : Pat<(v4f32 (sint_to_fp $x)), (CVTDQ2PSr $x)>;

// Lane `$i` of the result is `value`. Any lanes that are left are zeros.
multiclass Converts<bits<24> encoding, RegisterClass from, int count, int width, dag value> {
  defm NAME : Sse<encoding, !tolower(NAME), Vector, from,
                  Value<(zext (lanes count, width, $i, value))>,
                  false>;
}
defvar Narrow = (lane_of (i128 (zext $b)), 32, $i);
defvar Wide = (lane_of (i128 $b), 64, $i);
defm CVTTPS2DQ : Converts<0xf30f5b, FR128, 4, 32, (AsInteger<32> Narrow)>;
defm CVTPS2DQ : Converts<0x660f5b, FR128, 4, 32, (AsInteger<32> (frint Narrow))>;
defm CVTTPD2DQ : Converts<0x660fe6, FR128, 2, 32, (AsInteger<32> Wide)>;
defm CVTPD2DQ : Converts<0xf20fe6, FR128, 2, 32, (AsInteger<32> (frint Wide))>;
defm CVTDQ2PD : Converts<0xf30fe6, FR64, 2, 64, (sint_to_fp Narrow)>;
defm CVTPS2PD : Converts<0x0f5a, FR64, 2, 64, (fpextend Narrow)>;
defm CVTPD2PS : Converts<0x660f5a, FR128, 2, 32, (fpround Wide)>;
def : Pat<(v4i32 (fp_to_sint $x)), (CVTTPS2DQr $x)>;
def : Pat<(v2f64 (fpextend $x)), (CVTPS2PDr $x)>;
def : Pat<(v2f32 (fpround $x)), (CVTPD2PSr $x)>;
foreach name = ["cvttps2dq", "cvtps2dq", "cvttpd2dq", "cvtpd2dq", "cvtpd2ps"] in
  def : Pat<(Computes<"sse2."#name> Vector:$x), (!cast<Instruction>(!toupper(name)#"r") $x)>;
