// How Thumb-1 makes constants and computes, with the instructions of `Narrow.td`.

defvar Zeros = (cttz (u32 $v));

let Predicates = Thumb1 in {
  // Two instructions take less room than a load from a pool, and no more time. As one, they can be
  // repeated in place of a spill.
  def t1MOVi : Pseudo<(outs Low:$d), (ins simm32:$v), [(set $d, $v)]> {
    let Semantics = [(set $d, $v), (set (concat NF, ZF, CF, VF), (undefined))];
    let Sched = WriteALU;
    let Cost = 2;
  }
  def : Unfold<(t1MOVi $d, $v), (seq (tMOVi $d, (not $v)), (tMVN $d, $d))>;
  def : Unfold<(t1MOVi $d, $v), (seq (tMOVi $d, (srl (u32 $v), Zeros)), (tLSLi $d, $d, Zeros))>;
  def : Unfold<(t1MOVi $d, $v), (seq (tMOVi $d, 255), (tADDi8 $d, $d, (sub $v, 255)))>;
  def : Unfold<(t1MOVi $d, $v), (tLDRliteral $d, (Word $v))>;
  def : Pat<(i32 uimm8:$v), (tMOVi $v)>;
  def : Pat<(i32 symbol:$s), (tLDRliteral (Address $s))>;
  def : Pat<(i32 tls_symbol:$s), (tLDRliteral (ThreadOffset $s))>;

  def : Pat<(add Low:$n, Low:$m), (tADDr $n, $m)>;
  def : Pat<(sub Low:$n, Low:$m), (tSUBr $n, $m)>;
  def : Pat<(ineg Low:$m), (tNEG $m)>;
  def : Pat<(mul Low:$n, Low:$m), (tMUL $n, $m)>;

  // The forms for three bits leave their operand as it is.
  let AddedComplexity = 1 in {
    def : Pat<(add Low:$n, uimm3:$v), (tADDi3 $n, $v)>;
    def : Pat<(add Low:$n, imm:$v), (tSUBi3 $n, (ineg $v))>;
  }
  def : Pat<(add Low:$n, uimm8:$v), (tADDi8 $n, $v)>;
  def : Pat<(add Low:$n, imm:$v), (tSUBi8 $n, (ineg $v))>;

  def : Pat<(and Low:$n, Low:$m), (tAND $n, $m)>;
  def : Pat<(or Low:$n, Low:$m), (tORR $n, $m)>;
  def : Pat<(xor Low:$n, Low:$m), (tEOR $n, $m)>;
  def : Pat<(not Low:$m), (tMVN $m)>;
  def : Pat<(and Low:$n, (not Low:$m)), (tBIC $n, $m)>;
  let When = [(setult (not $v), 256)], AddedComplexity = 1 in
    def : Pat<(and Low:$n, imm:$v), (tBIC $n, (not $v))>;

  foreach op = NarrowUnaries in def : Pat<(op.Op Low:$m), (op $m)>;
  foreach op = NarrowConstantShifts in
    def : Pat<(op.Full.Kind.Op Low:$n, amount:$by), (op $n, $by)>;
  foreach op = InPlaceShifts in def : Pat<(op.Full.Kind.Op Low:$n, Low:$by), (op $n, $by)>;
  def : Pat<(rotr Low:$n, (and Low:$by, 31)), (tRORr $n, $by)>;

  // Two shifts take a field out of a word, and need no register for a mask.
  defvar above = (sub 32, (ctpop $mask));
  let When = [IsLowMask, (setgt $mask, 255), (setne $mask, 0xffff)], AddedComplexity = 1 in
    def : Pat<(and Low:$n, imm:$mask), (tLSRi (tLSLi $n, above), above)>;
  let When = [IsLowMask, (setgt $mask, 0), (setne $mask, 255)] in
    def : Pat<(and (srl Low:$n, amount:$by), imm:$mask),
              (tLSRi (tLSLi $n, (sub above, $by)), above)>;
  let When = [IsLowMask, (setgt $mask, 0), (setne $mask, 255)] in
    def : Pat<(shl (and Low:$n, imm:$mask), amount:$by),
              (tLSRi (tLSLi $n, above), (sub above, $by))>;
  let When = [(seteq (ctpop (ineg $v)), 1), (setlt $v, -256)], AddedComplexity = 1 in
    def : Pat<(and Low:$n, imm:$v), (tLSLi (tLSRi $n, Zeros), Zeros)>;

  // Assemblers choose the form for eight bits where both fit.
  def : Shorter<(tADDi3 $d, $d, $v), (tADDi8 $d, $d, $v)>;
  def : Shorter<(tSUBi3 $d, $d, $v), (tSUBi8 $d, $d, $v)>;
}
