// Other ways to write things, in Motorola's syntax and in MIT's. The dot of a size is optional.

// The same operands in another syntax. Only `$old` and `$old2` are tied, to `$dst` and `$dst2`.
class OperandsOf<Form form> {
  dag All = !if(!isa<Instruction>(form),
                !con(!setdagop(!cast<Instruction>(form).OutOperandList, ins), form.InOperandList),
                form.InOperandList);
  list<int> Places = !range(!size(All));
  list<Operand> Stated = !foreach(i, Places, !getdagarg<Operand>(All, i));
  list<Operand> Types = !foreach(type, Stated, !if(!isa<Constrained>(type),
                                                   !cast<Constrained>(type).Registers, type));
  list<int> Written = !filter(i, Places, !ne(!substr(!getdagname(All, i), 0, 3), "old"));
}
class Respelt<Form form, string syntax, OperandsOf of = OperandsOf<form>>
    : Alias<!dag(ins, !foreach(i, of.Written, of.Types[i]),
                 !foreach(i, of.Written, !getdagname(of.All, i))),
            syntax,
            !dag(form, of.Types,
                 !foreach(i, of.Places, !subst("old", "dst", !getdagname(of.All, i))))>;

multiclass Spelt<list<Form> forms, list<string> syntaxes> {
  foreach form = forms in foreach syntax = syntaxes in def : Respelt<form, syntax>;
}

// Motorola's names for directives.
def : DirectiveAlias<".xdef", ".globl">;
def : DirectiveAlias<".xref", ".extern">;

// Addresses.
defm : Spelt<[Indirect], ["$base@"]>;
defm : Spelt<[PostIncrement], ["$base@+"]>;
defm : Spelt<[PreDecrement], ["$base@-"]>;
defm : Spelt<[AtZero, Displaced, Far, FarSymbol], ["($offset,$base)", "$base@($offset)"]>;
defm : Spelt<[DisplacedBySymbol],
             ["$offset.w($base)", "($offset.w,$base)", "($offset:w,$base)", "$base@($offset:w)"]>;
let Predicates = [Without<Has68020>] in
  defm : Spelt<[DisplacedBySymbol], ["$offset($base)", "($offset,$base)", "$base@($offset)"]>;
defm : Spelt<[ShortNumber], ["$offset"]>;
defm : Spelt<[ShortNumber, ShortAbsolute], ["$offset:w"]>;
defm : Spelt<[LongNumber], ["$offset"]>;
defm : Spelt<[LongNumber, Absolute], ["$offset:l"]>;
defm : Spelt<[Absolute], ["$offset.l"]>;

defm : Spelt<[LongIndex], ["$r", "$r:l"]>;
defm : Spelt<[WordIndex], ["$r:w"]>;
defm : Spelt<[Scaled], ["$r*$scale", "$r:l:$scale"]>;
defm : Spelt<[ScaledWord], ["$r:w:$scale"]>;
defm : Spelt<[Indexed, FarIndexed], ["($offset,$base,$index)", "$base@($offset,$index)"]>;
foreach syntax = ["($base,$index)", "$base@($index)"] in
  def : Alias<(ins AR:$base, index:$index), syntax, (Indexed $base, $index, 0)>;
foreach syntax = ["$offset($index)", "$offset(,$index)", "@($offset,$index)"] in {
  def : Alias<(ins index:$index), !subst("$offset", "0", syntax), (InTable Omitted, $index)>;
  def : Alias<(ins displacement:$offset, index:$index), syntax,
              (InTable (Leading $offset), $index)>;
}
foreach syntax = ["0,", ",0"] in def : Alias<(ins), syntax, (Omitted)>;

defm : Spelt<[PCDisplaced, PCRelative, PCFar], ["($offset,%pc)", "%pc@($offset)"]>;
defm : Spelt<[PCFar], ["$offset.l(%pc)", "($offset.l,%pc)", "%pc@($offset:l)"]>;
defm : Spelt<[PCIndexed, PCTable, PCFarTable], ["($offset,%pc,$index)", "%pc@($offset,$index)"]>;
def : Alias<(ins), "(%pc)", (PCDisplaced 0)>;
def : Alias<(ins index:$index), "(%pc,$index)", (PCIndexed $index, 0)>;

