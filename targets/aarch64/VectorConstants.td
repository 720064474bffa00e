// NEON instructions with a constant: moves, logic and shifts.

// Eight bits, which `mode` says how to spread over the register.
class Spread<RegisterClass result, dag operands, string syntax, bit op, bit keeps = false>
    : Neon<result, operands, syntax, op, keeps> {
  bits<8> v;
  bits<4> mode;
  let hasImmediate = true;
  let size = 0;
  let body = {0b000, v{7-5}, mode, 0b01};
  let n = v{4-0};
}

let WrapsAt = 8 in def any8 : UImm<8>;
def byte_of_half : UImm<1, 3>;
def byte_of_word : UImm<2, 3>;
def ones_below : Imm<1, false, 3, 8>;
// Each bit stands for a byte.
def byte_mask : TabulatedImm<8, !foldl((and $field, 0), !range(8), lower, i,
    (or lower, (select (and $field, !shl(1, i)), !shl(255, !mul(i, 8)), 0)))>;

multiclass ShiftedByte<string name, bit op, bit keeps> {
  defvar syntax = name#"\t$d.$t, #$v";
  def H : Spread<Vector, (ins halves:$t, any8:$v, byte_of_half:$by), syntax#", lsl #$by", op,
                 keeps> {
    bits<1> by;
    let mode = {0b10, by, keeps};
  }
  def S : Spread<Vector, (ins words:$t, any8:$v, byte_of_word:$by), syntax#", lsl #$by", op,
                 keeps> {
    bits<2> by;
    let mode = {0, by, keeps};
  }
  defvar result = !if(keeps, (ins $d, $d), (ins $d));
  foreach e = Elements[1...2] in
    def : Alias<(ins Vector:$d, e.Arrangements:$t, any8:$v), syntax,
                !setdagop(!con(result, (ins $t, $v, 0)), !cast<Instruction>(NAME#e.Suffix))>;
  // `msl` shifts ones in.
  if !not(keeps) then
    def ones : Spread<Vector, (ins words:$t, any8:$v, ones_below:$by), syntax#", msl #$by", op> {
      bits<1> by;
      let mode = {0b110, by};
    }
}
defm MOVI : ShiftedByte<"movi", 0, false>;
defm MVNI : ShiftedByte<"mvni", 1, false>;
defm ORRI : ShiftedByte<"orr", 0, true>;
defm BICI : ShiftedByte<"bic", 1, true>;

let mode = 0b1110 in {
  def MOVIB : Spread<Vector, (ins bytes:$t, any8:$v), "movi\t$d.$t, #$v", 0>;
  let whole = true in def MOVID : Spread<Vector, (ins byte_mask:$v), "movi\t$d.2d, #$v", 1>;
  let whole = false in def MOVId : Spread<FPR64, (ins byte_mask:$v), "movi\t$d, #$v", 1>;
}
let mode = 0b1111 in {
  def FMOVvS : Spread<Vector, (ins words:$t, float_imm32:$v), "fmov\t$d.$t, #$v", 0>;
  let whole = true in def FMOVvD : Spread<Vector, (ins float_imm64:$v), "fmov\t$d.2d, #$v", 1>;
}

// The leading one of a shift's field gives the size of the elements.
foreach e = Elements in
  let When = [(seteq (udiv $field, e.Size), 1)] in {
    def "leftwards"#e.Suffix : TabulatedImm<7, (sub $field, e.Size)>;
    def "rightwards"#e.Suffix : TabulatedImm<7, (sub !mul(e.Size, 2), $field)>;
  }

class Shift<Element e, RegisterClass rc, dag more, string syntax, string way, bit unsigned,
            bits<5> opcode, bit keeps = false>
    : Neon<rc, !con((ins rc:$n, ElementOperand<way, e>.O:$by), more), syntax#", #$by", unsigned,
           keeps> {
  bits<7> by;
  let hasImmediate = true;
  let size = {0, by{6}};
  let body = {by{5-0}, opcode, 1};
}

// Elements from `least` up, and scalars from `leastScalar` up.
multiclass Shifts<string way, bit unsigned, bits<5> opcode, bit keeps = false, int least = 0,
                  int leastScalar = 3> {
  defvar name = !tolower(NAME);
  foreach e = !filter(one, Elements, !ge(one.Log, least)) in
    def by#e.Suffix : Shift<e, Vector, (ins e.Arrangements:$t), name#"\t$d.$t, $n.$t", way,
                            unsigned, opcode, keeps>;
  foreach e = !filter(one, Elements, !ge(one.Log, leastScalar)) in
    let whole = true, isScalar = true in
      def by#e.Letter : Shift<e, e.Scalar, (ins), name#"\t$d, $n", way, unsigned, opcode, keeps>;
}
defm SHL : Shifts<"leftwards", 0, 0b01010>;
defm SLI : Shifts<"leftwards", 1, 0b01010, true>;
defm SSHR : Shifts<"rightwards", 0, 0b00000>;
defm USHR : Shifts<"rightwards", 1, 0b00000>;
defm SSRA : Shifts<"rightwards", 0, 0b00010, true>;
defm USRA : Shifts<"rightwards", 1, 0b00010, true>;
defm SRI : Shifts<"rightwards", 1, 0b01000, true>;

// Conversions of numbers with so many bits after the point.
defm SCVTF : Shifts<"rightwards", 0, 0b11100, false, 2, 2>;
defm UCVTF : Shifts<"rightwards", 1, 0b11100, false, 2, 2>;
defm FCVTZS : Shifts<"rightwards", 0, 0b11111, false, 2, 2>;
defm FCVTZU : Shifts<"rightwards", 1, 0b11111, false, 2, 2>;

// Between elements and those of twice the size. With a 2, the narrow ones are in the upper half.
foreach e = Elements[0...2] in
  foreach upper = [0, 1] in {
    defvar two = !if(upper, "2", "");
    defvar narrow = !if(upper, e.Whole, e.Half);
    defvar wide = Elements[!add(e.Log, 1)].Whole;
    defvar widens = two#"\t$d."#wide#", $n."#narrow;
    defvar narrows = two#"\t$d."#narrow#", $n."#wide;
    let whole = upper in {
      foreach sign = ["s", "u"] in {
        defvar record = !toupper(sign)#"SHLL"#two;
        def record#e.Suffix
            : Shift<e, Vector, (ins), sign#"shll"#widens, "leftwards", !eq(sign, "u"), 0b10100>;
      }
      def SHRN#two#e.Suffix
          : Shift<e, Vector, (ins), "shrn"#narrows, "rightwards", 0, 0b10000, upper>;
      let size = e.Log, body = 0b100001001010 in
        def XTN#two#e.Suffix : Neon<Vector, (ins Vector:$n), "xtn"#narrows, 0, upper>;
    }
    foreach sign = ["s", "u"] in
      def : Alias<(ins Vector:$d, Vector:$n), sign#"xtl"#widens,
                  (ElementForm<!toupper(sign)#"SHLL"#two, e>.I $d, $n, 0)>;
  }
