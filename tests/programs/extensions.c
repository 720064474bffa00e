// What clang adds to C: vectors, integers of any width, half, musttail and inline assembly. Each is
// compared with the same work in plain C.
#include <stdio.h>

#define CHECK(test) ((test) ? 0 : printf("line %d\n", __LINE__))
#define OPAQUE __attribute__((noinline))
#define LANES(n) for (int i = 0; i < n; i++)

typedef int Words __attribute__((vector_size(16)));
typedef float Floats __attribute__((vector_size(16)));
typedef unsigned char Bytes __attribute__((vector_size(16)));
typedef short Shorts __attribute__((vector_size(8)));
typedef _Bool Mask __attribute__((ext_vector_type(8)));
typedef unsigned short Eight __attribute__((ext_vector_type(8)));

volatile int three = 3;
Words global = {1, -2, 3, -4};

OPAQUE Words mix(Words a, Shorts b, Words c) { return a * c + __builtin_convertvector(b, Words); }

static void vectors(void) {
  Words a = global * three, b = mix(a, (Shorts){7, 8, 9, -10}, global);
  LANES(4) CHECK(b[i] == 3 * global[i] * global[i] + (i < 3 ? 7 + i : -10));
  Words less = a < b, turned = __builtin_shufflevector(a, b, 3, 2, 5, 0);
  LANES(4) CHECK(less[i] == -(a[i] < b[i]));
  CHECK(turned[0] == a[3] && turned[2] == b[1] && turned[three] == a[0]);
  turned[three - 1] = 99;
  CHECK(turned[2] == 99 && turned[1] == a[2]);
  CHECK(__builtin_reduce_add(a) == -6 && __builtin_reduce_max(a) == 9);
  CHECK(__builtin_reduce_xor(__builtin_elementwise_abs(a)) == (3 ^ 6 ^ 9 ^ 12));
  Floats halves = __builtin_convertvector(a, Floats) / 2;
  LANES(4) CHECK(halves[i] == a[i] / 2.0f);
  Bytes bytes = (Bytes)a + 1;
  LANES(16) CHECK(bytes[i] == (unsigned char)(((unsigned char *)&a)[i] + 1));
  Eight eight = (Eight){1, 5, 2, 7, 0, 9, 3, 4} * (unsigned short)three;
  volatile Mask mask = __builtin_convertvector(eight > 10, Mask);
  Mask loaded = mask;
  LANES(8) CHECK(loaded[i] == (eight[i] > 10));
}

// clang has no such types for m68k.
#ifdef __m68k__
#define integers()
#else
typedef _BitInt(100) Wide;
OPAQUE Wide power(Wide base, int count) { return count ? base * power(base, count - 1) : 1; }

static void integers(void) {
  Wide big = power(three, 60), rest = big % power(-three, 41);
  CHECK(big / power(three, 58) == 9 && rest == 0 && -big / 1000000007 * 1000000007 > -big);
  CHECK((double)big == 42391158275216203514294433201.0 && (float)-big == -42391158275216203514294433201.0f);
  CHECK((Wide)(0x1.8p90 * three) == (Wide)9 << 89 && (Wide)(-2.5f * three) == -7);
  unsigned _BitInt(5) small = three * 9;
  CHECK(small == 27 && (unsigned _BitInt(5))(small + small) == 22);
}
#endif

#ifdef __FLT16_MAX__
typedef _Float16 Half;
OPAQUE Half scale(Half a, int n, Half b) { return a * b + n; }
#else
typedef __fp16 Half;
#define scale(a, n, b) ((a) * (b) + (n))
#endif

static void halves(void) {
  volatile union { Half value; unsigned short bits; } h;
  static const struct { double value; unsigned short bits; } cases[] = {
      {1, 0x3c00}, {-2.5, 0xc100}, {65519, 0x7bff}, {65520, 0x7c00}, {0x1p-24, 1}, {0x1p-25, 0},
      {0x1.01p-25, 1}, {0x1.002p0, 0x3c00}, {0x1.006p0, 0x3c02}, {0x1.ffcp-15, 0x400}, {0, 0}};
  LANES(11) {
    h.value = cases[i].value * three / 3;
    CHECK(h.bits == cases[i].bits);
    h.value = (float)h.value;
    CHECK(h.bits == cases[i].bits);
  }
  h.value = three;
  h.value = scale(h.value, 2, h.value);
  CHECK(h.value == 11 && (int)h.value == 11);
}

