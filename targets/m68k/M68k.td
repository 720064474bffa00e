// The Motorola 68000 family, with the Linux ABI.

include "tdc/Target.td"
include "tdc/Immediates.td"

include "Processors.td"
include "Registers.td"
include "Flags.td"
include "Objects.td"
include "Formats.td"
include "Addressing.td"
include "AddressOperands.td"
include "Values.td"
include "Moves.td"
include "Arithmetic.td"
include "Shifts.td"
include "Bits.td"
include "Multiply.td"
include "Conditions.td"
include "Carries.td"
include "Branches.td"
include "FloatValues.td"
include "Float.td"
include "FloatFunctions.td"
include "FloatConditions.td"
include "FloatControl.td"
include "Atomics.td"
include "Traps.td"
include "System.td"
include "Folding.td"
include "Idioms.td"
include "Loops.td"
include "Frame.td"
include "CallingConv.td"
include "PositionIndependent.td"
include "InlineAssembly.td"
include "Simulation.td"
include "Probe.td"
include "Spellings.td"

def Advice : Tuning {
  let StepsAddresses = true;
  let MovesMemoryToMemory = true;
  let CounterBits = 16;
  let CounterEnd = -1;
}

def M68k : Target {
  let Tuned = Advice;
  let Architectures = ["m68k"];
  let DataLayout = "E-m:e-p:32:16:32-i8:8:8-i16:16:16-i32:16:32-n8:16:32-a:0:16-S16";
  let BooleanType = i32;
  let OperandSuffixes = [".b", ".w", ".l", ".s", ".B", ".W", ".L", ".S"];
  let FunctionAlignment = 2;
  let Comments = ["|"];
  let LineComments = ["#", "*"];
  let DirectivesNeedDot = false;
  let OptionalCharacters = ".";
  let ImmediatePrefix = "#";
  let WordSize = 2;
  let HarmlessFeatures = ["isa-68000"];
  let CodeModels = ["small", "medium", "large"];
  let AlignsInBytes = true;
  let AssemblerFeatures = [Has68040, Has68882];
}
