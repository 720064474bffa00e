// The toy CPU with two instructions that need hooks, one of which mutates.

include "Toy.td"

// `x + x`, giving x.
def Doubled : ComplexPattern<i32, 1, "doubled">;
def TWICE : Op<32, (outs GPR:$d), (ins GPR:$n), "twice $d, $n"> { let Inst{23-16} = {d, n}; }
def : Pat<(Doubled $x), (TWICE $x)>;

// `x * c` for an even c, giving a new node for `x * (c / 2)`.
let Mutating = true in def HalfProduct : ComplexPattern<i32, 1, "half_product">;
def SUBTWICE : Op<33, (outs GPR:$d), (ins GPR:$n, GPR:$m), "subtwice $d, $n, $m"> {
  let Inst{23-12} = {d, n, m};
}
// Preferred even where the old product has other users.
let AddedComplexity = 3 in def : Pat<(sub GPR:$n, (HalfProduct $m)), (SUBTWICE $n, $m)>;
// Here the hook runs before the part of the pattern that fails.
def : Pat<(xor (HalfProduct $m), 7), (SUBTWICE $m, $m)>;
