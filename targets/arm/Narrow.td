// The two-byte encodings of Thumb. In Thumb-2 they replace wide ones after allocation, if the
// operands fit.

// Most of them set the flags, unless they are conditional.
let Default = SetFlags in def narrow_pred : PredicateOperand<Conditions>;

class Narrow<string name, dag results, dag operands, string rest, Operand predicate>
    : Half<results, !con(operands, (ins predicate:$p)), name#"$p\t"#rest> {
  string Mnemonic = name;
  bits<4> d;
  bits<4> n;
  bits<8> m;
}

class NarrowFlagging<string name, dag operands, string rest, dag value, dag setsFlags>
    : Narrow<name, (outs Low:$d), operands, rest, narrow_pred> {
  let Semantics = [(set $d, value), (when (of $p, $sets_flags), setsFlags)];
}
class NarrowOperation<Operation op, dag operands, string rest>
    : NarrowFlagging<op.Name, operands, rest, (op.Op $n, $m), op.Flags>;
class NarrowShift<Shift shift, dag operands, string rest, dag by>
    : NarrowFlagging<shift.Name, operands, rest, (shift.Op $n, by),
                     (logic_flags (shift.Op $n, by), (shift.Carry $n, by))>;

// Each of these adds the condition, and the first also whether the flags are set.
multiclass ShortenFlagging<dag wide, dag narrow> {
  foreach setting = [KeepFlags, SetFlags] in def : Shorter<!con(wide, (? Always, setting)), narrow>;
  def : Shorter<!con(wide, (? $p)), !con(narrow, (? $p))>;
}
class Shorten<dag wide, dag narrow, list<dag> provided = []>
    : Shorter<!con(wide, (? $p)), !con(narrow, (? $p)), provided>;

// Any two registers, with the top bit of the first apart from its others.
class AnyRegisters<string name, bits<2> opcode, dag results, dag operands, dag statement>
    : Narrow<name, results, operands, "$d, $m", pred> {
  let Inst = {0b010001, opcode, d{3}, m{3-0}, d{2-0}};
  let Semantics = [statement];
}

def tMOV : AnyRegisters<"mov", 0b10, (outs GPRsp:$d), (ins AnyGPR:$m), (set $d, $m)>;
def : Shorten<(t2MOV $d, $m), (tMOV $d, $m)>;

// A sum that goes to the program counter stays in Thumb.
def tADDhigh : AnyRegisters<"add", 0b00, (outs AnyGPR:$d), (ins Tied<AnyGPR>:$n, AnyGPR:$m),
                            (set $d, (or (add $n, $m), (is_pc $d)))>;

// A shift by nothing, which cannot be conditional.
def tMOVS : Half<(outs Low:$d), (ins Low:$m), "movs\t$d, $m"> {
  bits<3> d;
  bits<3> m;
  let Inst = {0b0000000000, m, d};
  let Semantics = [(set $d, $m), (result_flags $m)];
}

multiclass NarrowSum<Operation op, bit subtracts> {
  def r : NarrowOperation<op, (ins Low:$n, Low:$m), "$d, $n, $m"> {
    let Inst = {0b000110, subtracts, m{2-0}, n{2-0}, d{2-0}};
  }
  def i8 : NarrowOperation<op, (ins Tied<Low>:$n, uimm8:$m), "$d, #$m"> {
    let Inst = {0b0011, subtracts, d{2-0}, m};
  }
  def i3 : NarrowOperation<op, (ins Low:$n, uimm3:$m), "$d, $n, #$m"> {
    let Inst = {0b000111, subtracts, m{2-0}, n{2-0}, d{2-0}};
  }
  def sp : Narrow<op.Name, (outs Stack:$d), (ins Tied<Stack>:$n, UImm<7, 2>:$m), "$d, #$m", pred> {
    let Inst = {0b10110000, subtracts, m{6-0}};
    let Semantics = [(set $d, (op.Op $n, $m))];
  }
}
defm tADD : NarrowSum<Addition, false>;
defm tSUB : NarrowSum<Subtraction, true>;

