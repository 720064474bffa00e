// A profiler's hooks are called on the way in and out, and leave arguments and results alone.
// check: runs all -finstrument-functions-after-inlining
// check: has aarch64,armv7,thumbv7,riscv64 -pg --pattern=mcount
#define QUIET __attribute__((no_instrument_function, noinline))
static void *volatile entered, *volatile left;
QUIET void __cyg_profile_func_enter(void *function, void *caller) { entered = function; }
QUIET void __cyg_profile_func_exit(void *function, void *caller) { left = function; }

__attribute__((noinline)) int difference(int a, int b) { return a - b; }

volatile int nine = 9;
QUIET int main(void) {
  return difference(nine, 2) != 7 || entered != difference || left != difference;
}
