// VFP. Its instructions have the same bits in both sets.

// Eight bits give a sign, a small exponent and four bits of fraction.
class FloatImm<ValueType type, int small, int large, int fractionAt>
    : TabulatedImm<8, (or (or (shl (srl $field, 7), !sub(type.Size, 1)),
                              (select (and $field, 64), small, large)),
                          (shl (and $field, 63), fractionAt))> {
  let FloatType = type;
}

def simm64 : SImm<64>;
def Quad : Alternative<(ins simm64:$v), ".quad\t$v"> {
  bits<64> v;
  bits<64> Bits = v;
}

class Precision<string suffix, ValueType type, RegisterClass rc, Operand constant,
                Alternative entry> {
  string Suffix = suffix;
  string Name = ".f"#type.Size;
  ValueType Type = type;
  bit IsDouble = !eq(type, f64);
  RegisterClass FPR = rc;
  Operand Constant = constant;
  Alternative Entry = entry;
}
def float_imm32 : FloatImm<f32, 0x3e000000, 0x40000000, 19>;
def float_imm64 : FloatImm<f64, 0x3fc0000000000000, 0x4000000000000000, 48>;
def F32 : Precision<"S", f32, SPR, float_imm32, Word>;
def F64 : Precision<"D", f64, DPR, float_imm64, Quad>;

// The odd bit of a register's number is its lowest for a single, and its highest for a double.
// `Vd`, `Vn` and `Vm` have that bit on top.
class Vfp<Isa isa, Precision result, Precision source, dag results, dag operands, string syntax,
          list<dag> pattern = []>
    : Predicable<isa, results, operands, syntax, pattern> {
  bits<5> d;
  bits<5> n;
  bits<5> m;
  bits<5> Vd = !if(result.IsDouble, d, {d{0}, d{4-1}});
  bits<5> Vn = !if(source.IsDouble, n, {n{0}, n{4-1}});
  bits<5> Vm = !if(source.IsDouble, m, {m{0}, m{4-1}});
  let Thumb = {0b1110, Arm};
  let Also = [!if(!or(result.IsDouble, source.IsDouble), HasVFP2, HasSingles)];
  let Sched = WriteFloat;
}

class FloatBinary<Isa isa, Precision f, string name, bits<4> opcode, dag value, dag kept = (ins)>
    : Vfp<isa, f, f, (outs f.FPR:$d), !con(kept, (ins f.FPR:$n, f.FPR:$m)),
          name#"$p"#f.Name#"\t$d, $n, $m", [(set $d, value)]> {
  let Arm = {0b1110, opcode{3}, Vd{4}, opcode{2-1}, Vn{3-0}, Vd{3-0}, 0b101, f.IsDouble, Vn{4},
             opcode{0}, Vm{4}, 0, Vm{3-0}};
  let Constraints = !if(!empty(kept), "", "$d = $a");
}

// `opcode` is bits 19-16 and bit 7. `size` is the precision that bit 8 names.
class FloatOther<Isa isa, Precision result, Precision source, Precision size, dag results,
                 dag operands, string syntax, bits<5> opcode, list<dag> pattern = []>
    : Vfp<isa, result, source, results, operands, syntax, pattern> {
  let Arm = {0b11101, Vd{4}, 0b11, opcode{4-1}, Vd{3-0}, 0b101, size.IsDouble, opcode{0}, 1, Vm{4},
             0, Vm{3-0}};
}

class FloatUnary<Isa isa, Precision result, Precision source, Precision size, string name,
                 bits<5> opcode, list<SDNode> nodes = []>
    : FloatOther<isa, result, source, size, (outs result.FPR:$d), (ins source.FPR:$m),
                 name#"\t$d, $m", opcode, !foreach(op, nodes, (set $d, (op $m)))>;

class FloatAccess<Isa isa, Precision f, dag results, dag operands, bit loads,
                  list<dag> pattern = []>
    : Vfp<isa, f, f, results, operands, !if(loads, "vldr", "vstr")#"$p\t$d, $at", pattern> {
  bits<1> up;
  bits<4> base;
  bits<8> words;
  let Arm = {0b1101, up, Vd{4}, 0, loads, base, Vd{3-0}, 0b101, f.IsDouble, words};
  let Sched = !if(loads, WriteLoad, WriteStore);
  let Also = [HasSingles];
}

class FloatAt<Isa isa, Precision f, dag results, dag operands, bit loads, dag pattern>
    : FloatAccess<isa, f, results, !con(operands, (ins float_address:$at)), loads, [pattern]> {
  bits<20> at;
  let up = {at{17}};
  let base = at{15-12};
  let words = at{7-0};
}

// The conditions that hold after a comparison. The two that need more are expanded.
defvar FloatTests = [(setfoeq EQ), (setfogt GT), (setfoge GE), (setfolt MI), (setfole LS),
                     (setford VC), (setfune NE), (setfugt HI), (setfuge PL), (setfult LT),
                     (setfule LE), (setfuno VS)];

