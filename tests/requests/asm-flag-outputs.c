// A condition can be an output of inline assembly.
// check: runs aarch64
#define TEST(name)                                                                         \
  __attribute__((noinline)) static int is_##name(long a, long b) {                         \
    int holds;                                                                             \
    asm("cmp %1, %2" : "=@cc" #name(holds) : "r"(a), "r"(b));                              \
    return holds;                                                                          \
  }
TEST(eq) TEST(lt) TEST(hi) TEST(cs)

volatile long one = 1;
int main(void) {
  return !(is_eq(one, 1) && !is_eq(one, 2) && is_lt(-one, 0) && !is_lt(one, 0) && is_hi(-one, 5) &&
           !is_hi(one, 1) && is_cs(one, 1) && !is_cs(one, 2));
}
