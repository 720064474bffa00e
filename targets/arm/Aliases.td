// Other spellings of operands, data processing, branches and system instructions.
//
// An alias takes any register or number, and applies only if its instruction does too.

def : Alias<(ins), "cs", (HS)>;
def : Alias<(ins), "cc", (LO)>;
def : Alias<(ins), "al", (Always)>;

def : Alias<(ins GPR:$m, GPR:$by), "$m, asl $by", (LSLbyRegister $m, $by)>;
def : Alias<(ins amount:$by), ", asl #$by", (ShiftedLeft $by)>;
def : Alias<(ins), ", ror #0", (Unrotated)>;

// These add the condition, and whether the flags are set, to the operands and the mnemonic.
class Spelling<string name, dag operands, string rest, dag result, Operand predicate = pred>
    : Alias<!con(operands, (ins predicate:$p)), name#"$p\t"#rest,
            !con(result, (!getdagop<Instruction>(result) $p))>;
class FlaggingSpelling<string name, dag operands, string rest, dag result>
    : Alias<!con(operands, (ins pred:$p, flags:$s)), name#"$s$p\t"#rest,
            !con(result, (!getdagop<Instruction>(result) $p, $s))>;

defvar TwoRegisters = (ins AnyGPR:$d, AnyGPR:$n);
defvar RegisterAndNumber = (ins AnyGPR:$d, simm32:$v);
defvar RegistersAndNumber = (ins AnyGPR:$d, AnyGPR:$n, simm32:$v);
defvar Negated = (u32 (ineg $v));
defvar Inverted = (u32 (not $v));

// `name` with a constant that only another instruction can hold, as `value`.
multiclass Instead<Isa isa, string name, string other, dag value> {
  defvar op = In<isa, other>.I;
  defvar number = (AlternativeIn<isa, "Number">.A value);
  def : FlaggingSpelling<name, RegistersAndNumber, "$d, $n, #$v", (op $d, $n, number)>;
  def : FlaggingSpelling<name, RegisterAndNumber, "$d, #$v", (op $d, $d, number)>;
}

