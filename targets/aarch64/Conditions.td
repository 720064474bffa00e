// Comparisons, and the instructions that choose a value by their result.
//
// A condition is an operand. Matching it emits the comparison, directly before its user.

// Bit 4 is the lowest bit of the opposite condition, which `cset` and `cinc` encode.
class Condition<bits<4> number> : Alternative<(ins), !tolower(NAME)> {
  bits<5> Bits = {!eq(number{0}, 0), number};
}

defvar ConditionNames = ["EQ", "NE", "HS", "LO", "MI", "PL", "VS", "VC", "HI", "LS", "GE", "LT",
                         "GT", "LE"];
foreach i = !range(ConditionNames) in def !cast<string>(ConditionNames[i]) : Condition<i>;
defvar Conditions = !foreach(name, ConditionNames, !cast<Alternative>(name));
foreach i = !range(0, !size(Conditions), 2) in
  def : Opposites<Conditions[i], Conditions[!add(i, 1)]>;
def cond : OneOf<Conditions>;
def : Alias<(ins), "cs", (HS)>;
def : Alias<(ins), "cc", (LO)>;

class Compare<RegisterClass first, string name, Operand second, string prefix = "">
    : A64<(outs), (ins first:$n, second:$m), name#"\t$n, "#prefix#"$m">, SpecialCase {
  bits<13> m;
  let Defs = [NZCV];
}

// An integer comparison, its condition, and the condition when its operands are exchanged.
class IntegerTest<SDNode op, Condition direct, Condition swapped> {
  SDNode Op = op;
  Condition Direct = direct;
  Condition Swapped = swapped;
}

defvar IntegerTests = [
  IntegerTest<seteq, EQ, EQ>, IntegerTest<setne, NE, NE>,
  IntegerTest<setlt, LT, GT>, IntegerTest<setle, LE, GE>,
  IntegerTest<setgt, GT, LT>, IntegerTest<setge, GE, LE>,
  IntegerTest<setult, LO, HI>, IntegerTest<setule, LS, HS>,
  IntegerTest<setugt, HI, LO>, IntegerTest<setuge, HS, LS>,
];

class ConditionalSelect<Width w, string name, bits<2> opcode, dag otherwise>
    : A64<(outs w.GPR:$d), (ins w.GPR:$n, w.GPR:$m, cond:$cc), name#"\t$d, $n, $m, $cc",
          [(set $d, (select $cc, $n, otherwise))]> {
  bits<5> m;
  bits<4> cc;
  let Inst = {w.sf, opcode{1}, 0b011010100, m, cc, 0, opcode{0}, n, d};
  let Uses = [NZCV];
}

// Those that act when the condition holds, and are encoded as acting when its opposite does not.
class ConditionalAlias<Width w, dag operands, string syntax, bits<2> opcode, dag value>
    : A64<(outs w.GPR:$d), !con(operands, (ins cond:$cc)), syntax, [(set $d, value)]>, SpecialCase {
  bits<5> cc;
  let Inst = {w.sf, opcode{1}, 0b011010100, n, cc{3-1}, cc{4}, 0, opcode{0}, n, d};
  let Uses = [NZCV];
}

