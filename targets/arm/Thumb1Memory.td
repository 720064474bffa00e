// The loads and stores of Thumb-1.

// Only a word can be reached from the stack pointer. Which base a place in the frame has is known
// only after allocation, so until then one instruction stands for both encodings.
class WordAddress<RegisterClass bases, Imm range>
    : Alternative<(ins bases:$base, range:$offset), "[$base, #$offset]",
                  [(displace $base, $offset)]>;
def FromStack : WordAddress<Stack, words8>;
def FromLow : WordAddress<Low, UImm<5, 2>>;
def word_address : OneOf<[FromStack, FromLow]>;

let Predicates = Thumb1 in {
  let Sched = WriteLoad in
    def t1LDR : Pseudo<(outs Low:$d), (ins word_address:$at), [(set $d, (load $at))]>;
  let Sched = WriteStore in
    def t1STR : Pseudo<(outs), (ins Low:$d, word_address:$at), [(store $d, $at)]>;
  def : Unfold<(t1LDR $d, (FromStack $n, $v)), (tLDRsp $d, $n, $v)>;
  def : Unfold<(t1LDR $d, (FromLow $n, $v)), (tLDR $d, $n, $v)>;
  def : Unfold<(t1STR $d, (FromStack $n, $v)), (tSTRsp $d, $n, $v)>;
  def : Unfold<(t1STR $d, (FromLow $n, $v)), (tSTR $d, $n, $v)>;
}

// `op` at the address `at`, for which it takes `operands`.
class Accessing<NarrowAccess op, dag at, dag operands>
    : Pat<!if(op.Full.Loads, (i32 (op.Full.Op at)), (op.Full.Op Low:$d, at)),
          !con(!if(op.Full.Loads, (op), (op $d)), operands)> {
  let Predicates = Thumb1;
}

foreach op = [tLDRB, tLDRH, tSTRB, tSTRH] in {
  def : Accessing<op, (node Low:$n), (? $n, 0)>;
  def : Accessing<op, (add Low:$n, imm:$v), (? $n, $v)>;
}
foreach op = OffsetAccesses in
  def : Accessing<op, (add Low:$n, imm:$v), (? (tSUBi3 $n, (ineg $v)), 0)>;
foreach op = IndexedAccesses in def : Accessing<op, (add Low:$n, Low:$m), (? $n, $m)>;
// A signed load always has an index.
foreach op = [tLDRSBr, tLDRSHr] in def : Accessing<op, (node Low:$n), (? $n, 0)>;

// ARMv6-M has barriers, but no exclusive accesses.
multiclass Fenced<AtomicSize size, NarrowAccess get, NarrowAccess put> {
  def : Pat<(i32 (size.Load Low:$at)), (seq (set $value, (get $at, 0)), (t1DMB SY), $value)>;
  def : Pat<(size.Store Low:$value, Low:$at), (seq (t1DMB SY), (put $value, $at, 0), (t1DMB SY))>;
  let Ordering = "release" in
    def : Pat<(size.Store Low:$value, Low:$at), (seq (t1DMB SY), (put $value, $at, 0))>;
}
defm : Fenced<AtomicByte, tLDRB, tSTRB>;
defm : Fenced<AtomicHalf, tLDRH, tSTRH>;
defm : Fenced<AtomicWord, tLDR, tSTR>;
def : Pat<(atomic_fence), (t1DMB SY)>;
