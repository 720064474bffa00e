// Packets, and the schedule model. The timings are approximate.

// Four words, extenders included.
def : Packets<16, "{", "}"> {
  let EndMask = 0xc000;
  let Continued = 0x4000;
  let Marked = 0x8000;
}
foreach n = 0...3 in def Slot#n : Slot;

def WriteALU : SchedWrite<[Slot0, Slot1, Slot2, Slot3]>;
foreach kind = ["Complex", "Mul", "Float", "Jump"] in def "Write"#kind : SchedWrite<[Slot2, Slot3]>;
def WriteIndirect : SchedWrite<[Slot2]>;
foreach kind = ["Control", "LoopEnd"] in def "Write"#kind : SchedWrite<[Slot3]>;
foreach kind = ["Load", "Store"] in def "Write"#kind : SchedWrite<[Slot0, Slot1]>;
foreach kind = ["NewStore", "NewJump", "Memop", "Enter", "Leave", "System"] in
  def "Write"#kind : SchedWrite<[Slot0]>;

// It has slot 0 as well, since nothing can follow it.
def WriteDuplex : SchedWrite<[Slot1]>;

defvar Stores = [WriteStore, WriteNewStore, WriteMemop, WriteEnter];
def : Apart<[WriteNewStore, WriteMemop], Stores>;
// A store can take slot 1 only beside another store.
def : Apart<[WriteLeave, WriteSystem], Stores>;
def : Apart<[WriteIndirect, WriteLeave], [WriteJump, WriteIndirect, WriteLeave]>;

// A new-value jump is the only branch of its packet, and cannot wait for a float.
def : Apart<[WriteNewJump], Stores # [WriteJump, WriteIndirect, WriteFloat]>;

def : Apart<[WriteLoopEnd], [WriteJump, WriteIndirect, WriteNewJump, WriteLeave]>;

def V67Model : SchedMachineModel { let IssueWidth = 4; let BranchCost = 4; }
def MemoryUnit : ProcResource<2>;
def ComplexUnit : ProcResource<2>;

let SchedModel = V67Model in {
  foreach kind = [WriteALU, WriteLoopEnd, WriteDuplex] in def : WriteRes<kind, [], 1>;
  foreach kind = [WriteComplex, WriteJump, WriteIndirect, WriteControl] in
    def : WriteRes<kind, [ComplexUnit], 1>;
  foreach kind = [WriteMul, WriteFloat] in def : WriteRes<kind, [ComplexUnit], 2>;
  def : WriteRes<WriteLoad, [MemoryUnit], 2>;
  foreach kind = Stores # [WriteNewJump, WriteLeave, WriteSystem] in def : WriteRes<kind, [MemoryUnit], 1>;
}

def HasCompounds : Feature<"compound">;
def HasDuplexes : Feature<"duplex">;

let Alignment = 8 in
  def : Processor<["hexagonv67", "hexagonv68", "hexagonv69", "generic"], V67Model,
                  [HasCompounds, HasDuplexes]>;
