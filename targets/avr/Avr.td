// The ATmega microcontrollers, with avr-gcc's convention.
//
// Bytes live in registers, and 16-bit values in aligned pairs of them. An operation on a pair is a
// pseudo-instruction, which unfolds into real ones. Compiled code keeps 0 in r1, and uses r0 only
// within such a sequence.

include "tdc/Target.td"

include "Processors.td"
include "Registers.td"
include "Objects.td"
include "Operands.td"

// The CPU.
include "Arithmetic.td"
include "Memory.td"
include "Branches.td"

// The compiler.
include "Words.td"
include "Shifts.td"
include "Products.td"
include "Comparisons.td"
include "Accesses.td"
include "Peepholes.td"
include "Frame.td"
include "CallingConv.td"
include "InlineAssembly.td"
include "Firmware.td"

def Avr : Target {
  let Architectures = ["avr"];
  let DataLayout = "e-P1-p:16:8-i8:8-i16:8-i32:8-i64:8-f32:8-f64:8-n8:16-a:8";
  let BooleanType = i8;
  let CodeUnit = 2;
  // As in avr-gcc's output, no directive aligns a function: `avr-ld --relax` 2.26 misplaces the
  // labels that follow one.
  let FunctionAlignment = 1;
  let WordSize = 2;
  let Comments = [";"];
  let DotOffset = 2;
  // The headers of avr-libc use these names. Its start-up code fills the RAM only on request.
  let Preamble = ["__tmp_reg__ = 0", "__zero_reg__ = 1",
                  "__SP_L__ = 0x3d", "__SP_H__ = 0x3e", "__SREG__ = 0x3f", "__RAMPZ__ = 0x3b",
                  ".globl __do_copy_data", ".globl __do_clear_bss"];
  let Tuned = AvrTuning;
}
