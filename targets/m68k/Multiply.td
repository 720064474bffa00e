// Multiplication and division.

// A product of two words, or a word of quotient below a word of remainder.
class WordForm<string name, bit divides, bit signed>
    : OneWord<(outs DR:$dst), (ins DR:$old, dataW:$src), name#".w\t$src,$dst"> {
  bits<1> multiplies = {!not(divides)};
  let Inst = {1, multiplies, 0b00, dst{2-0}, signed, 0b11, src};
  let Constraints = "$dst = $old";
  let Sched = !if(divides, WriteDiv, WriteMul);
  let mayLoad = true;
}

def MULSW : WordForm<"muls", 0, 1>;
def MULUW : WordForm<"mulu", 0, 0>;
def DIVSW : WordForm<"divs", 1, 1>;
def DIVUW : WordForm<"divu", 1, 0>;
def : Pat<(mul (sext16 DR:$x), (sext16 DR:$y)), (MULSW $x, (DataRegister $y))>;
def : Pat<(mul (and DR:$x, 0xffff), (and DR:$y, 0xffff)), (MULUW $x, (DataRegister $y))>;

// A 68000 has only these, so it pays to know more kinds of value that fit a word.
let Predicates = [Without<Has68020>] in {
  foreach x = [(sext16 DR:$x), (i32 (sextloadi16 ?):$x), (i32 (sextloadi8 ?):$x)] in {
    def : Pat<(mul x, simm16:$v), (MULSW $x, (ImmediateW $v))>;
    foreach load = [sextloadi16, sextloadi8] in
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
class LongForm<dag results, dag operands, string syntax, bit divides, bit signed, bit wide,
               list<dag> pattern = []>
    : TwoWords<results, !con(operands, (ins dataL:$src)), syntax, pattern> {
  bits<3> dst2;
  let Inst = {0b010011000, divides, src, 0, dst{2-0}, signed, wide, 0b0000000, dst2};
  let Constraints = "$dst = $old";
  let Predicates = [Has68020];
  let Sched = !if(divides, WriteDiv, WriteMul);
  let mayLoad = true;
}

class OneResult<string name, bit divides, bit signed, SDNode op>
    : LongForm<(outs DR:$dst), (ins DR:$old), name#".l\t$src,$dst", divides, signed, 0,
               [(set $dst, (op $old, $src))]>;

// `$dst2` is the high word of a product, or a remainder.
class TwoResults<string name, bit divides, bit signed, SDNode op>
    : LongForm<(outs DR:$dst2, DR:$dst), (ins DR:$old), name#".l\t$src,$dst2:$dst", divides, signed,
               !not(divides), [(set $dst2, (op $old, $src))]>;

class WideDivide<string name, bit signed>
    : LongForm<(outs DR:$dst2, DR:$dst), (ins DR:$old2, DR:$old), name#".l\t$src,$dst2:$dst", 1,
               signed, 1> {
  let Constraints = "$dst = $old, $dst2 = $old2";
}

let dst2 = 0 in {
  def MULS : OneResult<"muls", 0, 1, mul>;
  def MULU : OneResult<"mulu", 0, 0, mul>;
}
def MULSwide : TwoResults<"muls", 0, 1, mulhs>;
def MULUwide : TwoResults<"mulu", 0, 0, mulhu>;
// The low word comes with the high one, which is worth more than an operand in memory.
let AddedComplexity = 2 in {
  def : Pat<(mulhs DR:$x, DR:$y), (provides (mul $x, $y), (MULSwide $x, (DataRegister $y)))>;
  def : Pat<(mulhu DR:$x, DR:$y), (provides (mul $x, $y), (MULUwide $x, (DataRegister $y)))>;
}
def DIVS : OneResult<"divs", 1, 1, sdiv>, SpecialCase { let dst2 = dst{2-0}; }
def DIVU : OneResult<"divu", 1, 0, udiv>, SpecialCase { let dst2 = dst{2-0}; }
def DIVSL : TwoResults<"divsl", 1, 1, srem>;
def DIVUL : TwoResults<"divul", 1, 0, urem>;
def DIVSwide : WideDivide<"divs", 1>;
def DIVUwide : WideDivide<"divu", 0>;
