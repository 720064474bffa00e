// Extensions, reversals and bit fields.

// An extension can start from any byte.
let MayBeZero = false in def whole_bytes : UImm<2, 3>;
def Unrotated : Alternative<(ins), ""> {
  bits<2> Bits = 0;
  let StandsFor = (node 0);
}
def Rotated : Alternative<(ins whole_bytes:$by), ", ror #$by"> {
  bits<2> by;
  bits<2> Bits = by;
  let StandsFor = (node $by);
}
let Default = Unrotated in def rotation : OneOf<[Rotated]>;

// `part` is "b", "h", or "b16" for a byte in each half.
class Extension<Isa isa, string name, dag addend, string rest, bit unsigned, string part>
    : Core<isa, (outs GPR:$d), !con(addend, (ins GPR:$m)),
           !if(unsigned, "u", "s")#name#part#"$p\t$d, "#rest#"$m$by", [], (ins rotation:$by)> {
  bits<4> m;
  bits<2> by;
  let Arm = {0b01101, unsigned, !ne(part, "b16"), !eq(part, "h"), n, d, by, 0b000111, m};
  let Thumb = {0b111110100, !eq(part, "b"), !eq(part, "b16"), unsigned, n, 0b1111, d, 0b10, by, m};
}

multiclass Extend<Isa isa, bit unsigned, string part, int size> {
  defvar extend = !if(unsigned, ZExtInReg<i32, size>, SExtInReg<i32, size>);
  let n = 15, Pattern = [(set $d, (extend $m))], Semantics = [(set $d, (extend (rotr $m, $by)))] in
    def NAME : Extension<isa, "xt", (ins), "", unsigned, part>;
  let Pattern = [(set $d, (add $n, (extend $m)))], Also = [HasDSP],
      Semantics = [(set $d, (add $n, (extend (rotr $m, $by))))] in
    def add : Extension<isa, "xta", (ins GPR:$n), "$n, ", unsigned, part>;
}

multiclass ExtendHalves<Isa isa, bit unsigned> {
  defvar extend = !if(unsigned, zext, sext);
  defvar half = (extend (i8 (lane_of (rotr $m, $by), 16, $i)));
  let n = 15, Semantics = [(set $d, (lanes 2, 16, $i, half))] in
    def NAME : Extension<isa, "xt", (ins), "", unsigned, "b16">;
  let Semantics = [(set $d, (lanes 2, 16, $i, (add (lane_of $n, 16, $i), half)))] in
    def add : Extension<isa, "xta", (ins GPR:$n), "$n, ", unsigned, "b16">;
}

class Unary<Isa isa, string name, bits<12> arm, bits<4> thumb, dag value>
    : Core<isa, (outs GPR:$d), (ins GPR:$n), name#"$p\t$d, $n", [(set $d, value)]> {
  let Arm = {arm{11-4}, 0b1111, d, 0b1111, arm{3-0}, n};
  let Thumb = {0b1111101010, thumb{3-2}, n, 0b1111, d, 0b10, thumb{1-0}, n};
}
def swap_in_halves : PatFrag<(ops node:$x), (rotr (bswap $x), 16)>;
def swap_signed_half : PatFrag<(ops node:$x), (sra (bswap $x), 16)>;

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
  defvar down = !if(unsigned, srl, sra);
  let Semantics = [(set $at_top, (shl $n, (sub 32, (add $from, $width)))),
                   (set $d, (down $at_top, (sub 32, $width)))];
}

// An insertion is written with a width, but encodes its highest bit. A field stands for its mask.
class Exactly<int number> : TabulatedImm<1, (node number)> { let When = [(is_zero $field)]; }
defset list<Alternative> BitFields = {
  foreach low = 0...31 in
    def FieldFrom#low
        : Alternative<(ins Exactly<low>:$from, Imm<5, false, 0, !sub(1, low)>:$width),
                      "#$from, #$width"> {
      bits<5> lowest = low;
      bits<5> width;
      bits<10> Bits = {width, lowest};
      let Valid = [(setgt $width, 0)];
      let StandsFor = (shl (low_ones $width), $from);
    }
}
def bit_field : OneOf<BitFields>;

class Insert<Isa isa, dag source, string syntax, dag value>
    : Core<isa, (outs GPR:$d), !con((ins Tied<GPR>:$old), source, (ins bit_field:$at)), syntax> {
  bits<10> at;
  let Arm = {0b0111110, at{9-5}, d, at{4-0}, 0b001, n};
  let Thumb = {0b111100110110, n, 0, at{4-2}, d, at{1-0}, 0, at{9-5}};
  let Also = [HasV6T2];
  let Semantics = [(set $d, (or (and $old, (not $at)), (and value, $at)))];
}

multiclass BitOperations<Isa isa> {
  defm SXTB : Extend<isa, false, "b", 8>;
  defm UXTB : Extend<isa, true, "b", 8>;
  defm SXTH : Extend<isa, false, "h", 16>;
  defm UXTH : Extend<isa, true, "h", 16>;
  let Also = [HasDSP] in {
    defm SXTB16 : ExtendHalves<isa, false>;
    defm UXTB16 : ExtendHalves<isa, true>;
  }

  def CLZ : Unary<isa, "clz", 0x161, 0b1100, (ctlz $n)>;
  def REV : Unary<isa, "rev", 0x6b3, 0b0100, (bswap $n)>;
  def REV16 : Unary<isa, "rev16", 0x6bb, 0b0101, (swap_in_halves $n)>;
  def REVSH : Unary<isa, "revsh", 0x6fb, 0b0111, (swap_signed_half $n)>;
  let Also = [HasV6T2] in def RBIT : Unary<isa, "rbit", 0x6f3, 0b0110, (bitreverse $n)>;

  def BFI : Insert<isa, (ins GPR:$n), "bfi$p\t$d, $n, $at", (shl $n, (of $at, $from))>;
  let n = 15 in def BFC : Insert<isa, (ins), "bfc$p\t$d, $at", (node 0)>;
  def UBFX : Extract<isa, "ubfx", true>;
  def SBFX : Extract<isa, "sbfx", false>;
}
defm "" : BitOperations<A32>;
defm t2 : BitOperations<T32>;

defvar IsLowMask = (and (setne $mask, 0), (seteq (and $mask, (add $mask, 1)), 0));

class ShiftedOut<SDNode right, Extract op>
    : Pat<(right (shl GPR:$n, amount:$left), amount:$right),
          (op $n, (sub $right, $left), (sub 32, $right))>;

foreach op = [SBFX, t2SBFX] in def : ShiftedOut<sra, op>;
foreach op = [UBFX, t2UBFX] in {
  let When = [IsLowMask] in def : Pat<(and GPR:$n, imm:$mask), (op $n, 0, (ctpop $mask))>;
  let When = [IsLowMask, (setule (add $by, (ctpop $mask)), 32)] in
    def : Pat<(and (srl GPR:$n, amount:$by), imm:$mask), (op $n, $by, (ctpop $mask))>;
  let When = [IsLowMask] in
    def : Pat<(srl (and GPR:$n, imm:$mask), amount:$by), (op $n, $by, (sub (ctpop $mask), $by))>;
  def : ShiftedOut<srl, op>;
}
