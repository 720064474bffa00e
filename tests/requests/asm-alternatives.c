// Operands may have alternatives, and may be marked as commutative.
// check: runs aarch64,armv7,thumbv7,riscv64
// check: runs aarch64,armv7,thumbv7,riscv64 -O0
__attribute__((noinline)) static long sum(long a, long b) {
  long c, d;
  asm("add %0, %1, %2" : "=r,r"(c) : "%r,r"(a), "I,r"(b));
  asm("add %0, %1, %2" : "=r"(d) : "%0"(c), "r"(a));
  return d;
}

volatile long three = 3;
int main(void) { return sum(three, three + 1) != 10; }
