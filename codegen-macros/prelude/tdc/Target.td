// The prelude. A description starts with `include "tdc/Target.td"`, and has one def of `Target`.

include "tdc/Processors.td"
include "tdc/Schedules.td"
include "tdc/Nodes.td"
include "tdc/Registers.td"
include "tdc/Chunks.td"
include "tdc/Instructions.td"
include "tdc/Patterns.td"
include "tdc/Semantics.td"
include "tdc/Vectors.td"
include "tdc/Simulation.td"
include "tdc/Assembly.td"
include "tdc/InlineAssembly.td"
include "tdc/Objects.td"
include "tdc/AddressSpaces.td"
include "tdc/Unwinding.td"
include "tdc/Firmware.td"
include "tdc/Probe.td"
include "tdc/Recipes.td"
include "tdc/CallingConv.td"
include "tdc/Expansions.td"
include "tdc/Simplifications.td"
include "tdc/Libcalls.td"

class Target {
  // The first parts of the triples that mean this target. These are its `-march` names too.
  list<string> Architectures;
  // In LLVM's notation. It gives the byte order and the size of a pointer.
  string DataLayout;
  // The type of a comparison's result, which is 0 or 1.
  ValueType BooleanType;
  // The bytes at one address of data, as the CPU counts them. Pointers, symbols and addresses in
  // `Semantics` still count bytes, so patterns and relocations scale them. Anything smaller is read
  // by loading its unit, and written by loading, changing and storing that.
  int DataUnit = 1;
  // The same for code. The return address that a call leaves counts these units, and so does a
  // `CodePointer`.
  int CodeUnit = 1;
  // The bits of a word of code, if they do not fill its unit: 18, say, with a `CodeUnit` of 4.
  // Instructions and the places of their relocations then have a multiple of so many bits, and in
  // files each word has zeros above it.
  int CodeBits = !mul(CodeUnit, 8);
  // Without a pattern for `brind`, clear this. A `switch` is then a search, and never a table.
  bit HasIndirectJumps = true;

  // What the IR may ask for without any change to the code. A name may end in `*`. A feature that
  // is turned on must be described, or else be harmless and not refused.
  list<string> HarmlessFeatures = ["*"];
  list<string> RefusedFeatures = ["reserve*", "long-calls", "execute-only", "harden-*"];
  // The parts of a triple after the architecture, without their version numbers.
  list<string> Systems = ["unknown", "none", "elf", "linux", "freebsd", "netbsd", "rtems", "nuttx",
                          "gnu", "musl", "uclibc", "android", "eabi", "gnueabi", "gnueabit",
                          "musleabi", "uclibceabi", "androideabi"];
  list<string> CodeModels = ["tiny", "small", "medium"];
  // What inline assembly may say it overwrites, besides the registers that are described.
  list<string> HarmlessClobbers = [];
  // Inline assembly that the IR marks `inteldialect` has its operands in the opposite order, and no
  // signs before them. It may have these instructions, on registers, numbers and its own operands.
  list<string> ReversibleMnemonics = [];
  // What compiler flags call the thread pointer, for a stack guard that is kept beside it.
  list<string> ThreadRegisterNames = [];
  // The function that makes newly written code safe to run. It gets a start, an end and a 0.
  string CacheFunction = "__clear_cache";
  // Advice to the optimisers.
  Tuning Tuned = Tuning<>;

