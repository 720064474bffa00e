// Protected code runs, through calls, jump tables and tail calls, and has the instructions.
// check: runs aarch64 -mbranch-protection=standard
// check: has aarch64 -mbranch-protection=standard --pattern='(?s)(bti\s+c|hint\s+#?34).*note.gnu.property'
// check: has aarch64 -mbranch-protection=standard --pattern='(?s)(paciasp|hint\s+#?25).*(autiasp|hint\s+#?29)'
// check: refuses aarch64 -mbranch-protection=pac-ret+b-key
__attribute__((noinline)) int twice(int x) { return 2 * x; }
int (*volatile indirect)(int) = twice;

__attribute__((noinline)) int choose(int x) {
  switch (x) {
  case 0: return twice(x) + 1;
  case 1: return indirect(x);
  case 2: return twice(x) + indirect(x);
  case 3: return twice(9);
  case 4: return indirect(indirect(x));
  case 5: return twice(x) ^ 3;
  }
  return 0;
}

int main(void) {
  int total = 0;
  for (int x = 0; x < 7; x++) total += choose(x);
  return total != 1 + 2 + 8 + 18 + 16 + 9;
}
