// SSE2's shuffles, which the compiler finds from their semantics, and what takes them to do.

// Lane `$i` of the result is `value`.
class Shuffled<int width, dag value> : Value<(lanes !div(128, width), width, $i, value)>;
class LaneIn<int width> : PatFrag<(ops node:$x, node:$n), (lane_of (i128 $x), width, $n)>;

// The lanes of one half of each operand, in turn.
class InTurn<int width, int half>
    : Shuffled<width, (LaneIn<width> (select (and $i, 1), $b, $a),
                                     (add (srl $i, 1), !mul(half, !div(64, width))))>;
foreach half = [0, 1] in {
  defvar name = "unpck"#!if(half, "h", "l");
  foreach i = 0...3 in {
    defvar sizes = ["bw", "wd", "dq", "qdq"][i];
    defvar own = "p"#name#sizes;
    defvar encoding = !if(!eq(i, 3), !add(0x6c, half), !add(0x60, i, !mul(half, 8)));
    defm !toupper(own) : Sse<!or(0x660f00, encoding), own, Vector, Vector,
                             InTurn<!shl(8, i), half>>;
  }
  foreach p = Precisions in
    defm !toupper(name#p.P) : Sse<!or(p.Packed, !add(0x14, half)), name#p.P, Vector, Vector,
                                  InTurn<p.Width, half>>;
}
let Predicates = [HasSSE2] in
foreach half = [0, 1] in {
  defvar name = !if(half, "movlhps", "movhlps");
  let Semantics = [(set (lane_of $reg, 64, half), (lane_of $rm, 64, !sub(1, half)))] in
  def !toupper(name) : Direct<Long, !if(half, 0x0f16, 0x0f12), (outs Vector:$reg),
                              (ins Tied<Vector>:$old, Vector:$rm), name#"\t$rm, $reg">;
}

// The immediate has the number of a lane for each lane of the result.
defvar Picks = (ins count:$imm);
defvar Picked = (and (srl $imm, (mul (and $i, 3), 2)), 3);
defm PSHUFD : Sse<0x660f70, "pshufd", Vector, Vector, Shuffled<32, (LaneIn<32> $b, Picked)>, false,
                  Picks>;
class InHalf<int half>
    : Shuffled<16, (LaneIn<16> $b, (select (seteq (srl $i, 2), half), (add Picked, !mul(half, 4)),
                                           $i))>;
defm PSHUFLW : Sse<0xf20f70, "pshuflw", Vector, Vector, InHalf<0>, false, Picks>;
defm PSHUFHW : Sse<0xf30f70, "pshufhw", Vector, Vector, InHalf<1>, false, Picks>;
defm SHUFPS : Sse<0x0fc6, "shufps", Vector, Vector,
                  Shuffled<32, (LaneIn<32> (select (and $i, 2), $b, $a), Picked)>, true, Picks>;
defm SHUFPD : Sse<0x660fc6, "shufpd", Vector, Vector,
                  Shuffled<64, (LaneIn<64> (select $i, $b, $a), (and (srl $imm, $i), 1))>, true,
                  Picks>;

// The whole register, by bytes.
class ByteShift<string name, int number, SDNode op>
    : Direct<Long, 0x660f73, (outs Vector:$rm), (ins Tied<Vector>:$old, count:$imm),
             name#"\t$$$imm, $rm"> {
  let reg = number;
  let Immediate = Byte.Immediate;
  let Predicates = [HasSSE2];
  let Semantics = [(set $rm, (op $old, (mul $imm, 8)))];
}
def PSRLDQ : ByteShift<"psrldq", 3, srl>;
def PSLLDQ : ByteShift<"pslldq", 7, shl>;

// The lanes of both operands, each brought within the range of a lane half as wide.
class Packing<int width, int least, int greatest>
    : Shuffled<width, (trunc (smin (smax (LaneIn<!mul(width, 2)>
                                             (select (setult $i, !div(64, width)), $a, $b),
                                             (and $i, !sub(!div(64, width), 1))), least),
                                   greatest))>;
