// The floating-point unit's state: runs of registers, control registers, and its internal frame.

def float_list : RegisterList<FPR, "/">;
// GNU as takes no mode with `%pc` here.
def restoring : OneOf<AlterableModes # [PostIncrement]>;

// `mode` says whether the run goes upwards, and whether a data register holds its mask.
class FloatMultiple<bit loads, bits<2> mode, Operand which, Operand place>
    : FloatInst<(outs), (ins which:$regs, place:$at),
                !if(loads, "fmovem.x\t$at,$regs", "fmovem.x\t$regs,$at")> {
  bits<8> regs;
  bits<8> Mask;
  bit stores = !not(loads);
  let Inst = {0b1111001000, at, 0b11, stores, mode, 0b000, Mask};
  let Defs = [];
  let mayLoad = loads;
  let mayStore = stores;
}

def FMOVEMload : FloatMultiple<1, 0b10, float_list, restoring> { let Mask = regs{0-7}; }
def FMOVEMstore : FloatMultiple<0, 0b10, float_list, alterable> { let Mask = regs{0-7}; }
def FMOVEMpush : FloatMultiple<0, 0b00, float_list, pushing> { let Mask = regs; }

class DynamicMultiple<bit loads, bits<2> mode, Operand place>
    : FloatMultiple<loads, mode, DR, place> {
  let Mask = {0, regs{2-0}, 0b0000};
  let Defs = !if(loads, FloatRegisters, []<Register>);
  let Uses = !if(loads, []<Register>, FloatRegisters);
}
def FMOVEMloadDynamic : DynamicMultiple<1, 0b11, restoring>;
def FMOVEMstoreDynamic : DynamicMultiple<0, 0b11, alterable>;
def FMOVEMpushDynamic : DynamicMultiple<0, 0b01, pushing>;

class FloatControls<bits<3> mask, list<string> names>
    : Alternative<(ins), !interleave(!foreach(name, names, "%"#name), "/")> {
  bits<3> Bits = mask;
  list<string> Names = names;
}
def FloatModes : FloatControls<0b100, ["fpcr"]>;
def FloatStatus : FloatControls<0b010, ["fpsr"]>;
def FloatAddress : FloatControls<0b001, ["fpiar"]>;
def float_control : OneOf<[FloatModes, FloatStatus, FloatAddress]>;
defvar SeveralControls = [FloatControls<0b110, ["fpcr", "fpsr"]>,
                          FloatControls<0b101, ["fpcr", "fpiar"]>,
                          FloatControls<0b011, ["fpsr", "fpiar"]>,
                          FloatControls<0b111, ["fpcr", "fpsr", "fpiar"]>];
def float_controls : OneOf<SeveralControls>;

class MoveFloatControl<bit stores, dag results, dag operands, string syntax>
    : FloatInst<results, operands, syntax> {
  bits<3> which;
  let Inst = {0b1111001000, at, 0b10, stores, which, 0b0000000000};
  let Defs = !if(stores, []<Register>, [FPSR]);
  let Uses = [FPSR];
  let hasSideEffects = true;
}

let mayLoad = true in {
  def FMOVEtoControl
      : MoveFloatControl<0, (outs), (ins float_control:$which, dataL:$at), "fmove.l\t$at,$which">;
  def FMOVEMtoControl : MoveFloatControl<0, (outs), (ins float_controls:$which, readable:$at),
                                         "fmovem.l\t$at,$which">;
}
let mayStore = true in {
  def FMOVEfromControlm
      : MoveFloatControl<1, (outs), (ins float_control:$which, address:$at), "fmove.l\t$which,$at">;
  def FMOVEMfromControl : MoveFloatControl<1, (outs), (ins float_controls:$which, address:$at),
                                           "fmovem.l\t$which,$at">;
}
def FMOVEfromControl
    : MoveFloatControl<1, (outs DR:$dst), (ins float_control:$which), "fmove.l\t$which,$dst"> {
  let at = {0b00, dst};
}

def saving : OneOf<AlterableModes # [PreDecrement]>;
let Predicates = [HasFPU], hasSideEffects = true, Defs = [FPSR] in {
  let mayStore = true in def FSAVE : WithAddress<(ins saving:$at), "fsave\t$at", 0b1111001100>;
  let mayLoad = true in
    def FRESTORE : WithAddress<(ins popping:$at), "frestore\t$at", 0b1111001101>;
}
