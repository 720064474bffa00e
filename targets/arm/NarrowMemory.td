// The two-byte loads and stores of Thumb.

class NarrowAccess<string name, dag at, string rest, bit loads = !eq(!substr(name, 0, 2), "ld")>
    : Narrow<name, !if(loads, (outs Low:$d), (outs)), !con(!if(loads, (ins), (ins Low:$d)), at),
             "$d, [$n, "#rest#"]", pred> {
  let mayLoad = loads;
  let mayStore = !not(loads);
  let Sched = !if(loads, WriteLoad, WriteStore);
}

defvar NarrowAccesses = ["STR", "STRH", "STRB", "LDRSB", "LDR", "LDRH", "LDRB", "LDRSH"];
foreach i = !range(NarrowAccesses) in {
  defvar name = NarrowAccesses[i];
  def "t"#name#"r" : NarrowAccess<!tolower(name), (ins Low:$n, Low:$m), "$m"> {
    bits<3> opcode = i;
    let Inst = {0b0101, opcode, m{2-0}, n{2-0}, d{2-0}};
  }
  def : Shorten<(In<T32, name>.I $d, (t2Indexed $n, $m)), (Thumb<name#"r">.I $d, $n, $m)>;
}

multiclass NarrowOffset<string name, bits<5> opcode, int size> {
  def NAME : NarrowAccess<!tolower(name), (ins Low:$n, UImm<5, size>:$v), "#$v"> {
    let Inst = {opcode, v{4-0}, n{2-0}, d{2-0}};
  }
  def : Shorten<(In<T32, name>.I $d, (t2Offset $n, $v)), (!cast<Instruction>(NAME) $d, $n, $v)>;
  if !eq(size, 2) then {
    def sp : NarrowAccess<!tolower(name), (ins Stack:$n, words8:$v), "#$v"> {
      let Inst = {0b1001, opcode{0}, d{2-0}, v};
    }
    def : Shorten<(In<T32, name>.I $d, (t2Offset SP, $v)),
                  (!cast<Instruction>(NAME#"sp") $d, SP, $v)>;
  }
}

defm tSTR : NarrowOffset<"STR", 0b01100, 2>;
defm tLDR : NarrowOffset<"LDR", 0b01101, 2>;
defm tSTRB : NarrowOffset<"STRB", 0b01110, 0>;
defm tLDRB : NarrowOffset<"LDRB", 0b01111, 0>;
defm tSTRH : NarrowOffset<"STRH", 0b10000, 1>;
defm tLDRH : NarrowOffset<"LDRH", 0b10001, 1>;

def LowOrLink : RegisterClass<[i32], (add Low, LR)>;
def narrow_pushed : RegisterList<LowOrLink, ", ">;
def narrow_popped : RegisterList<Low, ", ">;

class NarrowOnStack<string name, Operand type, string more, bit loads>
    : Narrow<name, (outs), (ins type:$regs), "{$regs"#more#"}", pred> {
  bits<16> regs;
  let Inst = {0b1011, loads, 0b10, !if(loads, !ne(more, ""), regs{14}), regs{7-0}};
  let Defs = [SP];
  let Uses = [SP];
  let mayLoad = loads;
  let mayStore = !not(loads);
}

def tPUSH : NarrowOnStack<"push", narrow_pushed, "", false>;
def tPOP : NarrowOnStack<"pop", narrow_popped, "", true>;
let isReturn = true in def tPOPreturn : NarrowOnStack<"pop", narrow_popped, ", pc", true>;
def : Shorten<(t2PUSH $regs), (tPUSH $regs)>;
def : Shorten<(t2POP $regs), (tPOP $regs)>;
def : Shorten<(t2POPreturn $regs), (tPOPreturn $regs)>;

// Its list has nothing else.
def tPOPonlyPC : Narrow<"pop", (outs), (ins), "{pc}", pred> {
  let Inst = 0xbd00;
  let Defs = [SP];
  let Uses = [SP];
  let mayLoad = true;
  let isReturn = true;
}

class NarrowMultiple<string name, bit loads, dag base, string first>
    : Narrow<name, (outs), !con(base, (ins narrow_popped:$regs)), first#", {$regs}", pred> {
  bits<8> regs;
  let Inst = {0b1100, loads, n{2-0}, regs};
  let mayLoad = loads;
  let mayStore = !not(loads);
  let Sched = !if(loads, WriteLoad, WriteStore);
}

// The base moves on, unless it is loaded.
let Constraints = "@update $n" in {
  def tSTMupdate : NarrowMultiple<"stm", false, (ins Low:$n), "$n!">;
  let Valid = [BaseNotListed] in def tLDMupdate : NarrowMultiple<"ldm", true, (ins Low:$n), "$n!">;
}
foreach i = 0...7 in {
  defvar base = !cast<Register>("R"#i);
  defvar listed = (and $regs, !shl(1, i));
  let n = i, Uses = [base], Valid = [listed] in
    def tLDMover#i : NarrowMultiple<"ldm", true, (ins), base.AsmName>;
  def : Shorten<(t2LDM base, $regs), (Thumb<"LDMover"#i>.I $regs), [listed]>;
}