// The number of bits after the point, in a fixed-point number of this size.
class FractionBits<int size> : TabulatedImm<5, (sub size, $field)> {
  let When = [(setule $field, size)];
}

class FixedPoint<Isa isa, Precision f, string types, bit toFixed, bit unsigned, int size>
    : Vfp<isa, f, f, (outs f.FPR:$d), (ins f.FPR:$old, FractionBits<size>:$by),
          "vcvt$p"#types#"\t$d, $d, #$by"> {
  bits<5> by;
  let Arm = {0b11101, Vd{4}, 0b111, toFixed, 1, unsigned, Vd{3-0}, 0b101, f.IsDouble, !eq(size, 32),
             1, by{0}, 0, by{4-1}};
  let Constraints = "$d = $old";
}

foreach isa = Isas in {
  foreach toCore = [false, true] in
    def isa.Prefix#!if(toCore, "VMOVRS", "VMOVSR")
        : Vfp<isa, F32, F32, !if(toCore, (outs GPR:$t), (outs SPR:$n)),
              !if(toCore, (ins SPR:$n), (ins GPR:$t)), "vmov$p\t"#!if(toCore, "$t, $n", "$n, $t"),
              [!if(toCore, (set $t, (bitconvert $n)), (set $n, (bitconvert $t)))]> {
      bits<4> t;
      let Arm = {0b1110000, !eq(toCore, 1), Vn{3-0}, t, 0b1010, Vn{4}, 0b0010000};
    }
  defvar toCore = In<isa, "VMOVRS">.I;
  defvar fromCore = In<isa, "VMOVSR">.I;
  def : Pat<(i32 (low_word DPR:$x)), (toCore (PART $x, 0))>;
  def : Pat<(i32 (high_word DPR:$x)), (toCore (PART $x, 1))>;

  let Arm = 0xef1fa10, Uses = [FPSCR], Defs = [CPSR] in
    def isa.Prefix#"VMRS" : Vfp<isa, F32, F32, (outs), (ins), "vmrs$p\tAPSR_nzcv, fpscr">;
  def isa.Prefix#"VCVTDS" : FloatUnary<isa, F64, F32, F32, "vcvt$p.f64.f32", 0b01111, [fpextend]>;
  def isa.Prefix#"VCVTSD" : FloatUnary<isa, F32, F64, F64, "vcvt$p.f32.f64", 0b01111, [fpround]>;
  def isa.Prefix#"float_literal" : Literal<[Word, Quad], FromHere<isa, 8, 2>>;

  foreach f = [F32, F64] in {
    defvar stem = isa.Prefix#"V";
    def stem#"ADD"#f.Suffix : FloatBinary<isa, f, "vadd", 0b0110, (fadd $n, $m)>;
    def stem#"SUB"#f.Suffix : FloatBinary<isa, f, "vsub", 0b0111, (fsub $n, $m)>;
    def stem#"MUL"#f.Suffix : FloatBinary<isa, f, "vmul", 0b0100, (fmul $n, $m)>;
    def stem#"NMUL"#f.Suffix : FloatBinary<isa, f, "vnmul", 0b0101, (fneg (fmul $n, $m))>;
    // These round the product, as separate instructions would.
    defvar kept = (ins f.FPR:$a);
    def stem#"MLA"#f.Suffix : FloatBinary<isa, f, "vmla", 0b0000, (fadd $a, (fmul $n, $m)), kept>;
    def stem#"MLS"#f.Suffix : FloatBinary<isa, f, "vmls", 0b0001, (fsub $a, (fmul $n, $m)), kept>;
    def stem#"NMLS"#f.Suffix : FloatBinary<isa, f, "vnmls", 0b0010, (fsub (fmul $n, $m), $a), kept>;
    def stem#"NMLA"#f.Suffix
        : FloatBinary<isa, f, "vnmla", 0b0011, (fsub (fneg $a), (fmul $n, $m)), kept>;
    let Also = [HasVFP4] in {
      def stem#"FMA"#f.Suffix : FloatBinary<isa, f, "vfma", 0b1100, (fma $n, $m, $a), kept>;
      def stem#"FMS"#f.Suffix : FloatBinary<isa, f, "vfms", 0b1101, (fma (fneg $n), $m, $a), kept>;
      def stem#"FNMS"#f.Suffix
          : FloatBinary<isa, f, "vfnms", 0b1010, (fma $n, $m, (fneg $a)), kept>;
      def stem#"FNMA"#f.Suffix
          : FloatBinary<isa, f, "vfnma", 0b1011, (fma (fneg $n), $m, (fneg $a)), kept>;
    }
    def stem#"MOV"#f.Suffix : FloatUnary<isa, f, f, f, "vmov$p"#f.Name, 0b00000>;
    def stem#"ABS"#f.Suffix : FloatUnary<isa, f, f, f, "vabs$p"#f.Name, 0b00001, [fabs]>;
    def stem#"NEG"#f.Suffix : FloatUnary<isa, f, f, f, "vneg$p"#f.Name, 0b00010, [fneg]>;
    let Sched = WriteFloatDiv in {
      def stem#"DIV"#f.Suffix : FloatBinary<isa, f, "vdiv", 0b1000, (fdiv $n, $m)>;
      def stem#"SQRT"#f.Suffix : FloatUnary<isa, f, f, f, "vsqrt$p"#f.Name, 0b00011, [fsqrt]>;
    }

    // An integer is converted in a single register.
    foreach signed = [false, true] in {
      defvar letter = !if(signed, "s", "u");
      defvar from = "CVT"#f.Suffix#letter;
      defvar to = "CVT"#letter#f.Suffix;
      def stem#from : FloatUnary<isa, f, F32, f, "vcvt$p"#f.Name#"."#letter#"32",
                                 {0b1000, !eq(signed, 1)}>;
      def stem#to : FloatUnary<isa, F32, f, f, "vcvt$p."#letter#"32"#f.Name,
                               {0b110, !eq(signed, 1), 1}>;
      // It rounds as the control register says, and not towards zero.
      let Uses = [FPSCR] in
        def stem#to#"round" : FloatUnary<isa, F32, f, f, "vcvtr$p."#letter#"32"#f.Name,
                                         {0b110, !eq(signed, 1), 0}>;
      foreach size = [16, 32] in
        let Also = [HasVFP3] in {
          defvar fixed = "."#letter#size;
          def stem#from#size : FixedPoint<isa, f, f.Name#fixed, false, !not(signed), size>;
          def stem#to#size : FixedPoint<isa, f, fixed#f.Name, true, !not(signed), size>;
        }
      def : Pat<(f.Type (!cast<SDNode>(letter#"int_to_fp") GPR:$x)),
                (In<isa, "V"#from>.I (fromCore $x))>;
      def : Pat<(i32 (!cast<SDNode>("fp_to_"#letter#"int") f.FPR:$x)),
                (toCore (In<isa, "V"#to>.I $x))>;
    }

    def stem#"LDR"#f.Suffix : FloatAt<isa, f, (outs f.FPR:$d), (ins), true, (set $d, (load $at))>;
    def stem#"STR"#f.Suffix : FloatAt<isa, f, (outs), (ins f.FPR:$d), false, (store $d, $at)>;
    def stem#"LDRliteral"#f.Suffix
        : FloatAccess<isa, f, (outs f.FPR:$d), (ins OperandIn<isa, "float_literal">.O:$at), true>,
          SpecialCase {
      bits<9> at;
      let up = {at{8}};
      let base = 15;
      let words = at{7-0};
      let Cost = 3;
    }
    def : Pat<(f.Type fpimm:$v), (In<isa, "VLDRliteral"#f.Suffix>.I (f.Entry $v))>;
    def stem#"MOVi"#f.Suffix : Vfp<isa, f, f, (outs f.FPR:$d), (ins f.Constant:$v),
                                   "vmov$p"#f.Name#"\t$d, #$v", [(set $d, $v)]> {
      bits<8> v;
      let Arm = {0b11101, Vd{4}, 0b11, v{7-4}, Vd{3-0}, 0b101, f.IsDouble, 0b0000, v{3-0}};
      let Also = [HasVFP3];
    }

    // With `e`, a quiet NaN raises an exception too.
    foreach e = ["", "e"] in
      let Defs = [FPSCR] in {
        defvar name = "vcmp"#e#"$p"#f.Name;
        def stem#"CMP"#!toupper(e)#f.Suffix
            : FloatOther<isa, f, f, f, (outs), (ins f.FPR:$d, f.FPR:$m), name#"\t$d, $m",
                         {0b0100, !ne(e, "")}>;
        let m = 0 in def stem#"CMP"#!toupper(e)#"zero"#f.Suffix
            : FloatOther<isa, f, f, f, (outs), (ins f.FPR:$d), name#"\t$d, #0",
                         {0b0101, !ne(e, "")}>;
      }
    foreach test = FloatTests in {
      defvar op = !getdagop<SDNode>(test);
      defvar read = (In<isa, "VMRS">.I);
      defvar holds = !getdagarg<Condition>(test, 0);
      def : OperandPat<(op f.FPR:$n, f.FPR:$m),
                       (seq (In<isa, "VCMP"#f.Suffix>.I $n, $m), read, holds)>;
      let When = [(seteq $zero, 0)] in
        def : OperandPat<(op f.FPR:$n, fpimm:$zero),
                         (seq (In<isa, "VCMPzero"#f.Suffix>.I $n), read, holds)>;
    }

    defvar move = In<isa, "VMOV"#f.Suffix>.I;
    def : Pat<(select cond:$cc, f.FPR:$x, f.FPR:$other), (otherwise (move $x, $cc), $other)>;
    def : Pat<(select cond:$cc, f.FPR:$other, f.FPR:$x),
              (otherwise (move $x, (opposite $cc)), $other)>;
    def : Pat<(select GPR:$c, f.FPR:$x, f.FPR:$other),
              (seq (In<isa, "CMP">.I $c, (AlternativeIn<isa, "Number">.A 0)),
                   (otherwise (move $x, NE), $other))>;
  }
}
