// Multiplication and division.

// `$d` and `$a` are where a long form has its high and its low result. `arm` is bits 27-20 and 7-4,
// and `thumb` is bits 23-20 and 7-4.
class Product<Isa isa, dag results, dag operands, string syntax, bits<12> arm, bits<8> thumb,
              list<dag> pattern = [], dag last = (ins)>
    : Core<isa, results, !con((ins GPR:$n, GPR:$m), operands), syntax, pattern, last> {
  bits<4> m;
  bits<4> a;
  let Arm = {arm{11-4}, d, a, m, arm{3-0}, n};
  let Thumb = {0b11111011, thumb{7-4}, n, a, d, thumb{3-0}, m};
  let Sched = WriteMul;
}

// In ARM mode, those with 1001 in bits 7-4 may set the flags, except for `umaal` and `mls`.
class Multiply<Isa isa, string name, dag results, dag operands, string rest, bits<12> arm,
               bits<8> thumb, list<dag> pattern = [],
               bit mayFlag = !and(!not(isa.T), !eq(arm{3-0}, 9), !ne(arm{7-6}, 1))>
    : Product<isa, results, operands, name#!if(mayFlag, "$s", "")#"$p\t"#rest, arm, thumb, pattern,
              !if(mayFlag, (ins flags:$s), (ins))> {
  bits<1> s;
  let Arm{20} = !if(mayFlag, s{0}, arm{4});
}

// `unused` is what ARM mode has in place of an addend.
class Times<Isa isa, string name, bits<12> arm, bits<8> thumb, int unused, list<dag> pattern = []>
    : Multiply<isa, name, (outs GPR:$d), (ins), "$d, $n, $m", arm, thumb, pattern> {
  let a = !if(isa.T, 15, unused);
}

class Accumulate<Isa isa, string name, bits<12> arm, bits<8> thumb, list<dag> pattern = []>
    : Multiply<isa, name, (outs GPR:$d), (ins GPR:$a), "$d, $n, $m, $a", arm, thumb, pattern>;

class Long<Isa isa, string name, bits<12> arm, bits<8> thumb, dag kept = (ins)>
    : Multiply<isa, name, (outs GPR:$d, GPR:$a), kept, "$a, $d, $n, $m", arm, thumb> {
  let Valid = [(setne $d, $a)];
}

class AccumulateLong<Isa isa, string name, bits<12> arm, bits<8> thumb>
    : Long<isa, name, arm, thumb, (ins GPR:$high, GPR:$low)> {
  let Constraints = "$d = $high, $a = $low";
}

class Divide<Isa isa, string name, bits<12> arm, bits<8> thumb, SDNode op>
    : Times<isa, name, arm, thumb, 15, [(set $d, (op $n, $m))]> {
  let Also = [!if(isa.T, HasThumbDivide, HasArmDivide)];
  let Sched = WriteDiv;
}

// The bottom or the top half of a register, with its sign.
class HalfOf<string letter, string name> {
  bit IsTop = !eq(letter, "t");
  dag Value = !if(IsTop, !con(!dag(sra, [GPR], [name]), (sra 16)),
                  !dag(SExtInReg<i32, 16>, [GPR], [name]));
}

// `x * c` as a new `x * (c >> by)` and `by`, where that constant fits one `movw` and `c` does not.
let Mutating = true in def ShiftOutOfProduct : ComplexPattern<i32, 2, "shift_out_of_product">;