  // Lines of assembly with which every compiled file starts.
  list<string> Preamble = [];
  // In the operands of an instruction, `.` is so many bytes past its start.
  int DotOffset = 0;
  // What stands before `function` and `progbits` in directives.
  string TypePrefix = "@";
  // Endings that the assembler would take off a symbol in an operand. Such a symbol gets `+0`.
  list<string> OperandSuffixes = [];
  // What starts a comment besides `/*`: anywhere, and only at the start of a statement.
  list<string> Comments = ["//"];
  list<string> LineComments = ["#"];
  // Otherwise `dc.w 1` is the same as `.dc.w 1`.
  bit DirectivesNeedDot = true;
  // Characters of the instructions' syntax that assembly may leave out.
  string OptionalCharacters = "";
  // An operand that starts with a parenthesis is a form of address, and never an expression.
  bit ParenthesesAddress = false;
  // What stands before a constant in inline assembly, and before a symbol.
  string ImmediatePrefix = "";
  string SymbolPrefix = ImmediatePrefix;
  // Directives that stand before inline assembly, and after it.
  string BeforeInlineAssembly = "";
  string AfterInlineAssembly = "";
  // The bytes of a `.word`.
  int WordSize = 4;
  // `.align` takes a number of bytes, and not its logarithm.
  bit AlignsInBytes = false;
  // The bytes that `.align 0` and a bare `.align` ask for.
  int DefaultAlignment = 1;
  // What the assembler allows unless it is given a processor.
  list<Feature> AssemblerFeatures = [];
  int FunctionAlignment = 1;
}

// Unless the IR says otherwise, the stack protector's guard is so far from the thread pointer, and
// is not the variable `__stack_chk_guard`.
class ThreadGuard<int offset> : Conditional { int Offset = offset; }

// The stack grows down. From the top, a frame holds the saved registers, the function's own
// objects, the spilled values and the arguments of its calls.
//
// There is one def without predicates. Another takes its place where its predicates hold, and has
// the same `StackPointer`, `ReturnAddress` and `Alignment`.
class Frame : Conditional {
  Register StackPointer;
  // Set aside only in functions that need one, where it points at its own saved value, or else so
  // many bytes above that. The return address is just above the saved value.
  Register FramePointer;
  int FramePointerBias = 0;
  // The stack pointer is no base register. A function with anything in its frame makes the frame
  // pointer a copy of what its prologue leaves in the stack pointer, and reaches all from there.
  // The stack pointer is only ever copied, and there is no chain of frames for the IR to ask for.
  bit IsBased = false;
  // The stack pointer is so many bytes below the last byte that was pushed.
  int StackPointerBias = 0;
  // A function has one if it makes calls, whatever the IR's `frame-pointer` attribute asks.
  bit RecordsInCallers = false;
  // A frame within `Reach` takes one change of the stack pointer. Otherwise the saved registers
  // have their own, which suits a peephole that joins it to a store.
  bit AllocatesAtOnce = false;
  // Registers that a callee need not save, and that one `Push` can take below those that it must.
  // Pushing some makes room for a small frame, in place of two changes of the stack pointer.
  list<Register> Fillers = [];
  // A peephole joins the `Pop` of the `ReturnAddress` to the return. So a function that pushes
  // anything pushes that too.
  bit ReturnsByPopping = false;
  // The register that a call writes. Leave it unset if a call pushes the return address.
  Register ReturnAddress = ?;
  // The pointer of another stack, if calls push the return address there. Frames then have none. It
  // is the `StackPointer` if calls push on that something other than a pointer's bytes in order.
  Register ReturnStack = ?;
  int Alignment;
  // Every offset up to this is within reach of each operand that has a `displace` alternative.
  int Reach;
  // So is every such offset below the frame pointer.
  bit ReachesDown = true;
  // The bytes that a caller leaves below its arguments on the stack. The callee may use them, and
  // registers that `Splits` or `Adjoins` are stored there.
  int HomeArea = 0;
  // So many bytes below the stack pointer are safe from interrupts. A function keeps its objects
  // there if it makes no calls, and none of its instructions moves the stack pointer.
  int RedZone = 0;
  // In larger frames these are kept free to compute addresses in: one for each address that an
  // instruction can have.
  list<Register> Scratch;
  // Where a landing pad finds the exception, and its selector. Without them, `invoke` is an error.
  list<Register> ExceptionRegisters = [];
  // What a linker's code between a call and its function, such as a `Veneer`, may overwrite. Once
  // this is set, even to `[]`, a caller keeps values in the registers that its callee leaves alone.
  list<Register> CallTemporaries = ?;
}
