// How `tdc probe` runs code on Linux.

def : Probe {
  let SetStack = "sp = ##$start";
  let Advance = "sp = add(sp, #$size)";
  let Call = "call $to";
  let Return = "jumpr lr";
  let Write = "r0 = #1; r1 = ##$start; r2 = ##$size; r6 = #64; trap0(#1)";
  let Exit = "r0 = #0; r6 = #93; trap0(#1)";
}

// The word is `ugp = r0`, which the description does not have.
def : Probed<(add UGP), 4, "r0 = memw(sp+#$offset); .long 0x6220c00a",
             "r0 = ugp; memw(sp+#$offset) = r0">;
def : Probed<(add SA0, LC0, SA1, LC1), 4, "r0 = memw(sp+#$offset); $reg = r0",
             "r0 = $reg; memw(sp+#$offset) = r0">;
let Mask = 255 in
  def : Probed<(add PR), 4, "r0 = memw(sp+#$offset); $reg = r0",
               "r0 = $reg; memw(sp+#$offset) = r0">;
def : Probed<(sub GPR, R29, R31), 4, "$reg = memw(sp+#$offset)", "memw(sp+#$offset) = $reg">;
