// Saturation, and arithmetic on the bytes or the halves of a register.

// `arm` is bits 27-20 and 11-4, and `thumb` is bits 23-20 and 7-4.
class Packed<Isa isa, string name, bits<16> arm, bits<8> thumb, string rest = "$n, $m">
    : Core<isa, (outs GPR:$d), (ins GPR:$n, GPR:$m), name#"$p\t$d, "#rest> {
  bits<4> m;
  let Arm = {arm{15-8}, n, d, arm{7-0}, m};
  let Thumb = {0b11111010, thumb{7-4}, n, 0b1111, d, thumb{3-0}, m};
}

// A part of a mnemonic, and its bits in each set.
class Part<string name, bits<3> arm, bits<3> thumb> {
  string Name = name;
  bits<3> Arm = arm;
  bits<3> Thumb = thumb;
}
// The first of each three sets the flags that `sel` reads, and the others saturate and halve.
defvar LaneKinds = [Part<"s", 1, 0>, Part<"q", 2, 1>, Part<"sh", 3, 2>,
                    Part<"u", 5, 4>, Part<"uq", 6, 5>, Part<"uh", 7, 6>];
defvar LaneOperations = [Part<"add16", 0, 1>, Part<"asx", 1, 2>, Part<"sax", 2, 6>,
                         Part<"sub16", 3, 5>, Part<"add8", 4, 0>, Part<"sub8", 7, 4>];

// The shift of an operand that is packed or saturated. The top bit is set for one to the right.
class PreShift<dag operands, string syntax, bit right> : Alternative<operands, syntax> {
  bits<5> by;
  bits<6> Bits = {right, by};
}
let by = 0 in def Unshifted : PreShift<(ins), "", false>;
def ShiftedLeft : PreShift<(ins amount:$by), ", lsl #$by", false>;
def ShiftedRight : PreShift<(ins amount:$by), ", asr #$by", true>;
def left_shift : OneOf<[Unshifted, ShiftedLeft]>;
def right_shift : OneOf<[ShiftedRight]>;
def either_shift : OneOf<[Unshifted, ShiftedLeft, ShiftedRight]>;

class Pack<Isa isa, string name, Operand shift, bit right>
    : Core<isa, (outs GPR:$d), (ins GPR:$n, GPR:$m, shift:$by), name#"$p\t$d, $n, $m$by"> {
  bits<4> m;
  bits<5> by;
  let Arm = {0b01101000, n, d, by, right, 0b01, m};
  let Thumb = {0b111010101100, n, 0, by{4-2}, d, by{1-0}, right, 0, m};
}

class Saturate<Isa isa, string name, bit unsigned>
    : Core<isa, (outs GPR:$d),
           (ins !if(unsigned, uimm5, field_width):$to, GPR:$n, either_shift:$by),
           name#"$p\t$d, #$to, $n$by"> {
  bits<5> to;
  bits<6> by;
  let Arm = {0b01101, unsigned, 1, to, d, by{4-0}, by{5}, 0b01, n};
  let Thumb = {0b11110011, unsigned, 0, by{5}, 0, n, 0, by{4-2}, d, by{1-0}, 0, to};
}

class SaturateHalves<Isa isa, string name, bit unsigned>
    : Core<isa, (outs GPR:$d), (ins Imm<4, false, 0, !not(unsigned)>:$to, GPR:$n),
           name#"$p\t$d, #$to, $n"> {
  bits<4> to;
  let Arm = {0b01101, unsigned, 0b10, to, d, 0b11110011, n};
  let Thumb = {0b11110011, unsigned, 0b010, n, 0b0000, d, 0b0000, to};
}

foreach isa = Isas in {
  foreach kind = LaneKinds in
    foreach op = LaneOperations in
      let Defs = !if(!or(!eq(kind.Name, "s"), !eq(kind.Name, "u")), [CPSR], []<Register>) in
        def isa.Prefix#!toupper(kind.Name#op.Name)
            : Packed<isa, kind.Name#op.Name, {0b01100, kind.Arm{2-0}, 0b1111, op.Arm{2-0}, 1},
                     {1, op.Thumb{2-0}, 0, kind.Thumb{2-0}}>;
  let Uses = [CPSR] in def isa.Prefix#"SEL" : Packed<isa, "sel", 0x68fb, 0xa8>;
  def isa.Prefix#"USAD8" : Times<isa, "usad8", 0x781, 0x70, 15>;
  def isa.Prefix#"USADA8" : Accumulate<isa, "usada8", 0x781, 0x70>;

  def isa.Prefix#"PKHBT" : Pack<isa, "pkhbt", left_shift, false>;
  def isa.Prefix#"PKHTB" : Pack<isa, "pkhtb", right_shift, true>;

  // These set a flag if they saturate.
  let Defs = [CPSR] in {
    def isa.Prefix#"QADD" : Packed<isa, "qadd", 0x1005, 0x88, "$m, $n">;
    def isa.Prefix#"QSUB" : Packed<isa, "qsub", 0x1205, 0x8a, "$m, $n">;
    def isa.Prefix#"QDADD" : Packed<isa, "qdadd", 0x1405, 0x89, "$m, $n">;
    def isa.Prefix#"QDSUB" : Packed<isa, "qdsub", 0x1605, 0x8b, "$m, $n">;
    def isa.Prefix#"SSAT" : Saturate<isa, "ssat", false>;
    def isa.Prefix#"USAT" : Saturate<isa, "usat", true>;
    def isa.Prefix#"SSAT16" : SaturateHalves<isa, "ssat16", false>;
    def isa.Prefix#"USAT16" : SaturateHalves<isa, "usat16", true>;
  }
  def : Pat<(saddsat GPR:$m, GPR:$n), (In<isa, "QADD">.I $n, $m)>;
  def : Pat<(ssubsat GPR:$m, GPR:$n), (In<isa, "QSUB">.I $n, $m)>;
}
