// There is room before and after a function's start, and a section lists it.
// check: runs aarch64
__attribute__((patchable_function_entry(3, 1), noinline)) int patched(int x) { return x + 1; }
extern const unsigned *const __start___patchable_function_entries[];

int main(void) {
  const unsigned nop = 0xd503201f, *volatile start = (const unsigned *)patched;
  return patched(1) != 2 || __start___patchable_function_entries[0] != start - 1 ||
         start[-1] != nop || start[0] != nop || start[1] != nop || start[2] == nop;
}
