// Moves between registers, shifts, extensions and bit fields.

class ShiftByConstant<Isa isa, string name, bits<2> type, RegisterClass rc, dag by_, string rest,
                      list<dag> pattern = []>
    : Flagging<isa, name, (outs rc:$d), !con((ins rc:$n), by_), "$d, $n"#rest, pattern> {
  bits<5> by;
  let Arm = {0b0001101, s, 0b0000, d, by, type, 0, n};
  let Thumb = {0b11101010010, s, 0b11110, by{4-2}, d, by{1-0}, type, n};
}

class ShiftByRegister<Isa isa, Shift shift>
    : Flagging<isa, shift.Name, (outs GPR:$d), (ins GPR:$n, GPR:$by), "$d, $n, $by",
               [(set $d, (shift.Op $n, $by))]> {
  bits<4> by;
  let Arm = {0b0001101, s, 0b0000, d, by, 0, shift.Type{1-0}, 1, n};
  let Thumb = {0b111110100, shift.Type{1-0}, s, n, 0b1111, d, 0b0000, by};
}

// An extension can start from any byte.
let MayBeZero = false in def whole_bytes : UImm<2, 3>;
def Unrotated : Alternative<(ins), ""> { bits<2> Bits = 0; }
def Rotated : Alternative<(ins whole_bytes:$by), ", ror #$by"> {
  bits<2> by;
  bits<2> Bits = by;
}
let Default = Unrotated in def rotation : OneOf<[Rotated]>;

// `part` is "b", "h", or "b16" for a byte in each half.
class Extension<Isa isa, dag addend, string syntax, bit unsigned, string part, list<dag> pattern>
    : Core<isa, (outs GPR:$d), !con(addend, (ins GPR:$m)), syntax#"$m$by", pattern,
           (ins rotation:$by)> {
  bits<4> m;
  bits<2> by;
  let Arm = {0b01101, unsigned, !ne(part, "b16"), !eq(part, "h"), n, d, by, 0b000111, m};
  let Thumb = {0b111110100, !eq(part, "b"), !eq(part, "b16"), unsigned, n, 0b1111, d, 0b10, by, m};
}

multiclass Extend<Isa isa, bit unsigned, string part> {
  defvar size = !if(!eq(part, "h"), 16, 8);
  defvar value = !if(unsigned, (ZExtInReg<i32, size> $m), (SExtInReg<i32, size> $m));
  defvar stem = !if(unsigned, "uxt", "sxt");
  defvar isPacked = !eq(part, "b16");
  let n = 15 in
    def NAME : Extension<isa, (ins), stem#part#"$p\t$d, ", unsigned, part,
                         !if(isPacked, []<dag>, [(set $d, value)])>;
  def add : Extension<isa, (ins GPR:$n), stem#"a"#part#"$p\t$d, $n, ", unsigned, part,
                      !if(isPacked, []<dag>, [(set $d, (add $n, value))])>;
}

class Unary<Isa isa, string name, bits<12> arm, bits<4> thumb, dag value>
    : Core<isa, (outs GPR:$d), (ins GPR:$n), name#"$p\t$d, $n", [(set $d, value)]> {
  let Arm = {arm{11-4}, 0b1111, d, 0b1111, arm{3-0}, n};
  let Thumb = {0b1111101010, thumb{3-2}, n, 0b1111, d, 0b10, thumb{1-0}, n};
}

def field_width : Imm<5, false, 0, 1>;

class Extract<Isa isa, string name, bit unsigned>
    : Core<isa, (outs GPR:$d), (ins GPR:$n, uimm5:$from, field_width:$width),
           name#"$p\t$d, $n, #$from, #$width"> {
  bits<5> from;
  bits<5> width;
  let Arm = {0b01111, unsigned, 1, width, d, from, 0b101, n};
  let Thumb = {0b11110011, unsigned, 0b100, n, 0, from{4-2}, d, from{1-0}, 0, width};
  let Also = [HasV6T2];
  let Valid = [(setule (add $from, $width), 32)];
}

