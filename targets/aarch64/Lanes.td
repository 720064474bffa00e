// Moving the elements of NEON registers: one at a time, in shuffles, and to and from memory.

foreach e = Elements in {
  // The index is above a one whose place gives the size.
  let When = [(seteq (cttz $field), e.Log)] in
    def "lane"#e.Suffix : TabulatedImm<5, (srl $field, !add(e.Log, 1))>;
  // The offset in bytes.
  def "place"#e.Suffix : TabulatedImm<4, (srl $field, e.Log)>;
}

class LaneMove<RegisterClass result, dag operands, string syntax, bits<4> kind, bit keeps = false>
    : Neon<result, operands, syntax, 0, keeps> {
  bits<5> i;
  bits<4> opcode = kind;
  let size = 0;
  let body = {0, i, 0, opcode, 1};
}

foreach e = Elements in {
  defvar lane = ElementOperand<"lane", e>.O;
  defvar place = ElementOperand<"place", e>.O;
  defvar source = (ins Vector:$n, lane:$i);
  defvar from = "$n."#e.Letter#"[$i]";
  defvar into = "$d."#e.Letter#"[$i]";
  defvar other = "$n."#e.Letter#"[$opcode]";

  def DUPlane#e.Suffix
      : LaneMove<Vector, !con(source, (ins e.Arrangements:$t)), "dup\t$d.$t, "#from, 0b0000>;
  let i = !shl(1, e.Log) in
    def DUP#e.Suffix : LaneMove<Vector, (ins e.GPR:$n, e.Arrangements:$t), "dup\t$d.$t, $n", 1>;
  let whole = true in {
    let isScalar = true in def DUP#e.Letter : LaneMove<e.Scalar, source, "dup\t$d, "#from, 0b0000>;
    def INS#e.Suffix : LaneMove<Vector, (ins lane:$i, e.GPR:$n), "ins\t"#into#", $n", 0b0011, true>;
    def INSlane#e.Suffix : LaneMove<Vector, (ins lane:$i, Vector:$n, place:$opcode),
                                    "ins\t"#into#", "#other, 0, true> {
      let opcode = ?;
      let Inst{29} = 1;
    }
  }
  let whole = !eq(e.Log, 3) in def UMOV#e.Suffix : LaneMove<e.GPR, source, "umov\t$d, "#from, 7>;
  foreach w = Widths in
    if !lt(e.Size, w.Size) then
      let whole = w.sf in
        def SMOV#e.Suffix#w.Suffix : LaneMove<w.GPR, source, "smov\t$d, "#from, 5>;

  def : Alias<!con((ins e.Scalar:$d), source), "mov\t$d, "#from,
              (!cast<Instruction>("DUP"#e.Letter) $d, $n, $i)>;
  def : Alias<(ins Vector:$d, lane:$i, e.GPR:$n), "mov\t"#into#", $n",
              (ElementForm<"INS", e>.I $d, $d, $i, $n)>;
  def : Alias<(ins Vector:$d, lane:$i, Vector:$n, place:$opcode), "mov\t"#into#", "#other,
              (ElementForm<"INSlane", e>.I $d, $d, $i, $n, $opcode)>;
  if !ge(e.Size, 32) then
    def : Alias<!con((ins e.GPR:$d), source), "mov\t$d, "#from,
                (ElementForm<"UMOV", e>.I $d, $n, $i)>;
}

def FMOVfromUpper : A64<(outs GPR64:$d), (ins Vector:$n), "fmov\t$d, $n.d[1]"> {
  let Inst = {0b1001111010101110000000, n, d};
  let Sched = WriteFloat;
}
def FMOVtoUpper : A64<(outs Vector:$d), (ins Vector:$old, GPR64:$n), "fmov\t$d.d[1], $n"> {
  let Inst = {0b1001111010101111000000, n, d};
  let Constraints = "$d = $old";
  let Sched = WriteFloat;
}

class Shuffle<bits<3> opcode> : Binary<!tolower(NAME), integers, 0, 0> {
  let body = {0, m, 0, opcode, 0b10};
}
def UZP1 : Shuffle<0b001>;
def TRN1 : Shuffle<0b010>;
def ZIP1 : Shuffle<0b011>;
def UZP2 : Shuffle<0b101>;
def TRN2 : Shuffle<0b110>;
def ZIP2 : Shuffle<0b111>;

def EXT : Neon<Vector, (ins Vector:$n, Vector:$m, bytes:$t, uimm4:$i),
               "ext\t$d.$t, $n.$t, $m.$t, #$i", 1> {
  bits<4> i;
  let body = {0, m, 0, i, 0};
  let Valid = [(or $t, (setult $i, 8))];
}
def TBL : Neon<Vector, (ins Vector:$n, Vector:$m, bytes:$t), "tbl\t$d.$t, {$n.16b}, $m.$t", 0> {
  let body = {0, m, 0b000000};
}

// The base may be stepped afterwards, by a register or by the size of the access.
// The bits are bit 23 of the instruction, Rm and Rn.
class VectorMode<dag operands, string step>
    : Alternative<!con((ins GPR64sp:$base), operands), "[$base]"#step> {
  bits<5> base;
  bits<5> m;
  bits<11> Bits = {!ne(step, ""), m, base};
  let Constraints = !if(!empty(step), "", "@update $base");
}
let m = 0 in def Unstepped : VectorMode<(ins), "">;
let Valid = [(setne $m, 31)] in def SteppedBy : VectorMode<(ins GPR64:$m), ", $m">;
foreach scale = 0...5 in {
  let m = 31 in def Stepped#scale : VectorMode<(ins), ", #"#!shl(1, scale)>;
  def vector_address#scale : OneOf<[Unstepped, ModeOf<"Stepped", scale>.A, SteppedBy]>;
}

