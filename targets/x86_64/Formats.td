// The chunks that instructions are made of, and the four ways of putting them together.
//
// An operand called `$reg` goes in the middle of ModRM, one called `$rm` is what the rest of ModRM
// names, and `$imm` is the immediate. A register that is read and then replaced is also `$old`.

// REX has a bit for 64-bit operands, and the fourth bits of up to three registers.
def Rex : OptionalChunk<"rex", 0x40> {
  let NeededBy = ByteRegisters[4...7];
  let RuledOutBy = HighBytes;
}
def Sib : VariableChunk<"sib", 1, (and (setult $modrm, 0xc0), (seteq (and $modrm, 7), 4))>;
// Without a base there are four bytes, and otherwise `mod` says how many.
defvar HasNoBase = (select (seteq (and $modrm, 7), 4), (seteq (and $sib, 7), 5),
                           (seteq (and $modrm, 7), 5));
def Displacement : VariableChunk<"displacement", 4,
                                 (select (setult $modrm, 0x40), (mul HasNoBase, 4),
                                         (select (setult $modrm, 0x80), 1, 4))>;

// `encoding` is the opcode, after any 0x0f and any prefix before that: 0x01, 0x0faf or 0xf20f58.
class Plain<Size size, bits<24> encoding, dag results, dag operands, string syntax,
            list<dag> pattern = []> : Instruction<results, operands, syntax, pattern> {
  bits<8> narrow = !if(!eq(size.Width, 16), 0x66, 0);
  bits<8> prefix = encoding{23-16};
  bits<1> W = !eq(size.Width, 64);
  bits<3> RXB = 0;
  bits<8> rex = {0b0100, W, RXB};
  bits<8> escape = encoding{15-8};
  bits<8> opcode = encoding{7-0};
  list<Chunk> Addressing = [];
  bits<64> imm;
  Chunk Immediate = Chunk<"imm", 0>;
  let Chunks = [OptionalChunk<"narrow", 0>, OptionalChunk<"prefix", 0>, Rex,
                OptionalChunk<"escape", 0>, Chunk<"opcode">] # Addressing # [Immediate];
  let Sched = WriteALU;
  // Most instructions do what another does in other bytes, so only stated patterns choose.
  let isSelected = false;
}

// The register `$rm` is in the opcode.
class InOpcode<Size size, bits<24> encoding, dag results, dag operands, string syntax,
               list<dag> pattern = []> : Plain<size, encoding, results, operands, syntax, pattern> {
  bits<4> rm;
  let RXB = {0, 0, rm{3}};
  let opcode{2-0} = rm{2-0};
}

// `$rm` is a register. Where there is no `$reg`, that field continues the opcode.
class Direct<Size size, bits<24> encoding, dag results, dag operands, string syntax,
             list<dag> pattern = []> : Plain<size, encoding, results, operands, syntax, pattern> {
  bits<4> reg;
  bits<4> rm;
  bits<8> modrm = {0b11, reg{2-0}, rm{2-0}};
  let RXB = {reg{3}, 0, rm{3}};
  let Addressing = [Chunk<"modrm">];
}

// `$rm` is an `Address`.
class Indirect<Size size, bits<24> encoding, dag results, dag operands, string syntax,
               list<dag> pattern = []> : Plain<size, encoding, results, operands, syntax, pattern> {
  bits<4> reg;
  bits<47> rm;
  bits<8> modrm = {rm{4-3}, reg{2-0}, rm{2-0}};
  bits<8> sib = rm{14-7};
  bits<32> displacement = rm{46-15};
  let RXB = {reg{3}, rm{6-5}};
  let Addressing = [Chunk<"modrm">, Sib, Displacement];
  let Sched = WriteLoad;
}

class Bare<bits<24> encoding, string syntax, list<dag> semantics, Size size = Long>
    : Plain<size, encoding, (outs), (ins), syntax> {
  let Semantics = semantics;
}

// One register as both operands, in an idiom whose result does not depend on it.
class Idiom<Size size, bits<24> encoding, RegisterClass rc, string name, list<dag> semantics>
    : Direct<size, encoding, (outs rc:$reg), (ins), name#"\t$reg, $reg">, SpecialCase {
  let rm = reg;
  let Semantics = semantics;
}

// The second bit of the opcode says that the immediate is `Shortened`.
class ShortImmediate<Size size, bits<8> usual = 0x80> {
  bits<64> imm;
  bits<8> opcode = {usual{7-2}, !if(size.W, imm{32}, 0b0), !eq(size.W, 1)};
}

// `lock` makes a change of memory atomic.
class Locking<string letter, string text, int prefix> {
  string Letter = letter;
  string Text = text;
  int Prefix = prefix;
}
def Unlocked : Locking<"", "", 0>;
defvar Lockings = [Unlocked, Locking<"locked", "lock ", 0xf0>];

// An instruction that `does` something to `$rm`, which is a register or else in memory. `operands`
// are its others, which `shown` has first in the syntax. `does` calls it `$operand`.
multiclass Changes<Size size, bits<24> encoding, string name, dag operands, string shown, dag does,
                   list<Locking> lockings = [Unlocked]> {
  defvar rc = size.Registers;
  let Semantics = [(set $operand, $rm), does] in
  def r : Direct<size, encoding, (outs rc:$rm), !con((ins Tied<rc>:$old), operands),
                 name#size.Implied#"\t"#shown#"$rm">;
  defvar suffix = !if(!ge(!find(shown, "$reg"), 0), size.Implied, size.Suffix);
  foreach lock = lockings in
    let Semantics = [(set $operand, (size.Type (load $rm))), does], Sched = WriteStore in
    def m#lock.Letter : Indirect<size, !or(encoding, !shl(lock.Prefix, 16)), (outs),
                                 !con((ins address:$rm), operands),
                                 lock.Text#name#suffix#"\t"#shown#"$rm">;
}

// The same for one that only reads `$rm`, and has `results` in other registers. `shown` has the
// whole list of its operands.
multiclass Reads<Size size, bits<24> encoding, string name, dag results, dag operands, string shown,
                 dag does> {
  let Semantics = [(set $operand, $rm), does] in
  def r : Direct<size, encoding, results, !con(operands, (ins size.Registers:$rm)),
                 name#size.Implied#"\t"#shown>;
  defvar suffix = !if(!ge(!find(shown, "$reg"), 0), size.Implied, size.Suffix);
  let Semantics = [(set $operand, (size.Type (load $rm))), does] in
  def m : Indirect<size, encoding, results, !con(operands, (ins address:$rm)),
                   name#suffix#"\t"#shown>;
}

// The instruction whose name is made of these parts.
class The<string stem, Size size, string form> {
  Instruction I = !cast<Instruction>(stem#size.Letter#form);
}
