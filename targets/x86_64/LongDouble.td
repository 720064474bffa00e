// `long double`. Compiled code treats the x87's stack as plain registers: each operation pushes an
// operand, works on that, and pops the result into its place, so the top ends where it began. The
// `Vacate` recipe then empties the stack for calls and returns.

class Flat<dag results, dag operands, list<dag> semantics> : Pseudo<results, operands> {
  let Semantics = semantics # [(set ST7, undefined)];
  let Predicates = [HasX87];
  let Sched = WriteFloat;
  let isSelected = false;
}

// `steps` leave the value of `$d` on the top. `given` are the other operands.
multiclass Making<dag operands, dag given, dag value, dag steps, list<dag> effects = []> {
  def NAME : Flat<(outs FR80:$d), operands, [(set $d, value)] # effects>;
  foreach n = 0...5 in
    def : Unfold<!con((!cast<Instruction>(NAME) Stack[n]),
                      !setdagop(given, !cast<Instruction>(NAME))),
                 !con(steps, (seq (FSTP Stack[!add(n, 1)])))>;
}
multiclass Loading<Format f, Instruction get> :
    Making<(ins address:$rm), (ops $rm), f.Loaded, (seq (get $rm))>;
multiclass Unary<dag value, Instruction step> :
    Making<(ins FR80:$x), (ops $x), value, (seq (FLD $x), (step))>;

defm FCOPY : Making<(ins FR80:$x), (ops $x), (node $x), (seq (FLD $x))>;
defm FLOADS : Loading<Formats[0], FLDS>;
defm FLOADL : Loading<Formats[1], FLDL>;
defm FLOADT : Loading<Formats[4], FLDT>;
defm FLOADI : Loading<Formats[5], FILDLL>;
defm FNEGATE : Unary<(fneg $x), FCHS>;
defm FMAGNITUDE : Unary<(fabs $x), FABS>;
defm FROOT : Unary<(fsqrt $x), FSQRT>;
def : Pat<(f80 (load address:$at)), (FLOADT $at)>;
def : Pat<(fneg FR80:$x), (FNEGATE $x)>;
def : Pat<(fabs FR80:$x), (FMAGNITUDE $x)>;
def : Pat<(fsqrt FR80:$x), (FROOT $x)>;

multiclass Storing<Format f, Instruction put, dag value> {
  def NAME : Flat<(outs), (ins FR80:$x, address:$rm), [(store (sized f.Width, value), $rm)]>;
  def : Unfold<(!cast<Instruction>(NAME) $x, $at), (seq (FLD $x), (put $at))>;
}
defm FSTORES : Storing<Formats[0], FSTPS, (fpround $x)>;
defm FSTOREL : Storing<Formats[1], FSTPL, (fpround $x)>;
defm FSTORET : Storing<Formats[4], FSTPT, (node $x)>;
defm FSTOREI : Storing<Formats[5], FISTPLL, (AsInteger<64> (rounded $x))>;
def : Pat<(store FR80:$x, address:$at), (FSTORET $x, $at)>;

multiclass Binary<SDNode op, Instruction step> {
  def NAME : Flat<(outs FR80:$d), (ins Tied<FR80>:$old, FR80:$x), [(set $d, (op $old, $x))]>;
  defvar own = !cast<Instruction>(NAME);
  foreach n = 0...5 in
    def : Unfold<(own Stack[n], Stack[n], $x), (seq (FLD $x), (step Stack[!add(n, 1)]))>;
  def : Pat<(op FR80:$x, FR80:$y), (own $x, $y)>;
}
defm FSUM : Binary<fadd, FADDP>;
defm FPRODUCT : Binary<fmul, FMULP>;
defm FDIFFERENCE : Binary<fsub, FSUBRP>;
defm FQUOTIENT : Binary<fdiv, FDIVRP>;

def FCOMPARE : Flat<(outs), (ins FR80:$x, FR80:$y), [(compare_floats $x, $y)]>;
foreach n = 0...5 in
  def : Unfold<(FCOMPARE $x, Stack[n]), (seq (FLD $x), (FUCOMIP Stack[!add(n, 1)]))>;
defm : FloatTests<FR80, FCOMPARE>;

// Every conversion goes through memory, for which it borrows two words of the stack.
class Borrow<int bytes> : Pseudo<(outs), (ins)> {
  let Semantics = [(set RSP, (add RSP, bytes))];
  let Sched = WriteALU;
  let isSelected = false;
}
def BORROW : Borrow<-16>;
def REPAY : Borrow<16>;
def : Unfold<(BORROW), (LEAQ RSP, (Based RSP, -16))>;
def : Unfold<(REPAY), (LEAQ RSP, (Based RSP, 16))>;
defvar Top = (Based RSP, 0);
class Via<dag from, dag put, Instruction get>
    : Pat<from, (seq (BORROW), put, (set $result, (get Top)), (REPAY), $result)>;
def : Via<(f80 (fpextend FR32:$x)), (MOVSSstore $x, Top), FLOADS>;
def : Via<(f80 (fpextend FR64:$x)), (MOVSDstore $x, Top), FLOADL>;
def : Via<(f80 (sint_to_fp GR64:$x)), (STOREQ $x, Top), FLOADI>;
def : Via<(f32 (fpround FR80:$x)), (FSTORES $x, Top), MOVSSm>;
def : Via<(f64 (fpround FR80:$x)), (FSTOREL $x, Top), MOVSDm>;
def : Pat<(f80 (fpextend (f32 (load address:$at)))), (FLOADS $at)>;
def : Pat<(f80 (fpextend (f64 (load address:$at)))), (FLOADL $at)>;

// For one store, the control word says to round towards zero.
defvar Saved = (Based RSP, 8);
def : Pat<(i64 (fp_to_sint FR80:$x)),
          (seq (BORROW), (FNSTCW Saved), (FNSTCW Top), (ORWim Top, (NumberW 0xc00)), (FLDCW Top),
               (FSTOREI $x, Top), (FLDCW Saved), (set $result, (MOVQm Top)), (REPAY), $result)>;

let Predicates = [HasX87] in {
  defvar top = (f80 (fpextend (f32 (bitconvert (i32 0x5f000000)))));
  defm : FromSigned<f80, top>;
  // This format holds every integer exactly.
  def : Expand<(f80 (uint_to_fp i64:$x)), (fadd (f80 (sint_to_fp (xor $x, (shl 1, 63)))), top)>;
  def : Expand<(f80 (sint_to_fp i32:$x)), (sint_to_fp (i64 (sext $x)))>;
  def : Expand<(i32 (fp_to_sint f80:$x)), (trunc (i64 (fp_to_sint $x)))>;
}
