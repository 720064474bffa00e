// Pebble: a 16-bit CPU with no flags, multiplier or barrel shifter.

include "tdc/Target.td"

def Pebble : Target {
  let Architectures = ["pebble"];
  let DataLayout = "e-p:16:16-i32:16-i64:16-f32:16-f64:16-a:8-n16-S16";
  let BooleanType = i16;
  let WordSize = 2;
  let FunctionAlignment = 2;
}

let Constant = 0 in def R0 : Register<"r0", 0>;
foreach n = 1...13 in def R#n : Register<"r"#n, n>;
let Reserved = true in {
  def LR : Register<"lr", 14>;
  def SP : Register<"sp", 15>;
}
def GPR : RegisterClass<[i16], (add (sequence "R%u", 0, 13), LR, SP)>;

def Simple : SchedWrite;
def Loading : SchedWrite;
def Pipeline : SchedMachineModel;
def Core : ProcResource<1>;
let SchedModel = Pipeline in {
  def : WriteRes<Simple, [Core], 1>;
  def : WriteRes<Loading, [Core], 2>;
}
// A word must be at an even address.
let Alignment = 2 in def : Processor<["pebble"], Pipeline, []>;

def : Elf<0xbeb1> { let PageSize = 2; }
def R_ADDRESS : AddressRelocation<1, 2>;
def R_DISTANCE : DistanceRelocation<2, 2>;

class Word<bits<4> opcode, dag results, dag operands, string syntax, list<dag> pattern = []>
    : Instruction<results, operands, syntax, pattern> {
  bits<4> d;
  bits<4> a;
  bits<4> b;
  bits<16> Inst = {opcode, d, a, b};
  let Sched = Simple;
}

class Binary<bits<4> opcode, SDNode op>
    : Word<opcode, (outs GPR:$d), (ins GPR:$a, GPR:$b), !tolower(NAME)#" $d, $a, $b",
           [(set $d, (op $a, $b))]>;
def ADD : Binary<0, add>;
def SUB : Binary<1, sub>;
def AND : Binary<2, and>;
def OR : Binary<3, or>;
def XOR : Binary<4, xor>;
def SLT : Binary<5, setlt>;
def SLTU : Binary<6, setult>;
def : Pat<(seteq GPR:$a, GPR:$b), (SLTU (XOR $a, $b), 1)>;

class Halve<bits<4> kind, SDNode op>
    : Word<7, (outs GPR:$d), (ins GPR:$a), !tolower(NAME)#" $d, $a", [(set $d, (op $a, 1))]> {
  let b = kind;
}
def SHR : Halve<0, srl>;
def SAR : Halve<1, sra>;
def : Pat<(shl GPR:$a, 1), (ADD $a, $a)>;

def word : WrappingImm<16>;
def symbol : Symbol;

class Extended<dag operands, string syntax, dag pattern>
    : Alternative<operands, syntax, [pattern]> {
  bits<16> v;
  bits<16> Extension = v;
}
def Number : Extended<(ins word:$v), "$v", (i16 $v)>;
let Relocation = R_ADDRESS in def Address : Extended<(ins symbol:$v), "$v", (i16 $v)>;
def constant : OneOf<[Number, Address]>;

let b = 0 in
def ADDI : Word<8, (outs GPR:$d), (ins GPR:$a, constant:$v), "addi $d, $a, $v",
                [(set $d, (add $a, $v))]>;
def : Pat<(i16 constant:$v), (ADDI R0, $v)>;

class Based<Operand offset, dag pattern> : Extended<(ins GPR:$a, offset:$v), "$v($a)", pattern> {
  bits<4> a;
  bits<4> Bits = a;
}
def Offset : Based<word, (displace $a, $v)>;
let Relocation = R_ADDRESS in def InTable : Based<symbol, (add $a, $v)>;
def place : OneOf<[Offset, InTable]>;

multiclass Access<string size, bits<4> bytes, SDNode get, SDNode put> {
  let b = bytes, Sched = Loading in
  def "L"#NAME : Word<9, (outs GPR:$d), (ins place:$a), "l"#size#" $d, $a", [(set $d, (get $a))]>;
  let b = bytes in
  def "S"#NAME : Word<10, (outs), (ins GPR:$d, place:$a), "s"#size#" $d, $a", [(put $d, $a)]>;
}
defm B : Access<"b", 1, zextloadi8, truncstorei8>;
defm W : Access<"w", 2, load, store>;

def target : BranchTarget<16>;

class Branch<bits<4> kind, dag operands, string syntax, dag pattern>
    : Instruction<(outs), operands, syntax, [pattern]> {
  bits<4> a;
  bits<4> b;
  bits<16> to;
  bits<32> Inst = {to, 0b1011, kind, a, b};
  let Relocation = R_DISTANCE;
  let Sched = Simple;
  let isBranch = true;
}
class Compare<bits<4> kind, SDNode test>
    : Branch<kind, (ins GPR:$a, GPR:$b, target:$to), !tolower(NAME)#" $a, $b, $to",
             (brcond (test $a, $b), $to)>;
def BEQ : Compare<0, seteq>;
def BNE : Compare<1, setne>;
def : Opposites<BEQ, BNE>;
def : Pat<(brcond GPR:$a, target:$to), (BNE $a, R0, $to)>;
let a = 0, b = 0, isBarrier = true in def J : Branch<2, (ins target:$to), "j $to", (br $to)>;

class Control<bits<4> kind, dag operands, string syntax, list<dag> pattern = []>
    : Word<12, (outs), operands, syntax, pattern> {
  let d = kind;
  let b = 0;
}
let isBranch = true, isBarrier = true in def JR : Control<0, (ins GPR:$a), "jr $a", [(brind $a)]>;
let isCall = true, Defs = [LR] in {
  def CALLR : Control<1, (ins GPR:$a), "callr $a", [(call $a)]>;
  let a = 0 in def CALL : Control<2, (ins constant:$v), "call $v", [(call $v)]>;
}
let a = 0, isReturn = true, Uses = [LR] in def RET : Control<3, (ins), "ret", [(ret)]>;
let hasSideEffects = true in {
  let Semantics = [(put_byte $a)] in def OUT : Control<4, (ins GPR:$a), "out $a">;
  let a = 0, Semantics = [(halt R1)] in def HALT : Control<5, (ins), "halt">;
}

def : Copy<(ADD $dst, $src, R0)>;
def : AddOffset<(ADDI $dst, $src, (Number $offset))>;
def : Spill<(SW $reg, (Offset $base, $offset))>;
def : Reload<(LW $reg, (Offset $base, $offset))>;

def : Frame {
  let StackPointer = SP;
  let FramePointer = R13;
  let ReturnAddress = LR;
  let Alignment = 2;
  let Reach = 32767;
  let Scratch = [];
  let CallTemporaries = [];
}

def : CallingConv {
  let Arguments = [CCIfByVal<CCAssignToStack<2>>, CCIfArgVarArg<CCAssignToStack<2>>,
                   CCAssignToReg<[R1, R2, R3, R4]>, CCAssignToStack<2>];
  let Results = [CCAssignToReg<[R1, R2, R3, R4]>];
  let CalleeSaved = (add (sequence "R%u", 8, 13), LR);
  let VaList = [VaNextStackArgument<0, i16>];
}
