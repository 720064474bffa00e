// Arithmetic and logic on two operands.

class IntoRegister<RegisterClass rc, Operand source, string name, list<dag> pattern>
    : OneWord<(outs rc:$dst), (ins rc:$old, source:$src), name#".l\t$src,$dst", pattern> {
  let Constraints = "$dst = $old";
}

// `line` is the top four bits of the register form, and `immediateCode` tells the immediate forms
// apart.
multiclass OnMemory<string name, bits<4> line, bits<3> immediateCode, SDNode op> {
  foreach size = Sizes in {
    def rm#size.Letter : OneWord<(outs), (ins DR:$dst, address:$at), name#size.Suffix#"\t$dst,$at",
                                 !foreach(get, size.Loads,
                                               (size.Store (op (get $at), $dst), $at))> {
      let Inst = {line, dst{2-0}, 1, size.Field{1-0}, at};
    }
    def im#size.Letter : OneWord<(outs), (ins ImmediateOf<size>.O:$v, address:$at),
                                 name#"i"#size.Suffix#"\t$v,$at",
                                 !foreach(get, size.Loads,
                                               (size.Store (i32 (op (get $at), $v)), $at))> {
      let Inst = {0b0000, immediateCode, 0, size.Field{1-0}, at};
    }
  }
}

// An address register as the destination makes these `adda` and `suba`.
multiclass AddSub<string name, bits<4> line, bits<3> immediateCode, bit subtracts, SDNode op,
                  dag amount> {
  def NAME : IntoRegister<XR, sourceL, name, [(set $dst, (op $old, $src))]> {
    let Inst = {line, dst{2-0}, dst{3}, 1, dst{3}, src};
  }
  defm NAME : OnMemory<name, line, immediateCode, op>;

  def Q : OneWord<(outs XR:$dst), (ins XR:$old, quick:$v), name#"q.l\t#$v,$dst"> {
    bits<3> v;
    let Inst = {0b0101, v, subtracts, 0b1000, dst};
    let Constraints = "$dst = $old";
  }
  def : Pat<(add XR:$x, imm:$v), (!cast<Instruction>(NAME#"Q") $x, amount)>;

  foreach size = Sizes in {
    def Qm#size.Letter
        : OneWord<(outs), (ins quick:$v, address:$at), name#"q"#size.Suffix#"\t#$v,$at"> {
      bits<3> v;
      let Inst = {0b0101, v, subtracts, size.Field{1-0}, at};
      let mayLoad = true;
      let mayStore = true;
    }
    foreach get = size.Loads in
      def : Pat<(size.Store (i32 (add (get address:$at), imm:$v)), $at),
                (!cast<Instruction>(NAME#"Qm"#size.Letter) amount, $at)>;
  }

  // With the carry of the instruction before.
  def X : OneWord<(outs DR:$dst), (ins DR:$old, DR:$other), name#"x.l\t$other,$dst"> {
    bits<3> other;
    let Inst = {line, dst{2-0}, 0b110000, other};
    let Constraints = "$dst = $old";
    let Uses = [CCR];
  }
}

defm ADD : AddSub<"add", 0b1101, 0b011, 0, add, (node $v)>;
defm SUB : AddSub<"sub", 0b1001, 0b010, 1, sub, (ineg $v)>;

multiclass Logical<string name, bits<4> line, bits<3> immediateCode, SDNode op> {
  def NAME : IntoRegister<DR, dataL, name, [(set $dst, (op $old, $src))]> {
    let Inst = {line, dst{2-0}, 0b010, src};
  }
  defm NAME : OnMemory<name, line, immediateCode, op>;
}

defm AND : Logical<"and", 0b1100, 0b001, and>;
defm OR : Logical<"or", 0b1000, 0b000, or>;

// `eor` has no form that reads memory into a register.
defm EOR : OnMemory<"eor", 0b1011, 0b101, xor>;
let Constraints = "$dst = $old" in {
  def EOR : OneWord<(outs DR:$dst), (ins DR:$old, DR:$other), "eor.l\t$other,$dst",
                    [(set $dst, (xor $old, $other))]> {
    bits<3> other;
    let Inst = {0b1011, other, 0b110000, dst{2-0}};
  }
  def EORI : OneWord<(outs DR:$dst), (ins DR:$old, immediateL:$v), "eori.l\t$v,$dst",
                     [(set $dst, (xor $old, $v))]> {
    let Inst = {0b0000101010000, dst{2-0}};
  }
}

def NEG : OnRegister<"neg.l\t", 0b0100010010000, [(set $dst, (ineg $old))]>;
def NOT : OnRegister<"not.l\t", 0b0100011010000, [(set $dst, (not $old))]>;

// The high word of a wide sum or difference. `add` and `sub` give a carry only in a data register.
let Constraints = "$dst = $old", mayLoad = true in {
  def ADDdata : IntoRegister<DR, sourceL, "add", []> { let Inst = {0b1101, dst{2-0}, 0b010, src}; }
  def SUBdata : IntoRegister<DR, sourceL, "sub", []> { let Inst = {0b1001, dst{2-0}, 0b010, src}; }
}
def : Pat<(add (add DR:$high, DR:$otherHigh), (setult (add $low, $otherLow):$sum, $low)),
          (seq (ADDdata $low, (AnyRegister $otherLow)), (ADDX $high, $otherHigh))>;
def : Pat<(sub (sub DR:$high, DR:$otherHigh), (setult $low, $otherLow)),
          (seq (SUBdata $low, (AnyRegister $otherLow)), (SUBX $high, $otherHigh))>;

// The long forms of multiplication and division. With `wide`, `$other` is a second result: the high
// word of a product, or a remainder.
class LongForm<string name, bit divides, bit signed, bit wide, SDNode op>
    : TwoWords<!if(wide, (outs DR:$other, DR:$dst), (outs DR:$dst)), (ins DR:$old, dataL:$src),
               name#".l\t$src,"#!if(wide, "$other:", "")#"$dst",
               [!if(wide, (set $other, (op $old, $src)), (set $dst, (op $old, $src)))]> {
  bits<3> other;
  let Inst = {0b010011000, divides, src, 0, dst{2-0}, signed, !if(divides, 0, wide), 0b0000000,
              other};
  let Constraints = "$dst = $old";
  let Predicates = [Has68020];
  let Sched = !if(divides, WriteDiv, WriteMul);
}

def MULS : LongForm<"muls", 0, 1, 0, mul> { let other = 0; }
def MULSwide : LongForm<"muls", 0, 1, 1, mulhs>;
def MULUwide : LongForm<"mulu", 0, 0, 1, mulhu>;
def DIVS : LongForm<"divs", 1, 1, 0, sdiv> { let other = dst{2-0}; }
def DIVU : LongForm<"divu", 1, 0, 0, udiv> { let other = dst{2-0}; }
def DIVSL : LongForm<"divsl", 1, 1, 1, srem>;
def DIVUL : LongForm<"divul", 1, 0, 1, urem>;
