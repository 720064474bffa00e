// Branches, skips, jumps and calls.

// A branch tests one status bit.
class Condition<int number, bit isClear> : Alternative<(ins), !tolower(NAME)> {
  bits<4> Bits = !if(isClear, !add(number, 8), number);
  let StandsFor = !if(isClear, (not StatusBits[number]), (node StatusBits[number]));
}
def LO : Condition<0, false>;
def SH : Condition<0, true>;
def EQ : Condition<1, false>;
def NE : Condition<1, true>;
def MI : Condition<2, false>;
def PL : Condition<2, true>;
def VS : Condition<3, false>;
def VC : Condition<3, true>;
def LT : Condition<4, false>;
def GE : Condition<4, true>;
def HS : Condition<5, false>;
def HC : Condition<5, true>;
def TS : Condition<6, false>;
def TC : Condition<6, true>;
def IE : Condition<7, false>;
def ID : Condition<7, true>;
defvar IfSet = [LO, EQ, MI, VS, LT, HS, TS, IE];
defvar IfClear = [SH, NE, PL, VC, GE, HC, TC, ID];
foreach n = 0...7 in def : Opposites<IfSet[n], IfClear[n]>;
def CS : Condition<0, false>, SpecialCase;
def CC : Condition<0, true>, SpecialCase;
def : Opposites<CS, CC>;
def condition : OneOf<!listconcat(IfSet, IfClear, [CS, CC])>;

let isBranch = true, Relocation = R_AVR_7_PCREL in
def BR : Op<1, (outs), (ins condition:$cc, nearby:$to), "br$cc $to", [(brcond $cc, $to)]> {
  bits<4> cc;
  bits<7> to;
  bits<16> Inst = {0b11110, cc{3}, to, cc{2-0}};
}
defvar ByNumber = (ins bit_number:$n, nearby:$to);
foreach n = 0...7 in {
  def : Alias<ByNumber, "brbs $n, $to", (BR IfSet[n], $to), [(seteq $n, n)]>;
  def : Alias<ByNumber, "brbc $n, $to", (BR IfClear[n], $to), [(seteq $n, n)]>;
}

// The next instruction has two words if it is `lds`, `sts`, `jmp` or `call`.
def skip_if : PatFrag<(ops node:$holds), (when $holds,
  (set $next, (i16 (far_load (bit_of next_pc, 16), (i16 next_pc)))),
  (set $is_long, (or (seteq (and $next, 0xfc0f), 0x9000), (seteq (and $next, 0xfe0c), 0x940c))),
  (brind (select $is_long, (add next_pc, 4), (add next_pc, 2))))>;
let hasSideEffects = true in {
  def CPSE : TwoRegisters<0b000100, (outs), (ins Byte:$d, Byte:$b), [(skip_if (seteq $d, $b))]>;
  def SBRC : OnBit<0b10, (outs), (ins Byte:$d), (skip_if (not (bit_of $d, $n)))>;
  def SBRS : OnBit<0b11, (outs), (ins Byte:$d), (skip_if (bit_of $d, $n))>;
  def SBIC : OnPort<1, 0b01, (skip_if (not (bit_of (port $a), $n)))>;
  def SBIS : OnPort<1, 0b11, (skip_if (bit_of (port $a), $n))>;
}

// A return address counts words, and its high byte is the first.
def stacked : PatFrag<(ops node:$n), (i8 (load (add SP, $n)))>;
def stacked_word : PatFrag<(ops node:$n), (concat (stacked $n), (stacked (add $n, 1)))>;
def go_to_word : PatFrag<(ops node:$word), (brind (shl (i32 (zext $word)), 1))>;
defvar Links = [(set (stacked_word -1), (slice next_pc, 1, 16)), (set SP, (sub SP, 2))];
defvar Returns = [(go_to_word (stacked_word 1)), (set SP, (add SP, 2))];

def relative_symbol : Symbol { let Distance = relative; }
class Relative<bit links, Operand target, string name>
    : Op<!add(2, links), (outs), (ins target:$to), name#" $to",
         [(br $to)] # !if(links, Links, []<dag>)> {
  bits<12> to;
  bits<16> Inst = {0b110, links, to};
  let Relocation = R_AVR_13_PCREL;
}
class Absolute<bit links, string name>
    : Op<!add(3, links), (outs), (ins symbol:$to), name#" $to",
         [(brind $to)] # !if(links, Links, []<dag>)> {
  bits<22> to;
  bits<32> Inst = {to{15-0}, 0b1001010, to{21-17}, 0b11, links, to{16}};
  let Relocation = R_AVR_CALL;
  let Predicates = [HasJumps];
  let isSelected = false;
}
class ThroughZ<bits<16> opcode, int cycles, list<dag> more>
    : Op<cycles, (outs), (ins OnlyZ:$p), !tolower(NAME), [(go_to_word $p)] # more> {
  bits<16> Inst = opcode;
}

let isBranch = true, isBarrier = true in {
  def JMP : Absolute<false, "jmp">;
  def RJMP : Relative<false, relative, "rjmp"> { let Longer = JMP; }
  def IJMP : ThroughZ<0x9409, 2, []>;
}
let isCall = true in {
  def CALL : Absolute<true, "call">;
  def RCALL : Relative<true, relative_symbol, "rcall">;
  def ICALL : ThroughZ<0x9509, 3, Links>;
}
let isReturn = true, isSelected = false in {
  def RET : Implied<0x9508, Returns, 4>;
  def RETI : Implied<0x9518, Returns # [(set IF, 1)], 4>;
  let Uses = [SP] in {
    def TAIL : Absolute<false, "jmp">, SpecialCase;
    def RTAIL : Relative<false, relative_symbol, "rjmp">, SpecialCase;
  }
}

def : Pat<(brind OnlyZ:$p), (IJMP $p)>;
def : Pat<(call OnlyZ:$p), (ICALL $p)>;
def : Pat<(call symbol:$to), (CALL $to)>;
def : Pat<(tail_call symbol:$to), (TAIL $to)>;
def : Pat<(ret), (RET)>;
def : ShorterCall<(CALL $to), (RCALL $to)>;
def : ShorterCall<(TAIL $to), (RTAIL $to)>;
let Predicates = [Without<HasJumps>] in {
  def : Pat<(call symbol:$to), (RCALL $to)>;
  def : Pat<(tail_call symbol:$to), (RTAIL $to)>;
}
