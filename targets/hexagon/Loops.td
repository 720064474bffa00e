// Hardware loops. `loop0` notes where one starts and how often it runs, and the packet that is
// marked `:endloop0` goes back there. Only people write `loop1`, for a loop around that.

def CloseStart : Alternative<(ins BranchTarget<7, 2>:$v), "$v"> {
  bits<7> v;
  bits<7> Bits = v;
  let StandsFor = (node $v);
  let Relocation = R_HEX_B7_PCREL;
}
def anywhere : BranchTarget<32>;
def FarStart : Long<anywhere, "##$v"> {
  let Pattern = [];
  let StandsFor = (node $v);
  let PrefixRelocation = R_HEX_B32_PCREL_X;
  let Relocation = R_HEX_B7_PCREL_X;
}
def : Alias<(ins anywhere:$v), "$v", (FarStart $v)>;
def loop_start : OneOf<[CloseStart, FarStart]>;

multiclass StartsLoop<bit level, Register start, Register counter> {
  defvar notes = [(set start, (and $to, -4)), (set counter, $count)];
  defvar name = !tolower(NAME);
  let Sched = WriteControl, isSelected = false in {
    def r : Word<(outs), (ins loop_start:$to, GPR:$count), name#"($to,$count)", notes> {
      bits<7> to;
      bits<5> count;
      let Upper = {0b0110000000, level, count};
      let Lower = {0, to{6-2}, 0b000, to{1-0}, 0b000};
    }
    def i : Word<(outs), (ins loop_start:$to, UImm<10>:$count), name#"($to,#$count)", notes> {
      bits<7> to;
      bits<10> count;
      let Upper = {0b0110100100, level, count{9-5}};
      let Lower = {0, to{6-2}, count{4-2}, to{1-0}, 0, count{1-0}};
    }
  }
}
defm LOOP0 : StartsLoop<0, SA0, LC0>;
defm LOOP1 : StartsLoop<1, SA1, LC1>;

def repeats : PatFrag<(ops node:$start, node:$counter),
                      (when (setugt $counter, 1),
                            (set $counter, (sub $counter, 1)), (set pc, $start))>;

class EndsLoop<list<string> spellings, list<int> words, list<dag> semantics>
    : PacketSuffix<spellings, words, NOP> {
  let Semantics = semantics;
  let Sched = WriteLoopEnd;
  let isBranch = true;
  let isSelected = false;
}
def ENDLOOP0 : EndsLoop<[":endloop0"], [0], [(repeats SA0, LC0)]>;
def ENDLOOP1 : EndsLoop<[":endloop1"], [1], [(repeats SA1, LC1)]>;
def ENDLOOP01 : EndsLoop<[":endloop01", ":endloop0:endloop1", ":endloop1:endloop0"], [0, 1],
                         [(repeats SA0, LC0), (when (setule LC0, 1), (repeats SA1, LC1))]>;

def : HardwareLoop<[LOOP0i, LOOP0r], ENDLOOP0>;

// Their registers can be saved and put back.
foreach reg = [SA0, LC0, SA1, LC1] in {
  defvar number = !cast<bits<5>>(reg.HWEncoding);
  let Sched = WriteControl, isSelected = false in {
    let s = number, t = 0 in
      def TFRfrom#reg : Regular<0b01101010000, 0, (outs GPR:$d), (ins), "$d = "#reg.AsmName,
                                [(set $d, reg)]>;
    let d = number, t = 0 in
      def TFRto#reg : Regular<0b01100010001, 0, (outs), (ins GPR:$s), reg.AsmName#" = $s",
                              [(set reg, $s)]>;
  }
}
