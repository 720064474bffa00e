// Loads and stores of one register, and of two.

// `size` is the logarithm of the bytes.
class Access<Isa isa, dag results, dag operands, string syntax, bit loads, bit signed, bits<2> size,
             string modes, list<dag> pattern = [], Operand where = AddressFor<modes, loads>.O>
    : Core<isa, results, !con(operands, (ins where:$at)), syntax, pattern> {
  bits<20> at;
  let Arm = !if(!eq(modes, "address"),
                {0b01, at{19-17}, !eq(size, 0), at{16}, loads, at{15-12}, d, at{11-0}},
                {0b000, at{18-17}, at{19}, at{16}, loads, at{15-12}, d, at{11-8}, 1, signed,
                 size{0}, 1, at{3-0}});
  let Thumb = {0b1111100, signed, at{17}, size, loads, at{15-12}, d, at{11-0}};
  let Sched = !if(loads, WriteLoad, WriteStore);
}

multiclass Single<Isa isa, string name, bit loads, bit signed, int size, SDNode op> {
  defvar isShort = !and(!not(isa.T), !or(signed, !eq(size, 1)));
  defvar set_ = !if(isShort, "Short", "");
  defvar modes = !if(isShort, "short_address", isa.Prefix#"address");
  defvar rc = !if(!ne(size, 2), GPR, !if(loads, GPRsp, isa.Bases));
  def NAME : Access<isa, !if(loads, (outs rc:$d), (outs)), !if(loads, (ins), (ins rc:$d)),
                    name#"$p\t$d, $at", loads, signed, size, modes,
                    [!if(loads, (set $d, (op $at)), (op $d, $at))]>;

  // A step of the base register that comes next, or came just before, becomes part of the access.
  defvar self = !cast<Instruction>(NAME);
  defvar offset = AlternativeIn<isa, set_#"Offset">.A;
  defvar before = AlternativeIn<isa, set_#"PreIndex">.A;
  defvar after = AlternativeIn<isa, set_#"PostIndex">.A;
  foreach step = [(node "ADD", (node $by)), (node "SUB", (ineg $by))] in {
    defvar update = (In<isa, !getdagarg<string>(step, 0)>.I $base, $base,
                                                            (AlternativeIn<isa, "Number">.A $by));
    defvar by = !getdagarg<dag>(step, 1);
    defvar distinct = (setne $d, $base);
    def : Peephole<(seq (self $d, (offset $base, 0)), update), (self $d, (after $base, by)),
                   [distinct]>;
    def : Peephole<(seq update, (self $d, (offset $base, 0))), (self $d, (before $base, by)),
                   [distinct]>;
    def : Peephole<(seq (self $d, (offset $base, $far)), update), (self $d, (before $base, by)),
                   [distinct, (seteq $far, by)]>;
  }
}

// Pairs are made from neighbouring accesses, after allocation.
multiclass Pair<Isa isa, string name, bit loads, Instruction single> {
  defvar modes = !if(isa.T, "t2pair_address", "short_address");
  def NAME : Access<isa, !if(loads, (outs GPR:$d, GPR:$n), (outs)),
                    !if(loads, (ins), (ins GPR:$d, GPR:$n)), name#"$p\t$d, $n, $at", false, true,
                    !not(loads), modes, [], AddressFor<modes, loads>.O> {
    let Thumb = {0b1110100, at{18-17}, 1, at{16}, loads, at{15-12}, d, n, at{7-0}};
    let Sched = !if(loads, WriteLoad, WriteStore);
    let mayLoad = loads;
    let mayStore = !not(loads);
    // ARM mode encodes only an even register, and takes the next for the other.
    let Valid = !if(isa.T, !if(loads, [(setne $d, $n)], []<dag>),
                    [(seteq (and $d, 1), 0), (seteq $n, (add $d, 1))]);
  }

  defvar self = !cast<Instruction>(NAME);
  defvar one = AlternativeIn<isa, "Offset">.A;
  defvar two = !if(isa.T, WordsOffset, ShortOffset);
  defvar both = (seq (single $a, (one $base, $first)), (single $b, (one $base, $second)));
  defvar safe = !if(loads, [(setne $a, $base), (setne $a, $b)], []<dag>);
  foreach order = [(node (node $a), (node $b), (node $first), (node $second)),
                   (node (node $b), (node $a), (node $second), (node $first))] in {
    defvar low = !getdagarg<dag>(order, 0);
    defvar high = !getdagarg<dag>(order, 1);
    defvar start = !getdagarg<dag>(order, 2);
    defvar adjacent = !if(isa.T, []<dag>, [(seteq (and low, 1), 0), (seteq high, (add low, 1))]);
    // An ARMv6 may be set up to need more alignment.
    let Alignment = 4, Predicates = [HasV7] in
      def : Peephole<both, (self low, high, (two $base, start)),
                     safe # adjacent # [(seteq !getdagarg<dag>(order, 3), (add start, 4))]>;
  }
}

// A hint that data or code will be needed.
class Preload<Isa isa, string name, bit isCode>
    : Wide<isa, (outs), (ins OperandIn<isa, "hint_address">.O:$at), name#"\t$at"> {
  bits<20> at;
  let Word = !if(isa.T, {0b1111100, isCode, at{17}, 0b001, at{15-12}, 0b1111, at{11-0}},
                 {0b111101, at{19}, !eq(isCode, 0), at{17}, 0b101, at{15-12}, 0b1111, at{11-0}});
  let Sched = WriteLoad;
}

foreach isa = Isas in {
  defm isa.Prefix#"LDR" : Single<isa, "ldr", true, false, 2, load>;
  defm isa.Prefix#"LDRB" : Single<isa, "ldrb", true, false, 0, zextloadi8>;
  defm isa.Prefix#"LDRH" : Single<isa, "ldrh", true, false, 1, zextloadi16>;
  defm isa.Prefix#"LDRSB" : Single<isa, "ldrsb", true, true, 0, sextloadi8>;
  defm isa.Prefix#"LDRSH" : Single<isa, "ldrsh", true, true, 1, sextloadi16>;
  defm isa.Prefix#"STR" : Single<isa, "str", false, false, 2, store>;
  defm isa.Prefix#"STRB" : Single<isa, "strb", false, false, 0, truncstorei8>;
  defm isa.Prefix#"STRH" : Single<isa, "strh", false, false, 1, truncstorei16>;
  defm isa.Prefix#"LDRD" : Pair<isa, "ldrd", true, In<isa, "LDR">.I>;
  defm isa.Prefix#"STRD" : Pair<isa, "strd", false, In<isa, "STR">.I>;

  // A jump through a table.
  let d = 15, isBranch = true, isBarrier = true, mayLoad = true in
    def isa.Prefix#"LDRpc" : Access<isa, (outs), (ins), "ldr$p\tpc, $at", true, false, 2,
                                    isa.Prefix#"address",
                                    !if(isa.T, []<dag>, [(brind (load $at))])>;

  def isa.Prefix#"PLD" : Preload<isa, "pld", false>;
  let Also = [HasV7] in def isa.Prefix#"PLI" : Preload<isa, "pli", true>;
}
