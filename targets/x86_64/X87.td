// The x87, whose registers are a stack. Which of them are empty is left out here, and so are its
// status word and its precision. Only a conversion to an integer rounds as the control word says.

// Moving the top renames every register.
def pushed : PatFrag<(ops node:$x), !con((seq (set ST0, $x)),
    !dag(seq, !foreach(n, !range(7), (set Stack[!add(n, 1)], Stack[n])), ?))>;
// It pops after `$x` has gone to the register with the number `$to`.
def popped_after : PatFrag<(ops node:$to, node:$x), !dag(seq, !foreach(n, !range(8),
    (set Stack[!and(!add(n, 7), 7)], (select (seteq $to, n), $x, Stack[n]))), ?)>;
def popped : PatFrag<(ops), (popped_after 0, ST0)>;

let SaveSize = 2 in def ControlWord : RegisterClass<[], (add FPCW)>;
def Rounding : Flag<FPCW, 10, 2>;
def rounded : PatFrag<(ops node:$x),
    (select (seteq Rounding, 0), (frint $x), (select (seteq Rounding, 1), (ffloor $x),
            (select (seteq Rounding, 2), (fceil $x), (ftrunc $x))))>;
def extended : PatFrag<(ops node:$x), (sized 80, $x)>;

// `encoding` is both bytes of one that names a register, or has no operand.
class OnStack<bits<16> encoding, string syntax, list<dag> semantics, dag operands = (ins FR80:$i)>
    : Instruction<(outs), operands, syntax> {
  bits<3> i;
  bits<16> Inst = {encoding{7-3}, i, encoding{15-8}};
  let Semantics = semantics;
  let Predicates = [HasX87];
  let Sched = WriteFloat;
  let hasSideEffects = true;
}
class OnTop<bits<16> encoding, string name, list<dag> semantics>
    : OnStack<encoding, name, semantics, (ins)> {
  let i = encoding{2-0};
}
class InMemory<int encoding, int number, string name, list<dag> semantics>
    : Indirect<Long, encoding, (outs), (ins address:$rm), name#"\t$rm"> {
  let reg = number;
  let Semantics = semantics;
  let Predicates = [HasX87];
  let hasSideEffects = true;
}

// A format in memory. `encoding` is the opcode that loads it, and `number` is in ModRM then.
class Format<string letter, string suffix, int width, int encoding, int number, int pops> {
  string Letter = letter;
  string Suffix = suffix;
  int Width = width;
  int Code = encoding;
  int Loads = number;
  int Pops = pops;
  defvar memory = (sized width, (load $rm));
  dag Loaded = (extended !cond(!eq(letter, "i"): (sint_to_fp memory), !eq(width, 80): memory,
                               true: (fpextend memory)));
  dag Stored = (store (sized width, !cond(!eq(letter, "i"): (AsInteger<width> (rounded ST0)),
                                          !eq(width, 80): (node ST0), true: (fpround ST0))), $rm);
}
defvar Formats = [Format<"", "s", 32, 0xd9, 0, 3>, Format<"", "l", 64, 0xdd, 0, 3>,
                  Format<"i", "s", 16, 0xdf, 0, 3>, Format<"i", "l", 32, 0xdb, 0, 3>,
                  Format<"", "t", 80, 0xdb, 5, 7>, Format<"i", "ll", 64, 0xdf, 5, 7>];
