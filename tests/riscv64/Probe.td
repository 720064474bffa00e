// How `tdc probe` runs code on Linux.

def : Probe {
  let SetStack = "lui sp, %hi($start); addi sp, sp, %lo($start)";
  let Advance = "addi sp, sp, $size";
  let Call = "jal $to";
  let Return = "ret";
  let Write = "li a0, 1; lui a1, %hi($start); addi a1, a1, %lo($start); li a7, 64; "
              # "lui a2, %hi($size); addi a2, a2, %lo($size); ecall";
  let Exit = "li a0, 0; li a7, 93; ecall";
}

def : Probed<(sub GPR, ZERO, RA, SP), 8, "ld $reg, $offset(sp)", "sd $reg, $offset(sp)">;
let FillsWithOnes = true in
  def : Probed<Floats, 8, "fld $reg, $offset(sp)", "fsd $reg, $offset(sp)">, Requires<[HasD]>;
