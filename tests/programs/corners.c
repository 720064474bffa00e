/* Corners of C that need something special of a back end. */
#include <math.h>
#include <setjmp.h>
#include <stdio.h>

#define EACH(X) X(0) X(1) X(2) X(3) X(4) X(5) X(6) X(7) X(8) X(9) X(10) X(11) X(12) X(13) X(14) X(15)
#define KEEP(n) const int kept##n = one + n;
#define START(n) int running##n = kept##n;
#define STEP(n) running##n += step(running##n);
#define SHOW(n) printf("%d ", kept##n);

static volatile int one = 1, steps;
static jmp_buf back;

__attribute__((noinline)) static int step(int value) {
    if (++steps == 100) longjmp(back, 1);
    return value & 7;
}

/* The constants are live only after the second return, and their copies change before it. */
__attribute__((noinline)) static void constants_survive_longjmp(void) {
    EACH(KEEP)
    if (setjmp(back)) {
        EACH(SHOW)
        puts("");
        return;
    }
    EACH(START)
    for (;;) { EACH(STEP) }
}

__attribute__((annotate("noted"))) int annotated = 3;
__attribute__((section(".rodata.own"))) const int in_own_section = 4;

int main(void) {
    constants_survive_longjmp();

    int in_memory = one, first = one + 20, second = one + 30, exponent;
    __asm__ volatile("" : "+m"(in_memory), "+r"(first), "+r"(second));
    printf("%d %d %d\n", in_memory, first, second);

    double whole, fraction = __builtin_modf(one + 1.25, &whole);
    double mantissa = __builtin_frexp(one * 24.0, &exponent);
    printf("%g %g %g %d %d\n", whole, fraction, mantissa, exponent, annotated + in_own_section);
    return 0;
}
