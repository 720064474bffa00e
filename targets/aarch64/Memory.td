// Addressing modes, loads and stores. Offsets and shifts scale with the size of the access, so each
// size has modes of its own, named with the logarithm of its bytes.

def simm9 : SImm<9>;

// The bits are bit 24 of the instruction, and then its bits 21 to 5.
class AddressMode<dag operands, string syntax, list<dag> pattern = []>
    : Alternative<!con((ins GPR64sp:$base), operands), syntax, pattern> {
  bits<5> base;
  bits<13> form;
  bits<18> Bits = {form, base};
}

class NineBits<string syntax, bits<2> kind, list<dag> pattern = []>
    : AddressMode<(ins simm9:$offset), syntax, pattern> {
  bits<9> offset;
  let form = {0b00, offset, kind};
}

let Constraints = "@update $base" in {
  def PostIndex : NineBits<"[$base], #$offset", 0b01>;
  def PreIndex : NineBits<"[$base, #$offset]!", 0b11>;
}

class Indexed<RegisterClass indices, string how, bits<3> option, bit scales, list<dag> values>
    : AddressMode<(ins indices:$index), "[$base, $index"#how#"]",
                  !foreach(value, values, (add $base, value))> {
  bits<5> index;
  let form = {0b01, index, option, scales, 0b10};
}

def IndexX : Indexed<GPR64, "", 0b011, 0, [(node $index)]>;
def IndexS : Indexed<GPR32, ", sxtw", 0b110, 0, [(sext $index)]>;
def IndexU : Indexed<GPR32, ", uxtw", 0b010, 0, [(zext $index), (zext32 GPR64:$index)]>;
def IndexSX : Indexed<GPR64, ", sxtx", 0b111, 0, []>;
defvar PlainIndices = [IndexX, IndexS, IndexU, IndexSX];

