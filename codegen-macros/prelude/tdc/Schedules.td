// Schedule models, and packets for processors that run several instructions as one.

// A place in a packet.
class Slot;

// Instructions that take the same time and resources on every processor.
class SchedWrite<list<Slot> slots = []> {
  // If there are packets: each instruction takes one of these.
  list<Slot> Slots = slots;
}

class SchedMachineModel {
  // How many instructions can start in one cycle.
  int IssueWidth = 1;
  // How many instructions a conditional branch is worth. Predication replaces one if it then runs
  // no more than this many in vain.
  int BranchCost = 1;
}

// Choices that change only how good the code is. A target names its own in `Tuned`.
class Tuning {
  // An access can step its pointer for free, so a loop may as well have a pointer for each array.
  bit StepsAddresses = false;
  // Loads from neighbouring addresses can be joined, so the scheduler brings them together.
  bit PairsLoads = false;
  // One instruction can load and store, so a block is copied a word at a time, and not two.
  bit MovesMemoryToMemory = false;
  // An operation may as well be folded into one user, even if another needs it in a register.
  bit RepeatsOperations = false;
  // One comparison can be made conditional on another, so a branch on two of them stays one.
  bit ChainsComparisons = false;
  // Every access can add an offset up to this size to its pointer.
  int NearOffset = 120;
  // A value that finds no room in a class of at most so many registers lives in a wider class, and
  // is copied for the instructions that need the narrow one. Otherwise it is spilled.
  int ScarceRegisters = 4;
  // A product takes many instructions. One of more than two words is then a call, and so is one of
  // two words in code that is to be small.
  bit HasLongProducts = false;
  // Variables that lie near each other are reached from one address in a register, in a block that
  // names at least so many places among them. 0 means never.
  int SharedBasePlaces = 0;
  // Loops start at a multiple of so many bytes, except in code that is to be small.
  int LoopAlignment = 1;
  // One instruction can count down so many low bits of a register, and branch unless they have
  // become `CounterEnd`, which is 0 or -1. A loop whose rounds fit in them then counts that way.
  // 0 bits mean that there is no such instruction.
  int CounterBits = 0;
  int CounterEnd = 0;
  // The registers that the `Shorter` encodings can name, as in `(add Low)`. The allocator keeps
  // them for the values that are used most.
  dag CompactRegisters = ?;
}

// `count` identical functional units.
class ProcResource<int count> {
  int Count = count;
}

// The timing of one schedule class. Each model needs one for every class.
class WriteRes<SchedWrite write, list<ProcResource> resources, int latency, int occupancy = 1> {
  SchedMachineModel SchedModel;
  SchedWrite Write = write;
  list<ProcResource> Resources = resources;
  // Cycles until the result can be used.
  int Latency = latency;
  // Cycles for which the resources stay busy.
  int Occupancy = occupancy;
}

// With a def of this, instructions run in packets, by these rules:
//   - All reads come before all writes, except for an operand marked `@forwarded`.
//   - No register is written twice, except under opposite predicates.
//   - Stores happen in the order in which they are written, and loads do not see them.
//   - A call, branch or return acts when the packet has ended. Only a jump may follow a branch.
//   - An instruction that sets `hasSideEffects` is alone.
//   - In memory, instructions go from the last `Slot` to the first, with accesses last.
class Packets<int maxBytes, string open, string close> {
  int MaxBytes = maxBytes;
  // What stands around a packet in assembly.
  string Open = open;
  string Close = close;
  // An instruction's bits are stated as they are at the end of a packet. Elsewhere, the bits of
  // `EndMask` are those of `Continued`.
  int EndMask = 0;
  int Continued = 0;
  // What they are instead in a word that a `PacketSuffix` marks.
  int Marked = 0;
}

// No instruction of the one list shares a packet with another instruction of the other.
class Apart<list<SchedWrite> these, list<SchedWrite> those> {
  list<SchedWrite> These = these;
  list<SchedWrite> Those = those;
}
