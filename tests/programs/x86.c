/* What only x86-64 has: `long double`, its inline assembly, and SSE2's intrinsics. */
#include <emmintrin.h>
#include <math.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>

#define KEEP __attribute__((noinline))

KEEP long double crowded(volatile long double *p) {
  long double a = p[0], b = p[1], c = a * b, d = a - b, e = b / a, f = a + b, g = -c, h = fabsl(d);
  for (int i = 0; i < 3; i++) {
    long double t = a;
    a = b + c, b = c - d, c = d * e, d = e / f, e = f + g, f = g - h, g = h, h = t;
  }
  return a < b ? a + c + e + g : b + d + f + h;
}

KEEP _Complex long double pair(long double x) { return __builtin_complex(x, x * 2); }

KEEP long double sum(int count, ...) {
  va_list list;
  va_start(list, count);
  long double total = 0;
  while (count--) total += va_arg(list, long double) * va_arg(list, double) + va_arg(list, int);
  va_end(list);
  return total;
}

KEEP long late(long a, long b, long c, long d, long e, __int128 wide, long f) {
  return a + b + c + d + e + (long)(wide >> 64) + f;
}

KEEP void conversions(volatile long double x, volatile uint64_t u) {
  printf("%ld %lu %d %u %a %a\n", (long)-x, (uint64_t)(x * 1e9L), (int)x, (unsigned)x, (float)x,
         (double)x);
  printf("%La %La %a %a %La\n", (long double)u, (long double)(long)u, (double)u, (float)u,
         (long double)((unsigned __int128)u << 9));
  printf("%d %d %d %d\n", x == x, x != x, x > NAN, (int)(_Float16)(x / 1e9L));
}

KEEP void assembly(unsigned x, long double y) {
  unsigned char low = x, is_zero;
  unsigned short half = x;
  unsigned long product, high;
  __asm__("incb %0" : "+q"(low) : : "cc");
  __asm__("xchgb %b0, %h0" : "+Q"(half));
  __asm__("test %1, %1" : "=@ccz"(is_zero) : "r"(x));
  __asm__("mulq %3" : "=a"(product), "=d"(high) : "0"(~0ul), "rm"((long)x) : "cc");
  __asm__("rol{l %%cl, %0| %0, cl}" : "+r"(x) : "c"(4) : "cc");
  long double other = y * 3, root;
  __asm__("fsqrt" : "=t"(root) : "0"(y));
  __asm__("fscale" : "+t"(y) : "u"(2.0L));
  printf("%x %x %d %lx %lx %x %La %La %La\n", low, half, is_zero, product, high, x, root, y, other);
}

KEEP void intrinsics(const char *text, int by) {
  __m128i bytes = _mm_loadu_si128((const __m128i *)text), zero = _mm_setzero_si128();
  __m128i words = _mm_sll_epi16(_mm_unpacklo_epi8(bytes, zero), _mm_cvtsi32_si128(by));
  __m128i mixed = _mm_packus_epi16(_mm_madd_epi16(words, words), _mm_sad_epu8(bytes, zero));
  __m128 floats = _mm_max_ps(_mm_sqrt_ps(_mm_cvtepi32_ps(_mm_srli_epi32(words, 3))), _mm_set1_ps(9));
  printf("%x %llx %x %d\n", _mm_movemask_epi8(_mm_cmpeq_epi8(bytes, _mm_set1_epi8('e'))),
         _mm_cvtsi128_si64(_mm_avg_epu8(mixed, bytes)), _mm_extract_epi16(_mm_cvtps_epi32(floats), 2),
         _mm_cvtss_si32(floats));
}

int main(void) {
  long double inputs[2] = {1.25L, 3.1L}, total = 0;
  for (int i = 0; i < 20; i++) {
    crowded(inputs);
    total += crowded(inputs) + __imag__ pair(i) + sum(2, 0.1L, 2.0, i, 1e-5L, 0.5, 7);
    inputs[0] += fmodl(total, 3);
  }
  printf("%La %La\n", total, floorl(total));
  printf("%ld\n", late(1, 2, 3, 4, 5, (__int128)6 << 64, 7));
  conversions(1234567890.75L * 1.5L, -1025);
  assembly(0x12345678, 2);
  intrinsics("seventeen letters", 2);
}