class ModeOf<string name, int scale> { Alternative A = !cast<Alternative>(name # scale); }

foreach scale = 0...4 in {
  def offset#scale : UImm<12, scale>;
  def Scaled#scale : AddressMode<(ins !cast<Operand>("offset"#scale):$offset), "[$base, #$offset]",
                           [(displace $base, $offset)]> {
    bits<12> offset;
    let form = {1, offset};
  }

  def aligned_symbol#scale : Symbol<global, !shl(1, scale)>;
  defvar aligned = !cast<Operand>("aligned_symbol"#scale);
  def InPage#scale : AddressMode<(ins aligned:$s), "[$base, #:lo12:$s]"> {
    let Relocation = !cast<Relocation>("R_AARCH64_LDST"#!shl(8, scale)#"_ABS_LO12_NC");
    bits<12> s;
    let form = {1, s};
  }
  def : OperandPat<(i64 aligned:$s), (ModeOf<"InPage", scale>.A (ADRP $s), $s)>;

  // A byte's index can be shifted by 0, which has an encoding of its own.
  defvar wide = !if(scale, [(shl $index, scale)], []<dag>);
  defvar signed = !if(scale, [(shl (sext $index), scale)], []<dag>);
  defvar unsigned =
      !if(scale, [(shl (zext $index), scale), (shl (zext32 GPR64:$index), scale)], []<dag>);
  def IndexX#scale : Indexed<GPR64, ", lsl #"#scale, 0b011, 1, wide>;
  def IndexS#scale : Indexed<GPR32, ", sxtw #"#scale, 0b110, 1, signed>;
  def IndexU#scale : Indexed<GPR32, ", uxtw #"#scale, 0b010, 1, unsigned>;
  def IndexSX#scale : Indexed<GPR64, ", sxtx #"#scale, 0b111, 1, []>;

  // The second choice, for offsets that the scaled form cannot hold.
  let Valid = [(or (setlt $offset, 0), (and $offset, !sub(!shl(1, scale), 1)))] in
    def Unscaled#scale : NineBits<"[$base, #$offset]", 0b00, [(displace $base, $offset)]>;

  defvar own = ["Scaled", "InPage", "IndexX", "IndexS", "IndexU", "IndexSX", "Unscaled"];
  def address#scale : OneOf<!listconcat(!foreach(name, own, ModeOf<name, scale>.A), PlainIndices,
                                        [PreIndex, PostIndex])>;
}

class Access<dag results, dag operands, string name, int scale, bit isFloat, bits<2> opcode,
             list<dag> pattern, string modes = "address">
    : A64<results, !con(operands, (ins !cast<Operand>(modes#scale):$at)), name#"\t$d, $at",
          pattern> {
  bits<18> at;
  bits<3> size = scale;
  let Inst = {size{1-0}, 0b111, isFloat, 0, at{17}, opcode, at{16-0}, d};
}

// `ldur` and `stur` ask for an unscaled offset. Only where the scaled form could hold it too are
// they instructions of their own.
foreach scale = 0...4 in {
  let Valid = [(setge $offset, 0), (seteq (and $offset, !sub(!shl(1, scale), 1)), 0)] in
    def Scalable#scale : NineBits<"[$base, #$offset]", 0b00>;
  def scalable#scale : OneOf<[ModeOf<"Scalable", scale>.A]>;
  def unscaled#scale : OneOf<[ModeOf<"Unscaled", scale>.A]>;
}

multiclass Unscaling<string name, RegisterClass rc, int scale> {
  def : Alias<(ins rc:$d, !cast<Operand>("unscaled"#scale):$at), name#"\t$d, $at",
              (!cast<Instruction>(NAME) $d, $at)>;
}

// A step of the base register that comes next, or came just before, becomes part of the access.
multiclass Stepping<int scale> {
  defvar self = !cast<Instruction>(NAME);
  defvar plain = (self $d, (ModeOf<"Scaled", scale>.A $base, 0));
  foreach step = [(ADDriX (node $by)), (SUBriX (ineg $by))] in {
    defvar update = (!getdagop<Instruction>(step) $base, $base, (Low12 $by));
    defvar offset = !getdagarg<dag>(step, 0);
    def : Peephole<(seq plain, update), (self $d, (PostIndex $base, offset)), [(setne $d, $base)]>;
    def : Peephole<(seq update, plain), (self $d, (PreIndex $base, offset)), [(setne $d, $base)]>;
  }
}

multiclass Load<string name, RegisterClass rc, int scale, bit isFloat, bits<2> opcode,
                list<SDNode> ops> {
  defvar unscaled = !subst("ldr", "ldur", name);
  let Sched = WriteLoad, mayLoad = true in {
    def NAME : Access<(outs rc:$d), (ins), name, scale, isFloat, opcode,
                      !foreach(op, ops, (set $d, (op $at)))>;
    def u : Access<(outs rc:$d), (ins), unscaled, scale, isFloat, opcode, [], "scalable">;
  }
  defm NAME : Unscaling<unscaled, rc, scale>;
  defm NAME : Stepping<scale>;
}

multiclass Store<string name, RegisterClass rc, int scale, bit isFloat, bits<2> opcode,
                 list<SDNode> ops> {
  defvar unscaled = !subst("str", "stur", name);
  let Sched = WriteStore, mayStore = true in {
    def NAME : Access<(outs), (ins rc:$d), name, scale, isFloat, opcode,
                      !foreach(op, ops, (op $d, $at))>;
    def u : Access<(outs), (ins rc:$d), unscaled, scale, isFloat, opcode, [], "scalable">;
  }
  defm NAME : Unscaling<unscaled, rc, scale>;
  defm NAME : Stepping<scale>;
}

defm LDRB : Load<"ldrb", GPR32, 0, 0, 0b01, [zextloadi8]>;
defm LDRH : Load<"ldrh", GPR32, 1, 0, 0b01, [zextloadi16]>;
defm LDRW : Load<"ldr", GPR32, 2, 0, 0b01, [load]>;
defm LDRX : Load<"ldr", GPR64, 3, 0, 0b01, [load]>;
defm LDRSBW : Load<"ldrsb", GPR32, 0, 0, 0b11, [sextloadi8]>;
defm LDRSHW : Load<"ldrsh", GPR32, 1, 0, 0b11, [sextloadi16]>;
defm LDRSBX : Load<"ldrsb", GPR64, 0, 0, 0b10, [sextloadi8]>;
defm LDRSHX : Load<"ldrsh", GPR64, 1, 0, 0b10, [sextloadi16]>;
defm LDRSW : Load<"ldrsw", GPR64, 2, 0, 0b10, [sextloadi32]>;
defm LDRFB : Load<"ldr", FPR8, 0, 1, 0b01, []>;
defm LDRFH : Load<"ldr", FPR16, 1, 1, 0b01, []>;
defm LDRS : Load<"ldr", FPR32, 2, 1, 0b01, [load]>;
defm LDRD : Load<"ldr", FPR64, 3, 1, 0b01, [load]>;
defm LDRQ : Load<"ldr", FPR128, 4, 1, 0b11, [load]>;

defm STRB : Store<"strb", GPR32, 0, 0, 0b00, [truncstorei8]>;
defm STRH : Store<"strh", GPR32, 1, 0, 0b00, [truncstorei16]>;
defm STRW : Store<"str", GPR32, 2, 0, 0b00, [store]>;
defm STRX : Store<"str", GPR64, 3, 0, 0b00, [store]>;
defm STRFB : Store<"str", FPR8, 0, 1, 0b00, []>;
defm STRFH : Store<"str", FPR16, 1, 1, 0b00, []>;
defm STRS : Store<"str", FPR32, 2, 1, 0b00, [store]>;
defm STRD : Store<"str", FPR64, 3, 1, 0b00, [store]>;
defm STRQ : Store<"str", FPR128, 4, 1, 0b10, [store]>;

def : Pat<(i64 (sext (i32 (sextloadi8 address0:$at)))), (LDRSBX $at)>;
def : Pat<(i64 (sext (i32 (sextloadi16 address1:$at)))), (LDRSHX $at)>;
def : Pat<(i64 (sext (i32 (load address2:$at)))), (LDRSW $at)>;

// Two registers at once, each of which is an access of its own. Pairs are made from neighbouring
// loads and stores, after allocation.
class PairMode<int scale, string syntax, bits<2> kind>
    : Alternative<(ins GPR64sp:$base, !cast<Operand>("pair_offset"#scale):$offset), syntax> {
  bits<5> base;
  bits<7> offset;
  bits<14> Bits = {kind, offset, base};
}

foreach scale = 2...4 in {
  def pair_offset#scale : SImm<7, scale>;
  def Pair#scale : PairMode<scale, "[$base, #$offset]", 0b10>;
  let Constraints = "@update $base" in {
    def PairPost#scale : PairMode<scale, "[$base], #$offset", 0b01>;
    def PairPre#scale : PairMode<scale, "[$base, #$offset]!", 0b11>;
  }
  def pair_address#scale
      : OneOf<!foreach(name, ["Pair", "PairPost", "PairPre"], ModeOf<name, scale>.A)>;
}

class PairAccess<dag results, dag operands, string name, int scale, bits<3> kind, bit loads,
                 string modes = "pair_address">
    : A64<results, !con(operands, (ins !cast<Operand>(modes#scale):$at)), name#"\t$d, $n, $at"> {
  bits<14> at;
  let Inst = {kind{2-1}, 0b101, kind{0}, 0, at{13-12}, loads, at{11-5}, n, at{4-0}, d};
  let Valid = !if(loads, [(setne $d, $n)], []<dag>);
  let mayLoad = loads;
  let mayStore = !not(loads);
  let Sched = !if(loads, WriteLoad, WriteStore);
}

// `kind` is opc:V.
multiclass Pairs<string suffix, RegisterClass rc, int scale, bits<3> kind> {
  def LDP#suffix#NAME : PairAccess<(outs rc:$d, rc:$n), (ins), "ldp", scale, kind, 1>;
  def STP#suffix#NAME : PairAccess<(outs), (ins rc:$d, rc:$n), "stp", scale, kind, 0>;
  defvar size = !shl(1, scale);
  defvar one = ModeOf<"Scaled", scale>.A;
  defvar two = ModeOf<"Pair", scale>.A;
  foreach stem = ["LD", "ST"] in {
    defvar single = !cast<Instruction>(stem#"R"#suffix);
    defvar pair = !cast<Instruction>(stem#"P"#suffix);
    defvar safe = !if(!eq(stem, "LD"), [(setne $a, $base), (setne $a, $b)], []<dag>);
    defvar both = (seq (single $a, (one $base, $first)), (single $b, (one $base, $second)));
    def : Peephole<both, (pair $a, $b, (two $base, $first)),
                   safe # [(seteq $second, (add $first, size))]>;
    def : Peephole<both, (pair $b, $a, (two $base, $second)),
                   safe # [(seteq $first, (add $second, size))]>;
  }

  // The first saves of a prologue and the last restores of an epilogue.
  defvar str = !cast<Instruction>("STR"#suffix);
  defvar ldp = !cast<Instruction>("LDP"#suffix);
  def : Peephole<(seq (str $a, (PreIndex SP, $offset)), (str $b, (one SP, size))),
                 (!cast<Instruction>("STP"#suffix) $a, $b,
                                                   (ModeOf<"PairPre", scale>.A SP, $offset))>;
  def : Peephole<(seq (ldp $a, $b, (two SP, 0)), (ADDriX SP, SP, (Low12 $offset))),
                 (ldp $a, $b, (ModeOf<"PairPost", scale>.A SP, $offset))>;
}

defm "" : Pairs<"W", GPR32, 2, 0b000>;
defm "" : Pairs<"X", GPR64, 3, 0b100>;
defm "" : Pairs<"S", FPR32, 2, 0b001>;
defm "" : Pairs<"D", FPR64, 3, 0b011>;
defm "" : Pairs<"Q", FPR128, 4, 0b101>;
