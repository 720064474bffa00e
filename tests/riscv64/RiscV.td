// RISC-V: RV64GC with the lp64d convention. Code with absolute addresses must be below 2 GiB.

include "tdc/Target.td"
include "tdc/Immediates.td"

include "Processors.td"
include "Registers.td"
include "Objects.td"
include "Formats.td"
include "Arithmetic.td"
include "Conversions.td"
include "Constants.td"
include "Conditions.td"
include "Branches.td"
include "Memory.td"
include "Float.td"
include "FloatConversions.td"
include "System.td"
include "Atomics.td"
include "Compressed.td"
include "CompressedMemory.td"
include "Frame.td"
include "CallingConv.td"
include "InlineAssembly.td"
include "Probe.td"
include "Simulation.td"

def Advice : Tuning {
  let CompactRegisters = (add GPRC);
  let SharedBasePlaces = 3;
}

def RiscV : Target {
  let Tuned = Advice;
  let Architectures = ["riscv64"];
  let DataLayout = "e-m:e-p:64:64-i64:64-i128:128-n32:64-S128";
  let BooleanType = i32;
  let Comments = ["#"];
  let FunctionAlignment = 2;
  let CacheFunction = "__riscv_flush_icache";
  let ThreadRegisterNames = ["tp"];
  let CodeModels = ["small"];
  // The state of the vector unit, and fields of `fcsr`.
  let HarmlessClobbers = ["v*", "fflags", "frm", "sf_vcix_state"];
  // Extensions that code need not use, and advice on tuning.
  let HarmlessFeatures = ["64bit", "i", "b", "h", "q", "v", "z*", "s*", "x*", "rv*", "relax",
                          "unaligned-*"];
  // These keep floats in the integer registers.
  let RefusedFeatures = ["zfinx", "zdinx", "zhinx*"];
}
