// SSE's arithmetic on one float, and on each of a vector's.

// Of two zeros, and with a NaN, these give the second operand.
def lesser : Value<(select (setfolt $a, $b), $a, $b)>;
def greater : Value<(select (setfogt $a, $b), $a, $b)>;
class Does<SDNode op> : Value<(op $a, $b)>;

multiclass Arithmetic<int encoding, string name, Value value> {
  foreach p = Precisions in {
    defvar rc = p.Registers;
    defm S#p.Letter : Sse<!or(p.Scalar, encoding), name#p.S, rc, rc, value>;
    def : Pat<(value rc:$x, rc:$y), (!cast<Instruction>(NAME#"S"#p.Letter#"r") $x, $y)>;
    defm P#p.Letter : Packed<!or(p.Packed, encoding), name#p.P, Value<(p.All (value $a, $b))>>;
  }
}
multiclass WithMemory<int encoding, string name, SDNode op> : Arithmetic<encoding, name, Does<op>> {
  foreach p = Precisions in {
    def : Pat<(op p.Registers:$x, (load address:$at)),
              (!cast<Instruction>(NAME#"S"#p.Letter#"m") $x, $at)>;
    def : Pat<(p.All (op $x, $y)), (!cast<Instruction>(NAME#"P"#p.Letter#"r") $x, $y)>;
  }
}
defm ADD : WithMemory<0x58, "add", fadd>;
defm MUL : WithMemory<0x59, "mul", fmul>;
defm SUB : WithMemory<0x5c, "sub", fsub>;
defm DIV : WithMemory<0x5e, "div", fdiv>;
defm MIN : Arithmetic<0x5d, "min", lesser>;
defm MAX : Arithmetic<0x5f, "max", greater>;

// Each comparison gives all ones where it holds. Its immediate is a part of its name.
defvar Relations = [setfoeq, setfolt, setfole, setfuno, setfune, setfuge, setfugt, setford];
defvar RelationNames = ["cmpeq", "cmplt", "cmple", "cmpunord", "cmpneq", "cmpnlt", "cmpnle",
                        "cmpord"];

foreach p = Precisions in {
  defvar rc = p.Registers;
  defm SQRTS#p.Letter : Sse<!or(p.Scalar, 0x51), "sqrt"#p.S, rc, rc, Value<(fsqrt $b)>>;
  defm SQRTP#p.Letter : Sse<!or(p.Packed, 0x51), "sqrt"#p.P, Vector, Vector,
                            Value<(p.All (fsqrt $b))>, false>;
  def : Pat<(fsqrt rc:$x), (OfFloats<"SQRTS", p, "r">.I $x, $x)>;
  def : Pat<(p.All (fsqrt $x)), (OfFloats<"SQRTP", p, "r">.I $x)>;
  foreach name = ["min", "max"] in {
    defvar stem = !toupper(name);
    def : Pat<(Computes<p.Level#"."#name#"."#p.P> Vector:$x, Vector:$y),
              (OfFloats<stem#"P", p, "r">.I $x, $y)>;
    def : Pat<(Computes<p.Level#"."#name#"."#p.S> Vector:$x, Vector:$y),
              (COPY (OfFloats<stem#"S", p, "r">.I $x, $y))>;
  }

  foreach i = 0...7 in {
    defvar holds = Relations[i];
    defvar name = RelationNames[i];
    let imm = i, Immediate = Byte.Immediate in {
      defm !toupper(name)#S#p.Letter : Sse<!or(p.Scalar, 0xc2), name#p.S, rc, rc,
                                           Value<(sext (holds $a, $b))>>;
      defm !toupper(name)#P#p.Letter : Sse<!or(p.Packed, 0xc2), name#p.P, Vector, Vector,
                                           Value<(p.All (holds $a, $b))>>;
    }
    defvar scalar = OfFloats<!toupper(name)#"S", p, "r">.I;
    defvar packed = OfFloats<!toupper(name)#"P", p, "r">.I;
    defvar masks = !if(!eq(p, Single), v4i32, v2i64);
    def : Pat<(masks (holds $x, $y)), (packed $x, $y)>;
    def : Pat<(Computes<p.Level#".cmp."#p.S> Vector:$x, Vector:$y, i), (COPY (scalar $x, $y))>;
    def : Alias<(ins rc:$r, rc:$x), "cmp"#p.S#"\t$$"#i#", $x, $r", (scalar $r, $r, $x)>;
    def : Alias<(ins Vector:$r, Vector:$x), "cmp"#p.P#"\t$$"#i#", $x, $r", (packed $r, $r, $x)>;
    // A choice between two floats needs no branch.
    def : Pat<(select (holds rc:$x, rc:$y), rc:$yes, rc:$no),
              (seq (set $mask, (scalar $x, $y)), (set $kept, (ANDxPSr $yes, $mask)),
                   (set $other, (ANDNxPSr $mask, $no)), (ORxPSr $other, $kept))>;
  }

  // `ucomis` raises an exception only for a signalling NaN.
  foreach kind = ["u", ""] in {
    defvar encoding = !or(p.Packed, !if(!empty(kind), 0x2f, 0x2e));
    defvar syntax = kind#"comi"#p.S#"\t$rm, $reg";
    let Predicates = [HasSSE2], Sched = WriteFloat in {
      let Semantics = [(compare_floats $reg, $rm)] in
      def !toupper(kind)#COMIS#p.Letter#r : Direct<Long, encoding, (outs), (ins rc:$reg, rc:$rm),
                                                   syntax>;
      let Semantics = [(compare_floats $reg, (p.Type (load $rm)))] in
      def !toupper(kind)#COMIS#p.Letter#m : Indirect<Long, encoding, (outs),
                                                     (ins rc:$reg, address:$rm),
                                                     syntax>;
    }
  }
}

// After `compare`, which sets the flags for its two operands.
multiclass FloatTests<RegisterClass rc, Instruction compare> {
  foreach i = 0...7 in {
    defvar op = [setfogt, setfoge, setfult, setfule, setfone, setfueq, setford, setfuno][i];
    defvar holds = [A, AE, B, BE, NE, E, NP, P][i];
    def : OperandPat<(op rc:$x, rc:$y), (seq (compare $x, $y), holds)>;
    defvar swapped = [setfolt, setfole, setfugt, setfuge][!and(i, 3)];
    if !lt(i, 4) then def : OperandPat<(swapped rc:$x, rc:$y), (seq (compare $y, $x), holds)>;
  }
  // Equality takes two flags.
  defvar both = (seq (compare $x, $y), (set $ordered, (SETr NP)), (set $equal, (SETr E)),
                     (TESTBrr $ordered, $equal));
  def : OperandPat<(setfoeq rc:$x, rc:$y), !con(both, (seq NE))>;
  def : OperandPat<(setfune rc:$x, rc:$y), !con(both, (seq E))>;
}
defm : FloatTests<FR32, UCOMISSr>;
defm : FloatTests<FR64, UCOMISDr>;
