// Multiplication and division.

// The operations for numbers with a sign, and for those without.
class Signedness<string letter, bit isSigned, SDNode extend, SDNode high, SDNode overflows,
                 SDNode quotient, SDNode remainder> {
  string Letter = letter;
  bit IsSigned = isSigned;
  SDNode Extend = extend;
  SDNode High = high;
  SDNode Overflows = overflows;
  SDNode Quotient = quotient;
  SDNode Remainder = remainder;
}
def Signed : Signedness<"s", true, sext, mulhs, smulo, sdiv, srem>;
def Unsigned : Signedness<"u", false, zext, mulhu, umulo, udiv, urem>;

// A `dividend` is twice as wide as the divisor. If `$quotient` does not fit, only the flags change.
class Division<Signedness sign, ValueType type, dag dividend, dag results> {
  list<dag> Statements = [
    (set $divisor, (sized !mul(type.Size, 2), (sign.Extend (type $src)))),
    (set $whole, (sign.Quotient dividend, $divisor)),
    (set $quotient, (type $whole)),
    (set $remainder, (type (sign.Remainder dividend, $divisor))),
    (set $fits, (seteq $whole, (sign.Extend $quotient))),
    (when (is_zero $divisor), (trap)),
    (when (setne $divisor, 0),
          (when $fits, results, (test_flags $quotient)),
          (when (not $fits), (set NF, undefined), (set ZF, undefined), (set VF, 1), (set CF, 0)))];
}

class WordForm<string name, bit divides, Signedness sign>
    : OneWord<(outs DR:$dst), (ins Tied<DR>:$old, dataW:$src), name#sign.Letter#".w\t$src,$dst"> {
  bits<1> multiplies = {!not(divides)};
  let Inst = {1, multiplies, 0b00, dst{2-0}, sign.IsSigned, 0b11, src};
  let Sched = !if(divides, WriteDiv, WriteMul);
}

class MultiplyWords<Signedness sign> : WordForm<"mul", 0, sign> {
  let Semantics = [(move_to $dst, (i32 (mul (sign.Extend (i16 $old)), (sign.Extend (i16 $src)))))];
}

class DivideByWord<Signedness sign> : WordForm<"div", 1, sign> {
  let Semantics
      = Division<sign, i16, (node $old), (set $dst, (concat $remainder, $quotient))>.Statements;
}

def MULSW : MultiplyWords<Signed>;
def MULUW : MultiplyWords<Unsigned>;
def DIVSW : DivideByWord<Signed>;
def DIVUW : DivideByWord<Unsigned>;
def : Pat<(mul (sext16 DR:$x), (sext16 DR:$y)), (MULSW $x, (DataRegister $y))>;
def : Pat<(mul (sext16 DR:$x), simm16:$v), (MULSW $x, (ImmediateW $v))>;
// A signed word need not be extended, or even loaded.
foreach x = [[(sext16 DR:$x), (node $x)], [(i32 (sextloadi16 ?):$x), (node $x)],
             [(i32 (sextloadi16 address:$from)), (MOVEintoW IMPLICIT_DEF, (MemoryW $from))]] in
  def : Pat<(mul x[0], (sextloadi16 address:$at)), (MULSW x[1], (MemoryW $at))>;
def : Pat<(mul (and DR:$x, 0xffff), (and DR:$y, 0xffff)), (MULUW $x, (DataRegister $y))>;

// A 68000 has only these, so it pays to know more kinds of value that fit a word.
let Predicates = [Without<Has68020>] in {
  foreach load = [sextloadi16, sextloadi8] in {
    def : Pat<(mul (i32 (load ?):$x), simm16:$v), (MULSW $x, (ImmediateW $v))>;
    foreach x = [(sext16 DR:$x), (i32 (sextloadi16 ?):$x), (i32 (sextloadi8 ?):$x)] in
      def : Pat<(mul x, (load ?):$y), (MULSW $x, (DataRegister $y))>;
  }
  foreach x = [(i32 (and ?, uimm16):$x), (i32 (srl ?, 16):$x), (i32 (zextloadi16 ?):$x),
               (i32 (zextloadi8 ?):$x)] in
    foreach y = [(i32 (and ?, uimm16):$y), (i32 (srl ?, 16):$y), (i32 (zextloadi16 ?):$y),
                 (i32 (zextloadi8 ?):$y), (i32 uimm16:$y)] in {
      def : Pat<(mul x, y), (MULUW $x, (DataRegister $y))>;
      def : Pat<(udiv x, y), (ANDIL (DIVUW $x, (DataRegister $y)), (ImmediateL 0xffff))>;
      def : Pat<(urem x, y), (ANDIL (SWAP (DIVUW $x, (DataRegister $y))), (ImmediateL 0xffff))>;
    }
}

