// The functions of libgcc and libm, by their usual names.

// A type with its machine mode, which is part of libgcc's names.
class MachineMode<ValueType type, string name, string mathSuffix = ""> {
  ValueType Type = type;
  string Name = name;
  string MathSuffix = mathSuffix;
}

class GccCall<SDNode operation, MachineMode mode, string stem>
    : Libcall<operation, mode.Type, mode.Type, "__" # stem # mode.Name # "3">;

class MathCall<SDNode operation, MachineMode mode, string stem>
    : Libcall<operation, mode.Type, mode.Type, stem # mode.MathSuffix>;

class CompareCall<SDNode operation, MachineMode mode, string stem, SDNode test>
    : Libcall<operation, i32, mode.Type, "__" # stem # mode.Name # "2"> {
  let Test = test;
}

class ConvertCall<SDNode operation, MachineMode to, MachineMode from, string stem,
                  string suffix = "">
    : Libcall<operation, to.Type, from.Type, "__" # stem # from.Name # to.Name # suffix>;

// The block keeps these variables out of descriptions' way.
if true then {

defvar IntModes = [MachineMode<i16, "hi">, MachineMode<i32, "si">, MachineMode<i64, "di">,
                   MachineMode<i128, "ti">];
defvar FloatModes = [MachineMode<f32, "sf", "f">, MachineMode<f64, "df">,
                     MachineMode<f80, "xf", "l">, MachineMode<f128, "tf", "l">];

foreach mode = IntModes in {
  def : GccCall<mul, mode, "mul">;
  def : GccCall<sdiv, mode, "div">;
  def : GccCall<udiv, mode, "udiv">;
  def : GccCall<srem, mode, "mod">;
  def : GccCall<urem, mode, "umod">;
}

// A shift of several registers is done inline. A target may name functions for `i64`, which take the
// amount as an `int`, and serve code that is to be as small as it can.
foreach mode = IntModes[0...1] in {
  def : GccCall<shl, mode, "ashl">;
  def : GccCall<srl, mode, "lshr">;
  def : GccCall<sra, mode, "ashr">;
}
foreach type = [i16, i32, i64] in def : Libcall<tls_address, type, type, "__tls_get_addr">;

foreach mode = FloatModes in {
  def : GccCall<fadd, mode, "add">;
  def : GccCall<fsub, mode, "sub">;
  def : GccCall<fmul, mode, "mul">;
  def : GccCall<fdiv, mode, "div">;

  def : MathCall<frem, mode, "fmod">;
  def : MathCall<fma, mode, "fma">;
  def : MathCall<fsqrt, mode, "sqrt">;
  def : MathCall<fminnum, mode, "fmin">;
  def : MathCall<fmaxnum, mode, "fmax">;
  foreach stem = ["floor", "ceil", "trunc", "round", "roundeven", "rint", "nearbyint"] in
    def : MathCall<!cast<SDNode>("f" # stem), mode, stem>;

  // Given a NaN, each function makes its own test fail. So the opposite test is the unordered one.
  def : CompareCall<setfoeq, mode, "eq", seteq>;
  def : CompareCall<setfune, mode, "ne", setne>;
  def : CompareCall<setfolt, mode, "lt", setlt>;
  def : CompareCall<setfuge, mode, "lt", setge>;
  def : CompareCall<setfole, mode, "le", setle>;
  def : CompareCall<setfugt, mode, "le", setgt>;
  def : CompareCall<setfogt, mode, "gt", setgt>;
  def : CompareCall<setfule, mode, "gt", setle>;
  def : CompareCall<setfoge, mode, "ge", setge>;
  def : CompareCall<setfult, mode, "ge", setlt>;
  def : CompareCall<setfuno, mode, "unord", setne>;
  def : CompareCall<setford, mode, "unord", seteq>;

  foreach whole = !tail(IntModes) in {
    def : ConvertCall<sint_to_fp, mode, whole, "float">;
    def : ConvertCall<uint_to_fp, mode, whole, "floatun">;
    def : ConvertCall<fp_to_sint, whole, mode, "fix">;
    def : ConvertCall<fp_to_uint, whole, mode, "fixuns">;
  }

  foreach narrow = FloatModes in
    if !lt(narrow.Type.Size, mode.Type.Size) then {
      def : ConvertCall<fpextend, mode, narrow, "extend", "2">;
      def : ConvertCall<fpround, narrow, mode, "trunc", "2">;
    }
}

}
