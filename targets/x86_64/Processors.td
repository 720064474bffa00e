// Features, processors and the schedule model. The timings are approximate.

// Without these, floats are library calls on general registers.
def HasX87 : Feature<"x87">;
def HasSSE : Feature<"sse">;
def HasSSE2 : Feature<"sse2", [HasSSE]>;
// None of its instructions is described, but it changes how wide vectors are passed.
def HasAVX : Feature<"avx">;

def WriteALU : SchedWrite;
def WriteMul : SchedWrite;
def WriteDiv : SchedWrite;
def WriteLoad : SchedWrite;
def WriteStore : SchedWrite;
def WriteFloat : SchedWrite;
def WriteFloatDiv : SchedWrite;

def OutOfOrderModel : SchedMachineModel { let IssueWidth = 4; }
def IntegerUnits : ProcResource<4>;
def MemoryUnits : ProcResource<2>;
def FloatUnits : ProcResource<2>;
let SchedModel = OutOfOrderModel in {
  def : WriteRes<WriteALU, [IntegerUnits], 1>;
  def : WriteRes<WriteMul, [IntegerUnits], 3>;
  def : WriteRes<WriteDiv, [IntegerUnits], 20, 6>;
  def : WriteRes<WriteLoad, [MemoryUnits], 4>;
  def : WriteRes<WriteStore, [MemoryUnits], 1>;
  def : WriteRes<WriteFloat, [FloatUnits], 4>;
  def : WriteRes<WriteFloatDiv, [FloatUnits], 14, 4>;
}

// Code for the first level runs on all later ones.
let Alignment = 1 in
def : Processor<["x86-64", "generic", "x86-64-v2", "x86-64-v3", "x86-64-v4"], OutOfOrderModel,
                [HasX87, HasSSE2]>;
