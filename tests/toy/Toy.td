// A small 32-bit CPU without flags, for tests that need a description and not a machine.

include "tdc/Target.td"

let Constant = 0 in def R0 : Register<"r0", 0>;
foreach n = 1...13 in def R#n : Register<"r"#n, n>;
let Reserved = true in {
  def LR : Register<"lr", 14>;
  def SP : Register<"sp", 15>;
}
def GPR : RegisterClass<[i32], (add (sequence "R%u", 0, 13), LR, SP)>;

#ifdef PACKETS
def : Packets<12, "{", "}">;
foreach n = 0...2 in def Slot#n : Slot;
def WriteALU : SchedWrite<[Slot0, Slot1, Slot2]>;
def WriteLoad : SchedWrite<[Slot0]>;
#else
def WriteALU : SchedWrite;
def WriteLoad : SchedWrite;
#endif
def Model : SchedMachineModel;
def Unit : ProcResource<1>;
#ifdef FAST_LOADS
defvar LoadLatency = 1;
#else
defvar LoadLatency = 3;
#endif
let SchedModel = Model in {
  def : WriteRes<WriteALU, [Unit], 1>;
  def : WriteRes<WriteLoad, [Unit], LoadLatency>;
}
let Alignment = 4 in def : Processor<["toy"], Model, []>;

def simm16 : SImm<16>;
def uimm16 : UImm<16>;
def symbol : Symbol;
def target : BranchTarget<16, 2>;
def Offset : Alternative<(ins GPR:$n, simm16:$v), "$v($n)", [(displace $n, $v)]> {
  bits<4> n;
  bits<16> v;
  bits<20> Bits = {n, v};
}
def address : OneOf<[Offset]>;

class Op<bits<8> opcode, dag results, dag operands, string syntax, list<dag> pattern = []>
    : Instruction<results, operands, syntax, pattern> {
  bits<4> d;
  bits<4> n;
  bits<4> m;
  bits<16> v;
  bits<20> at;
  bits<32> Inst;
  let Inst{31-24} = opcode;
  let Inst{23-0} = 0;
  let Sched = WriteALU;
}

defvar Binary = [add, sub, mul, and, or, xor, shl, srl, sra, seteq, setlt, setult];
foreach i = !range(Binary) in
  def !toupper(Binary[i].Operation)
      : Op<i, (outs GPR:$d), (ins GPR:$n, GPR:$m), Binary[i].Operation#" $d, $n, $m",
           [(set $d, (Binary[i] $n, $m))]> {
    let Inst{23-12} = {d, n, m};
  }

def ADDI : Op<16, (outs GPR:$d), (ins GPR:$n, simm16:$v), "addi $d, $n, $v",
              [(set $d, (add $n, $v))]> {
  let Inst{23-0} = {d, n, v};
}
def : Pat<(i32 simm16:$v), (ADDI R0, $v)>;

def LUI : Op<23, (outs GPR:$d), (ins uimm16:$v), "lui $d, $v"> { let Inst{23-0} = {d, 0b0000, v}; }
def : Pat<(i32 imm:$v), (ADDI (LUI (and (srl (add $v, 0x8000), 16), 0xffff)), (i16 $v))>;
def LA : Op<24, (outs GPR:$d), (ins symbol:$v), "la $d, $v", [(set $d, $v)]> {
  let Inst{23-0} = {d, 0b0000, v};
}

multiclass Access<bits<7> opcode, string size, SDNode get, SDNode put> {
  def "L"#NAME : Op<{opcode, 0}, (outs GPR:$d), (ins address:$at), "l"#size#" $d, $at",
                    [(set $d, (get $at))]> {
    let Inst{23-0} = {d, at};
    let Sched = WriteLoad;
  }
  def "S"#NAME : Op<{opcode, 1}, (outs), (ins GPR:$d, address:$at), "s"#size#" $d, $at",
                    [(put $d, $at)]> {
    let Inst{23-0} = {d, at};
  }
}
defm W : Access<13, "w", load, store>;
defm H : Access<14, "h", zextloadi16, truncstorei16>;
defm B : Access<15, "b", zextloadi8, truncstorei8>;

let isBranch = true in {
  def BNZ : Op<19, (outs), (ins GPR:$n, target:$v), "bnz $n, $v", [(brcond $n, $v)]> {
    let Inst{19-0} = {n, v};
  }
  let isBarrier = true in {
    def J : Op<20, (outs), (ins target:$v), "j $v", [(br $v)]> { let Inst{15-0} = v; }
    def JR : Op<17, (outs), (ins GPR:$n), "jr $n", [(brind $n)]> { let Inst{19-16} = n; }
  }
}
let isCall = true, Defs = [LR] in {
  def CALL : Op<21, (outs), (ins symbol:$v), "call $v", [(call $v)]> { let Inst{15-0} = v; }
  def CALLR : Op<18, (outs), (ins GPR:$n), "callr $n", [(call $n)]> { let Inst{19-16} = n; }
}
let isReturn = true, Uses = [LR] in def RET : Op<22, (outs), (ins), "ret", [(ret)]>;

def : Copy<(ADDI $dst, $src, 0)>;
def : AddOffset<(ADDI $dst, $src, $offset)>;
def : AddOffset<(seq (LUI R12, (and (srl (add $offset, 0x8000), 16), 0xffff)),
                     (ADDI R12, R12, (i16 $offset)), (ADD $dst, $src, R12))>;
def : Spill<(SW $reg, (Offset $base, $offset))>;
def : Reload<(LW $reg, (Offset $base, $offset))>;

def : Frame {
  let StackPointer = SP;
  let FramePointer = R13;
  let ReturnAddress = LR;
  let Alignment = 4;
  let Reach = 32767;
  let Scratch = [R12];
}

def C : CallingConv {
  let Arguments = [CCAssignToReg<[R1, R2, R3, R4]>, CCAssignToStack<4>];
  let Results = [CCAssignToReg<[R1, R2]>];
  let CalleeSaved = (add (sequence "R%u", 8, 13), LR);
}

def Toy : Target {
  let Architectures = ["toy"];
  let DataLayout = "e-p:32:32";
  let BooleanType = i32;
}
