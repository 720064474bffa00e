// An offset from a function's address is the same whether the linker adds it or the code does.
// check: runs all
#include <stdint.h>
int work(void) { return 1; }
int main(void) {
  volatile uintptr_t start = (uintptr_t)work, odd = (uintptr_t)work + 7, even = (uintptr_t)work + 8;
  return odd - start != 7 || even - start != 8;
}
