// Floating point, in the general registers. Division and square roots are left to the library.

class Convert<string name, bits<11> major, bits<3> minor, ValueType to, SDNode op, ValueType from>
    : Regular<major, minor, (outs !if(!eq(to.Size, 64), Pair, GPR):$d),
              (ins !if(!eq(from.Size, 64), Pair, GPR):$s),
              "$d = convert_"#name#"($s)"#!if(to.IsFloat, "", ":chop"),
              [(set $d, (to (op (from $s))))]> {
  let t = 0;
}

defvar Doubles = (ins Pair:$s, Pair:$t);

let Sched = WriteFloat in {
  def SFADD : Binary<"sfadd", 0b11101011000, 0b000, GPR, [fadd]>;
  def SFSUB : Binary<"sfsub", 0b11101011000, 0b001, GPR, [fsub]>;
  def SFMPY : Binary<"sfmpy", 0b11101011010, 0b000, GPR, [fmul]>;
  def SFMAX : Binary<"sfmax", 0b11101011100, 0b000, GPR, [fmaxnum]>;
  def SFMIN : Binary<"sfmin", 0b11101011100, 0b001, GPR, [fminnum]>;
  def SFFMA : Accumulating<0b11101111000, 0b100, GPR, Factors, "+= sfmpy($s,$t)",
                           [(fma $s, $t, $old)]>;
  def DFADD : Binary<"dfadd", 0b11101000000, 0b011, Pair, [fadd]>;
  def DFSUB : Binary<"dfsub", 0b11101000100, 0b011, Pair, [fsub]>;
  def DFMAX : Binary<"dfmax", 0b11101000001, 0b011, Pair, [fmaxnum]>;
  def DFMIN : Binary<"dfmin", 0b11101000110, 0b011, Pair, [fminnum]>;
  def DFMPYFIX : Binary<"dfmpyfix", 0b11101000010, 0b011, Pair>;
  def DFMPYLL : Binary<"dfmpyll", 0b11101000101, 0b011, Pair>;
  def DFMPYLH : Accumulating<0b11101010000, 0b011, Pair, Doubles, "+= dfmpylh($s,$t)">;
  def DFMPYHH : Accumulating<0b11101010100, 0b011, Pair, Doubles, "+= dfmpyhh($s,$t)">;

  def SF2DF : Convert<"sf2df", 0b10000100100, 0b000, f64, fpextend, f32>;
  def DF2SF : Convert<"df2sf", 0b10001000000, 0b001, f32, fpround, f64>;
  def W2SF : Convert<"w2sf", 0b10001011010, 0b000, f32, sint_to_fp, i32>;
  def UW2SF : Convert<"uw2sf", 0b10001011001, 0b000, f32, uint_to_fp, i32>;
  def D2SF : Convert<"d2sf", 0b10001000010, 0b001, f32, sint_to_fp, i64>;
  def UD2SF : Convert<"ud2sf", 0b10001000001, 0b001, f32, uint_to_fp, i64>;
  def W2DF : Convert<"w2df", 0b10000100100, 0b010, f64, sint_to_fp, i32>;
  def UW2DF : Convert<"uw2df", 0b10000100100, 0b001, f64, uint_to_fp, i32>;
  def D2DF : Convert<"d2df", 0b10000000111, 0b011, f64, sint_to_fp, i64>;
  def UD2DF : Convert<"ud2df", 0b10000000111, 0b010, f64, uint_to_fp, i64>;
  def SF2W : Convert<"sf2w", 0b10001011100, 0b001, i32, fp_to_sint, f32>;
  def SF2UW : Convert<"sf2uw", 0b10001011011, 0b001, i32, fp_to_uint, f32>;
  def SF2D : Convert<"sf2d", 0b10000100100, 0b110, i64, fp_to_sint, f32>;
  def SF2UD : Convert<"sf2ud", 0b10000100100, 0b101, i64, fp_to_uint, f32>;
  def DF2W : Convert<"df2w", 0b10001000111, 0b001, i32, fp_to_sint, f64>;
  def DF2UW : Convert<"df2uw", 0b10001000101, 0b001, i32, fp_to_uint, f64>;
  def DF2D : Convert<"df2d", 0b10000000111, 0b110, i64, fp_to_sint, f64>;
  def DF2UD : Convert<"df2ud", 0b10000000111, 0b111, i64, fp_to_uint, f64>;
}

// A product of doubles is summed from those of their halves, after scaling for subnormals.
def : Pat<(fmul Pair:$a, Pair:$b),
          (seq (set $s, (DFMPYFIX $a, $b)), (set $t, (DFMPYFIX $b, $a)),
               (set $lows, (DFMPYLL $s, $t)),
               (set $cross, (DFMPYLH $lows, $s, $t)), (set $crosses, (DFMPYLH $cross, $t, $s)),
               (DFMPYHH $crosses, $s, $t))>;

def : Helper<fdiv, f32, "divsf3">;
def : Helper<fdiv, f64, "divdf3">;

// `minors` are those of eq, gt, ge and uo.
multiclass FloatTests<string stem, RegisterClass rc, bits<11> major, list<int> minors> {
  defvar tests = ["eq", "gt", "ge", "uo"];
  foreach i = 0...3 in def !toupper(tests[i]) : Compare<stem#tests[i], major, minors[i], rc>;
  defvar operands = (ops rc:$s, rc:$t);
  defvar greater = !cast<Instruction>(NAME#"GT");
  defvar atLeast = !cast<Instruction>(NAME#"GE");
  defm : Decides<setfoeq, setfune, operands, (!cast<Instruction>(NAME#"EQ") $s, $t)>;
  defm : Decides<setfuno, setford, operands, (!cast<Instruction>(NAME#"UO") $s, $t)>;
  defm : Decides<setfogt, setfule, operands, (greater $s, $t)>;
  defm : Decides<setfolt, setfuge, operands, (greater $t, $s)>;
  defm : Decides<setfoge, setfult, operands, (atLeast $s, $t)>;
  defm : Decides<setfole, setfugt, operands, (atLeast $t, $s)>;
}
defm SFCMP : FloatTests<"sfcmp.", GPR, 0b11000111111, [3, 4, 0, 1]>;
defm DFCMP : FloatTests<"dfcmp.", Pair, 0b11010010111, [0, 1, 2, 3]>;
