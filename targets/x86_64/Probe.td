// How `tdc probe` runs code on Linux.

def : Probe {
  let SetStack = "leaq $start(%rip), %rsp";
  let Advance = "leaq $size(%rsp), %rsp";
  let Call = "call $to";
  let Return = "ret";
  let Write = "movl $1, %eax; movl $1, %edi; leaq $start(%rip), %rsi; movl $$size, %edx; syscall";
  let Exit = "movl $60, %eax; xorl %edi, %edi; syscall";
  // These fault: on an address whose contents they do not use, or on most values.
  let Skipped = [CMOVWm, CMOVLm, CMOVQm, CLFLUSH, THREAD, LDMXCSR, FLDCW];
}

// The stack has no room for a push, so the flags are popped and pushed in their own place.
let Mask = 0xcc5 in
def : Probed<(add FLAGS), 8, "leaq $offset(%rsp), %rsp; popfq; leaq -$offset-8(%rsp), %rsp",
             "leaq $offset+8(%rsp), %rsp; pushfq; leaq -$offset(%rsp), %rsp">;
def : Probed<(sub GR64, RSP), 8, "movq $offset(%rsp), $reg", "movq $reg, $offset(%rsp)">;
def : Probed<AllXmms, 16, "movups $offset(%rsp), $reg", "movups $reg, $offset(%rsp)">;
