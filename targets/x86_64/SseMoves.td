// Moves of SSE's registers, and logic on all their bits.

def source : Value<(node $b)>;
class StoreFrom<bits<24> encoding, string name, RegisterClass rc, dag value = (node $reg),
                Size size = Long>
    : Indirect<size, encoding, (outs), (ins rc:$reg, address:$rm), name#"\t$reg, $rm"> {
  let Semantics = [(store value, $rm)];
  let Predicates = [HasSSE2];
  let Sched = WriteStore;
}

// Each has an opcode that `loads`, and one that `stores`. Those with an `a` need an aligned
// address.
multiclass Whole<int prefix, int loads, int stores> {
  defm NAME : Sse<!or(prefix, loads), !tolower(NAME), Vector, Vector, source, false>;
  def NAME#"store" : StoreFrom<!or(prefix, stores), !tolower(NAME), Vector>;
}
defm MOVUPS : Whole<0x0f00, 0x10, 0x11>;
defm MOVAPS : Whole<0x0f00, 0x28, 0x29>;
defm MOVUPD : Whole<0x660f00, 0x10, 0x11>;
defm MOVAPD : Whole<0x660f00, 0x28, 0x29>;
defm MOVDQU : Whole<0xf30f00, 0x6f, 0x7f>;
defm MOVDQA : Whole<0x660f00, 0x6f, 0x7f>;
// These pass the cache by.
def MOVNTPS : StoreFrom<0x0f2b, "movntps", Vector>;
def MOVNTPD : StoreFrom<0x660f2b, "movntpd", Vector>;
def MOVNTDQ : StoreFrom<0x660fe7, "movntdq", Vector>;
foreach size = FullSizes in
  def MOVNTI#size.Letter : StoreFrom<0x0fc3, "movnti"#size.Implied, size.Held, (node $reg), size>;

foreach type = [v16i8, f128] in {
  def : Pat<(type (load address:$at)), (COPY (MOVUPSm $at))>;
  def : Pat<(store (type $x), address:$at), (MOVUPSstore $x, $at)>;
}

foreach p = Precisions in {
  defvar rc = p.Registers;
  defvar name = "mov"#p.S#"\t$rm, $reg";
  let Predicates = [HasSSE2] in {
    let Semantics = [(set (sized p.Width, $reg), (sized p.Width, $rm))] in
    def MOVS#p.Letter#r : Direct<Long, !or(p.Scalar, 0x10), (outs Vector:$reg),
                                 (ins Tied<Vector>:$old, Vector:$rm), name>;
    def MOVS#p.Letter#m : Indirect<Long, !or(p.Scalar, 0x10), (outs p.Cleared:$reg),
                                   (ins address:$rm), name, [(set $reg, (load $rm))]>;
  }
  let Pattern = [(store $reg, $rm)] in
  def MOVS#p.Letter#"store" : StoreFrom<!or(p.Scalar, 0x11), "mov"#p.S, rc>;

  // To and from the general registers.
  defvar size = p.Integer;
  defvar move = !if(!eq(size, Long), "movd", "movq");
  let Predicates = [HasSSE2], Sched = WriteFloat in {
    def TOXMM#size.Letter : Direct<size, 0x660f6e, (outs p.Cleared:$reg), (ins size.Held:$rm),
                                   move#"\t$rm, $reg", [(set $reg, (bitconvert $rm))]>;
    def FROMXMM#size.Letter : Direct<size, 0x660f7e, (outs size.Held:$rm), (ins rc:$reg),
                                     move#"\t$reg, $rm", [(set $rm, (bitconvert $reg))]>;
  }
}
def : Alias<(ins GR64:$r, FR64:$x), "movd\t$r, $x", (TOXMMQ $x, $r)>;
def : Alias<(ins GR64:$r, FR64:$x), "movd\t$x, $r", (FROMXMMQ $r, $x)>;
let Predicates = [HasSSE2], Semantics = [(set $reg, (load $rm))] in
def MOVDload : Indirect<Long, 0x660f6e, (outs Cleared32:$reg), (ins address:$rm),
                        "movd\t$rm, $reg">;
def MOVDstore : StoreFrom<0x660f7e, "movd", FR32>;
defm MOVQx : Sse<0xf30f7e, "movq", Cleared64, FR64, source, false>;
def MOVQstore : StoreFrom<0x660fd6, "movq", FR64>;
def : Pat<(v8i8 (load address:$at)), (COPY (MOVQxm $at))>;
def : Pat<(store (v8i8 $x), address:$at), (MOVQstore $x, $at)>;

// One half of a register, from and to memory.
foreach p = Precisions in
  foreach half = [0, 1] in {
    defvar name = "mov"#!if(half, "h", "l")#p.P;
    defvar encoding = !or(p.Packed, 0x12, !mul(half, 4));
    let Predicates = [HasSSE2], Semantics = [(set (lane_of $reg, 64, half), (load $rm))] in
    def !toupper(name) : Indirect<Long, encoding, (outs Vector:$reg),
                                  (ins Tied<Vector>:$old, address:$rm), name#"\t$rm, $reg">;
    def !toupper(name)#"store" : StoreFrom<!add(encoding, 1), name, Vector,
                                           (lane_of $reg, 64, half)>;
  }

// The three sets do the same. Those of floats are a byte shorter.
multiclass Bitwise<string name, int ofFloats, int ofIntegers, Value value> {
  defm PS : Packed<!or(0x0f00, ofFloats), name#"ps", value>;
  defm PD : Sse<!or(0x660f00, ofFloats), name#"pd", Vector, Vector, value>;
  defm P : Selects<!or(0x660f00, ofIntegers), "p"#name, value>;
}
defm ANDx : Bitwise<"and", 0x54, 0xdb, Lanewise<v2i64, and>>;
defm ANDNx : Bitwise<"andn", 0x55, 0xdf, Value<(v2i64 (and (not $a), $b))>>;
defm ORx : Bitwise<"or", 0x56, 0xeb, Lanewise<v2i64, or>>;
defm XORx : Bitwise<"xor", 0x57, 0xef, Lanewise<v2i64, xor>>;

let Predicates = [HasSSE2] in {
  def ZEROS : Idiom<Long, 0x0f57, Vector, "xorps", [(set $reg, 0)]>;
  def ONES : Idiom<Long, 0x660f76, Vector, "pcmpeqd", [(set $reg, -1)]>;
}
foreach type = [v8i8, v16i8] in {
  def : Pat<(type 0), (ZEROS)>;
  def : Pat<(type -1), (ONES)>;
}
class FloatZero<ValueType type> : TabulatedImm<0, (node $field)> { let FloatType = type; }
foreach p = Precisions in def : Pat<(p.Type FloatZero<p.Type>:$zero), (COPY (ZEROS))>;