// An insertion is written with a width, but encodes its highest bit.
class Exactly<int number> : TabulatedImm<1, (node number)>;
foreach low = 0...31 in
  def FieldFrom#low
      : Alternative<(ins Exactly<low>:$from, Imm<5, false, 0, !sub(1, low)>:$width),
                    "#$from, #$width"> {
    bits<5> lowest = low;
    bits<5> width;
    bits<10> Bits = {width, lowest};
    let Valid = [(setgt $width, 0)];
  }
def bit_field : OneOf<!foreach(low, !range(32), !cast<Alternative>("FieldFrom"#low))>;

class Insert<Isa isa, dag source, string syntax>
    : Core<isa, (outs GPR:$d), !con((ins GPR:$old), source, (ins bit_field:$at)), syntax> {
  bits<10> at;
  let Arm = {0b0111110, at{9-5}, d, at{4-0}, 0b001, n};
  let Thumb = {0b111100110110, n, 0, at{4-2}, d, at{1-0}, 0, at{9-5}};
  let Also = [HasV6T2];
  let Constraints = "$d = $old";
}

defvar IsLowMask = (and (setne $mask, 0), (seteq (and $mask, (add $mask, 1)), 0));

foreach isa = Isas in {
  let by = 0 in def isa.Prefix#"MOV" : ShiftByConstant<isa, "mov", 0, isa.Bases, (ins), "">;
  let by = 0, Uses = [CPSR] in
    def isa.Prefix#"RRX" : ShiftByConstant<isa, "rrx", 3, GPR, (ins), "">;
  foreach shift = Shifts in {
    def isa.Prefix#shift.Record#"i" : ShiftByConstant<isa, shift.Name, shift.Type, isa.Regs,
                                                      (ins shift.Amount:$by), ", #$by",
                                                      [(set $d, (shift.Op $n, $by))]>;
    def isa.Prefix#shift.Record#"r" : ShiftByRegister<isa, shift>;
  }
  def : Pat<(rotr GPR:$n, (and GPR:$by, 31)), (In<isa, "RORr">.I $n, $by)>;

  foreach part = ["b", "h", "b16"] in {
    defm isa.Prefix#"SXT"#!toupper(part) : Extend<isa, false, part>;
    defm isa.Prefix#"UXT"#!toupper(part) : Extend<isa, true, part>;
  }

  def isa.Prefix#"CLZ" : Unary<isa, "clz", 0x161, 0b1100, (ctlz $n)>;
  def isa.Prefix#"REV" : Unary<isa, "rev", 0x6b3, 0b0100, (bswap $n)>;
  def isa.Prefix#"REV16" : Unary<isa, "rev16", 0x6bb, 0b0101, (rotr (bswap $n), 16)>;
  def isa.Prefix#"REVSH" : Unary<isa, "revsh", 0x6fb, 0b0111, (sra (bswap $n), 16)>;
  let Also = [HasV6T2] in
    def isa.Prefix#"RBIT" : Unary<isa, "rbit", 0x6f3, 0b0110, (bitreverse $n)>;

  def isa.Prefix#"BFI" : Insert<isa, (ins GPR:$n), "bfi$p\t$d, $n, $at">;
  let n = 15 in def isa.Prefix#"BFC" : Insert<isa, (ins), "bfc$p\t$d, $at">;
  def isa.Prefix#"UBFX" : Extract<isa, "ubfx", true>;
  def isa.Prefix#"SBFX" : Extract<isa, "sbfx", false>;
  defvar ubfx = In<isa, "UBFX">.I;
  let When = [IsLowMask] in def : Pat<(and GPR:$n, imm:$mask), (ubfx $n, 0, (ctpop $mask))>;
  let When = [IsLowMask, (setule (add $by, (ctpop $mask)), 32)] in
    def : Pat<(and (srl GPR:$n, amount:$by), imm:$mask), (ubfx $n, $by, (ctpop $mask))>;
  foreach kind = [(sra "SBFX"), (srl "UBFX")] in
    def : Pat<(!getdagop<SDNode>(kind) (shl GPR:$n, amount:$left), amount:$right),
              (In<isa, !getdagarg<string>(kind, 0)>.I $n, (sub $right, $left), (sub 32, $right))>;
}