multiclass ShortenSum<Binary wide, Narrow byRegister, Narrow byByte, Narrow bySmall> {
  defm : ShortenFlagging<(wide $d, $n, (t2Plain $m)), (byRegister $d, $n, $m)>;
  defm : ShortenFlagging<(wide $d, $d, (t2Number $v)), (byByte $d, $d, $v)>;
  defm : ShortenFlagging<(wide $d, $n, (t2Number $v)), (bySmall $d, $n, $v)>;
}
defm : ShortenSum<t2ADD, tADDr, tADDi8, tADDi3>;
defm : ShortenSum<t2SUB, tSUBr, tSUBi8, tSUBi3>;
def : Shorten<(t2ADDsp SP, SP, (t2Number $v)), (tADDsp SP, SP, $v)>;
def : Shorten<(t2SUBsp SP, SP, (t2Number $v)), (tSUBsp SP, SP, $v)>;
def : Shorten<(t2ADD $d, $d, (t2Plain $m)), (tADDhigh $d, $d, $m)>;
def : Shorten<(t2ADD $d, $m, (t2Plain $d)), (tADDhigh $d, $d, $m)>;

def words8 : UImm<8, 2>;
def tADDframe : Narrow<"add", (outs Low:$d), (ins Stack:$n, words8:$m), "$d, $n, #$m", pred> {
  let Inst = {0b10101, d{2-0}, m};
  let Semantics = [(set $d, (add $n, $m))];
}
def : Shorten<(t2ADD $d, SP, (t2Number $v)), (tADDframe $d, SP, $v)>;

def tMOVi : NarrowFlagging<"mov", (ins uimm8:$m), "$d, #$m", (node $m), (result_flags (i32 $m))> {
  let Inst = {0b00100, d{2-0}, m};
}
defm : ShortenFlagging<(t2MOVi $d, $v), (tMOVi $d, $v)>;

// A further parent of an instruction that encodes two low registers.
class TwoLow<bits<10> opcode> {
  bits<4> d;
  bits<8> m;
  bits<16> Inst = {opcode, m{2-0}, d{2-0}};
}

// The result is the first operand too.
defvar InPlace = (ins Tied<Low>:$n, Low:$m);

class InPlaceBinary<DataProcessing wide, bits<4> opcode, bit commutes>
    : NarrowOperation<wide.Does, InPlace, "$d, $m">, TwoLow<{0b010000, opcode}> {
  DataProcessing Full = wide;
  bit Commutes = commutes;
}
defset list<InPlaceBinary> InPlaceBinaries = {
  def tAND : InPlaceBinary<t2AND, 0b0000, true>;
  def tEOR : InPlaceBinary<t2EOR, 0b0001, true>;
  def tADC : InPlaceBinary<t2ADC, 0b0101, true>;
  def tSBC : InPlaceBinary<t2SBC, 0b0110, false>;
  def tORR : InPlaceBinary<t2ORR, 0b1100, true>;
  def tBIC : InPlaceBinary<t2BIC, 0b1110, false>;
}
foreach op = InPlaceBinaries in {
  defm : ShortenFlagging<(op.Full $d, $d, (t2Plain $m)), (op $d, $d, $m)>;
  if op.Commutes then defm : ShortenFlagging<(op.Full $d, $m, (t2Plain $d)), (op $d, $d, $m)>;
}

class InPlaceShift<ShiftByRegister wide, bits<4> opcode>
    : NarrowShift<wide.Kind, InPlace, "$d, $m", (i8 $m)>, TwoLow<{0b010000, opcode}> {
  ShiftByRegister Full = wide;
}
defset list<InPlaceShift> InPlaceShifts = {
  def tLSLr : InPlaceShift<t2LSLr, 0b0010>;
  def tLSRr : InPlaceShift<t2LSRr, 0b0011>;
  def tASRr : InPlaceShift<t2ASRr, 0b0100>;
  def tRORr : InPlaceShift<t2RORr, 0b0111>;
}
foreach op = InPlaceShifts in defm : ShortenFlagging<(op.Full $d, $d, $m), (op $d, $d, $m)>;

class NarrowConstantShift<ShiftByConstant wide>
    : NarrowShift<wide.Kind, (ins Low:$n, wide.Kind.Amount:$m), "$d, $n, #$m", (node $m)> {
  ShiftByConstant Full = wide;
  let Inst = {0b000, wide.Kind.Type{1-0}, m{4-0}, n{2-0}, d{2-0}};
}
defset list<NarrowConstantShift> NarrowConstantShifts = {
  def tLSLi : NarrowConstantShift<t2LSLi>;
  def tLSRi : NarrowConstantShift<t2LSRi>;
  def tASRi : NarrowConstantShift<t2ASRi>;
}
foreach op = NarrowConstantShifts in defm : ShortenFlagging<(op.Full $d, $n, $v), (op $d, $n, $v)>;

