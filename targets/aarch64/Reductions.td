// NEON instructions that make one scalar of all lanes.

// What `op` makes of the first `count` elements of `$n`, once they are extended.
class Reduction<SDNode op, SDNode extend, int count> {
  dag Value = !foldl((extend (element $n, 0)), !range(1, count), others, index,
                     (op others, (extend (element $n, index))));
}

def four_words : OneOf<[As4s]>;
class Across<Element e, Element result, string name, bit unsigned, bits<5> opcode, SDNode op>
    : Neon<result.Scalar, (ins Vector:$n, !if(!eq(e.Log, 2), four_words, e.Arrangements):$t),
           name#"\t$d, $n.$t", unsigned> {
  let body = {0b11000, opcode, 0b10};
  defvar extend = !if(unsigned, zext, sext);
  let Semantics = [(set $d, (select (seteq ElementCount, e.Half.Type.Lanes),
                                    Reduction<op, extend, e.Half.Type.Lanes>.Value,
                                    Reduction<op, extend, e.Whole.Type.Lanes>.Value))];
}

// `reduce` is the operation that it is for, if there is one. Intrinsics give a word, or two for a
// sum of words. Two words have no such instruction, and are added as a pair.
multiclass Reduces<Element e, Element result, string name, bit unsigned, bits<5> opcode, SDNode op,
                   list<Operator> reduce, list<string> intrinsics = [name]> {
  def NAME : Across<e, result, name, unsigned, opcode, op>;
  defvar vector = (as !if(!eq(e.Log, 2), four_words, e.Arrangements):$t, Vector:$n);
  defvar scalar = (!cast<Instruction>(NAME) $n, $t);
  defvar move = !if(!eq(result.Log, 3), FMOVfromD, FMOVfromS);
  foreach operation = reduce in def : Pat<(operation vector), (move scalar)>;
  foreach one = intrinsics in {
    defvar extendsSign = !and(!eq(!substr(one, 0, 1), "s"), !lt(result.Log, 2));
    defvar extend = !if(result.Log, SMOVHW, SMOVBW);
    def : Pat<(Computes<one> vector),
              !if(extendsSign, (extend (AsVector scalar), 0), (move scalar))>;
  }
}
foreach e = Elements[0...2] in {
  defvar wider = Elements[!add(e.Log, 1)];
  defm ADDV#e.Suffix : Reduces<e, e, "addv", 0, 0b11011, add, [reduce_add], ["saddv", "uaddv"]>;
  defm SADDLV#e.Suffix : Reduces<e, wider, "saddlv", 0, 0b00011, add, []>;
  defm UADDLV#e.Suffix : Reduces<e, wider, "uaddlv", 1, 0b00011, add, []>;
  defm SMAXV#e.Suffix : Reduces<e, e, "smaxv", 0, 0b01010, smax, [reduce_smax]>;
  defm UMAXV#e.Suffix : Reduces<e, e, "umaxv", 1, 0b01010, umax, [reduce_umax]>;
  defm SMINV#e.Suffix : Reduces<e, e, "sminv", 0, 0b11010, smin, [reduce_smin]>;
  defm UMINV#e.Suffix : Reduces<e, e, "uminv", 1, 0b11010, umin, [reduce_umin]>;
}

multiclass OfPair<Instruction pairwise, list<Operator> operations> {
  foreach operation = operations in
    def : Pat<(operation (v2i32 Vector:$n)), (FMOVfromS (PART (pairwise $n, $n, As2s), 0))>;
}
defm : OfPair<ADDPv, [reduce_add, Computes<"saddv">, Computes<"uaddv">]>;
defm : OfPair<SMAXPv, [reduce_smax, Computes<"smaxv">]>;
defm : OfPair<UMAXPv, [reduce_umax, Computes<"umaxv">]>;
defm : OfPair<SMINPv, [reduce_smin, Computes<"sminv">]>;
defm : OfPair<UMINPv, [reduce_umin, Computes<"uminv">]>;
def : Pat<(Computes<"saddlv"> (v2i32 $n)), (UMOVD (SADDLP2s $n), 0)>;
def : Pat<(Computes<"uaddlv"> (v2i32 $n)), (UMOVD (UADDLP2s $n), 0)>;

// The sum of the two lanes of a vector.
class AddPair<Element e, string name, bit unsigned, bits<5> opcode, SDNode op, Arrangement two>
    : NeonScalar<e, (ins Vector:$n), name#"\t$d, $n."#two.AsmString, unsigned,
                 (op (lane_of $n, e.Size, 0), (lane_of $n, e.Size, 1))> {
  let body = {0b11000, opcode, 0b10};
}
def ADDPd : AddPair<Elements[3], "addp", 0, 0b11011, add, As2d>;
let size<1> = 0 in {
  def FADDPs : AddPair<Elements[2], "faddp", 1, 0b01101, fadd, As2s>;
  def FADDPd : AddPair<Elements[3], "faddp", 1, 0b01101, fadd, As2d>;
}
foreach operation = [reduce_add, Computes<"saddv">, Computes<"uaddv">] in
  def : Pat<(operation (v2i64 Vector:$n)), (FMOVfromD (ADDPd $n))>;
def : Pat<(f32 (fadd (get_lane (v2f32 $n), 0), (get_lane (v2f32 $n), 1))), (FADDPs $n)>;
def : Pat<(f64 (fadd (get_lane (v2f64 $n), 0), (get_lane (v2f64 $n), 1))), (FADDPd $n)>;

// Floats are reduced in pairs, as the instructions that do it at once would.
multiclass InPairs<string name, Instruction pairwise> {
  defvar intrinsic = Computes<name>;
  def : Pat<(f32 (intrinsic (v2f32 $n))), (PART (pairwise $n, $n, As2s), 0)>;
  def : Pat<(f64 (intrinsic (v2f64 $n))), (PART (pairwise $n, $n, As2d), 0)>;
  def : Pat<(f32 (intrinsic (v4f32 $n))),
            (PART (seq (set $two, (pairwise $n, $n, As4s)), (pairwise $two, $two, As2s)), 0)>;
}
defm : InPairs<"faddv", FADDPv>;
defm : InPairs<"fmaxv", FMAXPv>;
defm : InPairs<"fminv", FMINPv>;
defm : InPairs<"fmaxnmv", FMAXNMPv>;
defm : InPairs<"fminnmv", FMINNMPv>;
