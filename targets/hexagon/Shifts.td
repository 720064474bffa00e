// Shifts, bit fields and counts of bits.

// What differs between a shift of a word and of a pair.
class Width<string suffix, RegisterClass rc, int size, Operand amount, bits<8> plain,
            bits<8> accumulating, bits<11> byRegister> {
  string Suffix = suffix;
  RegisterClass RC = rc;
  int Size = size;
  Operand Amount = amount;
  bits<8> Plain = plain;
  bits<8> Accumulating = accumulating;
  bits<11> ByRegister = byRegister;
}
def OneWord : Width<"", GPR, 32, uimm5, 0x8c, 0x8e, 0b11000110010>;
def TwoWords : Width<"P", Pair, 64, uimm6, 0x80, 0x82, 0b11000011100>;

class Shift<string name, bits<2> opcode, SDNode op> {
  string Name = name;
  bits<2> Opcode = opcode;
  SDNode Op = op;
}
defvar Shifts = [Shift<"asr", 0, sra>, Shift<"lsr", 1, srl>, Shift<"asl", 2, shl>,
                 Shift<"rol", 3, rotl>];

class Accumulation<string name, string sign, bits<3> opcode, SDNode op> {
  string Name = name;
  string Sign = sign;
  bits<3> Opcode = opcode;
  SDNode Op = op;
}
defvar Accumulations = [
  Accumulation<"sub", "-", 0, sub>, Accumulation<"add", "+", 1, add>,
  Accumulation<"and", "&", 2, and>, Accumulation<"or", "|", 3, or>,
  Accumulation<"xor", "^", 4, xor>,
];

foreach w = [OneWord, TwoWords] in
  foreach shift = Shifts in {
    defvar name = !toupper(shift.Name) # w.Suffix;
    // A rotation is expanded before it is matched, since only a constant one has an instruction.
    defvar rotates = !eq(shift.Op, rotl);
    defvar value = !if(rotates, (or (shl w.RC:$s, w.Amount:$by), (srl $s, imm:$rest)),
                                (shift.Op w.RC:$s, w.Amount:$by));
    defvar when = !if(rotates, [(seteq (add $by, $rest), w.Size)], []<dag>);

    def name#"i" : Regular<{w.Plain{7-0}, 0b000}, {0, shift.Opcode{1-0}}, (outs w.RC:$d),
                           (ins w.RC:$s, w.Amount:$by), "$d = "#shift.Name#"($s,#$by)"> {
      bits<6> by;
      let Lower{13-8} = by;
    }
    let When = when in def : Pat<value, (!cast<Instruction>(name#"i") $s, $by)>;

    foreach how = Accumulations in
      if !or(!ne(how.Op, xor), !ne(shift.Op, sra)) then {
        def name#how.Name : Accumulating<{w.Accumulating{7-0}, how.Opcode{2-1}, 0},
                                         {how.Opcode{0}, shift.Opcode{1-0}}, w.RC,
                                         (ins w.RC:$s, w.Amount:$by),
                                         how.Sign#"= "#shift.Name#"($s,#$by)"> {
          bits<6> by;
          let Lower{13-8} = by;
        }
        let When = when in
          def : Pat<(how.Op w.RC:$old, value), (!cast<Instruction>(name#how.Name) $old, $s, $by)>;
      }

    if !not(rotates) then {
      def name#"r" : Regular<w.ByRegister, {shift.Opcode{1-0}, 0}, (outs w.RC:$d),
                             (ins w.RC:$s, GPR:$t), "$d = "#shift.Name#"($s,$t)">;
      defvar self = !cast<Instruction>(name#"r");
      def : Pat<(shift.Op w.RC:$s, w.RC:$t), (self $s, !if(!eq(w.Size, 64), (low $t), (node $t)))>;
      if !eq(w.Size, 64) then def : Pat<(shift.Op Pair:$s, (zext GPR:$t)), (self $s, $t)>;
    }
  }

def ADDASL : Word<(outs GPR:$d), (ins GPR:$t, GPR:$s, uimm3:$by), "$d = addasl($t,$s,#$by)",
                  [(set $d, (add $t, (shl $s, $by)))]> {
  bits<3> by;
  let Upper = {0b11000100000, s};
  let Lower = {0, t, by, d};
  let Sched = WriteComplex;
}

class Extract<string name, bit signed>
    : Word<(outs GPR:$d), (ins GPR:$s, uimm5:$width, uimm5:$from),
           "$d = "#name#"($s,#$width,#$from)"> {
  bits<5> width;
  bits<5> from;
  let Upper = {0b10001101, signed, from{4-3}, s};
  let Lower = {0, width, from{2-0}, d};
  let Sched = WriteComplex;
}
def EXTRACTU : Extract<"extractu", false>;
def EXTRACT : Extract<"extract", true>;
let When = [(seteq (and $mask, (add $mask, 1)), 0)] in
  def : Pat<(and (srl GPR:$s, uimm5:$by), imm:$mask), (EXTRACTU $s, (ctpop $mask), $by)>;
defvar Raised = (shl GPR:$s, uimm5:$left);
def : Pat<(srl Raised, uimm5:$right), (EXTRACTU $s, (sub 32, $right), (sub $right, $left))>;
def : Pat<(sra Raised, uimm5:$right), (EXTRACT $s, (sub 32, $right), (sub $right, $left))>;

def CL0 : Unary<"cl0", 0b10001100000, 0b101, GPR, GPR, [(ctlz $s)]>;
def CT0 : Unary<"ct0", 0b10001100010, 0b100, GPR, GPR, [(cttz $s)]>;
def BREV : Unary<"brev", 0b10001100010, 0b110, GPR, GPR, [(bitreverse $s)]>;
def SWIZ : Unary<"swiz", 0b10001100100, 0b111, GPR, GPR, [(bswap $s)]>;
def CL0P : Unary<"cl0", 0b10001000010, 0b010, GPR, Pair>;
def CT0P : Unary<"ct0", 0b10001000111, 0b010, GPR, Pair>;
def POPCOUNT : Unary<"popcount", 0b10001000011, 0b011, GPR, Pair>;
def BREVP : Unary<"brev", 0b10000000110, 0b110, Pair, Pair, [(bitreverse $s)]>;
def : Pat<(ctlz Pair:$s), (widened (CL0P $s))>;
def : Pat<(cttz Pair:$s), (widened (CT0P $s))>;
def : Pat<(ctpop Pair:$s), (widened (POPCOUNT $s))>;
def : Pat<(ctpop GPR:$s), (POPCOUNT (widened $s))>;
def : Pat<(bswap Pair:$s), (COMBINE (SWIZ (low $s)), (SWIZ (high $s)))>;
