// 32-bit ARM, little-endian: ARMv6 and ARMv7-A in ARM mode and in Thumb, and the M profile.

include "tdc/Target.td"
include "tdc/Immediates.td"

include "Processors.td"
include "Directives.td"
include "Registers.td"
include "Objects.td"
include "Relocations.td"
include "Flags.td"
include "Operands.td"
include "Addressing.td"
include "Formats.td"

include "Arithmetic.td"
include "Multiply.td"
include "Halves.td"
include "Shifts.td"
include "Bits.td"
include "Packed.td"
include "Saturation.td"
include "Constants.td"
include "Branches.td"
include "Memory.td"
include "Multiple.td"
include "FloatFormats.td"
include "Float.td"
include "FloatConversions.td"
include "FloatTransfers.td"
include "Repertoire.td"

include "../neon/Integers.td"
include "../neon/Floats.td"
include "../neon/Specifications.td"
include "VectorFormats.td"
include "VectorFloats.td"
include "Vectors.td"
include "VectorShifts.td"
include "VectorResizing.td"
include "VectorConstants.td"
include "Shuffles.td"
include "Lanes.td"
include "VectorMemory.td"
include "VectorAccesses.td"
include "Specifications.td"

include "Conditions.td"
include "Carries.td"
include "MemoryPeepholes.td"
include "Idioms.td"
include "Narrow.td"
include "NarrowMemory.td"
include "Relative.td"
include "System.td"
include "SpecialRegisters.td"
include "Intrinsics.td"
include "Coprocessors.td"
include "Atomics.td"
include "Frame.td"
include "CallingConv.td"
include "Thumb1Arithmetic.td"
include "Thumb1Conditions.td"
include "Thumb1Memory.td"
include "Thumb1Frame.td"
include "Thumb1Peepholes.td"
include "PositionIndependent.td"
include "Unwinding.td"
include "InlineAssembly.td"
include "Probe.td"
include "Simulation.td"
include "Helpers.td"
include "Aliases.td"
include "MemoryAliases.td"
include "NarrowAliases.td"
include "DividedSyntax.td"

def Advice : Tuning {
  let StepsAddresses = true;
  let PairsLoads = true;
  let SharedBasePlaces = 1;
  let CompactRegisters = (add Low);
}

def Arm : Target {
  let Tuned = Advice;
  let Architectures = ["arm", "armv6", "armv6k", "armv6kz", "armv6t2", "armv7", "armv7a", "armv7l",
                       "thumbv6t2", "thumbv7", "thumbv7a", "thumbv6m", "thumbv7m", "thumbv7em"];
  let DataLayout = "e-m:e-p:32:32-Fi8-i64:64-v128:64:128-a:0:32-n32-S64";
  let BooleanType = i32;
  let TypePrefix = "%";
  let Comments = ["@", "//"];
  let OptionalCharacters = "#";
  let ImmediatePrefix = "#";
  let SymbolPrefix = "";
  // Instructions that code need not use, and advice on tuning.
  let HarmlessFeatures = [
    "armv6j", "armv7ve", "armv8-a", "armv8.*", "armv9*", "v4t", "v5t*", "v6*", "v7*", "v8*", "v9*",
    "thumb2", "aclass", "acquire-release", "aes", "bf16", "crc", "crypto", "db", "dotprod",
    "dsp", "fp-armv8*", "fp16*", "fp64", "fpregs*", "fullfp16", "i8mm", "mp", "perfmon", "ras",
    "sb", "sha2", "trustzone", "virtualization", "vfp*", "read-tp-tpidruro", "atomics-32",
    "aapcs-frame-chain", "no-neg-immediates", "slow*"];
  let RefusedFeatures = ["v8m*", "v8.1m*", "armv8.1-m*"];
  let AssemblerFeatures = [HasV7A, HasNeon];
  let DefaultAlignment = 4;
  let FunctionAlignment = 4;
}

def : SizeSuffix<".n", 2>;
def : SizeSuffix<".w", 4>;
