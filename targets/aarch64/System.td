// Exceptions, hints, barriers, system registers and the upkeep of caches.

class System<dag results, dag operands, string syntax, dag statement = (opaque)>
    : A64<results, operands, syntax> {
  let Semantics = [statement];
  let hasSideEffects = true;
}

class Exception<bits<3> kind, bits<2> level, dag statement>
    : System<(outs), (ins uimm16:$v), !tolower(NAME)#"\t#$v", statement> {
  bits<16> v;
  let Inst = {0b11010100, kind, v, 0b000, level};
  let Sched = WriteBranch;
}
def SVC : Exception<0b000, 1, (call_host)>;
def HVC : Exception<0b000, 2, (opaque)>;
def SMC : Exception<0b000, 3, (opaque)>;
def BRK : Exception<0b001, 0, (trap)>;
def HLT : Exception<0b010, 0, (trap)>;
def : Pat<(trap), (BRK 1)>;
def : Pat<(debugtrap), (BRK 0xf000)>;

def UDF : System<(outs), (ins uimm16:$v), "udf\t#$v", (trap)> {
  bits<16> v;
  let Inst{31-16} = 0;
  let Inst{15-0} = v;
}
let isReturn = true, Inst = 0xd69f03e0 in def ERET : System<(outs), (ins), "eret">;

// A processor that does not know a hint does nothing.
class Hint<dag operands, string syntax> : System<(outs), operands, syntax, (nothing)> {
  bits<7> v;
  let Inst = {0b11010101000000110010, v, 0b11111};
}
defvar Hints = ["nop", "yield", "wfe", "wfi", "sev", "sevl"];
foreach i = !range(Hints) in let v = i in
  def !toupper(Hints[i]) : Hint<(ins), Hints[i]>, SpecialCase;
def HINT : Hint<(ins uimm7:$v), "hint\t#$v">;

// A barrier orders loads, stores or both, as seen from some part of the system.
class Ordering<bits<2> domain, bits<2> accesses> : Alternative<(ins), !tolower(NAME)> {
  bits<4> Bits = {domain, accesses};
}
foreach domain = 0...3 in {
  defvar stem = ["OSH", "NSH", "ISH", ""][domain];
  def stem#"LD" : Ordering<domain, 0b01>;
  def stem#"ST" : Ordering<domain, 0b10>;
  def !if(!empty(stem), "SY", stem) : Ordering<domain, 0b11>;
}
def NumberedOrdering : Alternative<(ins uimm4:$v), "#$v"> {
  bits<4> v;
  bits<4> Bits = v;
}
def ordering : OneOf<!listconcat(!instances<Ordering>(), [NumberedOrdering])>;
def whole_system : OneOf<[SY, NumberedOrdering]>;

class Barrier<Operand options, bits<3> opcode>
    : System<(outs), (ins options:$how), !tolower(NAME)#"\t$how", (nothing)> {
  bits<4> how;
  let Inst = {0b11010101000000110011, how, opcode, 0b11111};
}
def DSB : Barrier<ordering, 0b100>;
def DMB : Barrier<ordering, 0b101>;
def ISB : Barrier<whole_system, 0b110>;
let Inst = 0xd5033f5f in def CLREX : System<(outs), (ins), "clrex", (set IsExclusive, 0)>;
def : Alias<(ins), "isb", (ISB (SY))>;
let Ordering = "acquire" in def : Pat<(atomic_fence), (DMB ISHLD)>;
def : Pat<(atomic_fence), (DMB ISH)>;

def MRS : System<(outs GPR64:$d), (ins readable:$r), "mrs\t$d, $r", (set $d, $r)> {
  bits<15> r;
  let Inst = {0b110101010011, r, d};
}
def MSR : System<(outs), (ins writable:$r, GPR64:$n), "msr\t$r, $n", (set $r, $n)> {
  bits<15> r;
  let Inst = {0b110101010001, r, n};
}

class SetState<string name, Operand range, bits<3> op1, bits<3> op2>
    : System<(outs), (ins range:$v), "msr\t"#name#", #$v"> {
  bits<4> v;
  let Inst = {0b1101010100000, op1, 0b0100, v, op2, 0b11111};
}
def MSRspsel : SetState<"spsel", UImm<1>, 0, 5>;
def MSRdaifset : SetState<"daifset", uimm4, 3, 6>;
def MSRdaifclr : SetState<"daifclr", uimm4, 3, 7>;

def SYS : System<(outs), (ins uimm3:$op1, uimm4:$cn, uimm4:$cm, uimm3:$op2, GPR64:$n),
                 "sys\t#$op1, c$cn, c$cm, #$op2, $n"> {
  bits<3> op1;
  bits<4> cn;
  bits<4> cm;
  bits<3> op2;
  let Inst = {0b1101010100001, op1, cn, cm, op2, n};
}
def : Alias<(ins uimm3:$op1, uimm4:$cn, uimm4:$cm, uimm3:$op2), "sys\t#$op1, c$cn, c$cm, #$op2",
            (SYS $op1, $cn, $cm, $op2, XZR)>;

// Its common uses have names. Some act on everything, and others on what a register says.
class OnAll<string syntax, int op1, int cn, int cm, int op2>
    : Alias<(ins), syntax, (SYS op1, cn, cm, op2, XZR)>;
class OnOne<string syntax, int op1, int cn, int cm, int op2>
    : Alias<(ins GPR64:$n), syntax#", $n", (SYS op1, cn, cm, op2, $n)>;

def : OnAll<"ic\tialluis", 0, 7, 1, 0>;
def : OnAll<"ic\tiallu", 0, 7, 5, 0>;
def : OnOne<"ic\tivau", 3, 7, 5, 1>;
def : OnOne<"dc\tzva", 3, 7, 4, 1>;
def : OnOne<"dc\tivac", 0, 7, 6, 1>;
def : OnOne<"dc\tcvac", 3, 7, 10, 1>;
def : OnOne<"dc\tcvau", 3, 7, 11, 1>;
def : OnOne<"dc\tcivac", 3, 7, 14, 1>;
def : OnOne<"dc\tisw", 0, 7, 6, 2>;
def : OnOne<"dc\tcsw", 0, 7, 10, 2>;
def : OnOne<"dc\tcisw", 0, 7, 14, 2>;

foreach level = 0...3 in {
  defvar op1 = [0, 0, 4, 6][level];
  def : OnOne<"at\ts1e"#level#"r", op1, 7, 8, !if(level, 0, 2)>;
  def : OnOne<"at\ts1e"#level#"w", op1, 7, 8, !if(level, 1, 3)>;
}

// With `is`, these reach the other cores too.
foreach shared = ["", "is"] in {
  defvar cm = !if(!empty(shared), 7, 3);
  def : OnAll<"tlbi\tvmalle1"#shared, 0, 8, cm, 0>;
  def : OnAll<"tlbi\tvmalls12e1"#shared, 4, 8, cm, 6>;
  def : OnOne<"tlbi\taside1"#shared, 0, 8, cm, 2>;
  def : OnOne<"tlbi\tvaae1"#shared, 0, 8, cm, 3>;
  def : OnOne<"tlbi\tvaale1"#shared, 0, 8, cm, 7>;
  foreach level = 1...3 in {
    defvar op1 = [0, 0, 4, 6][level];
    def : OnAll<"tlbi\talle"#level#shared, !if(op1, op1, 4), 8, cm, !if(op1, 0, 4)>;
    def : OnOne<"tlbi\tvae"#level#shared, op1, 8, cm, 1>;
    def : OnOne<"tlbi\tvale"#level#shared, op1, 8, cm, 5>;
  }
}
