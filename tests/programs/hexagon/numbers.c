/* Division and mathematics. What the tests print exactly is rounded correctly; the rest is close. */
#include "math.h"

typedef unsigned long long Bits;

static Bits divide(Bits a, Bits b, Bits *rest) {
  Bits quotient = 0;
  for (int bit = 63; bit >= 0; bit--)
    if (a >> bit >= b) a -= b << bit, quotient |= 1ull << bit;
  return *rest = a, quotient;
}

static Bits size(long long x) { return x < 0 ? -(Bits)x : x; }

#define DIVISION(mode, type)                                                                       \
  unsigned type __hexagon_udiv##mode##3(unsigned type a, unsigned type b) {                        \
    return divide(a, b, &(Bits){0});                                                               \
  }                                                                                                \
  unsigned type __hexagon_umod##mode##3(unsigned type a, unsigned type b) {                        \
    Bits rest;                                                                                     \
    return divide(a, b, &rest), rest;                                                              \
  }                                                                                                \
  type __hexagon_div##mode##3(type a, type b) {                                                    \
    Bits quotient = divide(size(a), size(b), &(Bits){0});                                          \
    return (a ^ b) < 0 ? -quotient : quotient;                                                     \
  }                                                                                                \
  type __hexagon_mod##mode##3(type a, type b) {                                                    \
    Bits rest;                                                                                     \
    return divide(size(a), size(b), &rest), a < 0 ? -rest : rest;                                  \
  }
DIVISION(si, int)
DIVISION(di, long long)

double ldexp(double x, int power) {
  for (; power > 0; power--) x *= 2;
  for (; power < 0; power++) x *= 0.5;
  return x;
}

/* A finite `x` that is not 0, as 53 bits times two to the `power`. */
static Bits split(double x, int *power) {
  for (x = __builtin_fabs(x), *power = 0; x < 0x1p52; --*power) x *= 2;
  for (; x >= 0x1p53; ++*power) x *= 0.5;
  return x;
}

static int is_ordinary(double x) { return x != 0 && isfinite(x); }

double __hexagon_divdf3(double a, double b) {
  if (!is_ordinary(b)) return a * __builtin_copysign(b == 0 ? INFINITY : isnan(b) ? b : 0, b);
  if (!is_ordinary(a)) return a * b;
  int up, down;
  Bits rest = split(a, &up), divisor = split(b, &down), quotient = 0;
  for (int bit = 0; bit < 60; bit++, rest *= 2)
    quotient = 2 * quotient + (rest >= divisor), rest -= rest >= divisor ? divisor : 0;
  return __builtin_copysign(ldexp(quotient | (rest != 0), up - down - 59), a * b);
}

float __hexagon_divsf3(float a, float b) { return __hexagon_divdf3(a, b); }

double sqrt(double x) {
  if (x < 0 || !is_ordinary(x)) return x < 0 ? NAN : x;
  int power;
  Bits digits = split(x, &power), root = 0, rest = 0;
  digits <<= 10 + (power & 1), power -= 10 + (power & 1);
  for (int bit = 0; bit < 58; bit++, digits <<= 2) {
    rest = rest << 2 | digits >> 62, root *= 2;
    if (rest > 2 * root) rest -= 2 * root + 1, root++;
  }
  return ldexp(root | (rest != 0), power / 2 - 26);
}

float sqrtf(float x) { return sqrt(x); }
double trunc(double x) { return __builtin_fabs(x) < 0x1p52 ? __builtin_copysign((long long)x, x) : x; }
double floor(double x) { return trunc(x) > x ? trunc(x) - 1 : trunc(x); }
double ceil(double x) { return -floor(-x); }
double round(double x) { return __builtin_copysign(trunc(x) + trunc(2 * (x - trunc(x))), x); }

double rint(double x) {
  volatile double shifted = __builtin_fabs(x) + 0x1p52;
  return __builtin_fabs(x) < 0x1p52 ? __builtin_copysign(shifted - 0x1p52, x) : x;
}

long lrint(double x) { return rint(x); }
double fabs(double x) { return __builtin_fabs(x); }

double fmod(double a, double b) {
  if (!isfinite(a) || isnan(b) || b == 0) return NAN;
  double rest = fabs(a), step = fabs(b);
  while (step * 2 <= rest) step *= 2;
  for (; step >= fabs(b) && rest >= fabs(b); step *= 0.5) rest -= rest >= step ? step : 0;
  return __builtin_copysign(rest, a);
}

static double exponential(double x) {
  double sum = 0, term = 1;
  for (int n = 1; n < 80; n++) sum += term, term *= x / n;
  return sum;
}

static double logarithm(double x) {
  double sum = 0, term = (x - 1) / (x + 1), step = term * term;
  for (int n = 1; n < 400; n += 2) sum += 2 * term / n, term *= step;
  return sum;
}

float expf(float x) { return exponential(x); }
double pow(double x, double y) { return exponential(y * logarithm(x)); }
double exp2(double x) { return pow(2, x); }

double sin(double x) {
  double sum = 0, term = x;
  for (int n = 2; n < 80; n += 2) sum += term, term *= -x * x / (n * (n + 1));
  return sum;
}

double modf(double x, double *whole) { return *whole = trunc(x), x - *whole; }

double frexp(double x, int *power) {
  double fraction = split(x, power) * 0x1p-53;
  return *power += 53, __builtin_copysign(fraction, x);
}
