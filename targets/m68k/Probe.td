// How `tdc probe` runs code on Linux. Moves change the flags, so those are loaded last.

def : Probe {
  let SetStack = "lea $start,%sp";
  let Advance = "lea $size(%sp),%sp";
  let Call = "jsr $to";
  let Return = "rts";
  let Write = "moveq #4,%d0; moveq #1,%d1; move.l #$start,%d2; move.l #$size,%d3; trap #0";
  let Exit = "moveq #1,%d0; moveq #0,%d1; trap #0";
  // QEMU lacks `cmp2` and packed decimals.
  let Skipped = !listconcat([CMP2B, CMP2W, CMP2L, FromPacked],
                            [InTable, ThroughMemory, PreIndexed, PostIndexed], ProgramModes);
  let Harmless = [FMOVEtoControl, FMOVEfromControl, FMOVEfromControlm, FloatStatus];
}

let Predicates = [HasFPU] in {
  let HoldsDoubles = true in
    def : Probed<(add FPR), 8, "fmove.d $offset(%sp),$reg", "fmove.d $reg,$offset(%sp)">;
  let Mask = 0x0f000000 in
    def : Probed<(add FPSR), 4, "fmove.l $offset(%sp),$reg", "fmove.l $reg,$offset(%sp)">;
}
def : Probed<(sub Listed, SP), 4, "move.l $offset(%sp),$reg", "move.l $reg,$offset(%sp)">;
let Mask = 31 in def : Probed<(add CCR), 2, "move.w $offset(%sp),$reg", "move.w $reg,$offset(%sp)">;
