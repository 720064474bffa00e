// Multiplication and division of whole registers.

def signed64 : PatFrag<(ops node:$x), (i64 (sext $x))>;
def unsigned64 : PatFrag<(ops node:$x), (i64 (zext $x))>;
defvar SignedProduct = (mul (signed64 $n), (signed64 $m));
defvar UnsignedProduct = (mul (unsigned64 $n), (unsigned64 $m));

// `arm` is bits 27-20 and 7-4, and `thumb` is bits 23-20 and 7-4. In ARM mode, those with 1001 in
// bits 7-4 may set N and Z, except for `umaal` and `mls`.
class Multiply<Isa isa, string name, dag results, dag addends, string rest, bits<12> arm,
               bits<8> thumb, dag place, dag value,
               bit mayFlag = !and(!not(isa.T), !eq(arm{3-0}, 9), !ne(arm{7-6}, 1))>
    : Core<isa, results, !con((ins GPR:$n, GPR:$m), addends),
           name#!if(mayFlag, "$s", "")#"$p\t"#rest, [], !if(mayFlag, (ins flags:$s), (ins))> {
  bits<4> m;
  bits<4> a;
  bits<1> s;
  let Arm = {arm{11-5}, !if(mayFlag, s{0}, arm{4}), d, a, m, arm{3-0}, n};
  let Thumb = {0b11111011, thumb{7-4}, n, a, d, thumb{3-0}, m};
  let Sched = WriteMul;
  let Semantics = [(set place, value)] # !if(mayFlag, [(when $s, (result_flags value))], []<dag>);
}

// `unused` is what ARM mode has in place of an addend.
class Times<Isa isa, string name, bits<12> arm, bits<8> thumb, int unused, dag value>
    : Multiply<isa, name, (outs GPR:$d), (ins), "$d, $n, $m", arm, thumb, (node $d), value> {
  let a = !if(isa.T, 15, unused);
}

class Accumulate<Isa isa, string name, bits<12> arm, bits<8> thumb, dag value>
    : Multiply<isa, name, (outs GPR:$d), (ins GPR:$a), "$d, $n, $m, $a", arm, thumb, (node $d),
               value>;

// `$d` and `$a` are the high and the low word of the result.
class Long<Isa isa, string name, bits<12> arm, bits<8> thumb, dag value, dag addends = (ins)>
    : Multiply<isa, name, (outs GPR:$d, GPR:$a), addends, "$a, $d, $n, $m", arm, thumb,
               (concat $d, $a), value> {
  let Valid = [(setne $d, $a)];
}

class AccumulateLong<Isa isa, string name, bits<12> arm, bits<8> thumb, dag product,
                     dag addend = (concat $high, $low)>
    : Long<isa, name, arm, thumb, (add addend, product),
           (ins Tied<GPR, "d">:$high, Tied<GPR, "a">:$low)>;

// Division by 0 gives 0.
class Divide<Isa isa, string name, bits<12> arm, bits<8> thumb, SDNode op>
    : Times<isa, name, arm, thumb, 15, (select (is_zero $m), 0, (op $n, $m))> {
  let Pattern = [(set $d, (op $n, $m))];
  let Also = [!if(isa.T, HasThumbDivide, HasArmDivide)];
  let Sched = WriteDiv;
}

// The high word of a signed product, to which `$a` may be added. With `r` it is rounded.
multiclass HighWord<Isa isa, bit rounds> {
  defvar r = !if(rounds, "r", "");
  defvar arm = !shl(rounds, 1);
  defvar high = PatFrag<(ops node:$x), (slice (add $x, !shl(rounds, 31)), 32, 32)>;
  defvar addend = (concat $a, (i32 0));
  def "UL"#!toupper(r)
      : Times<isa, "smmul"#r, !or(0x751, arm), !or(0x50, rounds), 15, (high SignedProduct)>;
  def "LA"#!toupper(r) : Accumulate<isa, "smmla"#r, !or(0x751, arm), !or(0x50, rounds),
                                    (high (add addend, SignedProduct))>;
  def "LS"#!toupper(r) : Accumulate<isa, "smmls"#r, !or(0x75d, arm), !or(0x60, rounds),
                                    (high (sub addend, SignedProduct))>;
}

