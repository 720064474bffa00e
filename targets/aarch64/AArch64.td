// AArch64: ARMv8.0, with integer and scalar floating-point instructions, and part of NEON.

include "tdc/Target.td"
include "tdc/Immediates.td"

include "Registers.td"
include "Processors.td"
include "Objects.td"
include "../neon/Integers.td"
include "../neon/Floats.td"
include "../neon/Specifications.td"
include "Operands.td"
include "Arithmetic.td"
include "Bits.td"
include "Shifts.td"
include "Constants.td"
include "Conditions.td"
include "Flags.td"
include "Branches.td"
include "Float.td"
include "FloatConditions.td"
include "Conversions.td"
include "AddressModes.td"
include "Memory.td"
include "Pairs.td"
include "Prefetches.td"
include "Addresses.td"
include "Atomics.td"
include "SystemRegisters.td"
include "System.td"
include "VectorFormats.td"
include "Vectors.td"
include "VectorFloats.td"
include "VectorConstants.td"
include "VectorShifts.td"
include "Widening.td"
include "Narrowing.td"
include "Lanes.td"
include "Shuffles.td"
include "VectorMemory.td"
include "Scalars.td"
include "Reductions.td"

include "Idioms.td"
include "Aliases.td"
include "Frame.td"
include "CallingConv.td"
include "Protection.td"
include "InlineAssembly.td"
include "Intrinsics.td"
include "Specifications.td"
include "Simulation.td"
include "Probe.td"

def Advice : Tuning {
  let StepsAddresses = true;
  let PairsLoads = true;
  let ChainsComparisons = true;
  let SharedBasePlaces = 3;
}

def AArch64 : Target {
  let Tuned = Advice;
  let Architectures = ["aarch64", "arm64"];
  let DataLayout = "e-m:e-i8:8:32-i16:16:32-i64:64-i128:128-n32:64-S128";
  let BooleanType = i32;
  let OptionalCharacters = "#";
  let FunctionAlignment = 4;
  let ThreadRegisterNames = ["tpidr_el0"];
  let CodeModels = ["small"];
  // Registers of SVE and SME.
  let HarmlessClobbers = ["z*", "p*", "ffr", "fpcr"];
  // Later instructions, which code need not use, and advice on tuning.
  let HarmlessFeatures = [
    "v8*", "v9*", "aes", "altnzcv", "am*", "bf16", "brbe", "bti", "cc*", "chk", "clrbhb", "cmpbr",
    "complxnum", "cpa", "crc", "crypto", "cssc", "d128", "dit", "dotprod", "ecv", "el*", "ete",
    "f16*", "f32mm", "f64mm", "f8*", "faminmax", "fgt", "flagm", "fmv", "fp16fml", "fp8*", "fpac",
    "fprcvt", "fptoint", "fullfp16", "gcs", "hbc", "hcx", "i8mm", "jsconv", "lor", "ls*", "lut",
    "mops", "mpam", "mte", "nmi", "nv", "outline-atomics", "pan*", "pauth", "perfmon", "predres",
    "rand", "ras*", "rcpc*", "rdm", "rme", "sb", "sel2", "sha*", "sm4", "sme*", "spe*", "ssbs",
    "ssve*", "sve*", "the", "tlb*", "trace*", "trbe", "uaops", "vh", "wfxt", "xs", "fuse-*",
    "slow-*", "zcm*", "zcz*", "use-*", "no-bti-at-return-twice"];
}

// These only allow or forbid instructions. No text has another meaning under them.
foreach name = [".arch", ".arch_extension", ".cpu"] in def : IgnoredDirective<name>;
