// A global variable may live in the stack pointer, or in a reserved register.
// check: runs aarch64 -ffixed-x20
register unsigned long stack asm("sp");
register unsigned long kept asm("x20");

__attribute__((noinline)) static unsigned long read(void) { return kept; }

int main(void) {
  volatile char local;
  unsigned long old = kept, distance = (unsigned long)&local - stack;
  kept = 1234;
  int is_wrong = read() != 1234 || distance > 256;
  kept = old;
  return is_wrong;
}
