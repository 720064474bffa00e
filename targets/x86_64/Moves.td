// Moves, changes of width, and addresses as values.

foreach size = Sizes in {
  defvar rc = size.Registers;
  defvar name = "mov"#size.Implied;
  let Semantics = [(set $rm, $reg)] in
  def MOV#size.Letter#r : Direct<size, !add(0x88, size.W), (outs rc:$rm), (ins rc:$reg),
                                 name#"\t$reg, $rm">;
  let Semantics = [(set $reg, (load $rm))] in
  def MOV#size.Letter#m : Indirect<size, !add(0x8a, size.W), (outs rc:$reg), (ins address:$rm),
                                   name#"\t$rm, $reg", IfFull<size, (set $reg, (load $rm))>.P>;
  let Sched = WriteStore in {
    let Semantics = [(store $reg, $rm)] in
    def STORE#size.Letter : Indirect<size, !add(0x88, size.W), (outs), (ins rc:$reg, address:$rm),
                                     name#"\t$reg, $rm">;
    let Semantics = [(store (size.Type $imm), $rm)], reg = 0, Immediate = size.Immediate in
    def STORE#size.Letter#i
        : Indirect<size, !add(0xc6, size.W), (outs), (ins size.Constant:$imm, address:$rm),
                   "mov"#size.Suffix#"\t$imm, $rm", [(size.Store (size.HeldType $imm), $rm)]>;
  }
  def : Pat<(size.Store size.Held:$v, address:$at), (The<"STORE", size, "">.I $v, $at)>;

  let Semantics = [(set $rm, (size.Type $imm))], Immediate = size.Immediate in {
    defvar constant = (ins size.Constant:$imm);
    if !eq(size, Quad) then
      let reg = 0 in def MOVQi : Direct<size, 0xc7, (outs rc:$rm), constant, name#"\t$imm, $rm",
                                        [(set $rm, $imm)]>;
    else
      def MOV#size.Letter#i : InOpcode<size, !if(size.W, 0xb8, 0xb0), (outs rc:$rm), constant,
                                       name#"\t$imm, $rm", IfFull<size, (set $rm, $imm)>.P>;
  }
}
def : Pat<(truncstorei8 GR64:$v, address:$at), (STOREB $v, $at)>;
def : Pat<(truncstorei16 GR64:$v, address:$at), (STOREW $v, $at)>;
def : Pat<(truncstorei32 GR64:$v, address:$at), (STOREL $v, $at)>;

// The one immediate of eight bytes.
let Semantics = [(set $rm, $imm)], Immediate = Chunk<"imm", 8> in {
  def MOVABS : InOpcode<Quad, 0xb8, (outs GR64:$rm), (ins imm64:$imm), "movabs$[q]\t$$$imm, $rm",
                        [(set $rm, $imm)]>;
  let Relocation = R_X86_64_64 in
  def MOVABSsymbol : InOpcode<Quad, 0xb8, (outs GR64:$rm), (ins symbol:$imm),
                              "movabs$[q]\t$$$imm, $rm", [(set $rm, $imm)]>;
}
def : Alias<(ins GR64:$r, imm64:$v), "mov$[q]\t$$$v, $r", (MOVABS $r, $v)>;
def : Pat<(i64 uimm32:$v), (COPY (MOVLi (NumberL (i32 $v))))>;
def : Pat<(i64 symbol:$s), (COPY (MOVLi (SymbolL $s)))>;

// Zero has a shorter way, which sets the flags.
def CLEAR : Idiom<Long, 0x31, GR32, "xorl", [(set $reg, 0), (logic_flags (i32 0))]>;
def : Shorter<(MOVLi $r, (NumberL 0)), (CLEAR $r)>;

