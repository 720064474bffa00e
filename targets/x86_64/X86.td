// x86-64 with SSE2 and the x87, in AT&T syntax, with the System V ABI.

include "tdc/Target.td"
include "tdc/Immediates.td"

include "Processors.td"
include "Registers.td"
include "Flags.td"
include "Objects.td"
include "Addresses.td"
include "Sizes.td"
include "Formats.td"
include "Moves.td"
include "Arithmetic.td"
include "Shifts.td"
include "Multiply.td"
include "Bits.td"
include "Conditions.td"
include "Branches.td"
include "Threads.td"
include "Atomics.td"
include "Strings.td"
include "System.td"
include "SseFormats.td"
include "SseMoves.td"
include "Floats.td"
include "Conversions.td"
include "Vectors.td"
include "Shuffles.td"
include "Lanes.td"
include "Specifications.td"
include "X87.td"
include "LongDouble.td"
include "Frame.td"
include "CallingConv.td"
include "Peepholes.td"
include "InlineAssembly.td"
include "Simulation.td"
include "Probe.td"

def Advice : Tuning { let LoopAlignment = 16; }

def X86 : Target {
  let Tuned = Advice;
  let Architectures = ["x86_64", "x86-64", "amd64"];
  let DataLayout =
      "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128";
  let BooleanType = i32;
  let FunctionAlignment = 16;
  let Comments = ["#"];
  let LineComments = ["/"];
  let ImmediatePrefix = "$";
  let WordSize = 2;
  let AlignsInBytes = true;
  let ThreadRegisterNames = ["fs"];
  let CodeModels = ["small"];
  let Systems = ["unknown", "pc", "none", "elf", "linux", "freebsd", "netbsd", "gnu", "musl"];
  // Registers of MMX, AVX-512 and AMX.
  let HarmlessClobbers = ["mm*", "xmm*", "ymm*", "zmm*", "k*", "tmm*", "fpcw"];
  // Rust's assembly is in Intel's syntax unless it says otherwise.
  let ReversibleMnemonics = ["mov", "xchg", "add", "sub", "and", "or", "xor", "neg", "not", "shl",
                             "shr", "sar", "rol", "ror", "bswap", "cmp", "test", "div", "mul",
                             "int",
                             "int3", "nop", "pause", "cpuid", "rdtsc", "xgetbv", "syscall", "ud2",
                             "hlt", "cli", "sti", "lfence", "mfence", "sfence"];
// Code need not use a later extension, so a function may turn it on. These change the code.
  let RefusedFeatures = ["soft-float", "retpoline*", "lvi-*", "seses", "harden-*", "tagged-*"];
}

def : DirectiveAlias<".value", ".short">;
def : IgnoredDirective<".arch">;
def : AcceptedDirective<".att_syntax">;
def : AcceptedDirective<".att_syntax prefix">;
def : AcceptedDirective<".code64">;