#define TEN int a, int b, int c, int d, int e, int f, int g, int h, int i, int j
int pong(TEN);
int (*volatile onward)(TEN) = pong;
OPAQUE int ping(TEN) {
  if (!a) return b + 2 * j + 3 * i;
  __attribute__((musttail)) return pong(a - 1, b + 1, d, c, f, e, h, g, j, i);
}
OPAQUE int pong(TEN) { __attribute__((musttail)) return ping(a, b, c, d, e, f, g, h, i, j + 1); }
int down(int n, int sum);
int (*volatile next)(int, int) = down;
OPAQUE int down(int n, int sum) {
  if (!n) return sum;
  __attribute__((musttail)) return next(n - 1, sum + 2);
}

#if defined(__aarch64__)
#define ADD "add %w0, %w0, %w1"
#define ADD_CONSTANT "add %w0, %w0, %1"
#define SUM_OF_TWO "mov %w0, %w1\n add %w0, %w0, %w2"
#define LOAD "ldr %w0, %1"
#define SPOIL "mov x19, #0", "x19"
#define FIXED "x3"
#define NAKED "mov w0, #42\n ret"
#elif defined(__arm__)
#define ADD "add %0, %0, %1"
#define ADD_CONSTANT ADD
#define SUM_OF_TWO "mov %0, %1\n add %0, %0, %2"
#define LOAD "ldr %0, %1"
#define SPOIL "mov r4, #0", "r4"
#define FIXED "r3"
#define NAKED "mov r0, #42\n bx lr"
#elif defined(__m68k__)
#define ADD "add.l %1,%0"
#define ADD_CONSTANT ADD
#define SUM_OF_TWO "move.l %1,%0\n add.l %2,%0"
#define LOAD "move.l %1,%0"
#define SPOIL "moveq #0,%%d2", "d2"
#define FIXED "d3"
#define NAKED "moveq #42,%d0\n rts"
#elif defined(__hexagon__)
#define ADD "%0 = add(%0,%1)"
#define ADD_CONSTANT "%0 = add(%0,#%1)"
#define SUM_OF_TWO "%0 = %1\n %0 = add(%0,%2)"
#define LOAD "%0 = memw(%1)"
#define SPOIL "r16 = #0", "r16"
#define FIXED "r3"
#define NAKED "r0 = #42\n jumpr r31"
#elif defined(__x86_64__)
#define ADD "add %1, %0"
#define ADD_CONSTANT ADD
#define SUM_OF_TWO "mov %1, %0\n add %2, %0"
#define LOAD "mov %1, %0"
#define SPOIL "xor %%ebx, %%ebx", "rbx"
#define FIXED "rsi"
#define NAKED "mov $42, %eax\n ret"
#elif defined(__mips__)
#define ADD "addu %0, %0, %1"
#define ADD_CONSTANT ADD
#define SUM_OF_TWO "move %0, %1\n addu %0, %0, %2"
#define LOAD "lw %0, %1"
#define SPOIL "li $16, 0", "$16"
#define FIXED "$7"
#define NAKED "li $2, 42\n jr $ra"
#else
#define ADD "addw %0, %0, %1"
#define ADD_CONSTANT "addiw %0, %0, %1"
#define SUM_OF_TWO "mv %0, %1\n addw %0, %0, %2"
#define LOAD "lw %0, %1"
#define SPOIL "li s1, 0", "s1"
#define FIXED "a3"
#define NAKED "li a0, 42\n ret"
#endif
#define CLOBBERING(text, name) __asm__ volatile(text : : : name)
#define APPLY(macro, ...) macro(__VA_ARGS__)

OPAQUE void spoil(void) { APPLY(CLOBBERING, SPOIL); }
__attribute__((naked)) OPAQUE int answer(void) { __asm__(NAKED); }

static void assembly(void) {
  int x = three, y = 10, sum, loaded;
  __asm__(ADD : "+r"(x) : "r"(y));
  __asm__(ADD_CONSTANT : "+r"(x) : "i"(5));
  __asm__(SUM_OF_TWO : "=&r"(sum) : "r"(x), "r"(y));
  __asm__(LOAD : "=r"(loaded) : "m"(three));
  register int fixed __asm__(FIXED) = sum;
  __asm__(ADD : "+r"(fixed) : "r"(loaded));
  int total = fixed;
  spoil();
  APPLY(CLOBBERING, SPOIL);
  CHECK(x == 18 && sum == 28 && loaded == 3 && total == 31 && answer() == 42);
}

OPAQUE void *caller(void) { return three ? __builtin_return_address(0) : 0; }

int main(void) {
  vectors();
  integers();
  halves();
  // Without tail calls, these would overflow the stack.
  CHECK(ping(1000000, 0, 1, 2, 3, 4, 5, 6, 7, 8) == 1000000 + 2 * 500008 + 3 * 500007);
  CHECK(down(3000000, 0) == 6000000);
  assembly();
  char *first = caller(), *second = caller();
  CHECK(first > (char *)main - 9999 && first != second);
  puts("done");
}
