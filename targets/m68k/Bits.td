// Shifts, rotates and bit fields.

// `kind` is the type of shift and its direction. A count in a register is taken modulo 64.
multiclass Shift<string name, bits<3> kind, SDNode op> {
  let Constraints = "$dst = $old" in {
    def i : OneWord<(outs DR:$dst), (ins DR:$old, quick:$by), name#".l\t#$by,$dst",
                    [(set $dst, (op $old, $by))]> {
      bits<3> by;
      let Inst = {0b1110, by, kind{0}, 0b100, kind{2-1}, dst{2-0}};
    }
    def r : OneWord<(outs DR:$dst), (ins DR:$old, DR:$by), name#".l\t$by,$dst",
                    [(set $dst, (op $old, $by))]> {
      bits<3> by;
      let Inst = {0b1110, by, kind{0}, 0b101, kind{2-1}, dst{2-0}};
    }
  }
}

defm ASR : Shift<"asr", 0b000, sra>;
defm LSR : Shift<"lsr", 0b010, srl>;
defm LSL : Shift<"lsl", 0b011, shl>;
defm ROR : Shift<"ror", 0b110, rotr>;
defm ROL : Shift<"rol", 0b111, rotl>;
def : Pat<(rotl DR:$x, imm:$by), (RORi $x, (sub 32, $by))>;

def SWAP : OnRegister<"swap\t", 0b0100100001000, [(set $dst, (rotl $old, 16))]>;
def SWAPBYTES : OnRegister<"rol.w\t#8,", 0b1110000101011>;
def : Pat<(bswap DR:$x), (SWAPBYTES (SWAP (SWAPBYTES $x)))>;

// A field's offset counts from the top bit. A width of 32 is written as 0.
class BitField<string name, bits<3> opcode>
    : TwoWords<(outs DR:$dst), (ins DR:$from, uimm5:$offset, uimm5:$width),
               name#"\t$from{#$offset:#$width},$dst"> {
  bits<3> from;
  bits<5> offset;
  bits<5> width;
  let Inst = {0b11101, opcode, 0b11000, from, 0, dst{2-0}, 0, offset, 0, width};
  let Predicates = [Has68020];
}

def BFEXTU : BitField<"bfextu", 0b001>;
def BFEXTS : BitField<"bfexts", 0b011>;
def BFFFO : BitField<"bfffo", 0b101>;

def : Pat<(ctlz DR:$x), (BFFFO $x, 0, 0)>;
def : Pat<(srl DR:$x, uimm5:$by), (BFEXTU $x, 0, (sub 32, $by))>;
def : Pat<(sra DR:$x, uimm5:$by), (BFEXTS $x, 0, (sub 32, $by))>;
let When = [(seteq (and $mask, (add $mask, 1)), 0)] in
  def : Pat<(and (srl DR:$x, uimm5:$by), uimm32:$mask),
            (BFEXTU $x, (sub (sub 32, $by), (ctpop $mask)), (ctpop $mask))>;
