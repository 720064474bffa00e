// Loads and stores of a list of registers.

// A list of one is a plain access with another encoding.
def register_list : RegisterList<GPR, ", ", 2>;
def NotLink : RegisterClass<[i32], (sub GPR, LR)>;
def popped_list : RegisterList<NotLink, ", ">;
def any_list : RegisterList<AnyGPR, ", ">;
def t2loaded_list : RegisterList<GPRpc, ", ", 2>;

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
               !if(loads, 0b0101, 0b1001), loads>, SpecialCase {
  let n = 13;
  let Defs = [SP];
  let Uses = [SP];
}

// Whether the address goes up, and whether it moves before each access. The last two are the names
// of a load and a store that use a stack in this way.
class Direction<string name, bit up, bit before, string popping, string pushing> {
  string Name = name;
  bit Up = up;
  bit Before = before;
  string Popping = popping;
  string Pushing = pushing;
  bit InThumb = !ne(up, before);
}
defvar Directions = [Direction<"", true, false, "fd", "ea">,
                     Direction<"db", false, true, "ea", "fd">,
                     Direction<"ib", true, true, "ed", "fa">,
                     Direction<"da", false, false, "fa", "ed">];

defvar LinkBit = 0x4000;
defvar LinkAndPC = 0xc000;
defvar BaseNotListed = (seteq (and $regs, (shl 1, $n)), 0);

// `end` closes the list. It has `^` for the registers of user mode, or a return from an exception.
class Block<Isa isa, Direction way, bit loads, bit updates, string end = "}">
    : Multiple<isa,
               (ins GPRsp:$n, !if(isa.T, !if(loads, t2loaded_list, register_list), any_list):$regs),
               !if(loads, "ldm", "stm")#way.Name#"$p"#!if(way.Up, isa.W, "")#"\t$n"#
                   !if(updates, "!", "")#", {$regs"#end,
               {way.Before, way.Up, !ne(end, "}"), updates}, loads> {
  let Constraints = !if(updates, "@update $n", "");
  let hasSideEffects = !ne(end, "}");
  let Valid = !if(!and(updates, !or(loads, isa.T)), [BaseNotListed], []<dag>) #
              !if(isa.T, [(setne (and $regs, LinkAndPC), LinkAndPC)], []<dag>);
}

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

  foreach way = !filter(way, Directions, !or(way.InThumb, !not(isa.T))) in
    foreach loads = [true, false] in {
      defvar name = isa.Prefix#!if(loads, "LDM", "STM")#!toupper(way.Name);
      def !cast<string>(name) : Block<isa, way, loads, false>;
      def name#"update" : Block<isa, way, loads, true>;
      if !not(isa.T) then {
        def name#"user" : Block<isa, way, loads, false, "}^">;
        if loads then
          def name#"resume" : Block<isa, way, loads, true, ", pc}^"> {
            let list_{15} = 1;
            let isReturn = true;
          }
      }
    }

  // Accesses from a base upwards, to registers that go upwards, join one list.
  foreach loads = [true, false] in {
    defvar stem = !if(loads, "LD", "ST");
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