multiclass Extension<Size from, Size to, bits<24> encoding, string kind, SDNode extend> {
  defvar syntax = "mov"#kind#from.Suffix#to.Suffix#"\t$rm, $reg";
  let Semantics = [(set $reg, (extend $rm))] in
  def r : Direct<to, encoding, (outs to.Registers:$reg), (ins from.Registers:$rm), syntax>;
  let Semantics = [(set $reg, (extend (from.Type (load $rm))))] in
  def m : Indirect<to, encoding, (outs to.Registers:$reg), (ins address:$rm), syntax>;
  foreach name = [kind#"x", kind#from.Suffix] in
    def : Alias<(ins to.Registers:$to, from.Registers:$from), "mov"#name#"\t$from, $to",
                (!cast<Instruction>(NAME#"r") $to, $from)>;
}
foreach from = [Byte, Word] in
  foreach to = WordSizes in
    if !lt(from.Width, to.Width) then {
      defm MOVZ#from.Letter#to.Letter : Extension<from, to, !add(0x0fb6, from.W), "z", zext>;
      defm MOVS#from.Letter#to.Letter : Extension<from, to, !add(0x0fbe, from.W), "s", sext>;
    }
defm MOVSLQ : Extension<Long, Quad, 0x63, "s", sext>;

// Writing 32 bits clears the rest, so zeros never need a wide instruction.
foreach from = [Byte, Word] in
  foreach to = FullSizes in {
    defvar zeros = "MOVZ"#from.Letter;
    defvar signs = "MOVS"#from.Letter;
    foreach get = from.Loads[0...1] in
      def : Pat<(to.Type (get address:$at)), (COPY (The<zeros, Long, "m">.I $at))>;
    def : Pat<(to.Type (from.Loads[2] address:$at)), (The<signs, to, "m">.I $at)>;
    let AddedComplexity = 1 in
    def : Pat<(ZExtInReg<to.Type, from.Width> to.Held:$x), (COPY (The<zeros, Long, "r">.I $x))>;
    def : Pat<(SExtInReg<to.Type, from.Width> to.Held:$x), (The<signs, to, "r">.I $x)>;
  }
foreach get = [extloadi32, zextloadi32] in def : Pat<(i64 (get address:$at)), (COPY (MOVLm $at))>;
def : Pat<(i64 (sextloadi32 address:$at)), (MOVSLQm $at)>;
def : Pat<(i64 (sext (i32 (load address:$at)))), (MOVSLQm $at)>;
def : Pat<(i64 (sext GR32:$x)), (MOVSLQr $x)>;
def : Pat<(i64 (sext (SExtInReg<i32, 8> GR32:$x))), (MOVSBQr $x)>;
def : Pat<(i64 (sext (SExtInReg<i32, 16> GR32:$x))), (MOVSWQr $x)>;
def : Pat<(SExtInReg<i64, 32> GR64:$x), (MOVSLQr $x)>;
def : Pat<(ZExtInReg<i64, 32> GR64:$x), (COPY (MOVLr $x))>;
def : Pat<(i32 (trunc GR64:$x)), (COPY $x)>;
def : Pat<(i64 (anyext GR32:$x)), (COPY $x)>;
def : Pat<(i64 (zext GR32:$x)), (COPY (MOVLr $x))>;
// These end in an instruction that writes 32 bits, and so have cleared the upper half already.
let AddedComplexity = 1 in {
  foreach op = [add, sub, mul, udiv, urem, and, or, xor, shl, srl, sra] in
    def : Pat<(i64 (zext (i32 (op ?, ?):$x))), (COPY $x)>;
  foreach get = [load, zextloadi8, zextloadi16] in
    def : Pat<(i64 (zext (i32 (get ?):$x))), (COPY $x)>;
}

// The accumulator has its own ways to extend its sign: in place, and into the data register.
defvar WidenNames = ["", "cbtw", "cwtl", "cltq"];
defvar SignNames = ["", "cwtd", "cltd", "cqto"];
foreach i = 1...3 in {
  defvar size = Sizes[i];
  defvar a = size.Accumulator;
  let Semantics = [(set $a, (sext (Sizes[!sub(i, 1)].Type $old)))] in
  def WIDEN#size.Letter : Plain<size, 0x98, (outs a:$a), (ins Tied<a>:$old), WidenNames[i]>;
  let Semantics = [(set $d, (sra $a, !sub(size.Width, 1)))] in
  def SIGN#size.Letter : Plain<size, 0x99, (outs size.Data:$d), (ins a:$a), SignNames[i]>;
}
def : Alias<(ins), "cdqe", (WIDENQ RAX, RAX)>;
def : Alias<(ins), "cdq", (SIGNL EDX, EAX)>;
def : Alias<(ins), "cqo", (SIGNQ RDX, RAX)>;
def : Shorter<(MOVSLQr RAX, EAX), (WIDENQ RAX, RAX)>;

foreach size = WordSizes in
  let Semantics = [(set $reg, (size.Type $rm))], Sched = WriteALU in
  def LEA#size.Letter : Indirect<size, 0x8d, (outs size.Registers:$reg),
                                 !dag(ins, [!if(!eq(size.Width, 64), sum, short_sum)], ["rm"]),
                                 "lea"#size.Implied#"\t$rm, $reg">;
// Sums that would otherwise take more than one instruction. A plain one is left to a peephole.
foreach size = FullSizes in {
  defvar lea = The<"LEA", size, "">.I;
  defvar rc = size.Held;
  defvar shifted = (shl rc:$index, uimm2:$by);
  def : Pat<(add rc:$base, shifted), (lea (Indexed $base, $index, Factor, 0))>;
  def : Pat<(add shifted, simm32:$v), (lea (InArray $index, Factor, $v))>;
  def : Pat<(add (add rc:$base, rc:$index), simm32:$v), (lea (Indexed $base, $index, 1, $v))>;
  def : Pat<(add (add rc:$base, shifted), simm32:$v), (lea (Indexed $base, $index, Factor, $v))>;
  foreach by = [2, 4, 8] in {
    def : Pat<(mul rc:$x, !add(by, 1)), (lea (Indexed $x, $x, by, 0))>;
    def : Pat<(add (mul rc:$x, !add(by, 1)), simm32:$v), (lea (Indexed $x, $x, by, $v))>;
  }
}

def : Pat<(i64 Symbol<relative_global>:$s), (LEAQ (Nearby $s))>;
def : Pat<(i64 Symbol<got_global>:$s), (MOVQm (Entry $s))>;
