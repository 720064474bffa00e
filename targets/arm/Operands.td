// Immediates, and the flexible second operand of data processing.

foreach width = [2, 3, 4, 5, 8, 12, 16, 24] in def "uimm"#width : UImm<width>;
def simm32 : SImm<32>;
let MayBeZero = false in def amount : UImm<5>;
def right_amount : TabulatedImm<5, (select $field, $field, 32)>;
def symbol : Symbol;

// Constants in results are 64 bits wide.
def u32 : PatFrag<(ops node:$x), (and $x, 0xffffffff)>;

// A byte, rotated right by twice the four bits above it.
defvar Byte = (and $field, 255);
defvar ArmConstant = (u32 (srl (mul Byte, 0x100000001), (shl (srl $field, 8), 1)));
def modified : TabulatedImm<12, ArmConstant>;

// A byte that is repeated in one of four ways, or one with its top bit set that is rotated.
defvar Repeat = (select (and $field, 512), (select (and $field, 256), 0x01010101, 0x01000100),
                                           (select (and $field, 256), 0x00010001, 1));
defvar ThumbConstant = (select (srl $field, 10), (shl (or Byte, 128), (sub 32, (srl $field, 7))),
                               (mul Byte, Repeat));
def t2modified : TabulatedImm<12, ThumbConstant>;

class Shift<string name, bits<2> type, SDNode op, Operand range> {
  string Name = name;
  string Record = !toupper(name);
  bits<2> Type = type;
  SDNode Op = op;
  Operand Amount = range;
}
defvar Shifts = [Shift<"lsl", 0, shl, amount>, Shift<"lsr", 1, srl, right_amount>,
                 Shift<"asr", 2, sra, right_amount>, Shift<"ror", 3, rotr, amount>];

// The bits are 25 and 11-0 of an ARM instruction, or 28-25, 14-12 and 7-0 of a Thumb-2 one.
class Second<dag operands, string syntax, list<dag> pattern>
    : Alternative<operands, syntax, pattern> {
  bits<15> Bits;
}

class ShiftedBy<Isa isa, dag operands, string syntax, bits<2> type, list<dag> pattern>
    : Second<!con((ins isa.Regs:$m), operands), syntax, pattern> {
  bits<4> m;
  bits<5> by;
  let Bits = !if(isa.T, {0b0101, by, type, m}, {0b000, by, type, 0, m});
}

foreach isa = Isas in {
  def isa.Prefix#"Number" : Second<(ins OperandIn<isa, "modified">.O:$v), "#$v", [(node $v)]> {
    bits<12> v;
    let Bits = !if(isa.T, {0b10, v{11}, 0, v{10-0}}, {0b001, v});
  }
  let by = 0 in def isa.Prefix#"Plain" : ShiftedBy<isa, (ins), "$m", 0, [(node $m)]>;
  let by = 0, Uses = [CPSR] in def isa.Prefix#"WithRRX" : ShiftedBy<isa, (ins), "$m, rrx", 3, []>;
  foreach shift = Shifts in
    def isa.Prefix#shift.Record#"by"
        : ShiftedBy<isa, (ins shift.Amount:$by), "$m, "#shift.Name#" #$by", shift.Type,
                    [(shift.Op $m, $by)]>;
}

foreach shift = Shifts in
  def shift.Record#"byRegister"
      : Second<(ins GPR:$m, GPR:$by), "$m, "#shift.Name#" $by", [(shift.Op $m, $by)]> {
    bits<4> m;
    bits<4> by;
    let Bits = {0b000, by, 0, shift.Type{1-0}, 1, m};
  }

foreach isa = Isas in {
  defvar names = ["Number", "Plain", "WithRRX"] # !foreach(shift, Shifts, shift.Record#"by") #
                 !if(isa.T, []<string>, !foreach(shift, Shifts, shift.Record#"byRegister"));
  def isa.Prefix#"second" : OneOf<!foreach(name, names, AlternativeIn<isa, name>.A)>;
}
