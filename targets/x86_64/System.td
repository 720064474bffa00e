// Flags by themselves, hints, and instructions that reach the system.

def CLC : Bare<0xf8, "clc", [(set CF, 0)]>;
def STC : Bare<0xf9, "stc", [(set CF, 1)]>;
def CMC : Bare<0xf5, "cmc", [(set CF, (not CF))]>;
def SAHF : Bare<0x9e, "sahf", [(set CF, (bit_of AH, 0)), (set PF, (bit_of AH, 2)),
                               (set ZF, (bit_of AH, 6)), (set NF, (bit_of AH, 7))]>;
def LAHF : Bare<0x9f, "lahf",
                [(set AH, (concat NF, ZF, (i1 0), (i1 (undefined)), (i1 0), PF, (i1 1), CF))]>;

// A prefix on a line of its own. It is part of the next instruction.
class Prefix<int encoding, string name> : Bare<encoding, name, [(opaque)]>, SpecialCase {
  let hasSideEffects = true;
}
def LOCK : Prefix<0xf0, "lock">;
def REX64 : Prefix<0x48, "rex64">;
def DATA16 : Prefix<0x66, "data16">;
foreach name = ["rep", "repe", "repz"] in def !toupper(name) : Prefix<0xf3, name>;
foreach name = ["repne", "repnz"] in def !toupper(name) : Prefix<0xf2, name>;

// Bytes with no operands, first byte last.
class Fixed<int bytes, bits<128> all, string syntax, list<dag> semantics = [(nothing)]>
    : Instruction<(outs), (ins), syntax> {
  bits<64> first = all{63-0};
  bits<64> rest = all{127-64};
  let Chunks = !if(!le(bytes, 8), [Chunk<"first", bytes>],
                   [Chunk<"first", 8>, Chunk<"rest", !sub(bytes, 8)>]);
  let Semantics = semantics;
  let Sched = WriteALU;
}
class LongestNop<int bytes, int all> : Fixed<bytes, all, ".nops\t$size"> {
  let InOperandList = (ins TabulatedImm<0, (add $field, bytes)>:$size);
}

let hasSideEffects = true in {
  def NOP : Bare<0x90, "nop", [(nothing)]>;
  def NOP2 : Fixed<2, 0x9066, "xchg\t%ax, %ax">, SpecialCase;
  def NOP10 : LongestNop<10, 0x841f0f2e66>;
  def NOP11 : LongestNop<11, 0x841f0f2e6666>;
  foreach size = [Word, Long] in
    let reg = 0, Semantics = [(nothing)] in
    def NOP#size.Letter : Indirect<size, 0x0f1f, (outs), (ins sum:$rm), "nop"#size.Suffix#"\t$rm">;
  def PAUSE : Bare<0xf30090, "pause", [(nothing)]>;
  // Earlier processors take it for a hint.
  def ENDBR64 : Fixed<4, 0xfa1e0ff3, "endbr64">;

  let Pattern = [(trap)] in def UD2 : Bare<0x0f0b, "ud2", [(trap)]>;
  let Pattern = [(debugtrap)] in def INT3 : Bare<0xcc, "int3", [(trap)]>;
  // It leaves the return address and the flags in two registers.
  def SYSCALL : Bare<0x0f05, "syscall", [(call_host), (set RCX, next_pc), (set R11, undefined)]>;

  let Semantics = [(opaque)] in {
    let Immediate = Byte.Immediate in def INT : Plain<Long, 0xcd, (outs), (ins count:$imm),
                                                      "int\t$$$imm">;
    def HLT : Bare<0xf4, "hlt", [(opaque)]>;
    def CLI : Bare<0xfa, "cli", [(opaque)]>;
    def STI : Bare<0xfb, "sti", [(opaque)]>;
    def CPUID : Bare<0x0fa2, "cpuid", [(opaque)]>;
    def RDTSC : Bare<0x0f31, "rdtsc", [(opaque)]>;
    def RDTSCP : Fixed<3, 0xf9010f, "rdtscp">;
    def XGETBV : Fixed<3, 0xd0010f, "xgetbv">;
    def RDMSR : Bare<0x0f32, "rdmsr", [(opaque)]>;
    def WRMSR : Bare<0x0f30, "wrmsr", [(opaque)]>;
    def IRETQ : Bare<0xcf, "iretq", [(opaque)], Quad>;
    def PUSHF : Bare<0x9c, "pushf$[q]", [(opaque)]>;
    def POPF : Bare<0x9d, "popf$[q]", [(opaque)]>;
    foreach size = [Byte, Word, Long] in {
      defvar a = (ins size.Accumulator:$a);
      def IN#size.Letter : Plain<size, !add(0xec, size.W), (outs), a,
                                 "in"#size.Implied#"\t%dx, $a">;
      def OUT#size.Letter : Plain<size, !add(0xee, size.W), (outs), a,
                                  "out"#size.Implied#"\t$a, %dx">;
      let Immediate = Byte.Immediate in {
        def IN#size.Letter#i : Plain<size, !add(0xe4, size.W), (outs), !con(a, (ins count:$imm)),
                                     "in"#size.Implied#"\t$$$imm, $a">;
        def OUT#size.Letter#i : Plain<size, !add(0xe6, size.W), (outs), !con(a, (ins count:$imm)),
                                      "out"#size.Implied#"\t$a, $$$imm">;
      }
    }
  }

  let Semantics = [(nothing)] in {
    foreach i = 0...3 in {
      defvar name = ["prefetchnta", "prefetcht0", "prefetcht1", "prefetcht2"][i];
      let reg = i in
      def !toupper(name) : Indirect<Long, 0x0f18, (outs), (ins address:$rm), name#"\t$rm">;
    }
    let reg = 7 in def CLFLUSH : Indirect<Long, 0x0fae, (outs), (ins address:$rm), "clflush\t$rm">;
  }
  let reg = 2, Semantics = [(set MXCSR, (load $rm))] in
  def LDMXCSR : Indirect<Long, 0x0fae, (outs), (ins address:$rm), "ldmxcsr\t$rm">;
  let reg = 3, Semantics = [(store MXCSR, $rm)] in
  def STMXCSR : Indirect<Long, 0x0fae, (outs), (ins address:$rm), "stmxcsr\t$rm">;
}
def : Alias<(ins), "rep nop", (PAUSE)>;

def : Pat<(Intrinsic<"x86.sse2.pause">), (PAUSE)>;
def : AssemblyIntrinsic<"x86.sse2.clflush", "clflush ($0)", "r">;
def : AssemblyIntrinsic<"x86.sse.ldmxcsr", "ldmxcsr ($0)", "r">;
def : AssemblyIntrinsic<"x86.sse.stmxcsr", "stmxcsr ($0)", "r">;
// Both give their result in two halves.
defvar JoinHalves = "; shlq $$32, %rdx; orq %rdx, %rax";
def : AssemblyIntrinsic<"x86.rdtsc", !strconcat("rdtsc", JoinHalves), "={rax},~{rdx}">;
def : AssemblyIntrinsic<"x86.xgetbv", !strconcat("xgetbv", JoinHalves), "={rax},{rcx},~{rdx}">;