def tMVN : NarrowOperation<Not, (ins Low:$m), "$d, $m">, TwoLow<0b0100001111>;
def tNEG : NarrowFlagging<"rsb", (ins Low:$m), "$d, $m, #0", (ineg $m), (sub_flags 0, $m)>,
           TwoLow<0b0100001001>;
defm : ShortenFlagging<(t2MVN $d, (t2Plain $m)), (tMVN $d, $m)>;
defm : ShortenFlagging<(t2RSB $d, $m, (t2Number 0)), (tNEG $d, $m)>;

let Sched = WriteMul in
  def tMUL
      : NarrowFlagging<"mul", InPlace, "$d, $m, $d", (mul $n, $m), (result_flags (mul $n, $m))>,
        TwoLow<0b0100001101>;
foreach wide = [(t2MUL $d, $d, $m), (t2MUL $d, $m, $d)] in {
  def : Shorter<wide, (tMUL $d, $d, $m)>;
  def : Shorten<wide, (tMUL $d, $d, $m)>;
}

class NarrowUnary<string name, bits<10> opcode, Instruction wide, Operator op>
    : Narrow<name, (outs Low:$d), (ins Low:$m), "$d, $m", pred>, TwoLow<opcode> {
  Instruction Full = wide;
  Operator Op = op;
  let Semantics = [(set $d, (op $m))];
}
defset list<NarrowUnary> NarrowUnaries = {
  def tSXTH : NarrowUnary<"sxth", 0x2c8, t2SXTH, SExtInReg<i32, 16>>;
  def tSXTB : NarrowUnary<"sxtb", 0x2c9, t2SXTB, SExtInReg<i32, 8>>;
  def tUXTH : NarrowUnary<"uxth", 0x2ca, t2UXTH, ZExtInReg<i32, 16>>;
  def tUXTB : NarrowUnary<"uxtb", 0x2cb, t2UXTB, ZExtInReg<i32, 8>>;
  def tREV : NarrowUnary<"rev", 0x2e8, t2REV, bswap>;
  def tREV16 : NarrowUnary<"rev16", 0x2e9, t2REV16, swap_in_halves>;
  def tREVSH : NarrowUnary<"revsh", 0x2eb, t2REVSH, swap_signed_half>;
}
foreach op = NarrowUnaries in def : Shorten<(op.Full $d, $m), (op $d, $m)>;

class NarrowCompare<string name, bits<10> opcode, dag setsFlags>
    : Narrow<name, (outs), (ins Low:$d, Low:$m), "$d, $m", pred>, TwoLow<opcode> {
  let Semantics = [setsFlags];
}
def tTST : NarrowCompare<"tst", 0b0100001000, (result_flags (and $d, $m))>;
def tCMP : NarrowCompare<"cmp", 0b0100001010, (sub_flags $d, $m)>;
def tCMN : NarrowCompare<"cmn", 0b0100001011, (add_flags $d, $m)>;
def tCMPi : Narrow<"cmp", (outs), (ins Low:$d, uimm8:$m), "$d, #$m", pred> {
  let Inst = {0b00101, d{2-0}, m};
  let Semantics = [(sub_flags $d, $m)];
}
// At least one of them must be a high register, so this is the last choice.
let Valid = [(setuge (or $d, $m), 8)] in
  def tCMPhigh : AnyRegisters<"cmp", 0b01, (outs), (ins GPRsp:$d, GPRsp:$m), (sub_flags $d, $m)>;
def : Shorter<(t2AND $d, $m, (t2Number 255), $p, KeepFlags), (tUXTB $d, $m, $p)>;
def : Shorten<(t2TST $d, (t2Plain $m)), (tTST $d, $m)>;
def : Shorten<(t2CMP $d, (t2Plain $m)), (tCMP $d, $m)>;
def : Shorten<(t2CMP $d, (t2Plain $m)), (tCMPhigh $d, $m)>;
def : Shorten<(t2CMP $d, (t2Number $v)), (tCMPi $d, $v)>;

def : ShorterBranch<(seq (tCMPi $n, 0), (tBcc EQ, $to)), (tCBZ $n, $to)>;
def : ShorterBranch<(seq (tCMPi $n, 0), (tBcc NE, $to)), (tCBNZ $n, $to)>;
