// A branch reaches across inline assembly that is far larger than its text.
// check: runs aarch64,armv7,thumbv7,m68k,riscv64
volatile int skips = 1, seen;
int main(void) {
  if (!(skips & 1)) {
    asm volatile(".macro many\n.rept 20000\nnop\n.endr\n.endm\nmany\n.purgem many");
    seen = 1;
  }
  return seen;
}
