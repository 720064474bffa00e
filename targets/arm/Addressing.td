// Addressing modes. ARM mode has one set for words and unsigned bytes, and a smaller one for the
// rest. Thumb-2 has one set for all, except that pairs of words are addressed as floats are.

def offset8 : UpDownImm<8>;
def offset12 : UpDownImm<12>;
def offset_words : UpDownImm<8, 2>;
let When = [(node $field)] in def below8 : TabulatedImm<8, (ineg $field)>;

// `form` is 1 for a register in the first set and for a constant in the second, then P, U and W.
class Mode<dag operands, string syntax, list<dag> pattern = []>
    : Alternative<!con((ins GPRsp:$base), operands), syntax, pattern> {
  bits<4> base;
  bits<4> form;
  bits<12> rest;
  bits<20> Bits = {form, base, rest};
}

// How a constant is applied: whether the access uses it, and whether the base keeps it.
class Indexing<string name, string syntax, bit before, bit updates> {
  string Name = name;
  string Syntax = syntax;
  bit Before = before;
  bit Updates = updates;
}
def Offsetting : Indexing<"Offset", "[$base, #$offset]", true, false>;
def PreIndexing : Indexing<"PreIndex", "[$base, #$offset]!", true, true>;
def PostIndexing : Indexing<"PostIndex", "[$base], #$offset", false, true>;

class ByConstant<Indexing how, Operand range>
    : Mode<(ins range:$offset), how.Syntax,
           !if(how.Updates, []<dag>, [(displace $base, $offset)])> {
  let Constraints = !if(how.Updates, "@update $base", "");
}

foreach how = [Offsetting, PreIndexing, PostIndexing] in {
  defvar writes = !and(how.Before, how.Updates);
  def how.Name : ByConstant<how, offset12> {
    bits<13> offset;
    let form = {0, how.Before, offset{12}, !eq(writes, 1)};
    let rest = offset{11-0};
  }
  def "Short"#how.Name : ByConstant<how, offset8> {
    bits<9> offset;
    let form = {1, how.Before, offset{8}, !eq(writes, 1)};
    let rest = {offset{7-4}, 0b0000, offset{3-0}};
  }
  def "Words"#how.Name : ByConstant<how, offset_words> {
    bits<9> offset;
    let form = {0, how.Before, offset{8}, how.Updates};
    let rest = {0b0000, offset{7-0}};
  }
  if how.Updates then
    def "t2"#how.Name : ByConstant<how, offset8> {
      bits<9> offset;
      let form = 0;
      let rest = {1, how.Before, offset{8}, 1, offset{7-0}};
    }
}

// In Thumb-2 only the U of `form` is used, and it means a twelve-bit offset.
def t2Offset : ByConstant<Offsetting, uimm12> {
  bits<12> offset;
  let form = 0b0010;
  let rest = offset;
}
def t2Below : ByConstant<Offsetting, below8> {
  bits<8> offset;
  let form = 0;
  let rest = {0b1100, offset};
}

class ByRegister<bits<4> kind, dag operands, string sign, string syntax, dag address>
    : Mode<!con((ins GPR:$index), operands), "[$base, "#sign#"$index"#syntax#"]", [address]> {
  bits<4> index;
  let form = kind;
  let rest = {0b00000000, index};
}

def Indexed : ByRegister<0b1110, (ins), "", "", (add $base, $index)>;
def IndexedDown : ByRegister<0b1100, (ins), "-", "", (sub $base, $index)>;
def ShortIndexed : ByRegister<0b0110, (ins), "", "", (add $base, $index)>;
def ShortIndexedDown : ByRegister<0b0100, (ins), "-", "", (sub $base, $index)>;
def t2Indexed : ByRegister<0, (ins), "", "", (add $base, $index)>;

foreach shift = Shifts in
  def "Indexed"#shift.Record : ByRegister<0b1110, (ins amount:$by), "", ", "#shift.Name#" #$by",
                                          (add $base, (shift.Op $index, $by))> {
    bits<5> by;
    let rest{11-5} = {by, shift.Type{1-0}};
  }

let MayBeZero = false in def scale : UImm<2>;
def t2Scaled : ByRegister<0, (ins scale:$by), "", ", lsl #$by", (add $base, (shl $index, $by))> {
  bits<2> by;
  let rest{5-4} = by;
}

def address : OneOf<[Offset, PreIndex, PostIndex, Indexed, IndexedDown, IndexedLSL, IndexedLSR,
                     IndexedASR, IndexedROR]>;
def short_address : OneOf<[ShortOffset, ShortPreIndex, ShortPostIndex, ShortIndexed,
                           ShortIndexedDown]>;
def t2address : OneOf<[t2Offset, t2Below, t2PreIndex, t2PostIndex, t2Indexed, t2Scaled]>;
def t2pair_address : OneOf<[WordsOffset, WordsPreIndex, WordsPostIndex]>;
def float_address : OneOf<[WordsOffset]>;
