// Sums, differences and logic. `line` is the top four bits of an operation's register forms.

// Only a long word fills a register, so only that has a pattern there.
class IfLong<Size size, dag pattern> { list<dag> P = !if(!eq(size, Long), [pattern], []<dag>); }

// An address register as the destination makes this `adda`, `suba` or `cmpa`.
class FromAddress<bits<4> line, Size size> {
  bits<4> dst;
  bits<6> src;
  bits<3> opmode = !cond(!eq(size, Byte): {0, 0, 0}, !eq(size, Word): {0, dst{3}, 1},
                         true: {dst{3}, 1, dst{3}});
  bits<16> Inst = {line, dst{2-0}, opmode, src};
}

class IntoRegister<string name, bits<4> line, Size size, RegisterClass rc, Operand source,
                   list<dag> pattern = []>
    : OneWord<(outs rc:$dst), (ins rc:$old, source:$src), name#size.Suffix#"\t$src,$dst", pattern>,
      FromAddress<line, size> {
  let Constraints = "$dst = $old";
}

class FromData<bits<4> line, Size size> {
  bits<3> other;
  bits<10> Opcode = {line, other, 1, size.Field{1-0}};
}

// The forms that every operation has. `immediateCode` tells the immediate ones apart.
multiclass Operation<string name, bits<4> line, bits<3> immediateCode, SDNode op> {
  foreach size = Sizes in {
    def NAME#size.Letter#"m"
        : ChangesMemory<name#size.Suffix#"\t$other,", (ins DR:$other),
                        !foreach(get, size.Loads, (size.Store (op (get $at), $other), $at))>,
          FromData<line, size>;
    defm I#size.Letter
        : Changes<name#"i"#size.Suffix#"\t$v,", (ins size.Constant:$v),
                  IfLong<size, (set $dst, (op $old, $v))>.P,
                  !foreach(get, size.Loads, (size.Store (i32 (op (get $at), $v)), $at))>,
          Sized<{0b0000, immediateCode, 0}, size>;
  }
}

// With the carry of the instruction before: on data registers, or downwards through memory.
multiclass Extended<string mnemonic, bits<4> line, bits<2> size> {
  let Uses = [CCR] in {
    def NAME : OneWord<(outs DR:$dst), (ins DR:$old, DR:$other), mnemonic#"\t$other,$dst"> {
      bits<3> other;
      let Inst = {line, dst{2-0}, 1, size, 0b000, other};
      let Constraints = "$dst = $old";
    }
    def m : OneWord<(outs), (ins AR:$other, AR:$dst), mnemonic#"\t-($other),-($dst)"> {
      bits<3> other;
      let Inst = {line, dst{2-0}, 1, size, 0b001, other};
      let Constraints = "@update $other, @update $dst";
      let mayLoad = true;
      let mayStore = true;
    }
  }
}

class Quick<bit subtracts, Size size> {
  bits<3> v;
  bits<10> Opcode = {0b0101, v, subtracts, size.Field{1-0}};
}

multiclass AddSub<string name, bits<4> line, bits<3> immediateCode, bit subtracts, SDNode op,
                  dag amount> {
  foreach size = Sizes in {
    defvar pattern = IfLong<size, (set $dst, (op $old, $src))>.P;
    let mayLoad = true in
      def NAME#size.Letter : IntoRegister<name, line, size, size.Registers, size.Variable, pattern>;
    // The compiler may put this in any register, and then makes it `addi` for a data register.
    if !ne(size, Byte) then let Valid = [(setge $dst, 8)] in
      def A#size.Letter : IntoRegister<name#"a", line, size, XR, size.Constant, pattern>;
    defm Q#size.Letter : Changes<name#"q"#size.Suffix#"\t#$v,", (ins quick:$v), [], [],
                                 size.Registers>, Quick<subtracts, size>;
    foreach get = size.Loads in
      def : Pat<(size.Store (i32 (add (get address:$at), imm:$v)), $at),
                (!cast<Instruction>(NAME#"Q"#size.Letter#"m") amount, $at)>;
    defm X#size.Letter : Extended<name#"x"#size.Suffix, line, size.Field>;
  }
  defm NAME : Operation<name, line, immediateCode, op>;
  def : Pat<(add XR:$x, imm:$v), (!cast<Instruction>(NAME#"QL") $x, amount)>;

  // Only a data register gives a carry.
  def Carrying : IntoRegister<name, line, Long, DR, any_register>;
}

defm ADD : AddSub<"add", 0b1101, 0b011, 0, add, (node $v)>;
defm SUB : AddSub<"sub", 0b1001, 0b010, 1, sub, (ineg $v)>;
def : Shorter<(ADDAL $r, $r, $v), (ADDIL $r, $r, $v)>;
def : Shorter<(SUBAL $r, $r, $v), (SUBIL $r, $r, $v)>;
def : Shorter<(ADDAL $r, $r, (ImmediateL $v)), (LEA $r, (Displaced $r, $v))>;


defm AND : Operation<"and", 0b1100, 0b001, and>;
defm OR : Operation<"or", 0b1000, 0b000, or>;
defm EOR : Operation<"eor", 0b1011, 0b101, xor>;

foreach size = Sizes in {
  let mayLoad = true in {
    def AND#size.Letter : IntoRegister<"and", 0b1100, size, DR, size.DataVariable,
                                       IfLong<size, (set $dst, (and $old, $src))>.P>;
    def OR#size.Letter : IntoRegister<"or", 0b1000, size, DR, size.DataVariable,
                                      IfLong<size, (set $dst, (or $old, $src))>.P>;
  }
  // `eor` has no form that reads memory into a register.
  def EOR#size.Letter : ChangesRegister<"eor"#size.Suffix#"\t$other,", (ins DR:$other),
                                        IfLong<size, (set $dst, (xor $old, $other))>.P>,
                        FromData<0b1011, size>;
}

multiclass Inversion<string name, bits<8> opcode, PatFrag op> {
  foreach size = Sizes in
    defm NAME#size.Letter
        : Changes<name#size.Suffix#"\t", (ins), IfLong<size, (set $dst, (op $old))>.P,
                  !foreach(get, size.Loads, (size.Store (i32 (op (get $at))), $at))>,
          Sized<opcode, size>;
}

defm NEG : Inversion<"neg", 0x44, ineg>;
defm NOT : Inversion<"not", 0x46, not>;
let Uses = [CCR] in
  foreach size = Sizes in
    defm NEGX#size.Letter : Changes<"negx"#size.Suffix#"\t">, Sized<0x40, size>;

// Bytes of two decimal digits.
defm ABCD : Extended<"abcd", 0b1100, 0b00>;
defm SBCD : Extended<"sbcd", 0b1000, 0b00>;
let Uses = [CCR] in defm NBCD : Changes<"nbcd\t">, Sized<0x48, Byte>;
