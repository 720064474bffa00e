// Comparisons, and the instructions that make a value of their result.
//
// A condition is an operand. Matching it emits the comparison, directly before its user.

class Condition<bits<4> number, FlagTest test, list<string> others = []>
    : Alternative<(ins), !tolower(NAME)> {
  bits<4> Bits = number;
  list<string> OtherNames = others;
  let StandsFor = test.Holds;
}
defset list<Condition> Conditions = {
  def O : Condition<0, Overflows>;
  def NO : Condition<1, DoesNotOverflow>;
  def B : Condition<2, IsBelow, ["c", "nae"]>;
  def AE : Condition<3, IsNotBelow, ["nc", "nb"]>;
  def E : Condition<4, IsEqual, ["z"]>;
  def NE : Condition<5, IsNotEqual, ["nz"]>;
  def BE : Condition<6, IsNotAbove, ["na"]>;
  def A : Condition<7, IsAbove, ["nbe"]>;
  def S : Condition<8, IsNegative>;
  def NS : Condition<9, IsNotNegative>;
  def P : Condition<10, FlagTest<(node PF)>, ["pe"]>;
  def NP : Condition<11, FlagTest<(not PF)>, ["po"]>;
  def L : Condition<12, IsLess, ["nge"]>;
  def GE : Condition<13, IsAtLeast, ["nl"]>;
  def LE : Condition<14, IsAtMost, ["ng"]>;
  def G : Condition<15, IsGreater, ["nle"]>;
}
foreach i = !range(0, 16, 2) in def : Opposites<Conditions[i], Conditions[!add(i, 1)]>;
foreach own = Conditions in foreach name = own.OtherNames in def : Alias<(ins), name, (own)>;
def cond : OneOf<Conditions>;

// The condition is the low bits of the opcode.
class IfCondition<bits<4> high> {
  bits<4> cc;
  bits<8> opcode = {high, cc};
}

foreach size = Sizes in {
  defvar rc = size.Registers;
  defvar constant = (ins size.Constant:$imm);
  defvar accumulator = (ins size.Constant:$imm, size.Accumulator:$a);
  defm CMP#size.Letter#r : Reads<size, !add(0x38, size.W), "cmp", (outs), (ins rc:$reg),
                                 "$reg, $rm", (compare $operand, $reg)>;
  let Semantics = [(compare $reg, (size.Type (load $rm)))] in
  def CMP#size.Letter#mr : Indirect<size, !add(0x3a, size.W), (outs), (ins address:$rm, rc:$reg),
                                    "cmp"#size.Implied#"\t$rm, $reg">;
  let reg = 7, Immediate = size.Shortened in
  defm CMP#size.Letter#i : Reads<size, !add(0x80, size.W), "cmp", (outs), constant, "$imm, $rm",
                                 (compare $operand, (size.Type $imm))>, ShortImmediate<size>;
  defm TEST#size.Letter#r : Reads<size, !add(0x84, size.W), "test", (outs), (ins rc:$reg),
                                  "$reg, $rm", (test $operand, $reg)>;
  def : Alias<(ins address:$at, rc:$r), "test"#size.Implied#"\t$at, $r",
              (The<"TEST", size, "rm">.I $r, $at)>;
  let Immediate = size.Immediate in {
    let reg = 0 in
    defm TEST#size.Letter#i : Reads<size, !add(0xf6, size.W), "test", (outs), constant, "$imm, $rm",
                                    (test $operand, (size.Type $imm))>;
    let Semantics = [(compare $a, (size.Type $imm))] in
    def CMP#size.Letter#ia : Plain<size, !add(0x3c, size.W), (outs), accumulator,
                                   "cmp"#size.Implied#"\t$imm, $a">, SpecialCase;
    let Semantics = [(test $a, (size.Type $imm))] in
    def TEST#size.Letter#ia : Plain<size, !add(0xa8, size.W), (outs), accumulator,
                                    "test"#size.Implied#"\t$imm, $a">, SpecialCase;
  }
  def : Shorter<(The<"TEST", size, "ir">.I $v, $r), (The<"TEST", size, "ia">.I $v, $r)>;
  foreach constant = size.Constants in
    def : Shorter<(The<"CMP", size, "ir">.I (constant $v), $r),
                  (The<"CMP", size, "ia">.I (constant $v), $r), IsLong<size, constant>.When>;
}