foreach isa = Isas in {
  defvar second = OperandIn<isa, "second">.O;
  defvar number = AlternativeIn<isa, "Number">.A;
  def : Alias<(ins AnyGPR:$m, amount:$by), "$m, asl #$by", (AlternativeIn<isa, "LSLby">.A $m, $by)>;
  def : Alias<(ins AnyGPR:$m), "$m, lsl #0", (AlternativeIn<isa, "Plain">.A $m)>;

  // The first operand may be left out if it is the result.
  foreach name = ["ADD", "SUB", "RSB", "ADC", "SBC", "AND", "EOR", "ORR", "BIC"] #
                 !if(isa.T, ["ORN", "ADDsp", "SUBsp"], ["RSC"]) in
    def : FlaggingSpelling<!tolower(!substr(name, 0, 3)), (ins AnyGPR:$d, second:$m), "$d, $m",
                           (In<isa, name>.I $d, $d, $m)>;
  foreach name = ["SDIV", "UDIV"] in
    def : Spelling<!tolower(name), TwoRegisters, "$d, $n", (In<isa, name>.I $d, $d, $n)>;

  foreach end = !if(isa.T, ["", "sp"], [""]) in {
    defm : Instead<isa, "add", "SUB"#end, Negated>;
    defm : Instead<isa, "sub", "ADD"#end, Negated>;
  }
  foreach pair = [["adc", "sbc"], ["and", "bic"]] #
                 !if(isa.T, [["orr", "orn"]], []<list<string>>) in {
    defm : Instead<isa, pair[0], !toupper(pair[1]), Inverted>;
    defm : Instead<isa, pair[1], !toupper(pair[0]), Inverted>;
  }
  def : Spelling<"cmp", RegisterAndNumber, "$d, #$v", (In<isa, "CMN">.I $d, (number Negated))>;
  def : Spelling<"cmn", RegisterAndNumber, "$d, #$v", (In<isa, "CMP">.I $d, (number Negated))>;
  def : FlaggingSpelling<"mov", RegisterAndNumber, "$d, #$v",
                         (In<isa, "MVN">.I $d, (number Inverted))>;
  def : FlaggingSpelling<"mvn", RegisterAndNumber, "$d, #$v", (In<isa, "MOVi">.I $d, Inverted)>;
  def : Spelling<"mov", RegisterAndNumber, "$d, #$v", (In<isa, "MOVW">.I $d, (HalfWord $v))>;
  def : FlaggingSpelling<"neg", TwoRegisters, "$d, $n", (In<isa, "RSB">.I $d, $n, (number 0))>;

  foreach shift = Shifts in {
    defvar byNumber = In<isa, shift.Record#"i">.I;
    defvar byRegister = In<isa, shift.Record#"r">.I;
    def : FlaggingSpelling<shift.Name, RegisterAndNumber, "$d, #$v", (byNumber $d, $d, $v)>;
    def : FlaggingSpelling<shift.Name, TwoRegisters, "$d, $n", (byRegister $d, $d, $n)>;
    foreach name = [shift.Name] # !if(!eq(shift.Name, "lsl"), ["asl"], []<string>) in {
      def : FlaggingSpelling<"mov", RegistersAndNumber, "$d, $n, "#name#" #$v",
                             (byNumber $d, $n, $v)>;
      def : FlaggingSpelling<"mov", (ins GPR:$d, GPR:$n, GPR:$m), "$d, $n, "#name#" $m",
                             (byRegister $d, $n, $m)>;
    }
  }
  def : FlaggingSpelling<"mov", TwoRegisters, "$d, $n, rrx", (In<isa, "RRX">.I $d, $n)>;
  def : FlaggingSpelling<"mov", TwoRegisters, "$d, $n, lsl #0", (In<isa, "MOV">.I $d, $n)>;
  def : FlaggingSpelling<"lsl", TwoRegisters, "$d, $n, #0", (In<isa, "MOV">.I $d, $n)>;

  foreach name = ["DSB", "DMB", "ISB"] in def : Alias<(ins), !tolower(name), (In<isa, name>.I SY)>;
  defvar unit = (ins uimm4:$unit, uimm3:$op, GPR:$d, creg:$n, creg:$m);
  defvar rest = "p$unit, #$op, $d, $n, $m";
  def : Spelling<"mrc", unit, rest, (In<isa, "MRC">.I $d, $unit, $op, $n, $m, 0)>;
  def : Spelling<"mcr", unit, rest, (In<isa, "MCR">.I $unit, $op, $d, $n, $m, 0)>;

  foreach f = [F32, F64] in {
    foreach name = ["VADD", "VSUB", "VMUL"] in
      def : Alias<(ins f.FPR:$d, f.FPR:$m, pred:$p), !tolower(name)#"$p"#f.Name#"\t$d, $m",
                  (In<isa, name#f.Suffix>.I $d, $d, $m, $p)>;
    foreach name = ["VCMP", "VCMPE"] in
      def : Alias<(ins f.FPR:$d, pred:$p), !tolower(name)#"$p"#f.Name#"\t$d, #0.0",
                  (In<isa, name#"zero"#f.Suffix>.I $d, $p)>;
  }
  def : Spelling<"vmov", (ins SPR:$d, SPR:$m), "$d, $m", (In<isa, "VMOVS">.I $d, $m)>;
  foreach type = [".32", ".f32"] in {
    def : Alias<(ins GPR:$t, SPR:$n, pred:$p), "vmov$p"#type#"\t$t, $n",
                (In<isa, "VMOVRS">.I $t, $n, $p)>;
    def : Alias<(ins GPR:$t, SPR:$n, pred:$p), "vmov$p"#type#"\t$n, $t",
                (In<isa, "VMOVSR">.I $n, $t, $p)>;
  }
}

def : FlaggingSpelling<"mul", TwoRegisters, "$d, $n", (MUL $d, $n, $d)>;
def : Spelling<"mul", TwoRegisters, "$d, $n", (t2MUL $d, $n, $d)>;

// In Thumb-2, a sum that sets no flags can have any twelve bits.
foreach end = ["W", "Wsp"] in
  foreach way = [(node "add", "ADD", (node $v)), (node "add", "SUB", Negated),
                 (node "sub", "SUB", (node $v)), (node "sub", "ADD", Negated),
                 (node "addw", "SUB", Negated), (node "subw", "ADD", Negated)] in {
    defvar name = !getdagarg<string>(way, 0);
    defvar op = In<T32, !getdagarg<string>(way, 1)#end>.I;
    defvar value = !getdagarg<dag>(way, 2);
    def : Spelling<name, RegistersAndNumber, "$d, $n, #$v", (op $d, $n, value)>;
    def : Spelling<name, RegisterAndNumber, "$d, #$v", (op $d, $d, value)>;
  }

// The linker decides whether a branch goes through the procedure linkage table.
def : Alias<(ins symbol:$to), "b\t$to(PLT)", (B $to)>;
def : Alias<(ins symbol:$to), "b\t$to(PLT)", (t2B $to)>;
def : Alias<(ins symbol:$to), "bl\t$to(PLT)", (BL $to)>;
def : Spelling<"b", (ins symbol:$to), "$to(PLT)", (t2Bit $to)>;
def : Spelling<"bl", (ins symbol:$to), "$to(PLT)", (t2BL $to)>;
foreach branch = [Bcc, t2Bcc] in
  def : Alias<(ins cond:$cc, symbol:$to), "b$cc\t$to(PLT)", (branch $cc, $to)>;
def : Alias<(ins cond:$cc, symbol:$to), "bl$cc\t$to(PLT)", (BLcc $cc, $to)>;
foreach jump = [B, tB, t2B] in def : Alias<(ins symbol:$to), "bal\t$to", (jump $to)>;

def : Spelling<"swi", (ins uimm24:$v), "#$v", (SVC $v)>;
def : Spelling<"swi", (ins uimm8:$v), "#$v", (tSVC $v)>;
foreach trap_ = [BKPT, tBKPT] in def : Alias<(ins), "bkpt", (trap_ 0)>;
let Predicates = [Without<HasV6K>] in def : Spelling<"nop", (ins), "", (MOV R0, R0)>;
def : Alias<(ins), "movs\tpc, lr", (t2SUBSpc 0)>;

def : Alias<(ins uimm4:$number), "cr$number", (CoprocessorRegister $number)>;
def : Alias<(ins), "cpsr", (Current)>;
foreach end = ["", "_all"] in {
  def : Alias<(ins), "cpsr"#end, (Status9)>;
  def : Alias<(ins), "spsr"#end, (Status25)>;
}
def : Alias<(ins), "apsr_nzcvq", (Status8)>;
def : Alias<(ins), "apsr_g", (Status4)>;
def : Alias<(ins), "apsr_nzcvqg", (Status12)>;
