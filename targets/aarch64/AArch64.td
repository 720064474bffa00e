// AArch64: ARMv8.0, with integer and scalar floating-point instructions.

include "tdc/Target.td"

include "Registers.td"
include "Processors.td"
include "Objects.td"
include "Operands.td"
include "Arithmetic.td"
include "Bits.td"
include "Constants.td"
include "Conditions.td"
include "Branches.td"
include "Float.td"
include "Memory.td"
include "Atomics.td"
include "Frame.td"
include "CallingConv.td"

def AArch64 : Target {
  let Architectures = ["aarch64", "arm64"];
  let DataLayout = "e-m:e-i8:8:32-i16:16:32-i64:64-i128:128-n32:64-S128";
  let BooleanType = i32;
  let OptionalCharacters = "#";
  let FunctionAlignment = 4;
}