// A narrow value in memory or in the low bits of a register, against a constant in its `range`.
multiclass NarrowTest<SDNode op, Condition holds, Size size, SDNode get, PatFrag extend,
                      Imm range> {
  defvar constant = (size.Number (size.Type $v));
  def : OperandPat<(op (i32 (get address:$at)), range:$v),
                   (seq (The<"CMP", size, "im">.I constant, $at), holds)>;
  def : OperandPat<(op (extend GR32:$x), range:$v),
                   (seq (The<"CMP", size, "ir">.I constant, $x), holds)>;
  def : OperandPat<(op (extend GR32:$x), (extend GR32:$y)),
                   (seq (The<"CMP", size, "rr">.I $y, $x), holds)>;
}

// `unsigned` holds in place of `holds` for values that are extended with zeros.
multiclass Test<SDNode op, Condition holds, Condition unsigned = holds> {
  foreach size = FullSizes in {
    defvar rc = size.Held;
    def : OperandPat<(op rc:$x, 0), (seq (The<"TEST", size, "rr">.I $x, $x), holds)>;
    def : OperandPat<(op rc:$x, rc:$y), (seq (The<"CMP", size, "rr">.I $y, $x), holds)>;
    def : OperandPat<(op rc:$x, size.Constant:$v), (seq (The<"CMP", size, "ir">.I $v, $x), holds)>;
    def : OperandPat<(op rc:$x, (load address:$at)),
                     (seq (The<"CMP", size, "mr">.I $at, $x), holds)>;
    if !and(!ne(op, seteq), !ne(op, setne)) then
      def : OperandPat<(op (load address:$at), rc:$y),
                       (seq (The<"CMP", size, "rm">.I $y, $at), holds)>;
    def : OperandPat<(op (size.Type (load address:$at)), size.Constant:$v),
                     (seq (The<"CMP", size, "im">.I $v, $at), holds)>;
  }
  defm : NarrowTest<op, unsigned, Byte, zextloadi8, ZExtInReg<i32, 8>, uimm8>;
  defm : NarrowTest<op, holds, Byte, sextloadi8, SExtInReg<i32, 8>, simm8>;
  defm : NarrowTest<op, unsigned, Word, zextloadi16, ZExtInReg<i32, 16>, uimm16>;
  defm : NarrowTest<op, holds, Word, sextloadi16, SExtInReg<i32, 16>, simm16>;
}
defm : Test<seteq, E>;
defm : Test<setne, NE>;
defm : Test<setlt, L, B>;
defm : Test<setle, LE, BE>;
defm : Test<setgt, G, A>;
defm : Test<setge, GE, AE>;
defm : Test<setult, B>;
defm : Test<setule, BE>;
defm : Test<setugt, A>;
defm : Test<setuge, AE>;

// Whether some bits are all zeros. `byCarry` says the same of a bit that is in the carry.
multiclass MaskTest<SDNode op, Condition holds, Condition byCarry> {
  foreach size = FullSizes in {
    defvar rc = size.Held;
    defvar masked = (op (and rc:$x, simm32:$v), 0);
    def : OperandPat<(op (and rc:$x, rc:$y), 0), (seq (The<"TEST", size, "rr">.I $y, $x), holds)>;
    def : OperandPat<masked, (seq (The<"TEST", size, "ir">.I (size.Number $v), $x), holds)>;
    def : OperandPat<(op (and rc:$x, uimm8:$v), 0), (seq (TESTBir (NumberB (i8 $v)), $x), holds)>;
    def : OperandPat<(op (and (size.Type (load address:$at)), simm32:$v), 0),
                     (seq (The<"TEST", size, "im">.I (size.Number $v), $at), holds)>;
    foreach one = [(and (srl rc:$x, rc:$n), 1), (and rc:$x, (shl 1, rc:$n))] in
      def : OperandPat<(op one, 0), (seq (The<"BT", size, "rr">.I $x, $n), byCarry)>;
  }
  foreach get = Byte.Loads in
    def : OperandPat<(op (and (i32 (get address:$at)), uimm8:$v), 0),
                     (seq (TESTBim (NumberB (i8 $v)), $at), holds)>;
}
defm : MaskTest<seteq, E, AE>;
defm : MaskTest<setne, NE, B>;

