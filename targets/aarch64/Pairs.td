// Loads and stores of two registers, each of which is an access of its own.

class PairMode<Operand registers, Operand offsets, string syntax, bits<2> kind, dag address>
    : Alternative<(ins registers:$base, offsets:$offset), syntax> {
  bits<5> base;
  bits<7> offset;
  bits<14> Bits = {kind, offset, base};
  let StandsFor = address;
}

multiclass PairModes<Operand offsets> {
  def Pair#NAME : PairMode<GPR64sp, offsets, "[$base, #$offset]", 0b10, Displaced>;
  let Semantics = [(set $base, Displaced)] in {
    def PairPost#NAME
        : PairMode<Updated<GPR64sp>, offsets, "[$base], #$offset", 0b01, (node $base)>;
    def PairPre#NAME : PairMode<Updated<GPR64sp>, offsets, "[$base, #$offset]!", 0b11, Displaced>;
  }
  // This one says that the data is not worth caching.
  def Streamed#NAME : PairMode<GPR64sp, offsets, "[$base, #$offset]", 0b00, Displaced>;
}
foreach scale = 2...4 in def pair_offset#scale : SImm<7, scale>;
defm "2" : PairModes<pair_offset2>;
defm "3" : PairModes<pair_offset3>;
defm "4" : PairModes<pair_offset4>;

// The addresses of a pair of registers that have so many bytes each.
class PairAddress<int bytes, PairMode offset, PairMode post, PairMode pre>
    : OneOf<[offset, post, pre]> {
  int Bytes = bytes;
  PairMode Offset = offset;
  PairMode Post = post;
  PairMode Pre = pre;
}
def pair_address2 : PairAddress<4, Pair2, PairPost2, PairPre2>;
def pair_address3 : PairAddress<8, Pair3, PairPost3, PairPre3>;
def pair_address4 : PairAddress<16, Pair4, PairPost4, PairPre4>;
def streamed2 : OneOf<[Streamed2]>;
def streamed3 : OneOf<[Streamed3]>;
def streamed4 : OneOf<[Streamed4]>;

// `kind` is opc:V.
class PairAccess<dag results, dag operands, string name, bits<3> kind, bit loads>
    : A64<results, operands, name#"\t$d, $n, $at"> {
  bits<14> at;
  let Inst = {kind{2-1}, 0b101, kind{0}, 0, at{13-12}, loads, at{11-5}, n, at{4-0}, d};
}

class LoadPair<string name, RegisterClass rc, bits<3> kind, Operand modes, int bytes,
               SDNode op = load>
    : PairAccess<(outs rc:$d, rc:$n), (ins modes:$at), name, kind, 1> {
  let Valid = [(setne $d, $n)];
  let Semantics = [(set $d, (op $at)), (set $n, (op (add $at, bytes)))];
  let Sched = WriteLoad;
}

class StorePair<string name, RegisterClass rc, bits<3> kind, Operand modes, int bytes>
    : PairAccess<(outs), (ins rc:$d, rc:$n, modes:$at), name, kind, 0> {
  let Semantics = [(store $d, $at), (store $n, (add $at, bytes))];
  let Sched = WriteStore;
}

multiclass Pairs<RegisterClass rc, bits<3> kind, PairAddress modes, Operand streamed> {
  def LDP#NAME : LoadPair<"ldp", rc, kind, modes, modes.Bytes>;
  def STP#NAME : StorePair<"stp", rc, kind, modes, modes.Bytes>;
  def LDNP#NAME : LoadPair<"ldnp", rc, kind, streamed, modes.Bytes>;
  def STNP#NAME : StorePair<"stnp", rc, kind, streamed, modes.Bytes>;
}
defm W : Pairs<GPR32, 0b000, pair_address2, streamed2>;
defm X : Pairs<GPR64, 0b100, pair_address3, streamed3>;
defm S : Pairs<FPR32, 0b001, pair_address2, streamed2>;
defm D : Pairs<FPR64, 0b011, pair_address3, streamed3>;
defm Q : Pairs<FPR128, 0b101, pair_address4, streamed4>;
def LDPSW : LoadPair<"ldpsw", GPR64, 0b010, pair_address2, 4, sextloadi32>;

// Pairs are made from neighbouring loads and stores, in either order, after allocation.
multiclass Neighbours<GeneralAccess single, PairAccess pair, PairAddress modes, list<dag> safe> {
  // Either may have a negative offset, and so be unscaled.
  foreach one = [Scaled[single.Scale], Unscaled[single.Scale]] in
    foreach two = [Scaled[single.Scale], Unscaled[single.Scale]] in {
      defvar both = (seq (single $a, (one $base, $first)), (single $b, (two $base, $second)));
      if !or(!eq(one, two), !eq(two, Scaled[single.Scale])) then
        def : Peephole<both, (pair $a, $b, (modes.Offset $base, $first)),
                       safe # [(seteq $second, (add $first, modes.Bytes))]>;
      if !or(!eq(one, two), !eq(one, Scaled[single.Scale])) then
        def : Peephole<both, (pair $b, $a, (modes.Offset $base, $second)),
                       safe # [(seteq $first, (add $second, modes.Bytes))]>;
    }
}

multiclass Pairing<GeneralAccess ldr, GeneralAccess str, LoadPair ldp, StorePair stp,
                   PairAddress modes> {
  defm : Neighbours<ldr, ldp, modes, [(setne $a, $base), (setne $a, $b)]>;
  defm : Neighbours<str, stp, modes, []>;

  // The first saves of a prologue and the last restores of an epilogue.
  def : Peephole<(seq (str $a, (PreIndex SP, $offset)),
                      (str $b, (Scaled[str.Scale] SP, modes.Bytes))),
                 (stp $a, $b, (modes.Pre SP, $offset))>;
  def : Peephole<(seq (ldp $a, $b, (modes.Offset SP, 0)), (ADDriX SP, SP, (Low12 $offset))),
                 (ldp $a, $b, (modes.Post SP, $offset))>;
}
defm : Pairing<LDRW, STRW, LDPW, STPW, pair_address2>;
defm : Pairing<LDRX, STRX, LDPX, STPX, pair_address3>;
defm : Pairing<LDRS, STRS, LDPS, STPS, pair_address2>;
defm : Pairing<LDRD, STRD, LDPD, STPD, pair_address3>;
defm : Pairing<LDRQ, STRQ, LDPQ, STPQ, pair_address4>;
