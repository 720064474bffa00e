// `asm goto` reaches its labels, or falls through, with values live on every path.
// check: runs all
// check: runs all -O0
#if defined __aarch64__
#define JUMP_IF "cbnz %w0, %l1"
#elif defined __arm__
#define JUMP_IF "cmp %0, #0\n\tbne %l1"
#elif defined __riscv
#define JUMP_IF "bnez %0, %l1"
#elif defined __hexagon__
#define JUMP_IF "p0 = cmp.eq(%0,#0)\n\tif (!p0) jump %l1"
#define FLAGS "p0"
#elif defined __x86_64__
#define JUMP_IF "test %0, %0\n\tjne %l1"
#else
#define JUMP_IF "tst.l %0\n\tjne %l1"
#endif
#ifndef FLAGS
#define FLAGS "cc"
#endif

__attribute__((noinline)) static int count(const int *values, int size) {
  int total = 0;
  for (int i = 0; i < size; i++) {
    int step = i + 100;
    asm goto(JUMP_IF : : "r"(values[i]) : FLAGS : taken);
    step = 1;
  taken:
    total += step;
  }
  return total;
}

int values[] = {0, 7, 0, 0, -1};
int main(void) { return count(values, 5) != 1 + 101 + 1 + 1 + 104; }
