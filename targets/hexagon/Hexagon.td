// Hexagon V67, without the HVX coprocessor.

include "tdc/Target.td"
include "tdc/Immediates.td"

include "Processors.td"
include "Registers.td"
include "Objects.td"
include "Operands.td"
include "Formats.td"
include "Moves.td"
include "Arithmetic.td"
// Where a product and a shift could each join an addition, the earlier of these files wins.
include "Multiply.td"
include "Shifts.td"
include "Bits.td"
include "Conditions.td"
include "Branches.td"
include "NewValueJumps.td"
include "Addressing.td"
include "Memory.td"
include "Atomics.td"
include "Float.td"
include "DoubleProduct.td"
include "Vectors.td"
include "Frame.td"
include "System.td"
include "Loops.td"
include "Compounds.td"
include "Duplexes.td"
include "CallingConv.td"
include "PositionIndependent.td"
include "InlineAssembly.td"
include "Probe.td"
include "Simulation.td"

def Advice : Tuning {
  let StepsAddresses = true;
  let RepeatsOperations = true;
  let CompactRegisters = (add Compact);
}

def Hexagon : Target {
  let Tuned = Advice;
  let Architectures = ["hexagon"];
  let DataLayout = "e-m:e-p:32:32:32-a:0-n16:32-i64:64:64-i32:32:32-i16:16:16-i1:8:8-f32:32:32-"
                   "f64:64:64-v32:32:32-v64:64:64";
  let BooleanType = i32;
  let FunctionAlignment = 4;
  // Versions of the architecture, and instructions and sections that code need not use.
  let HarmlessFeatures = ["v5*", "v6*", "v7*", "v8*", "audio", "cabac", "mem*", "nvj", "nvs", "packets", "small-data"];
  let HarmlessClobbers = ["usr", "m0", "m1"];
}
