// An operand that is wider than a register takes a pair, and modifiers name its halves.
// check: runs armv7,thumbv7
__attribute__((noinline)) static long long add(long long a, long long b) {
  asm("adds %Q0, %Q0, %Q1\n\tadc %R0, %R0, %R1" : "+&r"(a) : "r"(b) : "cc");
  return a;
}

__attribute__((noinline)) static long long load(const long long *from) {
  long long value;
  asm("ldrd %0, %H0, [%1]" : "=&r"(value) : "r"(from) : "memory");
  return value;
}

long long first = 0x1ffffffffLL, second = 0x500000001LL;
int main(void) { return add(load(&first), load(&second)) != 0x700000000LL; }
