// What the floating-point unit computes with: its formats, its flags and its sources. Exceptions,
// and the rounding modes and precisions that `%fpcr` can choose, are not modelled.

def FloatNaN : Flag<FPSR, 24>;
def FloatInfinite : Flag<FPSR, 25>;
def FloatZero : Flag<FPSR, 26>;
def FloatNegative : Flag<FPSR, 27>;
def FloatQuotient : Flag<FPSR, 16, 8>;
// Only a move to the status register can set both.
def : Invariant<(not (and FloatNaN, FloatZero))>;

// A register has a sign, 15 bits of exponent and 64 of mantissa.
def extended : PatFrag<(ops node:$x), (sized 80, (fpextend $x))>;
def from_integer : PatFrag<(ops node:$n), (sized 80, (sint_to_fp $n))>;
def exponent_of : PatFrag<(ops node:$x), (slice $x, 64, 15)>;
def is_finite : PatFrag<(ops node:$x), (setne (exponent_of $x), 0x7fff)>;
def is_float_zero : PatFrag<(ops node:$x), (setfoeq $x, 0)>;

// In memory, a word that is not used comes before the mantissa.
def padded : PatFrag<(ops node:$x), (concat (slice $x, 64, 16), (i16 0), (i64 $x))>;
def unpadded : PatFrag<(ops node:$x), (concat (slice $x, 80, 16), (i64 $x))>;
def load_extended : PatFrag<(ops node:$address), (unpadded (sized 96, (load $address)))>;

def float_flags : PatFrag<(ops node:$r),
                          (seq (set FloatNegative, (is_negative $r)),
                               (set FloatZero, (is_float_zero $r)),
                               (set FloatInfinite, (not (or (is_finite $r), (is_nan $r)))),
                               (set FloatNaN, (is_nan $r)))>;
def float_to : Change<(seq (set $place, $x), (float_flags $x))>;

// A source is a register, or an effective address with a format. The bits are ea:R/M:specifier.
// Each stands for its value in extended precision.
def FloatRegister : Alternative<(ins FPR:$r), ".x\t$r", [(node $r)]> {
  bits<3> r;
  bits<10> Bits = {0b0000000, r};
  let StandsFor = (node $r);
}

class Formatted<string suffix, bits<3> format, Operand place, dag value, list<dag> pattern = []>
    : Alternative<(ins place:$at), suffix#"\t$at", pattern> {
  bits<6> at;
  bits<10> Bits = {at, 1, format};
  let StandsFor = value;
}

// A constant is written as its bits.
def SingleBits : LongImmediate<uimm32, "#$v", []>;
def DoubleBits : Immediate<imm64> {
  bits<64> v;
  bits<64> Extension = v;
}
def single : OneOf<ReadableModes # [SingleBits]>;
def double : OneOf<ReadableModes # [DoubleBits]>;
class Fetched<ValueType type>
    : PatFrag<(ops node:$ea),
              (extended (type (with_size !div(type.Size, 8),
                                         (select (of $ea, $is_immediate), (i64 (zext $ea)),
                                                 (zext (type (load $ea)))))))>;

def FromSingle : Formatted<".s", 0b001, single, (Fetched<f32> $at),
                           [(f32 (load $at)), (f64 (fpextend (f32 (load $at))))]>;
def FromDouble : Formatted<".d", 0b101, double, (Fetched<f64> $at), [(f64 (load $at))]>;
def FromExtended : Formatted<".x", 0b010, readable, (load_extended $at)>;
// The conversion from 17 decimal digits and a decimal exponent is not described.
def FromPacked : Formatted<".p", 0b011, readable, ?>;
def FromLong : Formatted<".l", 0b000, dataL, (from_integer (i32 $at)),
                         [(f64 (sint_to_fp (i32 $at)))]>;
def FromWord : Formatted<".w", 0b100, dataW, (from_integer (i16 $at))>;
foreach type = [f32, f64] in
  def : OperandPat<(type (sint_to_fp (i32 (sextloadi16 address:$at)))), (FromWord (MemoryW $at))>;
def FromByte : Formatted<".b", 0b110, dataB, (from_integer (i8 $at))>;
def FromBits : Formatted<".s", 0b001, data_register, (extended (f32 $at)),
                         [(f32 (bitconvert (i32 $at)))]>;
def float : OneOf<[FloatRegister, FromSingle, FromDouble, FromExtended, FromPacked, FromLong,
                   FromWord, FromByte, FromBits]>;
