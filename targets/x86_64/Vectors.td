// SSE2's arithmetic on vectors of integers.

// `codes` are the last bytes of the opcodes for lanes of 8, 16, 32 and 64 bits, or else 0.
defvar IntegerLanes = [v16i8, v8i16, v4i32, v2i64];
defvar LaneLetters = ["b", "w", "d", "q"];
multiclass EachSize<string name, list<int> codes, SDNode op> {
  foreach i = !range(codes) in
    if codes[i] then
      defm !toupper(LaneLetters[i]) : Selects<!or(0x660f00, codes[i]),
                                              !strconcat(name, LaneLetters[i]),
                                              Lanewise<IntegerLanes[i], op>>;
}
defm PADD : EachSize<"padd", [0xfc, 0xfd, 0xfe, 0xd4], add>;
defm PSUB : EachSize<"psub", [0xf8, 0xf9, 0xfa, 0xfb], sub>;
defm PADDS : EachSize<"padds", [0xec, 0xed], saddsat>;
defm PADDUS : EachSize<"paddus", [0xdc, 0xdd], uaddsat>;
defm PSUBS : EachSize<"psubs", [0xe8, 0xe9], ssubsat>;
defm PSUBUS : EachSize<"psubus", [0xd8, 0xd9], usubsat>;
defm PCMPEQ : EachSize<"pcmpeq", [0x74, 0x75, 0x76], seteq>;
defm PCMPGT : EachSize<"pcmpgt", [0x64, 0x65, 0x66], setgt>;
defm PMINU : EachSize<"pminu", [0xda], umin>;
defm PMAXU : EachSize<"pmaxu", [0xde], umax>;
defm PMINS : EachSize<"pmins", [0, 0xea], smin>;
defm PMAXS : EachSize<"pmaxs", [0, 0xee], smax>;
defm PMULL : EachSize<"pmull", [0, 0xd5], mul>;
defm PMULH : EachSize<"pmulh", [0, 0xe5], mulhs>;
defm PMULHU : EachSize<"pmulhu", [0, 0xe4], mulhu>;
def : Pat<(Computes<"sse2.pmulh.w"> Vector:$x, Vector:$y), (PMULHWr $x, $y)>;
def : Pat<(Computes<"sse2.pmulhu.w"> Vector:$x, Vector:$y), (PMULHUWr $x, $y)>;

