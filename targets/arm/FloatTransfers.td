// Moves of several VFP registers at once, and of its control registers.

// Two general registers, and a double or two neighbouring singles.
class TwoWords<Isa isa, Precision f, bit toCore, dag floats, string names, list<dag> pattern = [],
               dag core = (ins GPR:$low, GPR:$high)>
    : Vfp<isa, f, f, !setdagop(!if(toCore, core, floats), outs), !if(toCore, floats, core),
          "vmov$p\t"#!if(toCore, "$low, $high, "#names, names#", $low, $high"), pattern> {
  bits<4> low;
  bits<4> high;
  let Arm = {0b1100010, toCore, high, low, 0b101, f.IsDouble, 0b00, Vm{4}, 1, Vm{3-0}};
  let Also = [HasSingles];
  let Valid = !if(toCore, [(setne $low, $high)], []<dag>) #
              !if(f.IsDouble, []<dag>, [(seteq $next, (add $m, 1))]);
}

def uimm1 : UImm<1>;

// One half of a double.
class Lane<Isa isa, bit toCore, dag results, dag operands, string rest>
    : Vfp<isa, F64, F64, results, !con(operands, (ins uimm1:$half)), "vmov$p.32\t"#rest> {
  bits<4> t;
  bits<1> half;
  let Arm = {0b111000, half, toCore, Vn{3-0}, t, 0b1011, Vn{4}, 0b0010000};
  let Constraints = !if(toCore, "", "$n = $old");
}

let IsRange = true in {
  def single_list : RegisterList<SPR, ", ">;
  def double_list : RegisterList<DPR, ", ">;
}
class ListOf<Precision f> { Operand O = !if(f.IsDouble, double_list, single_list); }

class FloatMultiple<Isa isa, Precision f, dag base, string syntax, bit loads, bit up, bit updates>
    : Vfp<isa, f, f, (outs), !con(base, (ins ListOf<f>.O:$regs)), syntax#"{$regs}"> {
  bits<13> regs;
  bits<8> words = !if(f.IsDouble, {regs{6-0}, 0}, regs{7-0});
  let d = regs{12-8};
  let Arm = {0b110, !eq(up, 0), up, Vd{4}, updates, loads, n{3-0}, Vd{3-0}, 0b101, f.IsDouble,
             words};
  let Also = [HasSingles];
  let mayLoad = loads;
  let mayStore = !not(loads);
  let Sched = !if(loads, WriteLoad, WriteStore);
}

class FloatControl<bits<4> number> : Alternative<(ins), !tolower(!subst("Control", "", NAME))> {
  bits<4> Bits = number;
}
def ControlFPSID : FloatControl<0>;
def ControlFPSCR : FloatControl<1>;
def ControlMVFR1 : FloatControl<6>;
def ControlMVFR0 : FloatControl<7>;
def ControlFPEXC : FloatControl<8>;
def ControlFPINST : FloatControl<9>;
def ControlFPINST2 : FloatControl<10>;
def written_control : OneOf<[ControlFPSID, ControlFPSCR, ControlFPEXC, ControlFPINST,
                             ControlFPINST2]>;
def read_control : OneOf<written_control.Alternatives # [ControlMVFR0, ControlMVFR1]>;

class MoveControl<Isa isa, bit toCore, dag results, dag operands, string syntax>
    : Vfp<isa, F32, F32, results, operands, syntax> {
  bits<4> t;
  bits<4> control;
  let Arm = {0b1110111, toCore, control, t, 0b101000010000};
  let hasSideEffects = true;
}

foreach isa = Isas in {
  def isa.Prefix#"VMOVDRR" : TwoWords<isa, F64, false, (ins DPR:$m), "$m",
                                      [(set $m, (join_words $low, $high))]>;
  def isa.Prefix#"VMOVRRD" : TwoWords<isa, F64, true, (ins DPR:$m), "$m">;
  def isa.Prefix#"VMOVSSRR" : TwoWords<isa, F32, false, (ins SPR:$m, SPR:$next), "$m, $next">;
  def isa.Prefix#"VMOVRRSS" : TwoWords<isa, F32, true, (ins SPR:$m, SPR:$next), "$m, $next">;
  def isa.Prefix#"VMOVtoLane"
      : Lane<isa, false, (outs DPR:$n), (ins DPR:$old, GPR:$t), "$n[$half], $t">;
  def isa.Prefix#"VMOVfromLane" : Lane<isa, true, (outs GPR:$t), (ins DPR:$n), "$t, $n[$half]">;

  foreach f = [F32, F64] in {
    defvar single = !if(f.IsDouble, "", "S");
    let n = 13, Defs = [SP], Uses = [SP] in {
      def isa.Prefix#"VPUSH"#single
          : FloatMultiple<isa, f, (ins), "vpush$p\t", false, false, true>, SpecialCase;
      def isa.Prefix#"VPOP"#single
          : FloatMultiple<isa, f, (ins), "vpop$p\t", true, true, true>, SpecialCase;
    }
    foreach name = ["vldm", "vstm"] in {
      defvar loads = !eq(name, "vldm");
      defvar stem = isa.Prefix#!toupper(name)#f.Suffix;
      defvar base = (ins GPRsp:$n);
      def !cast<string>(stem) : FloatMultiple<isa, f, base, name#"ia$p\t$n, ", loads, true, false>;
      let Constraints = "@update $n" in {
        def stem#"up" : FloatMultiple<isa, f, base, name#"ia$p\t$n!, ", loads, true, true>;
        def stem#"down" : FloatMultiple<isa, f, base, name#"db$p\t$n!, ", loads, false, true>;
      }
    }
  }

  let Uses = [FPSCR] in
    def isa.Prefix#"VMRScontrol" : MoveControl<isa, true, (outs GPR:$t),
                                               (ins read_control:$control), "vmrs$p\t$t, $control">;
  let Defs = [FPSCR] in
    def isa.Prefix#"VMSR" : MoveControl<isa, false, (outs), (ins written_control:$control, GPR:$t),
                                        "vmsr$p\t$control, $t">;
}
