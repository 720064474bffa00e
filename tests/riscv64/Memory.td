// Loads and stores.

class Address<dag operands, string syntax, list<dag> pattern = []>
    : Alternative<operands, syntax, pattern> {
  bits<5> a;
  bits<12> v;
  bits<17> Bits = {v, a};
}

def Offset : Address<(ins GPR:$a, simm12:$v), "$v($a)", [(displace $a, $v)]>;
let StandsFor = (add $a, $v) in def Lower : Address<(ins GPR:$a, symbol:$v), "%lo($v)($a)">;
def address : OneOf<[Offset, Lower]>;
def : Alias<(ins GPR:$a), "($a)", (Offset $a, 0)>;
def : OperandPat<(i64 symbol:$v), (Lower (LUIsymbol $v), $v)>;
def : OperandPat<(add GPR:$index, symbol:$v), (Lower (ADD (LUIsymbol $v), $index), $v)>;

// Distant members of a struct share the upper part of their offsets.
let When = [(upper_part $v), (is_word (upper_part $v))], AddedComplexity = 3 in
  def : OperandPat<(add GPR:$a, imm:$v),
                   (Offset (ADD $a, (LUI (upper_field $v))), (lower_part $v))>;

class Load<string name, bits<3> minor, dag value = (load $at), RegisterClass rc = GPR>
    : Wide<{0b0000, !ne(rc, GPR)}, (outs rc:$d), (ins address:$at), name#"\t$d, $at"> {
  bits<17> at;
  let Inst{31-7} = {at, minor, d};
  let Relocation = R_RISCV_LO12_I;
  let Semantics = [(set $d, value)];
  let Sched = WriteLoad;
}

class Store<string name, bits<3> minor, dag value = (node $b), RegisterClass rc = GPR>
    : Wide<{0b0100, !ne(rc, GPR)}, (outs), (ins rc:$b, address:$at), name#"\t$b, $at"> {
  bits<17> at;
  let Inst{31-7} = {at{16-10}, b, at{4-0}, minor, at{9-5}};
  let Relocation = R_RISCV_LO12_S;
  let Semantics = [(store value, $at)];
}

def LB : Load<"lb", 0b000, (sext (i8 (load $at)))>;
def LH : Load<"lh", 0b001, (sext (i16 (load $at)))>;
def LW : Load<"lw", 0b010, (sext (i32 (load $at)))>;
def LBU : Load<"lbu", 0b100, (zext (i8 (load $at)))>;
def LHU : Load<"lhu", 0b101, (zext (i16 (load $at)))>;
def LWU : Load<"lwu", 0b110, (zext (i32 (load $at)))>;
def LD : Load<"ld", 0b011>;
def SB : Store<"sb", 0b000, (i8 $b)>;
def SH : Store<"sh", 0b001, (i16 $b)>;
def SW : Store<"sw", 0b010, (i32 $b)>;
def SD : Store<"sd", 0b011>;

let Predicates = [HasF] in {
  def FLW : Load<"flw", 0b010, rc = FPR32>;
  def FSW : Store<"fsw", 0b010, rc = FPR32>;
}
let Predicates = [HasD] in {
  def FLD : Load<"fld", 0b011, rc = FPR64>;
  def FSD : Store<"fsd", 0b011, rc = FPR64>;
}

// The semantics give the patterns for whole registers. These are for parts of them.
multiclass Extends<SDNode anyhow, SDNode withSign, SDNode withZeros, Load signed, Load unsigned> {
  def : Pat<(anyhow address:$at), (signed $at)>;
  def : Pat<(withSign address:$at), (signed $at)>;
  def : Pat<(withZeros address:$at), (unsigned $at)>;
}
defm : Extends<extloadi8, sextloadi8, zextloadi8, LB, LBU>;
defm : Extends<extloadi16, sextloadi16, zextloadi16, LH, LHU>;
defm : Extends<extloadi32, sextloadi32, zextloadi32, LW, LWU>;
// A load extends for nothing, so its word need not be raised for `mulhu`.
def : Pat<(i64 (mul (zext (i32 (load address:$at))), GPR:$b)), (MUL (LWU $at), $b)>;

foreach value = [(i64 GPR:$b), (i32 GPR:$b), (i32 (trunc GPR:$b))] in {
  def : Pat<(truncstorei8 value, address:$at), (SB $b, $at)>;
  def : Pat<(truncstorei16 value, address:$at), (SH $b, $at)>;
}
def : Pat<(truncstorei32 (i64 GPR:$b), address:$at), (SW $b, $at)>;

def : Pat<(i32 (load address:$at)), (LW $at)>;
foreach value = [(i32 GPR:$b), (i32 (trunc GPR:$b))] in
  def : Pat<(store value, address:$at), (SW $b, $at)>;