// Other operands.
defm : Spelt<[Offset, Width], ["$v"]>;
foreach syntax = ["#0", "0"] in def : Alias<(ins), syntax, (Width 32)>;
defm : Spelt<[CC], ["hs"]>;
defm : Spelt<[CS], ["lo"]>;
foreach controls = SeveralControls in
  def : Respelt<controls, !foldl("", controls.Registers, after, register,
                                 register.AsmName # !if(!empty(after), "", "/") # after)>;

// The `j` forms are as short as they can be. The others are a word, unless that is too little.
defm : Spelt<[BRAS, BRAN, BRAL], ["jra\t$to", "jbra\t$to"]>;
defm : Spelt<[BSRS, BSRN, BSRL], ["jbsr\t$to"]>;
defm : Spelt<[BccS, BccN, BccL], ["j$cc\t$to", "jb$cc\t$to"]>;
defm : Spelt<[JMP], ["jra\t$at", "jbra\t$at"]>;
defm : Spelt<[JSR], ["jbsr\t$at"]>;
let Predicates = [Without<Has68020>] in defm : Spelt<[BccW], ["j$cc\t$to", "jb$cc\t$to"]>;
defm : Spelt<[FBccN, FBccL], ["fj$cc\t$to"]>;
foreach branch = [BRAL, BSRL, BccL] in def : Respelt<branch, !subst(".l", "", branch.AsmString)>;
def : Alias<(ins DR:$dst, word:$to), "dbra\t$dst,$to", (DBcc $dst, $dst, F, $to)>;

// An address register as the destination.
multiclass ToAddress<Size size, Instruction sum, Instruction difference, Instruction compare> {
  defvar operands = (ins AR:$dst, size.Variable:$src);
  def : Alias<operands, "adda"#size.Suffix#"\t$src,$dst", (sum $dst, $dst, $src)>;
  def : Alias<operands, "suba"#size.Suffix#"\t$src,$dst", (difference $dst, $dst, $src)>;
  def : Alias<operands, "cmpa"#size.Suffix#"\t$src,$dst", (compare $dst, $src)>;
}
defm : ToAddress<Word, ADDW, SUBW, CMPW>;
defm : ToAddress<Long, ADDL, SUBL, CMPL>;
def : Alias<(ins AR:$dst, sourceL:$src), "movea.l\t$src,$dst", (MOVEL $dst, $src)>;
defm : Spelt<[EXGmixed], ["exg\t$dst2,$dst"]>;

// A list of registers as its mask in the instruction, which may be the other way round.
multiclass Masked<string movem, Instruction get, Instruction put, Instruction push> {
  def : Alias<(ins mask16:$mask, popping:$at), movem#"\t$at,#$mask", (get $mask, $at)>;
  def : Alias<(ins mask16:$mask, alterable:$at), movem#"\t#$mask,$at", (put $mask, $at)>;
  def : Alias<(ins mask16:$mask, pushing:$at), movem#"\t#$mask,$at",
              (push (srl (bitreverse $mask), 48), $at)>;
}
defm : Masked<"movem.w", MOVEMloadW, MOVEMstoreW, MOVEMpushW>;
defm : Masked<"movem.l", MOVEMloadL, MOVEMstoreL, MOVEMpushL>;
defvar Reversed = (srl (bitreverse $mask), 56);
def : Alias<(ins uimm8:$mask, restoring:$at), "fmovem.x\t$at,#$mask", (FMOVEMload Reversed, $at)>;
def : Alias<(ins uimm8:$mask, alterable:$at), "fmovem.x\t#$mask,$at", (FMOVEMstore Reversed, $at)>;
def : Alias<(ins uimm8:$mask, pushing:$at), "fmovem.x\t#$mask,$at", (FMOVEMpush $mask, $at)>;
foreach move = [FMOVEtoControl, FMOVEfromControl, FMOVEfromControlm] in
  def : Respelt<move, !subst("fmove", "fmovem", move.AsmString)>;

// A float function of a register itself.
foreach function = !instances<Unary>() in
  if !eq(!find(function.AsmString, "move"), -1) then
    def : Alias<(ins FPR:$dst), !subst("$from,", ".x\t", function.AsmString),
                (function $dst, (FloatRegister $dst))>;

defm : Spelt<[MOVEQ], ["move.l\t#$v,$dst"]>;
defm : Spelt<[MOVEtoUSP], ["move\t$dst,%usp"]>;
defm : Spelt<[MOVEfromUSP], ["move\t%usp,$dst"]>;
defm : Spelt<[LINKL], ["link\t$dst,$size"]>;
defm : Spelt<[DIVS], ["divsl.l\t$src,$dst"]>;
defm : Spelt<[DIVU], ["divul.l\t$src,$dst"]>;
foreach logic = [ORItoCCR, ANDItoCCR, EORItoCCR] in
  def : Respelt<logic, !subst(".b", "", logic.AsmString)>;

// A change to the mnemonics that have one of `starts`. Each applies to every instruction, to every
// alias above, and to what the changes before it have made of them.
class Rename<list<string> starts, string from, string to> {
  list<string> Starts = starts;
  string From = from;
  string To = to;
}
defvar BitOperations = ["btst\t", "bchg\t", "bclr\t", "bset\t"];
defvar Renames = [
  // The operands tell which form it is.
  Rename<["add", "sub", "cmp", "and", "or", "eor"], "i.", ".">,
  Rename<["and", "or", "eor"], "i\t", "\t">,
  Rename<["add", "sub"], "q.", ".">,
  Rename<["add", "sub", "cmp", "move"], "a.", ".">,
  Rename<["cmp"], "m.", ".">,
  Rename<["move.", "move\t", "movea", "movem", "moveq", "movec", "moves"], "move", "mov">,
  // A word is the default, except for floats, and some instructions have only one size.
  Rename<["a", "b", "c", "d", "e", "l", "m", "n", "o", "r", "s", "tst"], ".w\t", "\t">,
  Rename<["fmovem", "fmovecr"], ".x\t", "\t">,
  Rename<["fmovem"], ".l\t", "\t">,
  Rename<["b"], ".s\t", ".b\t">,
  Rename<BitOperations # ["lea", "pea", "moveq", "movec"], "\t", ".l\t">,
  Rename<BitOperations # ["tas", "s$cc"], "\t", ".b\t">,
  Rename<["swap"], "\t", ".w\t">,
];

class Renamed<string syntax> {
  list<Rename> Fitting = !filter(rename, Renames,
                                 !foldl(0, rename.Starts, any, start,
                                        !or(any, !eq(!find(syntax, start), 0))));
  list<string> All = !foldl([syntax], Fitting, known, rename,
                            known # !foreach(one, !filter(old, known,
                                                          !ge(!find(old, rename.From), 0)),
                                             !subst(rename.From, rename.To, one)));
}
foreach alias = !instances<Alias>() in
  foreach syntax = !tail(Renamed<alias.AsmString>.All) in
    let Predicates = alias.Predicates in def : Alias<alias.InOperandList, syntax, alias.Result>;
foreach instruction = !instances<Instruction>() in
  foreach syntax = !tail(Renamed<instruction.AsmString>.All) in def : Respelt<instruction, syntax>;