foreach f = Formats in {
  defvar stem = "f"#f.Letter;
  def !toupper(stem#"ld"#f.Suffix) : InMemory<f.Code, f.Loads, stem#"ld"#f.Suffix,
                                              [(pushed f.Loaded)]>;
  def !toupper(stem#"stp"#f.Suffix) : InMemory<f.Code, f.Pops, stem#"stp"#f.Suffix,
                                               [f.Stored, (popped)]>;
  if !eq(f.Pops, 3) then
    def !toupper(stem#"st"#f.Suffix) : InMemory<f.Code, 2, stem#"st"#f.Suffix, [f.Stored]>;
}
def : Alias<(ins address:$at), "fildq\t$at", (FILDLL $at)>;
def : Alias<(ins address:$at), "fistpq\t$at", (FISTPLL $at)>;

defvar Changed = (ins Updated<FR80>:$i);
def FLD : OnStack<0xd9c0, "fld\t$i", [(pushed $i)]>;
def FST : OnStack<0xddd0, "fst\t$i", [(set $i, ST0)], Changed>;
def FSTP : OnStack<0xddd8, "fstp\t$i", [(popped_after (encoding_of $i), ST0)]>;
def FXCH : OnStack<0xd9c8, "fxch\t$i", [(set $i, ST0), (set ST0, $i)], Changed>;
def : Alias<(ins), "fxch", (FXCH ST1)>;
def FFREE : OnStack<0xddc0, "ffree\t$i", [(nothing)]>;
def FLDZ : OnTop<0xd9ee, "fldz", [(pushed (extended 0))]>;
def FLD1 : OnTop<0xd9e8, "fld1", [(pushed (extended (sint_to_fp (i32 1))))]>;
def FCHS : OnTop<0xd9e0, "fchs", [(set ST0, (fneg ST0))]>;
def FABS : OnTop<0xd9e1, "fabs", [(set ST0, (fabs ST0))]>;
def FSQRT : OnTop<0xd9fa, "fsqrt", [(set ST0, (fsqrt ST0))]>;
def FRNDINT : OnTop<0xd9fc, "frndint", [(set ST0, (rounded ST0))]>;

// `value` is what it makes of the top, `$a`, and of its other operand. AT&T's names say just that,
// whichever of the two gets the result.
multiclass StackArithmetic<int number, Value value> {
  defvar name = !tolower(NAME);
  defvar encoding = !or(0xc0, !mul(number, 8));
  defvar result = (value ST0, $i);
  def NAME : OnStack<!or(0xd800, encoding), name#"\t$i, %st", [(set ST0, result)]>;
  let Valid = [(setne $i, 0)] in
  def to : OnStack<!or(0xdc00, encoding), name#"\t%st, $i", [(set $i, result)], Changed>;
  def P : OnStack<!or(0xde00, encoding), name#"p\t%st, $i",
                  [(popped_after (encoding_of $i), result)]>;
  def : Alias<(ins FR80:$i), name#"\t$i", (!cast<Instruction>(NAME) $i)>;
  def : Alias<(ins), name#"p", (!cast<Instruction>(NAME#"P") ST1)>;
  foreach f = Formats[0...3] in
    def f.Letter#f.Suffix : InMemory<!sub(f.Code, 1), number,
                                     "f"#f.Letter#!substr(name, 1)#f.Suffix,
                                     [(set ST0, (value ST0, f.Loaded))]>;
}
defm FADD : StackArithmetic<0, Does<fadd>>;
defm FMUL : StackArithmetic<1, Does<fmul>>;
defm FSUB : StackArithmetic<4, Does<fsub>>;
defm FSUBR : StackArithmetic<5, Value<(fsub $b, $a)>>;
defm FDIV : StackArithmetic<6, Does<fdiv>>;
defm FDIVR : StackArithmetic<7, Value<(fdiv $b, $a)>>;

foreach kind = ["u", ""] in {
  defvar encoding = !if(!empty(kind), 0xf0, 0xe8);
  defvar name = "f"#kind#"comi";
  def !toupper(name) : OnStack<!or(0xdb00, encoding), name#"\t$i, %st", [(compare_floats ST0, $i)]>;
  def !toupper(name)#P : OnStack<!or(0xdf00, encoding), name#"p\t$i, %st",
                                 [(compare_floats ST0, $i), (popped)]>;
}
foreach k = 0...7 in {
  defvar suffix = ["b", "e", "be", "u", "nb", "ne", "nbe", "nu"][k];
  defvar name = "fcmov"#suffix;
  defvar holds = [B, E, BE, P, AE, NE, A, NP][k].StandsFor;
  def !toupper(name) : OnStack<!or(0xdac0, !shl(!and(k, 4), 6), !mul(!and(k, 3), 8)),
                               name#"\t$i, %st", [(when holds, (set ST0, $i))]>;
}

def FLDCW : InMemory<0xd9, 5, "fldcw", [(set FPCW, (load $rm))]>;
def FNSTCW : InMemory<0xd9, 7, "fnstcw", [(store FPCW, $rm)]>;

// What is not described: the status word, the environment, constants and functions.
def FNSTSW : OnTop<0xdfe0, "fnstsw\t%ax", [(opaque)]>;
def FNSTSWm : InMemory<0xdd, 7, "fnstsw", [(opaque)]>;
def FLDENV : InMemory<0xd9, 4, "fldenv", [(opaque)]>;
def FNSTENV : InMemory<0xd9, 6, "fnstenv", [(opaque)]>;
def FNCLEX : OnTop<0xdbe2, "fnclex", [(opaque)]>;
def FNINIT : OnTop<0xdbe3, "fninit", [(opaque)]>;
let hasSideEffects = true in def FWAIT : Bare<0x9b, "fwait", [(nothing)]>;
defvar Undescribed = ["ftst", "fxam", "", "", "", "fldl2t", "fldl2e", "fldpi", "fldlg2", "fldln2",
                      "",
                      "", "f2xm1", "fyl2x", "fptan", "fpatan", "fxtract", "fprem1", "fdecstp",
                      "fincstp", "fprem", "fyl2xp1", "", "fsincos", "", "fscale", "fsin", "fcos"];
foreach k = !range(Undescribed) in
  if !not(!empty(Undescribed[k])) then
    def !toupper(Undescribed[k]) : OnTop<!add(0xd9e4, k), Undescribed[k], [(opaque)]>;
