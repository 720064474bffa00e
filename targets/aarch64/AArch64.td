// AArch64: ARMv8.0, with integer and scalar floating-point instructions, and part of NEON.

include "tdc/Target.td"

include "Registers.td"
include "Processors.td"
include "Objects.td"
include "Operands.td"
include "Arithmetic.td"
include "Bits.td"
include "Constants.td"
include "Conditions.td"
include "Flags.td"
include "Branches.td"
include "Float.td"
include "Conversions.td"
include "Memory.td"
include "SpecialAccesses.td"
include "Addresses.td"
include "Atomics.td"
include "SystemRegisters.td"
include "System.td"
include "Vectors.td"
include "VectorConstants.td"
include "Lanes.td"
include "Idioms.td"
include "Aliases.td"
include "Frame.td"
include "CallingConv.td"
include "Extensions.td"
include "Probe.td"

def AArch64 : Target {
  let Architectures = ["aarch64", "arm64"];
  let DataLayout = "e-m:e-i8:8:32-i16:16:32-i64:64-i128:128-n32:64-S128";
  let BooleanType = i32;
  let OptionalCharacters = "#";
  let FunctionAlignment = 4;
}

// These only allow or forbid instructions. No text has another meaning under them.
foreach name = [".arch", ".arch_extension", ".cpu"] in def : IgnoredDirective<name>;
