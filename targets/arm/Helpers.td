// The helper functions of the run-time ABI. They take floats in general registers on every system.

class Helper<SDNode operation, ValueType result, ValueType operand, string name, int skipped = 0>
    : Libcall<operation, result, operand, "__aeabi_"#name> {
  let Convention = "arm_aapcscc";
  let SkippedResults = skipped;
}

def : Helper<thread_pointer, i32, i32, "read_tp">;

// The functions for a remainder return the quotient first.
def : Helper<sdiv, i32, i32, "idiv">;
def : Helper<udiv, i32, i32, "uidiv">;
def : Helper<srem, i32, i32, "idivmod", 1>;
def : Helper<urem, i32, i32, "uidivmod", 1>;
def : Helper<sdiv, i64, i64, "ldivmod">;
def : Helper<udiv, i64, i64, "uldivmod">;
def : Helper<srem, i64, i64, "ldivmod", 1>;
def : Helper<urem, i64, i64, "uldivmod", 1>;

def : Helper<shl, i64, i64, "llsl">;
def : Helper<srl, i64, i64, "llsr">;
def : Helper<sra, i64, i64, "lasr">;

def : Helper<fpextend, f64, f32, "f2d">;
def : Helper<fpround, f32, f64, "d2f">;

// It returns whether a comparison holds, and so serves the opposite one too.
multiclass Comparing<ValueType type, string name, SDNode holds, SDNode fails> {
  let Test = setne in def : Helper<holds, i32, type, name>;
  let Test = seteq in def : Helper<fails, i32, type, name>;
}

foreach type = [f32, f64] in {
  defvar letter = !if(!eq(type, f32), "f", "d");
  def : Helper<fadd, type, type, letter#"add">;
  def : Helper<fsub, type, type, letter#"sub">;
  def : Helper<fmul, type, type, letter#"mul">;
  def : Helper<fdiv, type, type, letter#"div">;

  defm : Comparing<type, letter#"cmpeq", setfoeq, setfune>;
  defm : Comparing<type, letter#"cmplt", setfolt, setfuge>;
  defm : Comparing<type, letter#"cmple", setfole, setfugt>;
  defm : Comparing<type, letter#"cmpgt", setfogt, setfule>;
  defm : Comparing<type, letter#"cmpge", setfoge, setfult>;
  defm : Comparing<type, letter#"cmpun", setfuno, setford>;

  foreach whole = [i32, i64] in {
    defvar size = !if(!eq(whole, i32), "i", "l");
    def : Helper<sint_to_fp, type, whole, size#"2"#letter>;
    def : Helper<uint_to_fp, type, whole, "u"#size#"2"#letter>;
    def : Helper<fp_to_sint, whole, type, letter#"2"#size#"z">;
    def : Helper<fp_to_uint, whole, type, letter#"2u"#size#"z">;
  }
}