foreach w = Widths in {
  defvar shifted = OperandOf<"shifted", w>.O;
  defvar extended = OperandOf<"extended", w>.O;
  def CMPrs#w.Suffix : Compare<w.GPR, "cmp", shifted> {
    let Inst = {w.sf, 0b1101011, m{12-11}, 0, m{10-0}, n, 0b11111};
  }
  def CMPrx#w.Suffix : Compare<w.GPRsp, "cmp", extended> {
    let Inst = {w.sf, 0b1101011001, m{10-0}, n, 0b11111};
  }
  def CMPri#w.Suffix : Compare<w.GPRsp, "cmp", arith_imm> {
    let Inst = {w.sf, 0b11100010, m, n, 0b11111};
  }
  def CMNri#w.Suffix : Compare<w.GPRsp, "cmn", arith_imm> {
    let Inst = {w.sf, 0b01100010, m, n, 0b11111};
  }
  def TSTri#w.Suffix : Compare<w.GPR, "tst", w.Mask, "#"> {
    let Inst = {w.sf, 0b11100100, m, n, 0b11111};
  }
  def TSTrs#w.Suffix : Compare<w.GPR, "tst", shifted> {
    let Inst = {w.sf, 0b1101010, m{12-11}, 0, m{10-0}, n, 0b11111};
  }

  foreach test = IntegerTests in {
    def : OperandPat<(test.Op w.GPR:$n, arith_imm:$m),
                     (seq (Of<"CMPri", w>.I $n, $m), test.Direct)>;
    let When = [(setlt $v, 0)] in
      def : OperandPat<(test.Op w.GPR:$n, imm:$v),
                       (seq (Of<"CMNri", w>.I $n, (Low12 (ineg $v))), test.Direct)>;
    def : OperandPat<(test.Op w.GPR:$n, shifted:$m), (seq (Of<"CMPrs", w>.I $n, $m), test.Direct)>;
    def : OperandPat<(test.Op w.GPR:$n, extended:$m), (seq (Of<"CMPrx", w>.I $n, $m), test.Direct)>;
    if !ne(test.Direct, test.Swapped) then
      def : OperandPat<(test.Op extended:$m, w.GPR:$n),
                       (seq (Of<"CMPrx", w>.I $n, $m), test.Swapped)>;
    else {
      def : OperandPat<(test.Op (and w.GPR:$n, w.Mask:$m), 0),
                       (seq (Of<"TSTri", w>.I $n, $m), test.Direct)>;
      def : OperandPat<(test.Op (and w.GPR:$n, shifted:$m), 0),
                       (seq (Of<"TSTrs", w>.I $n, $m), test.Direct)>;
    }
  }

  def CSEL#w.Suffix : ConditionalSelect<w, "csel", 0b00, (node $m)>;
  def CSINC#w.Suffix : ConditionalSelect<w, "csinc", 0b01, (add $m, 1)>;
  def CSINV#w.Suffix : ConditionalSelect<w, "csinv", 0b10, (not $m)>;
  def CSNEG#w.Suffix : ConditionalSelect<w, "csneg", 0b11, (ineg $m)>;
  def : Pat<(select cond:$cc, w.GPR:$n, 1), (Of<"CSINC", w>.I $n, w.Zero, $cc)>;
  def : Pat<(select cond:$cc, w.GPR:$n, -1), (Of<"CSINV", w>.I $n, w.Zero, $cc)>;

  defvar truth = !if(w.sf, (zext $cc), (node $cc));
  def CINC#w.Suffix
      : ConditionalAlias<w, (ins w.GPR:$n), "cinc\t$d, $n, $cc", 0b01, (add $n, truth)>;
  def CNEG#w.Suffix
      : ConditionalAlias<w, (ins w.GPR:$n), "cneg\t$d, $n, $cc", 0b11, (select $cc, (ineg $n), $n)>;
  def CINV#w.Suffix
      : ConditionalAlias<w, (ins w.GPR:$n), "cinv\t$d, $n, $cc", 0b10, (select $cc, (not $n), $n)>;
  let n = 31 in {
    def CSET#w.Suffix : ConditionalAlias<w, (ins), "cset\t$d, $cc", 0b01, truth>;
    def CSETM#w.Suffix : ConditionalAlias<w, (ins), "csetm\t$d, $cc", 0b10, (ineg truth)>;
  }
}

foreach w = Widths in
  def : Pat<(select GPR32:$c, w.GPR:$n, w.GPR:$m),
            (seq (CMPriW $c, (Low12 0)), (Of<"CSEL", w>.I $n, $m, NE))>;
def : Pat<(xor (i32 cond:$cc), 1), (CSETW (opposite $cc))>;
