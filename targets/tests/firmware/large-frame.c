// With pointers of 16 bits, this frame is larger than the greatest signed offset.
enum { LAST = 19999 };
volatile int five = 5;

__attribute__((noinline)) static int ends(volatile char *a, volatile char *b) {
    return a[0] + a[LAST] + b[0] + b[LAST];
}

int main(void) {
    volatile char a[LAST + 1], b[LAST + 1];
    int kept = five;
    a[0] = 2, a[LAST] = 4, b[0] = 6, b[LAST] = 8;
    return ends(a, b) + kept;
}
