// Loops and branches of the shapes that the optimiser rewrites. Each line folds its results into a hash.
#include <stdint.h>
#include <stdio.h>

#define APART __attribute__((noinline))

struct item { int16_t key; uint8_t tag[5]; int32_t value; };
static struct item items[40];
static int32_t grid[12][13];
static uint8_t bytes[300];
static volatile int zero;

APART uint32_t strided(struct item *p, int from, int to, int step) {
    uint32_t sum = 0;
    for (int i = from; i < to; i += step) sum = sum * 31 + p[i].key + p[i + 1].tag[3] + p[i].value;
    return sum;
}

APART uint32_t backwards(int rows, int column) {
    uint32_t sum = 0;
    for (int i = rows - 1; i >= 0; i--) sum = sum * 7 + (grid[i][column] ^= i);
    return sum;
}

// `n - 1 - i` becomes `n + ~i`.
APART uint32_t mirrored(const uint8_t *p, long n) {
    uint32_t sum = 0;
    for (long i = 0; i < n; i++) sum = sum * 7 + p[i] - p[n - 1 - i];
    return sum;
}

// The index wraps, so an address that only steps would leave the array.
APART uint32_t wrapping(uint8_t from, uint8_t to) {
    uint32_t sum = 0;
    for (uint8_t i = from; i != to; i += 3) sum = sum * 5 + bytes[i];
    return sum;
}

APART int used_after(const uint8_t *p, int n, uint8_t wanted) {
    int i = 0;
    while (i < n && p[2 * i + 1] != wanted) i++;
    return i;
}

APART uint32_t divided(int32_t x) {
    uint32_t u = x;
    uint64_t wide = (uint64_t)u * 0x100000001u;
    return x / 7 + x % 10 + x / -3 + u / 7 + u % 641 + u / 0x80000001u + (int16_t)x / 9 + wide / 10 +
           (int64_t)wide % 1000;
}

APART int same_tails(int kind, int x) {
    switch (kind) {
    case 0: bytes[0] = x; return used_after(bytes, 9, x) + 1;
    case 1: bytes[1] = x; return used_after(bytes, 9, x) + 1;
    case 5: bytes[5] = x; return used_after(bytes, 8, x) + 1;
    default: return x < kind ? -1 : x > kind;
    }
}

int main(void) {
    uint32_t seed = 1 + zero, hash[6] = {0};
    for (int i = 0; i < 300; i++) {
        seed = seed * 1664525 + 1013904223;
        bytes[i] = seed >> 24;
        grid[i % 12][i % 13] = seed >> 4;
        items[i % 40] = (struct item){seed >> 17, {[3] = seed >> 9}, seed >> 3};
    }
    for (int n = zero; n < 12; n++) {
        hash[0] = hash[0] * 3 + strided(items + 4, n - 4, 30, n + 1);
        hash[1] = hash[1] * 3 + backwards(n, 12 - n) + mirrored(bytes + n, 5 * n);
        hash[2] = hash[2] * 3 + wrapping(200 + n, 7 * n);
        hash[3] = hash[3] * 3 + used_after(bytes, 12 * n, bytes[20 * n + 1]);
        hash[4] = hash[4] * 3 + divided(0x80000000u - n) + divided(n - 6) + divided(seed *= 69069);
        hash[5] = hash[5] * 3 + same_tails(n, 7);
    }
    for (int i = 0; i < 6; i++) printf("%x\n", (unsigned)hash[i]);
}
