/* Start-up, output and strings, on Linux system calls. */
#include "library.h"

static long system_call(long number, long a, long b, long c) {
  register long r6 __asm__("r6") = number, r0 __asm__("r0") = a;
  register long r1 __asm__("r1") = b, r2 __asm__("r2") = c;
  __asm__ volatile("trap0(#1)" : "+r"(r0) : "r"(r6), "r"(r1), "r"(r2) : "memory");
  return r0;
}

typedef void (*Action)(void);
extern Action __init_array_start[], __init_array_end[], __fini_array_start[], __fini_array_end[];
extern const unsigned __ehdr_start[];
static Action at_exit[8];
static int exits;
int main(void);

int atexit(Action action) { return at_exit[exits++] = action, 0; }

/* The thread's variables lie just below the thread pointer. */
static void start_thread(void) {
  static _Alignas(64) char area[4096];
  const unsigned *segment = __ehdr_start + __ehdr_start[7] / 4;
  for (unsigned left = __ehdr_start[11] & 0xffff; left; left--, segment += 8)
    if (segment[0] == 7)
      memcpy(area + sizeof area - ((segment[5] + segment[7] - 1) & -segment[7]), (void *)segment[2],
             segment[4]);
  __asm__ volatile("ugp = %0" : : "r"(area + sizeof area));
}

void _start(void) {
  start_thread();
  for (Action *each = __init_array_start; each < __init_array_end; each++) (*each)();
  int status = main();
  while (exits) at_exit[--exits]();
  for (Action *each = __fini_array_end; each > __fini_array_start;) (*--each)();
  system_call(93, status, 0, 0);
}

__asm__(".text\n.globl setjmp, longjmp\n"
        "setjmp: .irp n, 16, 18, 20, 22, 24, 26, 28, 30\n memw(r0++#4) = r\\n\n .endr\n"
        ".irp n, 17, 19, 21, 23, 25, 27, 29, 31\n memw(r0++#4) = r\\n\n .endr\n"
        "r0 = #0\n jumpr r31\n"
        "longjmp: .irp n, 16, 18, 20, 22, 24, 26, 28, 30\n r\\n = memw(r0++#4)\n .endr\n"
        ".irp n, 17, 19, 21, 23, 25, 27, 29, 31\n r\\n = memw(r0++#4)\n .endr\n"
        "p0 = cmp.eq(r1,#0)\n r0 = mux(p0,#1,r1)\n jumpr r31\n");

int putchar(int c) { return system_call(64, 1, (long)&c, 1), c; }

int puts(const char *text) {
  while (*text) putchar(*text++);
  return putchar('\n');
}

static void put_number(unsigned long long value, unsigned base, int width) {
  if (value >= base || width > 1) put_number(value / base, base, width - 1);
  putchar("0123456789abcdef"[value % base]);
}

/* With `trim`, as for %g, `places` counts all digits and last zeros go. */
static void put_real(double value, int places, int trim) {
  if (__builtin_signbit(value)) putchar('-'), value = -value;
  int exponent = 0;
  if (trim && value >= 1e6)
    for (; value >= 10; exponent++) value /= 10;
  for (double limit = 1; trim && places && limit <= value; limit *= 10) places--;
  unsigned long long scale = 1;
  for (int place = 0; place < places; place++) scale *= 10;
  unsigned long long digits = value * scale + 0.5;
  for (; trim && places && digits % 10 == 0; places--) digits /= 10, scale /= 10;
  put_number(digits / scale, 10, 1);
  if (places) putchar('.'), put_number(digits % scale, 10, places);
  if (exponent) putchar('e'), putchar('+'), put_number(exponent, 10, 2);
}

int vprintf(const char *at, va_list list) {
  for (; *at; at++) {
    if (*at != '%') { putchar(*at); continue; }
    int width = 0, places = 6, longs = 0;
    while (*++at >= '0' && *at <= '9') width = 10 * width + *at - '0';
    if (*at == '.') places = at[1] - '0', at += 2;
    for (; *at == 'l'; at++) longs++;
    if (*at == 'd') {
      long long value = longs == 2 ? va_arg(list, long long) : va_arg(list, int);
      if (value < 0) putchar('-');
      put_number(value < 0 ? -(unsigned long long)value : value, 10, width);
    } else if (*at == 'x') {
      put_number(longs == 2 ? va_arg(list, unsigned long long) : va_arg(list, unsigned), 16, width);
    } else if (*at == 's') {
      for (const char *text = va_arg(list, const char *); *text;) putchar(*text++);
    } else if (*at == 'c') {
      putchar(va_arg(list, int));
    } else {
      put_real(va_arg(list, double), places, *at == 'g');
    }
  }
  return 0;
}

int printf(const char *format, ...) {
  va_list list;
  va_start(list, format);
  return vprintf(format, list);
}

void *memmove(void *to, const void *from, size_t size) {
  for (size_t n = 0; n < size; n++) {
    size_t at = to < from ? n : size - 1 - n;
    ((char *)to)[at] = ((const char *)from)[at];
  }
  return to;
}

void *memcpy(void *to, const void *from, size_t size) { return memmove(to, from, size); }
void __hexagon_memcpy_likely_aligned_min32bytes_mult8bytes() __attribute__((alias("memcpy")));

void *memset(void *to, int byte, size_t size) {
  while (size) ((char *)to)[--size] = byte;
  return to;
}

int memcmp(const void *a, const void *b, size_t size) {
  for (const unsigned char *x = a, *y = b; size; size--, x++, y++)
    if (*x != *y) return *x - *y;
  return 0;
}
int bcmp() __attribute__((alias("memcmp")));

char *strchr(const char *text, int c) {
  for (; *text != c; text++)
    if (!*text) return 0;
  return (char *)text;
}

void qsort(void *base, size_t count, size_t size, int (*compare)(const void *, const void *)) {
  char held[size];
  for (char *next = base; count; count--, next += size)
    for (char *at = next; at > (char *)base && compare(at - size, at) > 0; at -= size)
      memcpy(held, at, size), memcpy(at, at - size, size), memcpy(at - size, held, size);
}

/* The programs have one thread. */
#define EXCHANGE(size, type)                                          \
  _Bool exchange##size(type *at, type *expected, type new) __asm__("__atomic_compare_exchange_" #size); \
  _Bool exchange##size(type *at, type *expected, type new) {          \
    return *at == *expected ? (*at = new, 1) : (*expected = *at, 0);  \
  }
EXCHANGE(1, char)
EXCHANGE(2, short)