// The mean, rounded up.
foreach i = 0...1 in {
  defvar letter = LaneLetters[i];
  defvar mean = Value<(IntegerLanes[i] (sub (or $a, $b), (srl (xor $a, $b), 1)))>;
  defm PAVG#!toupper(letter) : Selects<!add(0x660fe0, !mul(i, 3)), "pavg"#letter, mean>;
  def : Pat<(Computes<"sse2.pavg."#letter> Vector:$x, Vector:$y),
            (!cast<Instruction>("PAVG"#!toupper(letter)#"r") $x, $y)>;
}

defm PMULUDQ : Selects<0x660ff4, "pmuludq",
                       Value<(v2i64 (mul (and $a, 0xffffffff), (and $b, 0xffffffff)))>>;
def low_word_of : PatFrag<(ops node:$x), (sra (shl $x, 16), 16)>;
defm PMADDWD : Offered<0x660ff5, "pmaddwd",
                       Value<(v4i32 (add (mul (low_word_of $a), (low_word_of $b)),
                                         (mul (sra $a, 16), (sra $b, 16))))>, "sse2.pmadd.wd">;
// For each half, the sum of the distances between its eight bytes.
def byte_distance : PatFrag<(ops node:$x, node:$y, node:$at),
    (sub (umax (and (srl $x, $at), 255), (and (srl $y, $at), 255)),
         (umin (and (srl $x, $at), 255), (and (srl $y, $at), 255)))>;
defvar Distances = !foldl((byte_distance $a, $b, 0), !range(8, 64, 8), all, at,
                          (add all, (byte_distance $a, $b, at)));
defm PSADBW : Offered<0x660ff6, "psadbw", Value<(v2i64 Distances)>, "sse2.psad.bw">;

// All lanes move by one amount: a constant, or the lower half of a register.
multiclass VectorShift<string name, int number, int encoding, SDNode op, list<int> sizes> {
  foreach i = sizes in {
    defvar type = IntegerLanes[i];
    defvar letter = LaneLetters[i];
    let reg = number, Immediate = Byte.Immediate, Predicates = [HasSSE2],
        Semantics = [(set $rm, (type (op $old, $imm)))] in
    def !toupper(letter)#"i" : Direct<Long, !add(0x660f70, i), (outs Vector:$rm),
                                      (ins Tied<Vector>:$old, count:$imm),
                                      name#letter#"\t$$$imm, $rm">;
    defm !toupper(letter) : Sse<!add(encoding, i), name#letter, Vector, FR128,
                                Value<(type (op $a, (splat (umin (i64 $b), 64))))>>;

    defvar byConstant = !cast<Instruction>(NAME#!toupper(letter)#"i");
    defvar byRegister = !cast<Instruction>(NAME#!toupper(letter)#"r");
    def : Pat<(type (op $x, UImm<!add(i, 3)>:$n)), (byConstant $x, $n)>;
    defvar n = !if(!eq(i, 3), (TOXMMQ $n), !if(!eq(i, 2), (TOXMML $n), (TOXMML (MOVZWLr $n))));
    def : Pat<(type (op $x, (splat !if(!eq(i, 3), (i64 GR64:$n), (i32 GR32:$n))))),
              (byRegister $x, n)>;
    def : Pat<(Computes<"sse2."#name#"."#letter> Vector:$x, Vector:$n), (byRegister $x, $n)>;
    defvar withNumber = Computes<"sse2."#name#"i."#letter>;
    def : Pat<(withNumber Vector:$x, uimm8:$n), (byConstant $x, $n)>;
    def : Pat<(withNumber Vector:$x, GR32:$n), (byRegister $x, (TOXMML $n))>;
  }
}
defm PSRL : VectorShift<"psrl", 2, 0x660fd0, srl, [1, 2, 3]>;
defm PSRA : VectorShift<"psra", 4, 0x660fe0, sra, [1, 2]>;
defm PSLL : VectorShift<"psll", 6, 0x660ff0, shl, [1, 2, 3]>;
def : Pat<(v16i8 (shl $x, 1)), (PADDBr $x, $x)>;
def : Pat<(v16i8 (sra $x, 7)), (PCMPGTBr (ZEROS), $x)>;

// The sign of a float is changed by logic, with a mask that is made of ones.
multiclass Signs<ValueType type, dag x, Instruction left, Instruction right, int width> {
  def : Pat<(type (fneg x)), (COPY (XORxPSr $x, (left (ONES), !sub(width, 1))))>;
  def : Pat<(type (fabs x)), (COPY (ANDxPSr $x, (right (ONES), 1)))>;
}
defm : Signs<f32, (f32 FR32:$x), PSLLDi, PSRLDi, 32>;
defm : Signs<f64, (f64 FR64:$x), PSLLQi, PSRLQi, 64>;
defm : Signs<v4f32, (node $x), PSLLDi, PSRLDi, 32>;
defm : Signs<v2f64, (node $x), PSLLQi, PSRLQi, 64>;

// The top bit of each lane.
class TopBits<bits<24> encoding, string name, int width>
    : Direct<Long, encoding, (outs GR32:$reg), (ins Vector:$rm), name#"\t$rm, $reg"> {
  let Semantics = [(set $reg, (zext (lanes !div(128, width), 1, $i,
                                           (is_negative (lane_of $rm, width, $i)))))];
  let Predicates = [HasSSE2];
}
def PMOVMSKB : TopBits<0x660fd7, "pmovmskb", 8>;
def MOVMSKPS : TopBits<0x0f50, "movmskps", 32>;
def MOVMSKPD : TopBits<0x660f50, "movmskpd", 64>;
def : Pat<(Computes<"sse2.pmovmskb.128"> Vector:$x), (PMOVMSKB $x)>;
def : Pat<(Computes<"sse.movmsk.ps"> Vector:$x), (MOVMSKPS $x)>;
def : Pat<(Computes<"sse2.movmsk.pd"> Vector:$x), (MOVMSKPD $x)>;
