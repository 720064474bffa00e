// Exceptions, hints, barriers, the status registers and coprocessors.

// An operand that is one of a few words.
class Keyword<string text, bits<5> number> : Alternative<(ins), text> { bits<5> Bits = number; }

// The letters for the set bits of `mask`, where the first letter is the highest bit.
class Letters<list<string> letters, int mask> {
  list<string> Chosen = !foreach(i, !range(letters),
                                 !if(!and(mask, !shl(1, !sub(!sub(!size(letters), 1), i))),
                                     letters[i], ""));
  string Forwards = !interleave(Chosen, "");
  string Backwards = !foldl("", Chosen, later, letter, letter#later);
}

foreach option = [(node "sy", 15), (node "st", 14), (node "ish", 11), (node "ishst", 10),
                  (node "nsh", 7), (node "nshst", 6), (node "osh", 3), (node "oshst", 2)] in {
  defvar name = !getdagarg<string>(option, 0);
  def !toupper(name) : Keyword<name, !getdagarg<int>(option, 1)>;
}
def barrier : OneOf<[SY, ST, ISH, ISHST, NSH, NSHST, OSH, OSHST]>;
def full_barrier : OneOf<[SY]>;

foreach mask = 1...7 in {
  defvar letters = Letters<["a", "i", "f"], mask>;
  def Interrupts#mask : Keyword<letters.Forwards, mask>;
  if !ne(letters.Forwards, letters.Backwards) then
    def : Alias<(ins), letters.Backwards, (!cast<Alternative>("Interrupts"#mask))>;
}
def interrupts : OneOf<!foreach(mask, !range(1, 8), !cast<Alternative>("Interrupts"#mask))>;

// A status register is read whole, and written by bytes. Bit 4 chooses the saved one.
def Current : Keyword<"apsr", 0>;
def Saved : Keyword<"spsr", 16>;
def status : OneOf<[Current, Saved]>;

defvar StatusMasks = !range(1, 16) # !range(17, 32);
foreach mask = StatusMasks in {
  defvar stem = !if(!lt(mask, 16), "cpsr_", "spsr_");
  defvar letters = Letters<["f", "s", "x", "c"], mask>;
  def Status#mask : Keyword<stem#letters.Forwards, mask>;
  defvar self = (!cast<Alternative>("Status"#mask));
  if !ne(letters.Forwards, letters.Backwards) then def : Alias<(ins), stem#letters.Backwards, self>;
}
def status_bytes : OneOf<!foreach(mask, StatusMasks, !cast<Alternative>("Status"#mask))>;

def CoprocessorRegister : Alternative<(ins uimm4:$number), "c$number"> {
  bits<4> number;
  bits<4> Bits = number;
}
def creg : OneOf<[CoprocessorRegister]>;

// Coprocessors 10 and 11 are VFP.
class Coprocessor<Isa isa, dag results, dag operands, string name, string rest>
    : Core<isa, results, !con((ins uimm4:$unit), operands), name#"$p\tp$unit, #$op, "#rest> {
  bits<4> unit;
  bits<4> op;
  bits<4> m;
  let Thumb = {0b1110, Arm};
  list<dag> NotVfp = [(setne (or $unit, 1), 11)];
  let Valid = NotVfp;
}

class MoveOne<Isa isa, string name, bit toCore>
    : Coprocessor<isa, !if(toCore, (outs GPR:$d), (outs)),
                  !con((ins uimm3:$op), !if(toCore, (ins), (ins GPR:$d)),
                       (ins creg:$n, creg:$m, uimm3:$more)), name, "$d, $n, $m, #$more"> {
  bits<3> more;
  let Arm = {0b1110, op{2-0}, toCore, n, d, unit, more, 1, m};
}

class MoveTwo<Isa isa, string name, bit toCore>
    : Coprocessor<isa, !if(toCore, (outs GPR:$d, GPR:$n), (outs)),
                  !con((ins uimm4:$op), !if(toCore, (ins), (ins GPR:$d, GPR:$n)), (ins creg:$m)),
                  name, "$d, $n, $m"> {
  let Arm = {0b1100010, toCore, n, d, unit, op, m};
  let Valid = NotVfp # !if(toCore, [(setne $d, $n)], []<dag>);
}

// ARM mode has no room for a condition in these.
class Unconditional<Isa isa, string name, dag operands, string rest, bits<4> opcode>
    : Wide<isa, (outs), !con(operands, !if(isa.T, (ins pred:$p), (ins))),
           name#!if(isa.T, "$p", "")#rest> {
  bits<4> option;
  let Word = !if(isa.T, {0b111100111011111110001111, opcode, option},
                 {0b111101010111111111110000, opcode, option});
  let Also = [HasV7];
}

// `effect` is 2 to allow interrupts, 3 to mask them and 0 to leave them.
class ChangeState<Isa isa, string syntax, dag operands, bits<2> effect, bit switches>
    : Wide<isa, (outs), operands, syntax> {
  bits<3> which;
  bits<5> mode;
  let Word = !if(isa.T, {0b111100111010111110000, effect, switches, which, mode},
                 {0b111100010000, effect, switches, 0b00000000, which, 0, mode});
}

class NarrowNumbered<string syntax, bits<8> opcode, dag last = (ins)>
    : Half<(outs), !con((ins uimm8:$v), last), syntax#"\t#$v"> {
  bits<8> v;
  let Inst = {opcode, v};
}

class ArmNumbered<string name, bits<12> high, bits<4> low>
    : Wide<A32, (outs), (ins uimm16:$v), name#"\t#$v"> {
  bits<16> v;
  let Word = {high, v{15-4}, low, v{3-0}};
}

defvar Hints = ["nop", "yield", "wfe", "wfi", "sev"];

let hasSideEffects = true in {
  def SVC : Predicable<A32, (outs), (ins uimm24:$v), "svc$p\t#$v"> {
    bits<24> v;
    let Arm = {0b1111, v};
  }
  def tSVC : NarrowNumbered<"svc$p", 0xdf, (ins pred:$p)>;
  def BKPT : ArmNumbered<"bkpt", 0xe12, 0b0111>;
  def tBKPT : NarrowNumbered<"bkpt", 0xbe>;
  let Sched = WriteBranch in {
    def UDF : ArmNumbered<"udf", 0xe7f, 0b1111>;
    def tUDF : NarrowNumbered<"udf", 0xde>;
    def t2UDF : Wide<T32, (outs), (ins uimm16:$v), "udf.w\t#$v"> {
      bits<16> v;
      let Word = {0b111101111111, v{15-12}, 0b1010, v{11-0}};
    }
  }

  foreach i = !range(Hints) in {
    def "t"#!toupper(Hints[i]) : Half<(outs), (ins pred:$p), Hints[i]#"$p"> {
      let Inst = !or(0xbf00, !shl(i, 4));
    }
    foreach isa = Isas in
      def isa.Prefix#!toupper(Hints[i]) : Predicable<isa, (outs), (ins), Hints[i]#"$p"#isa.W> {
        let Arm = !or(0x320f000, i);
        let Thumb = !or(0xf3af8000, i);
        let Also = !if(isa.T, []<Predicate>, [HasV6K]);
      }
  }

  foreach masks = [false, true] in {
    defvar name = !if(masks, "cpsid", "cpsie");
    def "t"#!toupper(name) : Half<(outs), (ins interrupts:$which), name#"\t$which"> {
      bits<3> which;
      let Inst = {0b10110110011, !eq(masks, 1), 0, which};
    }
    foreach isa = Isas in {
      let mode = 0 in
        def isa.Prefix#!toupper(name) : ChangeState<isa, name#isa.W#"\t$which",
                                                    (ins interrupts:$which), !add(2, masks), false>;
      def isa.Prefix#!toupper(name)#"mode"
          : ChangeState<isa, name#"\t$which, #$mode", (ins interrupts:$which, uimm5:$mode),
                        !add(2, masks), true>;
    }
  }

  foreach isa = Isas in {
    let which = 0 in
      def isa.Prefix#"CPS" : ChangeState<isa, "cps\t#$mode", (ins uimm5:$mode), 0, true>;

    def isa.Prefix#"DSB" : Unconditional<isa, "dsb", (ins barrier:$option), "\t$option", 4>;
    def isa.Prefix#"DMB" : Unconditional<isa, "dmb", (ins barrier:$option), "\t$option", 5>;
    def isa.Prefix#"ISB" : Unconditional<isa, "isb", (ins full_barrier:$option), "\t$option", 6>;
    let option = 15 in
      def isa.Prefix#"CLREX" : Unconditional<isa, "clrex", (ins), "", !if(isa.T, 2, 1)>;

    def isa.Prefix#"MRS" : Core<isa, (outs GPR:$d), (ins status:$from), "mrs$p\t$d, $from"> {
      bits<5> from;
      let Arm = {0b00010, from{4}, 0b001111, d, 0b000000000000};
      let Thumb = {0b11110011111, from{4}, 0b11111000, d, 0b00000000};
      let Uses = [CPSR];
    }
    def isa.Prefix#"MSR" : Core<isa, (outs), (ins status_bytes:$to, GPR:$n), "msr$p\t$to, $n"> {
      bits<5> to;
      let Arm = {0b00010, to{4}, 0b10, to{3-0}, 0b111100000000, n};
      let Thumb = {0b11110011100, to{4}, n, 0b1000, to{3-0}, 0b00000000};
      let Defs = [CPSR];
    }

    def isa.Prefix#"MRC" : MoveOne<isa, "mrc", true>;
    def isa.Prefix#"MCR" : MoveOne<isa, "mcr", false>;
    def isa.Prefix#"MRRC" : MoveTwo<isa, "mrrc", true>;
    def isa.Prefix#"MCRR" : MoveTwo<isa, "mcrr", false>;
  }

  def MSRi : Core<A32, (outs), (ins status_bytes:$to, modified:$v), "msr$p\t$to, #$v"> {
    bits<5> to;
    bits<12> v;
    let Arm = {0b00110, to{4}, 0b10, to{3-0}, 0b1111, v};
    let Defs = [CPSR];
  }

  // A return from an exception. In ARM mode it is an ordinary subtraction.
  def t2SUBSpc : Wide<T32, (outs), (ins uimm8:$v), "subs\tpc, lr, #$v"> {
    bits<8> v;
    let Word = {0b111100111101111010001111, v};
    let isReturn = true;
    let Uses = [LR];
    let Defs = [CPSR];
  }
}

def : Pat<(trap), (UDF 254)>;
def : Pat<(trap), (tUDF 254)>;
def : Pat<(debugtrap), (BKPT 0)>;
def : Pat<(debugtrap), (tBKPT 0)>;
