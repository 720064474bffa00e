// Integer constants and the addresses of symbols: in one instruction, in two, or from a pool.

class Pooled<Operand type, string syntax> : Alternative<(ins type:$v), syntax> {
  bits<32> v;
  bits<32> Bits = v;
}

def tls_symbol : Symbol<tls_offset>;
def Word : Pooled<simm32, ".long\t$v">;
let Relocation = R_ARM_ABS32 in def Address : Pooled<symbol, ".long\t$v">;
let Relocation = R_ARM_TLS_LE32 in def ThreadOffset : Pooled<tls_symbol, ".long\t$v(tpoff)">;

// The relocation keeps its offset in the instruction.
let MaxOffset = 32767 in def near_symbol : Symbol;

class SixteenBits<Operand type, string syntax> : Alternative<(ins type:$v), syntax> {
  bits<16> v;
  bits<16> Bits = v;
}
def HalfWord : SixteenBits<uimm16, "#$v">;
def Lower16 : SixteenBits<near_symbol, "#:lower16:$v">;
def Upper16 : SixteenBits<near_symbol, "#:upper16:$v">;
def lower : OneOf<[HalfWord, Lower16]>;
def upper : OneOf<[HalfWord, Upper16]>;

class MoveHalf<Isa isa, string name, bit top, dag operands>
    : Core<isa, (outs !if(isa.T, GPR, GPRsp):$d), operands, name#"$p\t$d, $v"> {
  bits<16> v;
  let Arm = {0b00110, top, 0b00, v{15-12}, d, v{11-0}};
  let Thumb = {0b11110, v{11}, 0b10, top, 0b100, v{15-12}, 0, v{10-8}, d, v{7-0}};
  let Also = [HasV6T2];
  let Relocation = !if(isa.T, !if(top, R_ARM_THM_MOVT_ABS, R_ARM_THM_MOVW_ABS_NC),
                       !if(top, R_ARM_MOVT_ABS, R_ARM_MOVW_ABS_NC));
}

foreach isa = Isas in {
  def isa.Prefix#"MOVi" : Flagging<isa, "mov", (outs isa.Regs:$d),
                                   (ins OperandIn<isa, "modified">.O:$v), "$d, #$v", [(set $d,
                                                                                       $v)]> {
    bits<12> v;
    let Arm = {0b0011101, s, 0b0000, d, v};
    let Thumb = {0b11110, v{11}, 0b00010, s, 0b11110, v{10-8}, d, v{7-0}};
  }
  def : Pat<(i32 imm:$v), (In<isa, "MVN">.I (AlternativeIn<isa, "Number">.A (u32 (not $v))))>;

  def isa.Prefix#"MOVW" : MoveHalf<isa, "movw", false, (ins lower:$v)>;
  let Constraints = "$d = $old" in
    def isa.Prefix#"MOVT" : MoveHalf<isa, "movt", true,
                                     (ins !if(isa.T, GPR, GPRsp):$old, upper:$v)>;
  defvar movw = In<isa, "MOVW">.I;
  defvar movt = In<isa, "MOVT">.I;
  def : Pat<(i32 uimm16:$v), (movw (HalfWord $v))>;
  def : Pat<(i32 imm:$v), (movt (movw (HalfWord (and $v, 0xffff))), (HalfWord (srl (u32 $v), 16)))>;
  def : Pat<(i32 near_symbol:$s), (movt (movw (Lower16 $s)), (Upper16 $s))>;

  // The pool never changes, so this does not count as a load.
  def isa.Prefix#"literal" : Literal<[Word, Address, ThreadOffset], FromHere<isa, 12>>;
  def isa.Prefix#"LDRliteral"
      : Core<isa, (outs AnyGPR:$d), (ins OperandIn<isa, "literal">.O:$at),
             "ldr$p"#isa.W#"\t$d, $at">, SpecialCase {
    bits<13> at;
    let Arm = {0b0101, at{12}, 0b0011111, d, at{11-0}};
    let Thumb = {0b11111000, at{12}, 0b1011111, d, at{11-0}};
    let Sched = WriteLoad;
    let Cost = 3;
  }
  defvar load_ = In<isa, "LDRliteral">.I;
  def : Pat<(i32 imm:$v), (load_ (Word $v))>;
  def : Pat<(i32 symbol:$s), (load_ (Address $s))>;
  def : Pat<(i32 tls_symbol:$s), (load_ (ThreadOffset $s))>;

  // Unlike other reads from a coprocessor, this one can be shared.
  def isa.Prefix#"MRCthread" : Core<isa, (outs GPR:$d), (ins), "mrc$p\tp15, 0, $d, c13, c0, 3",
                                    [(set $d, thread_pointer)]>, SpecialCase {
    let Arm = {0b111000011101, d, 0b111101110000};
    let Thumb = {0b1110, Arm};
    let Also = [HasV6K];
  }
}