foreach isa = Isas in {
  def isa.Prefix#"MUL" : Times<isa, "mul", 0x009, 0x00, 0, [(set $d, (mul $n, $m))]>;
  def isa.Prefix#"MLA" : Accumulate<isa, "mla", 0x029, 0x00, [(set $d, (add $a, (mul $n, $m)))]>;
  let Also = [HasV6T2] in
    def isa.Prefix#"MLS" : Accumulate<isa, "mls", 0x069, 0x01, [(set $d, (sub $a, (mul $n, $m)))]>;

  def isa.Prefix#"UMULL" : Long<isa, "umull", 0x089, 0xa0>;
  def isa.Prefix#"SMULL" : Long<isa, "smull", 0x0c9, 0x80>;
  def isa.Prefix#"UMLAL" : AccumulateLong<isa, "umlal", 0x0a9, 0xe0>;
  def isa.Prefix#"SMLAL" : AccumulateLong<isa, "smlal", 0x0e9, 0xc0>;
  def isa.Prefix#"UMAAL" : AccumulateLong<isa, "umaal", 0x049, 0xe6>;
  def : Pat<(mulhu GPR:$n, GPR:$m), (provides (mul $n, $m), (In<isa, "UMULL">.I $n, $m))>;
  def : Pat<(mulhs GPR:$n, GPR:$m), (provides (mul $n, $m), (In<isa, "SMULL">.I $n, $m))>;

  foreach y = ["b", "t"] in {
    defvar m = HalfOf<y, "m">;
    foreach x = ["b", "t"] in {
      defvar n = HalfOf<x, "n">;
      defvar product = (mul n.Value, m.Value);
      defvar halves = !toupper(x#y);
      def isa.Prefix#"SMUL"#halves : Times<isa, "smul"#x#y, {0b000101101, m.IsTop, n.IsTop, 0},
                                           {0b000100, n.IsTop, m.IsTop}, 0, [(set $d, product)]>;
      let Defs = [CPSR] in
      def isa.Prefix#"SMLA"#halves
          : Accumulate<isa, "smla"#x#y, {0b000100001, m.IsTop, n.IsTop, 0},
                       {0b000100, n.IsTop, m.IsTop}, [(set $d, (add $a, product))]>;
      def isa.Prefix#"SMLAL"#halves
          : AccumulateLong<isa, "smlal"#x#y, {0b000101001, m.IsTop, n.IsTop, 0},
                           {0b110010, n.IsTop, m.IsTop}>;
    }
    def isa.Prefix#"SMULW"#!toupper(y)
        : Times<isa, "smulw"#y, {0b000100101, m.IsTop, 0b10}, {0b0011000, m.IsTop}, 0>;
    let Defs = [CPSR] in
    def isa.Prefix#"SMLAW"#!toupper(y)
        : Accumulate<isa, "smlaw"#y, {0b000100101, m.IsTop, 0b00}, {0b0011000, m.IsTop}>;
  }

  // One bit makes the high word of a product round, and exchanges the halves in a dual product.
  foreach variant = 0...1 in {
    defvar arm = !shl(variant, 1);
    defvar r = !if(variant, "r", "");
    defvar x = !if(variant, "x", "");
    foreach form = [(node "smmul"#r, "smmla"#r, 0x751, 0x50),
                    (node "smuad"#x, "smlad"#x, 0x701, 0x20),
                    (node "smusd"#x, "smlsd"#x, 0x705, 0x40)] in {
      defvar alone = !getdagarg<string>(form, 0);
      defvar adding = !getdagarg<string>(form, 1);
      defvar armBits = !or(!getdagarg<int>(form, 2), arm);
      defvar thumbBits = !or(!getdagarg<int>(form, 3), variant);
      // A sum of halves sets a flag if it overflows.
      let Defs = !if(!eq(alone, "smuad"#x), [CPSR], []<Register>) in
      def isa.Prefix#!toupper(alone) : Times<isa, alone, armBits, thumbBits, 15>;
      let Defs = !if(!eq(alone, "smmul"#r), []<Register>, [CPSR]) in
      def isa.Prefix#!toupper(adding) : Accumulate<isa, adding, armBits, thumbBits>;
    }
    def isa.Prefix#"SMMLS"#!toupper(r)
        : Accumulate<isa, "smmls"#r, !or(0x75d, arm), !or(0x60, variant)>;
    def isa.Prefix#"SMLALD"#!toupper(x)
        : AccumulateLong<isa, "smlald"#x, !or(0x741, arm), !or(0xcc, variant)>;
    def isa.Prefix#"SMLSLD"#!toupper(x)
        : AccumulateLong<isa, "smlsld"#x, !or(0x745, arm), !or(0xdc, variant)>;
  }

  def isa.Prefix#"SDIV" : Divide<isa, "sdiv", 0x711, 0x9f, sdiv>;
  def isa.Prefix#"UDIV" : Divide<isa, "udiv", 0x731, 0xbf, udiv>;

  // One more or one less than a power of two.
  defvar lsl = AlternativeIn<isa, "LSLby">.A;
  let When = [(seteq (ctpop (sub $v, 1)), 1)] in
    def : Pat<(mul GPR:$n, imm:$v), (In<isa, "ADD">.I $n, (lsl $n, (cttz (sub $v, 1))))>;
  let When = [(seteq (ctpop (add $v, 1)), 1)] in
    def : Pat<(mul GPR:$n, imm:$v), (In<isa, "RSB">.I $n, (lsl $n, (cttz (add $v, 1))))>;

  let Predicates = [HasV6T2], AddedComplexity = 1 in
    def : OperandPat<(ShiftOutOfProduct $m, $by), (lsl $m, $by)>;
}