// With `wide`, the product or the dividend has 64 bits.
class LongForm<dag results, dag operands, string syntax, bit divides, Signedness sign, bit wide,
               list<dag> pattern = []>
    : TwoWords<results, !con(operands, (ins dataL:$src)),
               !if(divides, "div", "mul")#sign.Letter#syntax, pattern> {
  bits<3> dst2;
  let Inst = {0b010011000, divides, src, 0, dst{2-0}, sign.IsSigned, wide, 0b0000000, dst2};
  let Predicates = [Has68020];
  let Sched = !if(divides, WriteDiv, WriteMul);
}

class Multiply<Signedness sign>
    : LongForm<(outs DR:$dst), (ins Tied<DR>:$old), ".l\t$src,$dst", 0, sign, 0,
               [(set $dst, (mul $old, $src))]> {
  let dst2 = 0;
  let Semantics = [(set $dst, (mul $old, $src)),
                   (result_flags (mul $old, $src)),
                   (set VF, (sign.Overflows $old, $src)),
                   (set CF, 0)];
}

class WideMultiply<Signedness sign>
    : LongForm<(outs DR:$dst2, DR:$dst), (ins Tied<DR, "dst">:$old), ".l\t$src,$dst2:$dst", 0, sign,
               1, [(set $dst2, (sign.High $old, $src))]> {
  let Semantics = [(set $product, (concat (sign.High $old, $src), (mul $old, $src))),
                   (move_to (concat $dst2, $dst), $product),
                   (when (is_same $dst2, $dst), (set $dst, undefined))];
}

class Divide<Signedness sign>
    : LongForm<(outs DR:$dst), (ins Tied<DR>:$old), ".l\t$src,$dst", 1, sign, 0,
               [(set $dst, (sign.Quotient $old, $src))]> {
  let dst2 = dst{2-0};
  let Semantics = Division<sign, i32, (i64 (sign.Extend $old)), (set $dst, $quotient)>.Statements;
}

// If both results are for one register, it gets the quotient.
defvar BothResults = (seq (set $dst2, $remainder), (set $dst, $quotient));

class DivideWithRemainder<Signedness sign>
    : LongForm<(outs DR:$dst2, DR:$dst), (ins Tied<DR, "dst">:$old), "l.l\t$src,$dst2:$dst", 1,
               sign, 0, [(set $dst2, (sign.Remainder $old, $src))]> {
  let Semantics = Division<sign, i32, (i64 (sign.Extend $old)), BothResults>.Statements;
}

class WideDivide<Signedness sign>
    : LongForm<(outs DR:$dst2, DR:$dst), (ins Tied<DR>:$old2, Tied<DR, "dst">:$old),
               ".l\t$src,$dst2:$dst", 1, sign, 1> {
  let Semantics = Division<sign, i32, (concat $old2, $old), BothResults>.Statements;
}

def MULS : Multiply<Signed>;
def MULU : Multiply<Unsigned>;
def MULSwide : WideMultiply<Signed>;
def MULUwide : WideMultiply<Unsigned>;
// The low word comes with the high one, which is worth more than an operand in memory.
let AddedComplexity = 2 in {
  def : Pat<(mulhs DR:$x, DR:$y), (provides (mul $x, $y), (MULSwide $x, (DataRegister $y)))>;
  def : Pat<(mulhu DR:$x, DR:$y), (provides (mul $x, $y), (MULUwide $x, (DataRegister $y)))>;
}
def DIVS : Divide<Signed>, SpecialCase;
def DIVU : Divide<Unsigned>, SpecialCase;
def DIVSL : DivideWithRemainder<Signed>;
def DIVUL : DivideWithRemainder<Unsigned>;
def DIVSwide : WideDivide<Signed>;
def DIVUwide : WideDivide<Unsigned>;