// Wide and checked arithmetic. Whatever makes B hold has set the carry.
def carry : OneOf<[B]>;
multiclass Checked<Size size, string stem, SDNode op, SDNode unsigned, SDNode signed, string form,
                   Operand second> {
  defvar result = (provides (op $x, $y), (The<stem, size, form>.I $x, $y));
  def : OperandPat<(unsigned size.Held:$x, second:$y), (seq result, B)>;
  def : OperandPat<(signed size.Held:$x, second:$y), (seq result, O)>;
}
multiclass Chain<SDNode word, SDNode carries, Instruction next, Operand second> {
  def : Pat<(word GR64:$x, second:$y, carry:$c), (seq $c, (next $x, $y))>;
  def : OperandPat<(carries GR64:$x, second:$y, carry:$c),
                   (seq $c, (provides (word $x, $y, $c), (next $x, $y)), B)>;
}
foreach size = FullSizes in {
  defm : Checked<size, "ADD", add, uaddo, saddo, "rr", size.Held>;
  defm : Checked<size, "ADD", add, uaddo, saddo, "ir", size.Constant>;
  defm : Checked<size, "SUB", sub, usubo, ssubo, "rr", size.Held>;
  def : OperandPat<(smulo size.Held:$x, size.Held:$y),
                   (seq (provides (mul $x, $y), (The<"IMUL", size, "r">.I $x, $y)), O)>;
  def : OperandPat<(umulo size.Held:$x, size.Held:$y),
                   (seq (provides (mul $x, $y), (The<"WIDE", size, "r">.I $x, $y)), O)>;
}
defm : Chain<add_carry, carry_out, ADCQrr, GR64>;
defm : Chain<add_carry, carry_out, ADCQir, Quad.Constant>;
defm : Chain<sub_borrow, borrow_out, SBBQrr, GR64>;
def : OperandPat<(less_borrow GR64:$x, GR64:$y, carry:$c), (seq $c, (SBBQrr $x, $y), L)>;

let reg = 0 in {
  let Semantics = [(set $rm, $cc)] in
  def SETr : Direct<Byte, 0x0f90, (outs GR8:$rm), (ins cond:$cc), "set$cc\t$rm">, IfCondition<9>;
  let Semantics = [(store (i8 (zext $cc)), $rm)] in
  def SETm : Indirect<Byte, 0x0f90, (outs), (ins cond:$cc, address:$rm), "set$cc\t$rm",
                      [(truncstorei8 (i32 $cc), $rm)]>, IfCondition<9>;
}
def : Pat<(i32 cond:$cc), (MOVZBLr (SETr $cc))>;
def : Pat<(i64 (zext (i32 cond:$cc))), (COPY (MOVZBLr (SETr $cc)))>;
def : Pat<(xor (i32 cond:$cc), 1), (MOVZBLr (SETr (opposite $cc)))>;
def : Pat<(add GR32:$x, (i32 carry:$c)), (seq $c, (ADCLir $x, (NumberL 0)))>;
def : Pat<(add GR64:$x, (zext (i32 carry:$c))), (seq $c, (ADCQir $x, (NumberQ 0)))>;

// It reads its source, and writes its result, whether or not the condition holds.
foreach size = WordSizes in
  defm CMOV#size.Letter : Reads<size, 0x0f40, "cmov$cc", (outs size.Registers:$reg),
                                (ins Tied<size.Registers>:$old, cond:$cc), "$rm, $reg",
                                (set $reg, (select $cc, $operand, $old))>, IfCondition<4>;
foreach size = FullSizes in {
  defvar rc = size.Held;
  defvar cmov = The<"CMOV", size, "r">.I;
  def : Pat<(select cond:$cc, rc:$yes, rc:$no), (cmov $no, $cc, $yes)>;
  def : Pat<(select cond:$cc, rc:$yes, rc:$no), (cmov $yes, (opposite $cc), $no)>;
  def : Pat<(select GR32:$c, rc:$yes, rc:$no), (seq (TESTLrr $c, $c), (cmov $no, NE, $yes))>;
  def : Pat<(abs rc:$x), (seq (set $negated, (The<"NEG", size, "r">.I $x)),
                              (cmov $negated, S, $x))>;
}
