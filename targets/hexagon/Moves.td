// Moves, constants, changes of width, and the halves of pairs.

def TFR : Regular<0b01110000011, 0, (outs GPR:$d), (ins GPR:$s), "$d = $s"> {
  let t = 0;
  let Sched = WriteALU;
}

def TFRI : Word<(outs GPR:$d), (ins s16:$v), "$d = $v", [(set $d, $v)]> {
  bits<16> v;
  let Upper = {0b01111000, v{15-14}, 0, v{13-9}};
  let Relocation = R_HEX_16_X;
  let Lower = {v{8-0}, d};
}

def TFRIif : Guarded<(outs GPR:$d), (ins s12:$v), "$d = $v"> {
  bits<12> v;
  let Upper = {0b01111110, Negated, c{1-0}, 0, v{11-8}};
  let Lower = {New, v{7-0}, d};
  let Relocation = R_HEX_12_X;
}
def : Predicated<(TFRI $d, (s16short $v)), (TFRIif $d, $if, (s12short $v))>;
def : Predicated<(TFRI $d, (s16short $v)), (TFRIif $d, $if, (Extended $v))>;
def : Predicated<(TFRI $d, $v), (TFRIif $d, $if, $v)>;

def COMBINE : Binary<"combine", 0b11110101000, 0, GPR, [], Pair>;
def COMBINEif : GuardedBinary<0b11111101000, Pair, (ins GPR:$s, GPR:$t), "combine($s,$t)">;
def : Predicated<(COMBINE $d, $s, $t), (COMBINEif $d, $if, $s, $t)>;

// A move of a pair is a `combine` of its halves.
class OfHalves : SpecialCase {
  bits<5> from;
  bits<5> s = {from{4-1}, 1};
  bits<5> t = {from{4-1}, 0};
}
def TFRP : Regular<0b11110101000, 0, (outs Pair:$d), (ins Pair:$from), "$d = $from">, OfHalves;
def TFRPif : GuardedBinary<0b11111101000, Pair, (ins Pair:$from), "$from">, OfHalves;
def : Predicated<(TFRP $d, $s), (TFRPif $d, $if, $s)>;

class CombineWithConstant<bit constantIsHigh, dag operands, string syntax>
    : Word<(outs Pair:$d), operands, "$d = combine("#syntax#")"> {
  bits<8> v;
  let Upper = {0b0111001100, constantIsHigh, s};
  let Lower = {1, v, d};
}
def COMBINEri : CombineWithConstant<false, (ins GPR:$s, s8:$v), "$s,$v">;
def COMBINEir : CombineWithConstant<true, (ins s8:$v, GPR:$s), "$v,$s">;

// Either constant can be the extended one.
class CombineConstants<bit lowExtends, dag operands, string syntax>
    : Word<(outs Pair:$d), operands, "$d = combine("#syntax#")"> {
  bits<8> hi;
  bits<8> lo;
  let Upper = {0b01111100, lowExtends, lo{7-1}};
  let Lower = {lo{0}, hi, d};
}
def long_only : OneOf<[Extended]>;
def COMBINEii : CombineConstants<false, (ins s8:$hi, simm8:$lo), "$hi,#$lo">;
def COMBINEilong : CombineConstants<true, (ins simm8:$hi, long_only:$lo), "#$hi,$lo">;

defvar HighBits = (i32 (sra $v, 32));
defvar LowBits = (i32 $v);
foreach constant = [(i64 imm:$v), (f64 fpimm:$v)] in {
  foreach form = [s8short, Extended] in def : Pat<constant, (COMBINEii (form HighBits), LowBits)>;
  def : Pat<constant, (COMBINEilong HighBits, (Extended LowBits))>;
  def : Pat<constant, (COMBINEir (Extended HighBits), LowBits)>;
}
foreach form = [s16short, Extended] in def : Pat<(f32 fpimm:$v), (TFRI (form LowBits))>;

multiclass Extension<string name, bits<3> opcode, dag value> {
  let Sched = WriteALU in def NAME : Unary<name, {0b01110000, opcode}, 0, GPR, GPR, [value]>;
  def "if" : Guarded<(outs GPR:$d), (ins GPR:$s), "$d = "#name#"($s)"> {
    let Upper = {0b01110000, opcode, s};
    let Lower = {0b10, c, 0b000, d};
  }
  def : Predicated<(!cast<Instruction>(NAME) $d, $s), (!cast<Instruction>(NAME#"if") $d, $if, $s)>;
}
defm SXTB : Extension<"sxtb", 0b101, (SExtInReg<i32, 8> $s)>;
defm SXTH : Extension<"sxth", 0b111, (SExtInReg<i32, 16> $s)>;
defm ZXTH : Extension<"zxth", 0b110, (ZExtInReg<i32, 16> $s)>;
def SXTW : Unary<"sxtw", 0b10000100010, 0, Pair, GPR, [(i64 (sext $s))]>;

def widened : PatFrag<(ops node:$x), (COMBINEir (s8short 0), $x)>;
def zext32 : ZExtInReg<i64, 32>;
def : Pat<(i32 (trunc Pair:$x)), (low $x)>;
def : Pat<(i64 (zext GPR:$x)), (widened $x)>;
def : Pat<(i64 (anyext GPR:$x)), (widened $x)>;
def : Pat<(zext32 Pair:$x), (widened (low $x))>;
def : Pat<(SExtInReg<i64, 32> Pair:$x), (SXTW (low $x))>;
def : Pat<(i64 (srl Pair:$x, 32)), (widened (high $x))>;
foreach shift = [srl, sra] in def : Pat<(i32 (trunc (shift Pair:$x, 32))), (high $x)>;
foreach extension = [zext, anyext] in {
  defvar raised = (shl (extension GPR:$hi), 32);
  def : Pat<(i64 raised), (COMBINEri $hi, (s8short 0))>;
  def : Pat<(i64 (or raised, (zext GPR:$lo))), (COMBINE $hi, $lo)>;
}

foreach types = [[i32, f32], [f32, i32], [i64, f64], [f64, i64]] in {
  defvar to = types[0];
  def : Pat<(to (bitconvert types[1]:$x)), (COPY $x)>;
}

let Upper = 0x6a0a, Sched = WriteControl in
  def TFRugp : Word<(outs GPR:$d), (ins), "$d = ugp", [(set $d, thread_pointer)]> {
    let Lower = {0b000000000, d};
  }
