// Comparisons, and choosing a value by their result.
//
// A condition is an operand: a predicate register, which matching it computes, and a sense.

class Compare<string name, bits<11> major, bits<3> minor, RegisterClass rc>
    : Binary<name, major, minor, rc, [], PR>;

class CompareConstant<string name, bits<2> opcode, Operand constant>
    : Word<(outs PR:$d), (ins GPR:$s, constant:$v), "$d = "#name#"($s,$v)"> {
  bits<10> v;
  let Upper = {0b01110101, opcode, v{9}, s};
  let Lower = {v{8-0}, d};
}

def CMPEQ : Compare<"cmp.eq", 0b11110010000, 0, GPR>;
def CMPGT : Compare<"cmp.gt", 0b11110010010, 0, GPR>;
def CMPGTU : Compare<"cmp.gtu", 0b11110010011, 0, GPR>;
def CMPEQP : Compare<"cmp.eq", 0b11010010100, 0b000, Pair>;
def CMPGTP : Compare<"cmp.gt", 0b11010010100, 0b010, Pair>;
def CMPGTUP : Compare<"cmp.gtu", 0b11010010100, 0b100, Pair>;
def CMPEQi : CompareConstant<"cmp.eq", 0b00, s10>;
def CMPGTi : CompareConstant<"cmp.gt", 0b01, s10>;
def CMPGTUi : CompareConstant<"cmp.gtu", 0b10, u9>;

class TestBits<string name, bits<3> opcode, Operand range>
    : Regular<{0b10000101, opcode}, 0, (outs PR:$d), (ins GPR:$s, range:$v),
              "$d = "#name#"($s,#$v)"> {
  bits<6> v;
  let Lower{13-8} = v;
}
def TSTBIT : TestBits<"tstbit", 0b000, uimm5>;
def BITSCLRi : TestBits<"bitsclr", 0b100, uimm6>;
def BITSCLR : Compare<"bitsclr", 0b11000111100, 0, GPR>;

// `holds` and `fails` are opposite comparisons of `operands`.
multiclass Decides<SDNode holds, SDNode fails, dag operands, dag instruction, list<dag> when = []> {
  let When = when in {
    def : OperandPat<!setdagop(operands, holds), (If instruction)>;
    def : OperandPat<!setdagop(operands, fails), (Unless instruction)>;
  }
}

foreach w = [OneWord, TwoWords] in {
  defvar operands = (ops w.RC:$s, w.RC:$t);
  defvar equal = !cast<Instruction>("CMPEQ"#w.Suffix);
  defvar greater = !cast<Instruction>("CMPGT"#w.Suffix);
  defvar above = !cast<Instruction>("CMPGTU"#w.Suffix);
  defm : Decides<seteq, setne, operands, (equal $s, $t)>;
  defm : Decides<setgt, setle, operands, (greater $s, $t)>;
  defm : Decides<setlt, setge, operands, (greater $t, $s)>;
  defm : Decides<setugt, setule, operands, (above $s, $t)>;
  defm : Decides<setult, setuge, operands, (above $t, $s)>;
}

defm : Decides<seteq, setne, (ops GPR:$s, s10:$v), (CMPEQi $s, $v)>;
defm : Decides<setgt, setle, (ops GPR:$s, s10:$v), (CMPGTi $s, $v)>;
defm : Decides<setugt, setule, (ops GPR:$s, u9:$v), (CMPGTUi $s, $v)>;
foreach form = [s10short, Extended] in
  defm : Decides<setge, setlt, (ops GPR:$s, imm:$v), (CMPGTi $s, (form (sub $v, 1)))>;
foreach form = [u9short, Extended] in
  defm : Decides<setuge, setult, (ops GPR:$s, imm:$v), (CMPGTUi $s, (form (sub $v, 1))),
                 [(node $v)]>;
defm : Decides<setne, seteq, (ops (and GPR:$s, uimm32:$mask), 0), (TSTBIT $s, (cttz $mask)),
               [(seteq (ctpop $mask), 1)]>;
defm : Decides<seteq, setne, (ops (and GPR:$s, uimm6:$v), 0), (BITSCLRi $s, $v)>;
defm : Decides<seteq, setne, (ops (and GPR:$s, GPR:$t), 0), (BITSCLR $s, $t)>;

// Equality can also go straight to a general register.
foreach differs = [false, true] in {
  defvar op = !if(differs, setne, seteq);
  defvar name = !if(differs, "!", "")#"cmp.eq";
  def !toupper(op.Operation) : Binary<name, {0b1111001101, !eq(differs, 1)}, 0, GPR, [op]>;
  def !toupper(op.Operation)#"i"
      : Word<(outs GPR:$d), (ins GPR:$s, s8:$v), "$d = "#name#"($s,$v)", [(set $d, (op $s, $v))]> {
    bits<8> v;
    let Upper = {0b0111001101, !eq(differs, 1), s};
    let Lower = {1, v, d};
  }
}

def nonzero : PatFrag<(ops node:$x), (Unless (CMPEQi $x, (s10short 0)))>;

// A conditional move can share a packet with its comparison, which `mux` cannot.
multiclass Selects<RegisterClass rc, dag value, dag move> {
  defvar op = !getdagop<Instruction>(move);
  def : Pat<(select cond:$c, value, rc:$other), (otherwise !con((op $c), move), $other)>;
  def : Pat<(select cond:$c, rc:$other, value), (otherwise !con((op (opposite $c)), move), $other)>;
  def : Pat<(select GPR:$c, value, rc:$other), (otherwise !con((op (nonzero $c)), move), $other)>;
}

defm : Selects<GPR, (node GPR:$s), (ADDIif $s, (s8short 0))>;
defm : Selects<GPR, (node s12:$v), (TFRIif $v)>;
defm : Selects<GPR, (add GPR:$s, s8:$v), (ADDIif $s, $v)>;
defm : Selects<Pair, (node Pair:$s), (TFRPif $s)>;
foreach op = [add, sub, and, or, xor] in
  defm : Selects<GPR, (op GPR:$s, GPR:$t),
                 (!cast<Instruction>(!toupper(op.Operation)#"if") $s, $t)>;
def : Pat<(i32 cond:$c), (otherwise (TFRIif $c, (s12short 1)), 0)>;

def : Pat<(add_carry Pair:$s, Pair:$t, (uaddo Pair:$a, Pair:$b)),
          (ADDC $s, $t, (CMPGTUP $a, (provides (add $a, $b), (ADDP $a, $b))))>;
def : Pat<(sub_borrow Pair:$s, Pair:$t, (usubo Pair:$a, Pair:$b)),
          (SUBC $s, $t, (NOTpp (CMPGTUP $b, $a)))>;

// For copies and spills.
def TFRpp : Regular<0b01101011001, 0, (outs PR:$d), (ins PR:$s), "$d = $s"> { let t = s; }
let t = 0 in {
  def TFRrp : Regular<0b10001001010, 0, (outs GPR:$d), (ins PR:$s), "$d = $s">;
  def TFRpr : Regular<0b10000101010, 0, (outs PR:$d), (ins GPR:$s), "$d = $s">;
}
