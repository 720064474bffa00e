// A shared library with thread-local variables, whose symbols the program may replace.
__thread int counter = 5;
static __thread long long own[3] = {1, 2, 3};
extern __thread int programs;
int replaced = 1;
extern int outside(int);

__attribute__((weak)) int hook(void) { return 100; }
static int twice(int x) { return 2 * x; }
int (*table[])(int) = {twice, outside};

int step(int n) {
  switch (n) {
  case 0: return ++counter;
  case 1: return own[n] += counter;
  case 2: return programs++ + replaced;
  case 3: return hook();
  case 4: return table[0](4) + table[1](4) + outside(1);
  }
  return -1;
}