// `body` is bits 15 to 10.
class VectorAccess<string name, dag operands, string what, int scale, bit isSingle,
                   dag data = (ins Vector:$d), bit loads = !eq(!substr(name, 0, 2), "ld")>
    : A64<!if(loads, !setdagop(data, outs), (outs)),
          !con(!if(loads, (ins), data), operands,
               (ins !cast<Operand>("vector_address"#scale):$at)), name#"\t"#what#", $at"> {
  bits<11> at;
  bits<1> whole;
  bits<6> body;
  let Inst = {0, whole, 0b00110, isSingle, at{10}, loads, 0, at{9-5}, body, at{4-0}, d};
  let mayLoad = loads;
  let mayStore = !not(loads);
  let Predicates = [HasNeon];
  let Sched = !if(loads, WriteLoad, WriteStore);
}

class LaneAccess<string name, Element e, dag kept>
    : VectorAccess<name, !con(kept, (ins ElementOperand<"place", e>.O:$i)),
                   "{$d."#e.Letter#"}[$i]", e.Log, true> {
  bits<4> i;
  let whole = {i{3}};
  bits<1> lowest = !if(!eq(e.Log, 3), {1}, {i{0}});
  let body = {!ge(e.Log, 2), !eq(e.Log, 1), 0, i{2-1}, lowest};
}

// Two neighbouring registers, as a list or as a range.
multiclass TwoRegisters<string name, string shape, bit full, bits<2> size> {
  defvar scale = !add(4, full);
  defvar both = (ins Vector:$d, Vector:$next);
  let whole = full, body = {0b1010, size}, Valid = [(seteq $next, (and (add $d, 1), 31))] in
    def NAME : VectorAccess<name, (ins), "{$d."#shape#", $next."#shape#"}", scale, false, both>;
  def : Alias<!con(both, (ins !cast<Operand>("vector_address"#scale):$at)),
              name#"\t{$d."#shape#" - $next."#shape#"}, $at",
              (!cast<Instruction>(NAME) $d, $next, $at)>;
}

foreach e = Elements in {
  defvar size = e.Code;
  def LD1lane#e.Suffix : LaneAccess<"ld1", e, (ins Vector:$old)> {
    let Constraints = "$d = $old";
  }
  def ST1lane#e.Suffix : LaneAccess<"st1", e, (ins)>;
  foreach full = [0, 1] in {
    defvar shape = !if(full, e.Whole, e.Half);
    defvar register = "{$d."#shape#"}";
    let whole = full, body = {0b0111, size{1-0}} in {
      def LD1_#shape : VectorAccess<"ld1", (ins), register, !add(3, full), false>;
      def ST1_#shape : VectorAccess<"st1", (ins), register, !add(3, full), false>;
    }
    let whole = full, body = {0b1100, size{1-0}} in
      def LD1R_#shape : VectorAccess<"ld1r", (ins), register, e.Log, true>;
    defm LD1two_#shape : TwoRegisters<"ld1", shape, full, size>;
    defm ST1two_#shape : TwoRegisters<"st1", shape, full, size>;
  }
}
