// Addressing modes. ARM mode has one set for words and unsigned bytes, and a smaller one for the
// rest. Thumb-2 has one set for all, except that pairs of words are addressed as floats are.

def offset8 : UpDownImm<8>;
def offset12 : UpDownImm<12>;
def offset_words : UpDownImm<8, 2>;
let When = [(node $field)] in def below8 : TabulatedImm<8, (ineg $field)>;

// `form` is 1 for a register in the first set and for a constant in the second, then P, U and W.
class Mode<dag operands, string syntax, list<dag> pattern = []>
    : Alternative<operands, syntax, pattern> {
  bits<4> base;
  bits<4> form;
  bits<12> rest;
  bits<20> Bits = {form, base, rest};
}

// How an offset is applied: whether the access uses it, and whether the base keeps it.
class Indexing<string name, string open, string close, bit before, bit updates> {
  string Name = name;
  string Open = open;
  string Close = close;
  bit Before = before;
  bit Updates = updates;
  // The W bit, where updating after the access needs none.
  bit W = !and(before, updates);
}
def Offsetting : Indexing<"Offset", "[$base, ", "]", true, false>;
def PreIndexing : Indexing<"PreIndex", "[$base, ", "]!", true, true>;
def PostIndexing : Indexing<"PostIndex", "[$base], ", "", false, true>;
defvar Indexings = [Offsetting, PreIndexing, PostIndexing];

class Based<Isa isa, Indexing how, dag operands, string offset, list<dag> pattern>
    : Mode<!con((ins !if(how.Updates, GPRsp, isa.Bases):$base), operands),
           how.Open#offset#how.Close, !if(how.Updates, []<dag>, pattern)> {
  let Constraints = !if(how.Updates, "@update $base", "");
}

class ByConstant<Isa isa, Indexing how, Operand range>
    : Based<isa, how, (ins range:$offset), "#$offset", [(displace $base, $offset)]>;

// Where each set keeps a constant.
class Ordinary<bit before, bit w> {
  bits<13> offset;
  bits<4> form = {0, before, offset{12}, w};
  bits<12> rest = offset{11-0};
}
class Short<bit before, bit w> {
  bits<9> offset;
  bits<4> form = {1, before, offset{8}, w};
  bits<12> rest = {offset{7-4}, 0b0000, offset{3-0}};
}
class Words<bit before, bit w> {
  bits<9> offset;
  bits<4> form = {0, before, offset{8}, w};
  bits<12> rest = {0b0000, offset{7-0}};
}

foreach how = Indexings in {
  def how.Name : ByConstant<A32, how, offset12>, Ordinary<how.Before, how.W>;
  def "Short"#how.Name : ByConstant<A32, how, offset8>, Short<how.Before, how.W>;
  def "Words"#how.Name : ByConstant<A32, how, offset_words>, Words<how.Before, how.Updates>;
  if how.Updates then
    def "t2"#how.Name : ByConstant<T32, how, offset8> {
      bits<9> offset;
      let form = 0;
      let rest = {1, how.Before, offset{8}, 1, offset{7-0}};
    }
}

// In Thumb-2 only the U of `form` is used, and it means a twelve-bit offset.
def t2Offset : ByConstant<T32, Offsetting, uimm12> {
  bits<12> offset;
  let form = 0b0010;
  let rest = offset;
}
def t2Below : ByConstant<T32, Offsetting, below8> {
  bits<8> offset;
  let form = 0;
  let rest = {0b1100, offset};
}

// Only loads may count from the program counter.
let base = 15 in {
  def Label : Mode<(ins FromHere<A32, 12>:$offset), "$offset">, Ordinary<true, false>;
  def ShortLabel : Mode<(ins FromHere<A32, 8>:$offset), "$offset">, Short<true, false>;
  def t2Label : Mode<(ins FromHere<T32, 12>:$offset), "$offset">, Ordinary<true, false>;
  def t2PairLabel : Mode<(ins FromHere<T32, 8, 2>:$offset), "$offset">, Words<true, false>;
  def t2FromPC : Mode<(ins offset12:$offset), "[pc, #$offset]">, Ordinary<true, false>, SpecialCase;
}

// `index` is what is added to the base, or subtracted from it.
class ByRegister<Isa isa, Indexing how, bit isShort, bit up, dag operands, string syntax,
                 dag value>
    : Based<isa, how, !con((ins GPR:$index), operands), !if(up, "", "-")#"$index"#syntax,
            [!if(up, (add $base, value), (sub $base, value))]> {
  bits<4> index;
  let form = !if(isa.T, 0, {!eq(isShort, 0), how.Before, up, how.W});
  let rest = {0b00000000, index};
}

// The name of such a mode in ARM, as in `PostIndexDown`.
class IndexedName<Indexing how, bit up> {
  string S = !if(how.Updates, how.Name, "Indexed") # !if(up, "Up", "Down");
}

foreach how = Indexings in
  foreach up = [true, false] in {
    defvar name = IndexedName<how, up>.S;
    def !cast<string>(name) : ByRegister<A32, how, false, up, (ins), "", (node $index)>;
    def "Short"#name : ByRegister<A32, how, true, up, (ins), "", (node $index)>;
    foreach shift = Shifts in
      def name#shift.Record : ByRegister<A32, how, false, up, (ins shift.Amount:$by),
                                         ", "#shift.Name#" #$by", (shift.Op $index, $by)> {
        bits<5> by;
        let rest{11-5} = {by, shift.Type{1-0}};
      }
  }

let MayBeZero = false in def scale : UImm<2>;
def t2Indexed : ByRegister<T32, Offsetting, false, true, (ins), "", (node $index)>;
def t2Scaled : ByRegister<T32, Offsetting, false, true, (ins scale:$by), ", lsl #$by",
                          (shl $index, $by)> {
  bits<2> by;
  let rest{5-4} = by;
}

// The modes of ARM that index in these ways.
class ArmModes<string prefix, list<Indexing> ways, list<string> shifts> {
  list<string> Indexed = !listflatten(!foreach(how, ways, [IndexedName<how, true>.S,
                                                           IndexedName<how, false>.S]));
  list<string> Names = !foreach(how, ways, how.Name) #
                       !listflatten(!foreach(shift, shifts, !foreach(name, Indexed, name#shift)));
  list<Alternative> All = !foreach(name, Names, !cast<Alternative>(prefix#name));
}
defvar AnyShift = [""] # !foreach(shift, Shifts, shift.Record);

// The operand of stores, and that of loads.
multiclass Addresses<list<Alternative> modes, list<Alternative> relative> {
  def _store : OneOf<modes>;
  def _load : OneOf<relative # modes>;
}
defm address : Addresses<ArmModes<"", Indexings, AnyShift>.All, [Label]>;
defm short_address : Addresses<ArmModes<"Short", Indexings, [""]>.All, [ShortLabel]>;
defm t2address : Addresses<[t2Offset, t2Below, t2PreIndex, t2PostIndex, t2Indexed, t2Scaled],
                           [t2Label, t2FromPC]>;
defm t2pair_address : Addresses<[WordsOffset, WordsPreIndex, WordsPostIndex], [t2PairLabel]>;
class AddressFor<string modes, bit loads> {
  Operand O = !cast<Operand>(modes # !if(loads, "_load", "_store"));
}

def float_address : OneOf<[WordsOffset]>;
def hint_address : OneOf<ArmModes<"", [Offsetting], AnyShift>.All>;
def t2hint_address : OneOf<[t2Offset, t2Below, t2Indexed, t2Scaled]>;
