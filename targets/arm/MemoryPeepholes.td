// Joining an access to memory with its neighbours, after allocation.

// A step of the base register that comes next, or came just before, becomes part of the access.
multiclass Stepped<Single access, Binary step, dag by> {
  defvar modes = access.Modes;
  defvar update = (step $base, $base, (step.Set.Const $by));
  defvar distinct = (setne $d, $base);
  def : Peephole<(seq (access $d, (modes.Offset $base, 0)), update),
                 (access $d, (modes.PostIndex $base, by)), [distinct]>;
  def : Peephole<(seq update, (access $d, (modes.Offset $base, 0))),
                 (access $d, (modes.PreIndex $base, by)), [distinct]>;
  def : Peephole<(seq (access $d, (modes.Offset $base, $far)), update),
                 (access $d, (modes.PreIndex $base, by)), [distinct, (seteq $far, by)]>;
}
foreach access = SingleAccesses in {
  defm : Stepped<access, !if(access.Set.T, t2ADD, ADD), (node $by)>;
  defm : Stepped<access, !if(access.Set.T, t2SUB, SUB), (ineg $by)>;
}

// For a float, that takes a list of one.
class SteppedFloat<Binary step, Instruction access, FloatBlock block, int bytes>
    : Peephole<(seq (access $d, (WordsOffset $base, 0)),
                    (step $base, $base, (step.Set.Const bytes))),
               (block $base, (shl 1, $d))>;
def : SteppedFloat<ADD, VLDRS, VLDMSup, 4>;
def : SteppedFloat<ADD, VSTRS, VSTMSup, 4>;
def : SteppedFloat<ADD, VLDRD, VLDMDup, 8>;
def : SteppedFloat<ADD, VSTRD, VSTMDup, 8>;
def : SteppedFloat<t2ADD, t2VLDRS, t2VLDMSup, 4>;
def : SteppedFloat<t2ADD, t2VSTRS, t2VSTMSup, 4>;
def : SteppedFloat<t2ADD, t2VLDRD, t2VLDMDup, 8>;
def : SteppedFloat<t2ADD, t2VSTRD, t2VSTMDup, 8>;

// Two accesses to neighbouring words are a pair, whichever comes first. An ARMv6 may be set up to
// need more alignment.
multiclass Paired<Single single, Pair pair> {
  defvar low = (single $low, (single.Modes.Offset $base, $at));
  defvar high = (single $high, (single.Modes.Offset $base, $above));
  defvar both = (pair $low, $high, (pair.Modes.Offset $base, $at));
  defvar fits = [(seteq $above, (add $at, 4))] #
                !if(pair.Set.T, []<dag>, [(seteq (and $low, 1), 0), (seteq $high, (add $low, 1))]) #
                !if(single.Loads, [(setne $low, $high)], []<dag>);
  let Alignment = 4, Predicates = [HasV7] in {
    def : Peephole<(seq low, high), both,
                   fits # !if(single.Loads, [(setne $low, $base)], []<dag>)>;
    def : Peephole<(seq high, low), both,
                   fits # !if(single.Loads, [(setne $high, $base)], []<dag>)>;
  }
}
defm : Paired<LDR, LDRD>;
defm : Paired<STR, STRD>;
defm : Paired<t2LDR, t2LDRD>;
defm : Paired<t2STR, t2STRD>;

// The return address is popped straight into the program counter.
class PopsReturn<OnStack pop, Instruction return, OnStack both>
    : Peephole<(seq (pop $regs), (return)), (both (xor $regs, LinkBit)), [(and $regs, LinkBit)]>;
def : PopsReturn<POP, RET, POPreturn>;
def : PopsReturn<t2POP, tRET, t2POPreturn>;

// Accesses from a base upwards, to registers that go upwards, join one list. `start` has accessed
// the registers in the mask `earlier`.
class Lengthens<Block many, Single single, dag start, dag earlier, list<dag> provided = []>
    : Peephole<(seq start, (single $next, (single.Modes.Offset $base, $at))),
               (many $base, (or earlier, (shl 1, $next))),
               provided # [(setgt (shl 1, $next), earlier), (seteq $at, (mul (ctpop earlier), 4)),
                           (seteq (and earlier, (shl 1, $base)), 0)]> {
  let Alignment = 4;
}
multiclass Listed<Single single, Pair pair, Block many> {
  def : Lengthens<many, single, (single $a, (single.Modes.Offset $base, 0)), (shl 1, $a)>;
  def : Lengthens<many, single, (pair $a, $b, (pair.Modes.Offset $base, 0)),
                  (or (shl 1, $a), (shl 1, $b)), [(setlt $a, $b)]>;
  def : Lengthens<many, single, (many $base, $regs), (or $regs, 0)>;
}
defm : Listed<LDR, LDRD, LDM>;
defm : Listed<STR, STRD, STM>;
defm : Listed<t2LDR, t2LDRD, t2LDM>;
defm : Listed<t2STR, t2STRD, t2STM>;
