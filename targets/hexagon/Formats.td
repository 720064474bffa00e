// The layouts of instructions. Most have a result `$d` and operands `$s` and `$t`.

// Bits 15 and 14 say that it ends its packet.
class Word<dag results, dag operands, string syntax, list<dag> semantics = []>
    : Instruction<results, operands, syntax> {
  let Semantics = semantics;
  bits<5> d;
  bits<5> s;
  bits<5> t;
  bits<16> Upper;
  bits<14> Lower;
  bits<32> Inst = {Upper, 0b11, Lower};
  let Sched = WriteALU;
}

// The usual layout: `major` is bits 31-21, and `minor` bits 7-5.
class Regular<bits<11> major, bits<3> minor, dag results, dag operands, string syntax,
              list<dag> semantics>
    : Word<results, operands, syntax, semantics> {
  let Upper = {major, s};
  let Lower = {0, t, minor, d};
  let Sched = !if(!eq(major{10-7}, 0b1111), WriteALU, WriteComplex);
}

class Binary<string name, bits<11> major, bits<3> minor, RegisterClass rc, dag value,
             RegisterClass result = rc>
    : Regular<major, minor, (outs result:$d), (ins rc:$s, rc:$t), "$d = "#name#"($s,$t)",
              [(set $d, value)]>;

class Unary<string name, bits<11> major, bits<3> minor, RegisterClass result, RegisterClass source,
            dag value>
    : Regular<major, minor, (outs result:$d), (ins source:$s), "$d = "#name#"($s)",
              [(set $d, value)]> {
  let t = 0;
}

// It combines a value with `$old`, which is what its result held before.
class Accumulating<bits<11> major, bits<3> minor, RegisterClass rc, dag operands, string syntax,
                   dag value>
    : Regular<major, minor, (outs rc:$d), !con((ins Tied<rc>:$old), operands), "$d "#syntax,
              [(set $d, value)]>;

defvar TwoRegisters = (ins GPR:$s, GPR:$t);
defvar TwoPairs = (ins Pair:$s, Pair:$t);

// It runs only if `$c` holds.
class Guarded<dag results, dag operands, string syntax, list<dag> semantics>
    : Word<results, !con((ins cond:$c), operands), "if ($c) "#syntax, semantics> {
  let isSelected = false;
  bits<4> c;
  bits<1> Negated = {c{3}};
  bits<1> New = {c{2}};
}

// It is written like `plain` and does the same, but only if `$c` holds.
class GuardedForm<Instruction plain>
    : Guarded<plain.OutOperandList, plain.InOperandList, plain.AsmString, plain.Semantics> {
  Instruction Plain = plain;
}

class GuardedBinary<Instruction plain, bits<11> major> : GuardedForm<plain> {
  let Upper = {major, s};
  let Lower = {New, t, Negated, c{1-0}, d};
}

// The rules that put such a form in the place of the plain one.
class GuardsUnary<GuardedForm form> : Predicated<(form.Plain $d, $s), (form $d, $if, $s)>;
class GuardsBinary<GuardedForm form> : Predicated<(form.Plain $d, $s, $t), (form $d, $if, $s, $t)>;

// Half of a compound or a duplex. `D` and `S` are the four bits that name `$d` and `$s`.
class Abbreviated<dag operands, dag instruction> : Abbreviation<operands, instruction> {
  bits<5> d;
  bits<5> s;
  bits<4> D = {d{4}, d{2-0}};
  bits<4> S = {s{4}, s{2-0}};
}
