// Between the lanes of vectors and scalars. Only lanes of 16 bits have instructions for all of it.

let Immediate = Byte.Immediate, Predicates = [HasSSE2], Sched = WriteFloat in {
  defvar chosen = (and $imm, 7);
  let Semantics = [(set $reg, (zext (lane_of $rm, 16, chosen)))] in
  def PEXTRW : Direct<Long, 0x660fc5, (outs GR32:$reg), (ins Vector:$rm, count:$imm),
                      "pextrw\t$$$imm, $rm, $reg">;
  let Semantics = [(set (lane_of $reg, 16, chosen), (i16 $rm))] in
  def PINSRWr : Direct<Long, 0x660fc4, (outs Vector:$reg),
                       (ins Tied<Vector>:$old, GR32:$rm, count:$imm), "pinsrw\t$$$imm, $rm, $reg">;
  let Semantics = [(set (lane_of $reg, 16, chosen), (load $rm))] in
  def PINSRWm : Indirect<Long, 0x660fc4, (outs Vector:$reg),
                         (ins Tied<Vector>:$old, address:$rm, count:$imm),
                         "pinsrw\t$$$imm, $rm, $reg">;
}

foreach type = [v8i8, v16i8] in {
  defvar index = UImm<!if(!eq(type, v8i8), 3, 4)>;
  defvar word = (PEXTRW $v, (srl $i, 1));
  defvar isOdd = (and $i, 1);
  let When = [(seteq isOdd, 0)] in {
    def : Pat<(i32 (get_lane (type $v), index:$i)), (MOVZBLr word)>;
    def : Pat<(type (set_lane $v, GR32:$x, index:$i)),
              (PINSRWr $v, (ORLrr (ANDLir word, (NumberL 0xff00)), (MOVZBLr $x)), (srl $i, 1))>;
  }
  let When = [isOdd] in {
    def : Pat<(i32 (get_lane (type $v), index:$i)), (SHRLir word, 8)>;
    def : Pat<(type (set_lane $v, GR32:$x, index:$i)),
              (PINSRWr $v, (ORLrr (MOVZBLr word), (SHLLir $x, 8)), (srl $i, 1))>;
  }
  def : Pat<(type (splat GR32:$x)),
            (PSHUFDr (TOXMML (IMULLir (NumberL 0x01010101), (MOVZBLr $x))), 0)>;
}

foreach type = [v4i16, v8i16] in {
  defvar index = UImm<!if(!eq(type, v4i16), 2, 3)>;
  def : Pat<(i32 (get_lane (type $v), index:$i)), (PEXTRW $v, $i)>;
  def : Pat<(type (set_lane $v, GR32:$x, index:$i)), (PINSRWr $v, $x, $i)>;
  def : Pat<(type (set_lane $v, (zextloadi16 address:$at), index:$i)), (PINSRWm $v, $at, $i)>;
  def : Pat<(type (splat GR32:$x)), (PSHUFDr (PSHUFLWr (TOXMML $x), 0), 0)>;
}

// `from` is a scalar, and `$x` puts it in the first lane of a register. `back` is the reverse.
multiclass WideLanes<ValueType type, ValueType scalar, dag from, dag x, PatFrag back> {
  defvar count = !cast<VectorType>(type).Lanes;
  defvar isLong = !eq(scalar.Size, 64);
  def : Pat<(type (set_lane undef, from, 0)), (COPY x)>;
  def : Pat<(type (splat from)), (PSHUFDr x, !if(isLong, 0x44, 0))>;
  def : Pat<(scalar (get_lane (type Vector:$v), 0)), (COPY (back $v))>;
  foreach i = !range(1, count) in
    def : Pat<(scalar (get_lane (type $v), i)), (COPY (back (PSHUFDr $v, !if(isLong, 0xee, i))))>;
  def : Pat<(type (set_lane $v, from, 0)), !if(isLong, (MOVSDr $v, x), (MOVSSr $v, x))>;
  // The new lane is first put beside the old one that shares its half.
  foreach i = !range(1, count) in
    def : Pat<(type (set_lane $v, from, i)),
              !cond(isLong: (PUNPCKLQDQr $v, x),
                    !eq(count, 2): (PUNPCKLDQr $v, x),
                    !eq(i, 1): (SHUFPSr (MOVLHPS x, $v), $v, 0xe2),
                    !eq(i, 2): (SHUFPSr $v, (SHUFPSr x, $v, 0x30), 0x84),
                    true: (SHUFPSr $v, (SHUFPSr x, $v, 0x20), 0x24))>;
}
def as_it_is : PatFrag<(ops node:$x), (COPY $x)>;
foreach type = [v2i32, v4i32] in
  defm : WideLanes<type, i32, (i32 GR32:$x), (TOXMML $x), PatFrag<(ops node:$x), (FROMXMML $x)>>;
foreach type = [v1i64, v2i64] in
  defm : WideLanes<type, i64, (i64 GR64:$x), (TOXMMQ $x), PatFrag<(ops node:$x), (FROMXMMQ $x)>>;
let Predicates = [HasSSE2] in {
  foreach type = [v2f32, v4f32] in defm : WideLanes<type, f32, (f32 FR32:$x), (COPY $x), as_it_is>;
  foreach type = [v1f64, v2f64] in defm : WideLanes<type, f64, (f64 FR64:$x), (COPY $x), as_it_is>;
}
foreach type = [v2i32, v4i32] in
  def : Pat<(type (set_lane undef, (i32 (load address:$at)), 0)), (COPY (MOVDload $at))>;
