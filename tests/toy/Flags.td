// The toy CPU with a flag.

include "Toy.td"

let Reserved = true in def ZERO : Register<"zero", 0>;
let Defs = [ZERO] in
  def CMP : Op<32, (outs), (ins GPR:$n, GPR:$m), "cmp $n, $m"> { let Inst{19-12} = {n, m}; }
let isBranch = true, Uses = [ZERO] in
  def BZ : Op<33, (outs), (ins target:$v), "bz $v"> { let Inst{15-0} = v; }
def : Pat<(brcond (seteq GPR:$n, GPR:$m), target:$v), (seq (CMP $n, $m), (BZ $v))>;
