// The base of all instructions, and their operands: constants that can be extended, and predicates.

// Bits 15 and 14 say that it ends its packet. Most have a result `$d` and operands `$s` and `$t`.
class Word<dag results, dag operands, string syntax, list<dag> pattern = []>
    : Instruction<results, operands, syntax, pattern> {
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
              list<dag> pattern = []>
    : Word<results, operands, syntax, pattern> {
  let Upper = {major, s};
  let Lower = {0, t, minor, d};
  let Sched = !if(!eq(major{10-7}, 0b1111), WriteALU, WriteComplex);
}

class Binary<string name, bits<11> major, bits<3> minor, RegisterClass rc, list<SDNode> nodes = [],
             RegisterClass result = rc>
    : Regular<major, minor, (outs result:$d), (ins rc:$s, rc:$t), "$d = "#name#"($s,$t)",
              !foreach(op, nodes, (set $d, (op $s, $t)))>;

class Unary<string name, bits<11> major, bits<3> minor, RegisterClass result, RegisterClass source,
            list<dag> values = []>
    : Regular<major, minor, (outs result:$d), (ins source:$s), "$d = "#name#"($s)",
              !foreach(value, values, (set $d, value))> {
  let t = 0;
}

// It combines a value with what its result held before.
class Accumulating<bits<11> major, bits<3> minor, RegisterClass rc, dag operands, string syntax,
                   list<dag> values = []>
    : Regular<major, minor, (outs rc:$d), !con((ins rc:$old), operands), "$d "#syntax,
              !foreach(value, values, (set $d, value))> {
  let Constraints = "$d = $old";
}

foreach width = [2, 3, 5, 6, 32] in def "uimm"#width : UImm<width>;
foreach width = [8, 32] in def "simm"#width : SImm<width>;
def symbol : Symbol;
def tls_symbol : Symbol<tls_offset>;

// A word before the instruction holds all but the low six bits of `$v`, which are then unscaled.
class Extender {
  bits<32> v;
  bits<32> Prefix = {0b0000, v{31-20}, 0b01, v{19-6}};
}

class Long<Operand type, string syntax> : Alternative<(ins type:$v), syntax, [(i32 $v)]>, Extender {
  bits<16> Bits = {0b0000000000, v{5-0}};
}
def Extended : Long<simm32, "##$v">;
let PrefixRelocation = R_HEX_32_6_X in def Address : Long<symbol, "##$v">;
let PrefixRelocation = R_HEX_TPREL_32_6_X, Relocation = R_HEX_TPREL_16_X in
def ThreadOffset : Long<tls_symbol, "##$v@TPREL">;

// The place of a symbol's entry within the offset table.
class Entry<string kind> : Long<symbol, "##$v@"#!subst("_", "", kind)> {
  let PrefixRelocation = !cast<Relocation>("R_HEX_"#kind#"_32_6_X");
  let Relocation = !cast<Relocation>("R_HEX_"#kind#"_16_X");
  let Pattern = [];
}
def AddressEntry : Entry<"GOT">;
def ThreadEntry : Entry<"IE_GOT">;
def ThreadIndex : Entry<"GD_GOT">;

// `NAME` is a constant of either length, and `NAME#short` the one that needs no extender.
multiclass Extendable<int width, bit signed, list<Alternative> others = []> {
  def short : Alternative<(ins Imm<width, signed>:$v), "#$v", [(i32 $v)]> {
    bits<16> v;
    bits<16> Bits = v;
  }
  def NAME : OneOf<[!cast<Alternative>(NAME#"short"), Extended] # others>;
}

foreach width = [6, 8, 10] in defm "s"#width : Extendable<width, true>;
foreach width = [6, 8, 9] in defm "u"#width : Extendable<width, false>;
defm s12 : Extendable<12, true, [Address]>;
defm s16 : Extendable<16, true, [Address, ThreadOffset, AddressEntry, ThreadEntry, ThreadIndex]>;

// The bits say whether it is negated, whether it is new, and which register it is.
class Test<bit negated, bit new>
    : Alternative<(ins PR:$p), !if(negated, "!", "")#"$p"#!if(new, ".new", "")> {
  bits<2> p;
  bits<4> Bits = {negated, new, p};
  let Constraints = !if(new, "@forwarded $p", "");
}
def IfNew : Test<false, true>;
def UnlessNew : Test<true, true>;
let Forwarding = IfNew in def If : Test<false, false>;
let Forwarding = UnlessNew in def Unless : Test<true, false>;
def : Opposites<If, Unless>;
def : Opposites<IfNew, UnlessNew>;
def cond : PredicateOperand<[If, Unless, IfNew, UnlessNew]>;

// It runs only if `$c` holds.
class Guarded<dag results, dag operands, string syntax>
    : Word<results, !con((ins cond:$c), operands), "if ($c) "#syntax> {
  bits<4> c;
  bits<1> Negated = {c{3}};
  bits<1> New = {c{2}};
}

class GuardedBinary<bits<11> major, RegisterClass result, dag operands, string syntax>
    : Guarded<(outs result:$d), operands, "$d = "#syntax> {
  let Upper = {major, s};
  let Lower = {New, t, Negated, c{1-0}, d};
}
