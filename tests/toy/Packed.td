// The toy CPU with packets of three instructions, and a call through a register.

#define PACKETS
include "Toy.td"

let isCall = true, Defs = [LR] in
  def CALLR : Op<23, (outs), (ins GPR:$n), "callr $n", [(call $n)]> { let Inst{19-16} = n; }
