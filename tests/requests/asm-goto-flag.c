// A flag cannot be read on the way to a label.
// check: refuses x86_64
int equal(int a, int b) {
  _Bool is_zero;
  asm goto("cmp %1, %2; jz %l3" : "=@ccz"(is_zero) : "r"(a), "r"(b) : : taken);
  return 10 + is_zero;
taken:
  return 20 + is_zero;
}