defm PACKSSWB : Offered<0x660f63, "packsswb", Packing<8, -128, 127>, "sse2.packsswb.128">;
defm PACKUSWB : Offered<0x660f67, "packuswb", Packing<8, 0, 255>, "sse2.packuswb.128">;
defm PACKSSDW : Offered<0x660f6b, "packssdw", Packing<16, -32768, 32767>, "sse2.packssdw.128">;

let Predicates = [HasSSE2] in {
  def : Pat<(v8i8 (low_lanes $x)), (COPY $x)>;
  def : Pat<(v16i8 (join_lanes $x, undef)), (COPY $x)>;
}
def : Pat<(v8i8 (high_lanes $x)), (PSHUFDr $x, 0xee)>;
def : Pat<(v16i8 (join_lanes $x, $y)), (PUNPCKLQDQr $x, $y)>;

// Widening. Each lane takes turns with what belongs above it.
multiclass Widen<ValueType type, Instruction low, Instruction high, Instruction greater> {
  def : Pat<(type (zext $x)), (low $x, (ZEROS))>;
  def : Pat<(type (zext (high_lanes $x))), (high $x, (ZEROS))>;
  def : Pat<(type (sext $x)), (low $x, (greater (ZEROS), $x))>;
  def : Pat<(type (sext (high_lanes $x))), (high $x, (greater (ZEROS), $x))>;
}
defm : Widen<v8i16, PUNPCKLBWr, PUNPCKHBWr, PCMPGTBr>;
defm : Widen<v4i32, PUNPCKLWDr, PUNPCKHWDr, PCMPGTWr>;
defm : Widen<v2i64, PUNPCKLDQr, PUNPCKHDQr, PCMPGTDr>;

// Narrowing. `fit` leaves a lane that `pack` need not change.
def fit_byte : PatFrag<(ops node:$x), (ANDxPr $x, (PSRLWi (ONES), 8))>;
def fit_word : PatFrag<(ops node:$x), (PSRADi (PSLLDi $x, 16), 16)>;
multiclass Narrow<ValueType half, ValueType whole, Instruction pack, PatFrag fit> {
  def : Pat<(half (trunc $x)), (seq (set $t, (fit $x)), (pack $t, $t))>;
  def : Pat<(whole (join_lanes (trunc $x), (trunc $y))), (pack (fit $x), (fit $y))>;
}
defm : Narrow<v8i8, v16i8, PACKUSWBr, fit_byte>;
defm : Narrow<v4i16, v8i16, PACKSSDWr, fit_word>;
def : Pat<(v2i32 (trunc $x)), (PSHUFDr $x, 0x08)>;

// Wide lanes, from the products of their halves and the equality of both.
def odd_lanes : PatFrag<(ops node:$x), (PSHUFDr $x, 0xf5)>;
def : Pat<(v4i32 (mul $x, $y)),
          (PUNPCKLDQr (PSHUFDr (PMULUDQr $x, $y), 0x08),
                      (PSHUFDr (PMULUDQr (odd_lanes $x), (odd_lanes $y)), 0x08))>;
def : Pat<(v4i32 (mulhu $x, $y)),
          (PUNPCKLDQr (PSHUFDr (PMULUDQr $x, $y), 0x0d),
                      (PSHUFDr (PMULUDQr (odd_lanes $x), (odd_lanes $y)), 0x0d))>;
def : Pat<(v2i64 (mul $x, $y)),
          (PADDQr (PSLLQi (PADDQr (PMULUDQr (odd_lanes $x), $y), (PMULUDQr (odd_lanes $y), $x)),
                          32),
                  (PMULUDQr $x, $y))>;
def : Pat<(v2i64 (seteq $x, $y)),
          (seq (set $halves, (PCMPEQDr $x, $y)), (set $swapped, (PSHUFDr $halves, 0xb1)),
               (ANDxPr $swapped, $halves))>;
