// Loads and stores of a list of registers.

// A list of one is a plain access with another encoding.
def register_list : RegisterList<GPR, ", ", 2>;
def NotLink : RegisterClass<[i32], (sub GPR, LR)>;
def popped_list : RegisterList<NotLink, ", ">;

// `mode` is P, U, 0 and W.
class Multiple<Isa isa, dag operands, string syntax, bits<4> mode, bit loads>
    : Core<isa, (outs), operands, syntax> {
  bits<16> regs;
  bits<16> list_ = regs;
  let Arm = {0b100, mode, loads, n, list_};
  let Thumb = {0b1110100, mode, loads, n, list_};
  let mayLoad = loads;
  let mayStore = !not(loads);
  let Sched = !if(loads, WriteLoad, WriteStore);
}

class OnStack<Isa isa, string name, Operand type, string more, bit loads>
    : Multiple<isa, (ins type:$regs), name#"$p"#isa.W#"\t{$regs"#more#"}",
               !if(loads, 0b0101, 0b1001), loads> {
  let n = 13;
  let Defs = [SP];
  let Uses = [SP];
}

defvar LinkBit = 0x4000;

foreach isa = Isas in {
  def isa.Prefix#"PUSH" : OnStack<isa, "push", register_list, "", false>;
  def isa.Prefix#"POP" : OnStack<isa, "pop", register_list, "", true>;
  def isa.Prefix#"POPreturn" : OnStack<isa, "pop", popped_list, ", pc", true> {
    let list_{15} = 1;
    let isReturn = true;
  }
  defvar return = !if(isa.T, tRET, RET);
  def : Peephole<(seq (In<isa, "POP">.I $regs), (return)),
                 (In<isa, "POPreturn">.I (xor $regs, LinkBit)), [(and $regs, LinkBit)]>;

  // Accesses from a base upwards, to registers that go upwards, join one list.
  foreach loads = [true, false] in {
    defvar stem = !if(loads, "LD", "ST");
    def isa.Prefix#stem#"M" : Multiple<isa, (ins GPRsp:$n, register_list:$regs),
                                       !tolower(stem)#"m$p"#isa.W#"\t$n, {$regs}", 0b0100, loads>;
    defvar many = In<isa, stem#"M">.I;
    defvar single = In<isa, stem#"R">.I;
    defvar offset = AlternativeIn<isa, "Offset">.A;
    defvar pairOffset = !if(isa.T, WordsOffset, ShortOffset);
    defvar pair = (In<isa, stem#"RD">.I $a, $b, (pairOffset $base, 0));
    defvar both = (or (shl 1, $a), (shl 1, $b));
    foreach start = [(node (single $a, (offset $base, 0)), (shl 1, $a), (node 1)),
                     (node pair, both, (setlt $a, $b)),
                     (node (many $base, $regs), (or $regs, 0), (node 1))] in {
      defvar earlier = !getdagarg<dag>(start, 1);
      let Alignment = 4 in
        def : Peephole<(seq !getdagarg<dag>(start, 0), (single $next, (offset $base, $at))),
                       (many $base, (or earlier, (shl 1, $next))),
                       [!getdagarg<dag>(start, 2), (setgt (shl 1, $next), earlier),
                        (seteq $at, (mul (ctpop earlier), 4)),
                        (seteq (and earlier, (shl 1, $base)), 0)]>;
    }
  }
}
