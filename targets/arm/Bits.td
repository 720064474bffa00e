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

class Extension<Isa isa, dag addend, string syntax, bit unsigned, bit half, dag value>
    : Core<isa, (outs GPR:$d), !con(addend, (ins GPR:$m)), syntax, [(set $d, value)]> {
  bits<4> m;
  let Arm = {0b01101, unsigned, 1, half, n, d, 0b00000111, m};
  let Thumb = {0b111110100, !eq(half, 0), 0, unsigned, n, 0b1111, d, 0b1000, m};
}

multiclass Extend<Isa isa, bit unsigned, bit half> {
  defvar size = !if(half, 16, 8);
  defvar value = !if(unsigned, (ZExtInReg<i32, size> $m), (SExtInReg<i32, size> $m));
  defvar stem = !if(unsigned, "uxt", "sxt");
  defvar letter = !if(half, "h", "b");
  let n = 15 in
    def NAME : Extension<isa, (ins), stem#letter#"$p\t$d, $m", unsigned, half, value>;
  def add : Extension<isa, (ins GPR:$n), stem#"a"#letter#"$p\t$d, $n, $m", unsigned, half,
                      (add $n, value)>;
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
}

defvar IsLowMask = (seteq (and $mask, (add $mask, 1)), 0);

foreach isa = Isas in {
  let by = 0 in def isa.Prefix#"MOV" : ShiftByConstant<isa, "mov", 0, GPRsp, (ins), "">;
  foreach shift = Shifts in {
    def isa.Prefix#shift.Record#"i" : ShiftByConstant<isa, shift.Name, shift.Type, GPR,
                                                      (ins amount:$by), ", #$by",
                                                      [(set $d, (shift.Op $n, $by))]>;
    def isa.Prefix#shift.Record#"r" : ShiftByRegister<isa, shift>;
  }
  def : Pat<(rotr GPR:$n, (and GPR:$by, 31)), (In<isa, "RORr">.I $n, $by)>;

  defm isa.Prefix#"SXTB" : Extend<isa, false, false>;
  defm isa.Prefix#"SXTH" : Extend<isa, false, true>;
  defm isa.Prefix#"UXTB" : Extend<isa, true, false>;
  defm isa.Prefix#"UXTH" : Extend<isa, true, true>;

  def isa.Prefix#"CLZ" : Unary<isa, "clz", 0x161, 0b1100, (ctlz $n)>;
  def isa.Prefix#"REV" : Unary<isa, "rev", 0x6b3, 0b0100, (bswap $n)>;
  let Also = [HasV6T2] in
    def isa.Prefix#"RBIT" : Unary<isa, "rbit", 0x6f3, 0b0110, (bitreverse $n)>;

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
