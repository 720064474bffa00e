// Addressing modes. Loads and stores have the same ones with different bits, and offsets scale with
// the size of the access, so each is named for its direction and the logarithm of its bytes.

// `top` is bits 31-24 of the instruction. `rest` is bits 13-5 of a load, or 13 and 7-0 of a store.
class AddressMode<dag operands, string syntax, list<dag> pattern = []>
    : Alternative<operands, syntax, pattern> {
  bits<8> top;
  bits<5> base;
  bits<9> rest;
  bits<22> Bits = {top, base, rest};
}

class FarMode<bit stores, Operand type, list<dag> pattern>
    : AddressMode<(ins GPR:$base, type:$v), "$base+##$v", pattern>, Extender {
  let top = {0b10, stores, !eq(stores, 0), 0b0001};
  let rest = {0b000, v{5-0}};
}

class ModeOf<string way, string name, int size = -1> {
  Alternative A = !cast<Alternative>(way # name # !if(!lt(size, 0), "", !cast<string>(size)));
}

def LoadIndexed : AddressMode<(ins GPR:$base, GPR:$index, uimm2:$by), "$base+$index<<#$by",
                              [(add $base, (shl $index, $by))]> {
  bits<5> index;
  bits<2> by;
  let top = 0b00111010;
  let rest = {by{1}, index, by{0}, 0b00};
}
def : OperandPat<(add GPR:$base, GPR:$index), (LoadIndexed $base, $index, 0)>;
// A store has it as an instruction of its own, with the value in another field.
def indexed : OneOf<[LoadIndexed]>;

foreach way = ["Load", "Store"] in {
  defvar stores = !eq(way, "Store");
  defvar group = {0b10, stores, !eq(stores, 0)};
  foreach size = 0...3 in {
    def way#"Offset"#size : AddressMode<(ins GPR:$base, SImm<11, size>:$offset), "$base+#$offset",
                                        [(displace $base, $offset)]> {
      bits<11> offset;
      let top = {group, 0, offset{10-9}, 1};
      let rest = offset{8-0};
    }
    def way#"Step"#size : AddressMode<(ins GPR:$base, SImm<4, size>:$by), "$base++#$by"> {
      bits<4> by;
      let top = {group, 0b1011};
      let rest = !if(stores, {0b00, by, 0b000}, {0b00000, by});
      let Constraints = "@update $base";
    }
  }

  def way#"Far" : FarMode<stores, simm32, [(displace $base, $v)]>;
  let PrefixRelocation = R_HEX_32_6_X, Relocation = R_HEX_11_X in
  def way#"Beyond" : FarMode<stores, symbol, [(add $base, $v)]>;
  let PrefixRelocation = R_HEX_32_6_X, Relocation = R_HEX_16_X in
  def way#"Absolute" : AddressMode<(ins symbol:$v), "##$v", [(i32 $v)]>, Extender {
    let top = {0b0100100, !eq(stores, 0)};
    let base = 0;
    let rest = {0b000, v{5-0}};
  }
  let PrefixRelocation = R_HEX_32_6_X, Relocation = R_HEX_6_X in
  def way#"InTable" : AddressMode<(ins GPR:$base, uimm2:$by, symbol:$v), "$base<<#$by+##$v",
                                  [(add (shl $base, $by), $v)]>, Extender {
    bits<2> by;
    let top = {group, 0b1101};
    let rest = !if(stores, {by{1}, 1, by{0}, v{5-0}}, {by{1}, 1, v{5-2}, by{0}, v{1-0}});
  }

  foreach size = 0...3 in
    def !tolower(way)#"_address"#size
        : OneOf<!foreach(name, ["Offset", "Step"], ModeOf<way, name, size>.A) #
                !foreach(name, ["Far", "Beyond", "Absolute", "InTable"], ModeOf<way, name>.A) #
                !if(stores, []<Alternative>, [LoadIndexed])>;
}

// All that conditional accesses, stores of constants and updates in memory have.
foreach size = 0...3 in {
  def Near#size : Alternative<(ins GPR:$base, UImm<6, size>:$offset), "$base+#$offset",
                              [(displace $base, $offset)]> {
    bits<5> base;
    bits<6> offset;
    bits<11> Bits = {base, offset};
  }
  def near_address#size : OneOf<[!cast<Alternative>("Near"#size)]>;
}

class AddressOf<string kind, int size> { Operand O = !cast<Operand>(kind # "_address" # size); }
