// The two-byte encodings of Thumb. After allocation, they replace wide ones if the operands fit.

// Most of them set the flags, unless they are conditional.
let Default = SetFlags in def narrow_pred : PredicateOperand<Conditions>;

class Thumb<string name> { Instruction I = !cast<Instruction>("t" # name); }

class Narrow<string name, dag results, dag operands, string rest, Operand predicate = narrow_pred>
    : Half<results, !con(operands, (ins predicate:$p)), name#"$p\t"#rest> {
  bits<4> d;
  bits<4> n;
  bits<4> m;
  bits<8> v;
  let Constraints = !if(!eq(!find(!repr(operands), "$old"), -1), "", "$d = $old");
}

// Each of these adds the condition, and the first also whether the flags are set.
multiclass ShortenFlagging<dag wide, dag narrow> {
  defvar from = !getdagop<Instruction>(wide);
  defvar to = !getdagop<Instruction>(narrow);
  foreach setting = [KeepFlags, SetFlags] in
    def : Shorter<!con(wide, (from Always, setting)), narrow>;
  def : Shorter<!con(wide, (from $p)), !con(narrow, (to $p))>;
}

class Shorten<dag wide, dag narrow, list<dag> when = []>
    : Shorter<!con(wide, (!getdagop<Instruction>(wide) $p)),
              !con(narrow, (!getdagop<Instruction>(narrow) $p)), when>;

// Any two registers, with the top bit of the first apart from its others.
class AnyRegisters<string name, bits<2> opcode, dag results, dag operands>
    : Narrow<name, results, operands, "$d, $m", pred> {
  let Inst = {0b010001, opcode, d{3}, m, d{2-0}};
}

def tMOV : AnyRegisters<"mov", 0b10, (outs GPRsp:$d), (ins AnyGPR:$m)>;
def tADDhigh : AnyRegisters<"add", 0b00, (outs AnyGPR:$d), (ins AnyGPR:$old, AnyGPR:$m)>;
def : Shorten<(t2MOV $d, $m), (tMOV $d, $m)>;

// A shift by nothing, which cannot be conditional.
def tMOVS : Half<(outs Low:$d), (ins Low:$m), "movs\t$d, $m"> {
  bits<3> d;
  bits<3> m;
  let Inst = {0b0000000000, m, d};
  let Defs = [CPSR];
}

foreach op = ["ADD", "SUB"] in {
  defvar subtracts = !eq(op, "SUB");
  defvar name = !tolower(op);
  def "t"#op#"r" : Narrow<name, (outs Low:$d), (ins Low:$n, Low:$m), "$d, $n, $m"> {
    let Inst = {0b000110, subtracts, m{2-0}, n{2-0}, d{2-0}};
  }
  def "t"#op#"i8" : Narrow<name, (outs Low:$d), (ins Low:$old, uimm8:$v), "$d, #$v"> {
    let Inst = {0b0011, subtracts, d{2-0}, v};
  }
  def "t"#op#"i3" : Narrow<name, (outs Low:$d), (ins Low:$n, uimm3:$v), "$d, $n, #$v"> {
    let Inst = {0b000111, subtracts, v{2-0}, n{2-0}, d{2-0}};
  }
  def "t"#op#"sp"
      : Narrow<name, (outs Stack:$d), (ins Stack:$old, UImm<7, 2>:$v), "$d, #$v", pred> {
    let Inst = {0b10110000, subtracts, v{6-0}};
  }
  defvar wide = In<T32, op>.I;
  defm : ShortenFlagging<(wide $d, $n, (t2Plain $m)), (Thumb<op#"r">.I $d, $n, $m)>;
  defm : ShortenFlagging<(wide $d, $d, (t2Number $v)), (Thumb<op#"i8">.I $d, $d, $v)>;
  defm : ShortenFlagging<(wide $d, $n, (t2Number $v)), (Thumb<op#"i3">.I $d, $n, $v)>;
  def : Shorten<(In<T32, op#"sp">.I SP, SP, (t2Number $v)),
                (Thumb<op#"sp">.I SP, SP, $v)>;
}
def : Shorten<(t2ADD $d, $d, (t2Plain $m)), (tADDhigh $d, $d, $m)>;
def : Shorten<(t2ADD $d, $m, (t2Plain $d)), (tADDhigh $d, $d, $m)>;

def words8 : UImm<8, 2>;
def tADDframe : Narrow<"add", (outs Low:$d), (ins Stack:$n, words8:$v), "$d, $n, #$v", pred> {
  let Inst = {0b10101, d{2-0}, v};
}
def : Shorten<(t2ADD $d, SP, (t2Number $v)), (tADDframe $d, SP, $v)>;

def tMOVi : Narrow<"mov", (outs Low:$d), (ins uimm8:$v), "$d, #$v"> {
  let Inst = {0b00100, d{2-0}, v};
}
defm : ShortenFlagging<(t2MOVi $d, $v), (tMOVi $d, $v)>;

class TwoLow<string name, bits<10> opcode, dag results, dag operands, string rest = "$d, $m",
             Operand predicate = narrow_pred>
    : Narrow<name, results, operands, rest, predicate> {
  let Inst = {opcode, m{2-0}, d{2-0}};
}

// The result is the first operand too.
class InPlace<string name, bits<4> opcode, string rest = "$d, $m">
    : TwoLow<name, {0b010000, opcode}, (outs Low:$d), (ins Low:$old, Low:$m), rest>;

multiclass InPlaceBinary<string name, bits<4> opcode, bit commutes, list<Register> reads = []> {
  let Uses = reads in def NAME : InPlace<name, opcode>;
  defvar wide = In<T32, !toupper(name)>.I;
  defvar narrow = (!cast<Instruction>(NAME) $d, $d, $m);
  defm : ShortenFlagging<(wide $d, $d, (t2Plain $m)), narrow>;
  if commutes then defm : ShortenFlagging<(wide $d, $m, (t2Plain $d)), narrow>;
}

defm tAND : InPlaceBinary<"and", 0b0000, true>;
defm tEOR : InPlaceBinary<"eor", 0b0001, true>;
defm tADC : InPlaceBinary<"adc", 0b0101, true, [CPSR]>;
defm tSBC : InPlaceBinary<"sbc", 0b0110, false, [CPSR]>;
defm tORR : InPlaceBinary<"orr", 0b1100, true>;
defm tBIC : InPlaceBinary<"bic", 0b1110, false>;

foreach shift = Shifts in {
  defvar type = !cast<int>(shift.Type);
  def "t"#shift.Record#"r" : InPlace<shift.Name, !if(!eq(type, 3), 7, !add(type, 2))>;
  defm : ShortenFlagging<(In<T32, shift.Record#"r">.I $d, $d, $m),
                         (Thumb<shift.Record#"r">.I $d, $d, $m)>;
  if !ne(type, 3) then {
    def "t"#shift.Record#"i"
        : Narrow<shift.Name, (outs Low:$d), (ins Low:$m, shift.Amount:$v), "$d, $m, #$v"> {
      let Inst = {0b000, shift.Type{1-0}, v{4-0}, m{2-0}, d{2-0}};
    }
    defm : ShortenFlagging<(In<T32, shift.Record#"i">.I $d, $m, $v),
                           (Thumb<shift.Record#"i">.I $d, $m, $v)>;
  }
}

def tMVN : TwoLow<"mvn", 0b0100001111, (outs Low:$d), (ins Low:$m)>;
def tNEG : TwoLow<"rsb", 0b0100001001, (outs Low:$d), (ins Low:$m), "$d, $m, #0">;
defm : ShortenFlagging<(t2MVN $d, (t2Plain $m)), (tMVN $d, $m)>;
defm : ShortenFlagging<(t2RSB $d, $m, (t2Number 0)), (tNEG $d, $m)>;

let Sched = WriteMul in def tMUL : InPlace<"mul", 0b1101, "$d, $m, $d">;
foreach wide = [(t2MUL $d, $d, $m), (t2MUL $d, $m, $d)] in {
  def : Shorter<wide, (tMUL $d, $d, $m)>;
  def : Shorten<wide, (tMUL $d, $d, $m)>;
}

foreach op = [(node "SXTH", 0x2c8), (node "SXTB", 0x2c9), (node "UXTH", 0x2ca),
              (node "UXTB", 0x2cb), (node "REV", 0x2e8), (node "REV16", 0x2e9),
              (node "REVSH", 0x2eb)] in {
  defvar name = !getdagarg<string>(op, 0);
  def "t"#name
      : TwoLow<!tolower(name), !getdagarg<int>(op, 1), (outs Low:$d), (ins Low:$m), "$d, $m", pred>;
  def : Shorten<(In<T32, name>.I $d, $m), (Thumb<name>.I $d, $m)>;
}

let Defs = [CPSR] in {
  def tTST : TwoLow<"tst", 0b0100001000, (outs), (ins Low:$d, Low:$m), "$d, $m", pred>;
  def tCMP : TwoLow<"cmp", 0b0100001010, (outs), (ins Low:$d, Low:$m), "$d, $m", pred>;
  def tCMPi : Narrow<"cmp", (outs), (ins Low:$d, uimm8:$v), "$d, #$v", pred> {
    let Inst = {0b00101, d{2-0}, v};
  }
  def tCMN : TwoLow<"cmn", 0b0100001011, (outs), (ins Low:$d, Low:$m), "$d, $m", pred>;
  // At least one of them must be a high register, so this is the last choice.
  let Valid = [(setuge (or $d, $m), 8)] in
    def tCMPhigh : AnyRegisters<"cmp", 0b01, (outs), (ins GPRsp:$d, GPRsp:$m)>;
}
def : Shorten<(t2TST $d, (t2Plain $m)), (tTST $d, $m)>;
def : Shorten<(t2CMP $d, (t2Plain $m)), (tCMP $d, $m)>;
def : Shorten<(t2CMP $d, (t2Plain $m)), (tCMPhigh $d, $m)>;
def : Shorten<(t2CMP $d, (t2Number $v)), (tCMPi $d, $v)>;

def : ShorterBranch<(seq (tCMPi $n, 0), (tBcc EQ, $to)), (tCBZ $n, $to)>;
def : ShorterBranch<(seq (tCMPi $n, 0), (tBcc NE, $to)), (tCBNZ $n, $to)>;
