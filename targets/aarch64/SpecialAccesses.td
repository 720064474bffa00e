// Prefetches, and the pairs that only assembly uses.

def LDPSW : PairAccess<(outs GPR64:$d, GPR64:$n), (ins), "ldpsw", 2, 0b010, 1>;

// These say that the data is not worth caching.
foreach scale = 2...4 in {
  def Streamed#scale : PairMode<scale, "[$base, #$offset]", 0b00>;
  def streamed#scale : OneOf<[ModeOf<"Streamed", scale>.A]>;
}
multiclass StreamedPairs<RegisterClass rc, int scale, bits<3> kind> {
  def LDNP#NAME : PairAccess<(outs rc:$d, rc:$n), (ins), "ldnp", scale, kind, 1, "streamed">;
  def STNP#NAME : PairAccess<(outs), (ins rc:$d, rc:$n), "stnp", scale, kind, 0, "streamed">;
}
defm W : StreamedPairs<GPR32, 2, 0b000>;
defm X : StreamedPairs<GPR64, 3, 0b100>;
defm S : StreamedPairs<FPR32, 2, 0b001>;
defm D : StreamedPairs<FPR64, 3, 0b011>;
defm Q : StreamedPairs<FPR128, 4, 0b101>;

// A prefetch names what the data is for, the cache to bring it to, and whether to keep it there.
class Prefetching<bits<2> use, bits<2> level, bit streams> : Alternative<(ins), !tolower(NAME)> {
  bits<5> Bits = {use, level, streams};
}
foreach use = 0...2 in
  foreach level = 0...2 in {
    defvar stem = ["PLD", "PLI", "PST"][use]#"L"#!add(level, 1);
    def stem#"KEEP" : Prefetching<use, level, false>;
    def stem#"STRM" : Prefetching<use, level, true>;
  }
def NumberedPrefetch : Alternative<(ins uimm5:$v), "#$v"> {
  bits<5> v;
  bits<5> Bits = v;
}
def prefetching : OneOf<!listconcat(!instances<Prefetching>(), [NumberedPrefetch])>;

def prefetched3 : OneOf<[Scaled3, InPage3, IndexX3, IndexS3, IndexU3, IndexSX3] # PlainIndices>;
def nearby3 : OneOf<[Unscaled3, Scalable3]>;
let Sched = WriteLoad, hasSideEffects = true in {
  def PRFM : Access<(outs), (ins prefetching:$d), "prfm", 3, 0, 0b10, [], "prefetched">;
  def PRFUM : Access<(outs), (ins prefetching:$d), "prfum", 3, 0, 0b10, [], "nearby">;
}
def : Alias<(ins prefetching:$d, unscaled3:$at), "prfm\t$d, $at", (PRFUM $d, $at)>;