multiclass Multiplication<Isa isa> {
  let Pattern = [(set $d, (mul $n, $m))] in
    def MUL : Times<isa, "mul", 0x009, 0x00, 0, (mul $n, $m)>;
  defvar sum = (add $a, (mul $n, $m));
  defvar difference = (sub $a, (mul $n, $m));
  let Pattern = [(set $d, sum)] in def MLA : Accumulate<isa, "mla", 0x029, 0x00, sum>;
  let Pattern = [(set $d, difference)], Also = [HasV6T2] in
    def MLS : Accumulate<isa, "mls", 0x069, 0x01, difference>;

  def UMULL : Long<isa, "umull", 0x089, 0xa0, UnsignedProduct>;
  def SMULL : Long<isa, "smull", 0x0c9, 0x80, SignedProduct>;
  def UMLAL : AccumulateLong<isa, "umlal", 0x0a9, 0xe0, UnsignedProduct>;
  def SMLAL : AccumulateLong<isa, "smlal", 0x0e9, 0xc0, SignedProduct>;
  let Also = [HasDSP] in {
    def UMAAL : AccumulateLong<isa, "umaal", 0x049, 0xe6, UnsignedProduct,
                               (add (unsigned64 $high), (unsigned64 $low))>;
    foreach rounds = [false, true] in defm SMM : HighWord<isa, rounds>;
  }

  def SDIV : Divide<isa, "sdiv", 0x711, 0x9f, sdiv>;
  def UDIV : Divide<isa, "udiv", 0x731, 0xbf, udiv>;
}
defm "" : Multiplication<A32>;
defm t2 : Multiplication<T32>;

foreach op = [UMULL, t2UMULL] in
  def : Pat<(mulhu GPR:$n, GPR:$m), (provides (mul $n, $m), (op $n, $m))>;
foreach op = [SMULL, t2SMULL] in
  def : Pat<(mulhs GPR:$n, GPR:$m), (provides (mul $n, $m), (op $n, $m))>;

// The top word of a wide sum, one of whose terms is a product.
multiclass Accumulating<SDNode top, AccumulateLong op> {
  defvar carries = (uaddo (mul $n, $m):$p, GPR:$low);
  foreach sum = [(add_carry (top GPR:$n, GPR:$m), GPR:$high, carries),
                 (add_carry GPR:$high, (top GPR:$n, GPR:$m), carries)] in
    def : Pat<sum, (provides (add $p, $low), (op $n, $m, $high, $low))>;
}
foreach op = [UMLAL, t2UMLAL] in defm : Accumulating<mulhu, op>;
foreach op = [SMLAL, t2SMLAL] in defm : Accumulating<mulhs, op>;

// One more or one less than a power of two.
class ByNearPower<Binary op, dag power>
    : Pat<(mul GPR:$n, imm:$v), (op $n, (op.Set.Left $n, (cttz power)))> {
  let When = [(seteq (ctpop power), 1)];
}
foreach op = [ADD, t2ADD] in def : ByNearPower<op, (sub $v, 1)>;
foreach op = [RSB, t2RSB] in def : ByNearPower<op, (add $v, 1)>;

// `x * c` as a new `x * (c >> by)` and `by`, where that constant fits one `movw` and `c` does not.
let Mutating = true in def ShiftOutOfProduct : ComplexPattern<i32, 2, "shift_out_of_product">;
let Predicates = [HasV6T2], AddedComplexity = 1 in
  foreach isa = Isas in def : OperandPat<(ShiftOutOfProduct $m, $by), (isa.Left $m, $by)>;
