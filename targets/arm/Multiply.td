// Multiplication and division.

// `$d` and `$a` are where a long form has its high and its low result.
class Product<Isa isa, dag results, dag operands, string syntax, bits<8> arm, bits<4> thumb,
              list<dag> pattern = []>
    : Core<isa, results, !con((ins GPR:$n, GPR:$m), operands), syntax, pattern> {
  bits<4> m;
  bits<4> a;
  let Arm = {arm, d, a, m, 0b1001, n};
  let Thumb = {0b11111011, thumb, n, a, d, 0b0000, m};
  let Sched = WriteMul;
}

class LongProduct<Isa isa, string name, bit signed>
    : Product<isa, (outs GPR:$d, GPR:$a), (ins), name#"$p\t$a, $d, $n, $m",
              {0b00001, signed, 0b00}, {0b10, !eq(signed, 0), 0}>;

class Divide<Isa isa, string name, bit unsigned, SDNode op>
    : Product<isa, (outs GPR:$d), (ins), name#"$p\t$d, $n, $m", {0b011100, unsigned, 1},
              {0b10, unsigned, 1}, [(set $d, (op $n, $m))]> {
  let a = 15;
  let Arm{7} = 0;
  let Thumb{7-4} = 15;
  let Also = [!if(isa.T, HasThumbDivide, HasArmDivide)];
  let Sched = WriteDiv;
}

// `x * c` as a new `x * (c >> by)` and `by`, where that constant fits one `movw` and `c` does not.
let Mutating = true in def ShiftOutOfProduct : ComplexPattern<i32, 2, "shift_out_of_product">;

foreach isa = Isas in {
  let a = !if(isa.T, 15, 0) in
    def isa.Prefix#"MUL" : Product<isa, (outs GPR:$d), (ins), "mul$p\t$d, $n, $m", 0, 0,
                                   [(set $d, (mul $n, $m))]>;
  def isa.Prefix#"MLA" : Product<isa, (outs GPR:$d), (ins GPR:$a), "mla$p\t$d, $n, $m, $a", 2, 0,
                                 [(set $d, (add $a, (mul $n, $m)))]>;
  def isa.Prefix#"MLS" : Product<isa, (outs GPR:$d), (ins GPR:$a), "mls$p\t$d, $n, $m, $a", 6, 0,
                                 [(set $d, (sub $a, (mul $n, $m)))]> {
    let Thumb{4} = 1;
    let Also = [HasV6T2];
  }

  def isa.Prefix#"UMULL" : LongProduct<isa, "umull", false>;
  def isa.Prefix#"SMULL" : LongProduct<isa, "smull", true>;
  def : Pat<(mulhu GPR:$n, GPR:$m), (provides (mul $n, $m), (In<isa, "UMULL">.I $n, $m))>;
  def : Pat<(mulhs GPR:$n, GPR:$m), (provides (mul $n, $m), (In<isa, "SMULL">.I $n, $m))>;

  def isa.Prefix#"SDIV" : Divide<isa, "sdiv", false, sdiv>;
  def isa.Prefix#"UDIV" : Divide<isa, "udiv", true, udiv>;

  // One more or one less than a power of two.
  defvar lsl = AlternativeIn<isa, "LSLby">.A;
  let When = [(seteq (ctpop (sub $v, 1)), 1)] in
    def : Pat<(mul GPR:$n, imm:$v), (In<isa, "ADD">.I $n, (lsl $n, (cttz (sub $v, 1))))>;
  let When = [(seteq (ctpop (add $v, 1)), 1)] in
    def : Pat<(mul GPR:$n, imm:$v), (In<isa, "RSB">.I $n, (lsl $n, (cttz (add $v, 1))))>;

  let Predicates = [HasV6T2], AddedComplexity = 1 in
    def : OperandPat<(ShiftOutOfProduct $m, $by), (lsl $m, $by)>;
}
