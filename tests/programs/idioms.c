// Expressions for which some CPU has a shorter way, each beside a near miss that has none.
#include "common.h"

typedef uint8_t u8;
typedef uint32_t u32;
typedef uint64_t u64;

static u32 big(const u8 *p) { return (u32)p[0] << 24 | p[1] << 16 | p[2] << 8 | p[3]; }
static u32 little(const u8 *p) { return p[0] + (p[1] << 8) + (p[2] << 16) + ((u32)p[3] << 24); }

NOINLINE u32 loads(u8 *p, u8 *alias) {
    u32 hash = mix32(big(p), little(p + 5));
    hash = mix64(hash, (u64)big(p + 9) << 32 | big(p + 13));
    hash = mix32(hash, p[17] << 16 | p[18] << 8);
    hash = mix32(hash, p[19] << 8 | p[20] << 16);
    hash = mix32(hash, (u32)p[21] << 24 | p[23] << 16 | p[22] << 8 | p[24]);
    hash = mix32(hash, (u32)p[25] << 20 | (u32)p[26] << 28);
    hash = mix32(hash, p[27] | (int8_t)p[28] * 256);
    u32 early = p[29] | p[30] << 8;
    *alias ^= 0x55;
    return mix32(hash, early | p[31] << 16 | (u32)p[32] << 24);
}

NOINLINE u32 wide(u64 x, u32 a, u32 b) {
    u32 hash = mix64(mix64(0, x << 1), (int64_t)x >> 63);
    hash = mix64(mix64(hash, (int64_t)x >> 37), x >> 7);
    hash = mix64(mix64(mix64(hash, x << a % 64), x >> b % 64), (int64_t)x >> a % 64);
    hash = mix64(hash, x >> a % 32);
    hash = mix64(hash, x + (u64)a * b);
    return mix64(hash, (u64)((int64_t)(int32_t)a * (int32_t)(b + 1)) + (x ^ a));
}

static int clamp(int x, int low, int high) { return x < low ? low : x > high ? high : x; }

NOINLINE u32 choices(int32_t a, int32_t b, int32_t c) {
    u32 hash = mix32(__builtin_abs(a / 2 - b / 2), (a < b) | (c > b) ? a : c);
    hash = mix32(hash, (a > 0) & (b != c) ? b : c);
    hash = mix32(mix32(hash, (int16_t)clamp(a >> 15, -32768, 32767)), clamp(b >> 22, 0, 255));
    hash = mix32(mix32(hash, (int8_t)clamp(c >> 23, -128, 200)), (a & 3) != 0);
    hash = mix32(mix32(hash, (b & 3) == 0), a & 1 ? b : c);
    hash = mix32(mix32(hash, b & 0x1000 ? a : c), (int16_t)c < 0 ? a : b);
    return mix32(mix32(hash, (int8_t)a / 8), (uint16_t)b >> 5);
}

NOINLINE u32 narrow(const u8 *bytes, const int16_t *words, int x) {
    u32 hash = (bytes[0] < bytes[1]) + 2 * ((int8_t)bytes[2] < (int8_t)bytes[3]);
    hash = mix32(hash, (words[0] > words[1]) + 2 * ((uint16_t)words[2] > (uint16_t)x));
    return mix32(mix32(hash, words[3] * words[4]), (int16_t)x * words[5]);
}

NOINLINE u32 cases(u8 x, u32 y) {
    switch (x) {
    case 125: return y + 3;
    case 126: return y * 5;
    case 127: return y ^ 9;
    case 128: return y >> 2;
    case 129: return -y;
    case 131: return y << 4;
    default: return y;
    }
}

// The counter is tested at the top and at the bottom.
NOINLINE u32 rounds(const u32 *words, float *reals, int count, int stop) {
    u32 hash = 0;
    for (int i = 0; i != count; i++) {
        hash = mix32(hash, words[i + 2] - words[i]);
        if (i == stop) break;
    }
    for (int i = 0; i != count; i++) reals[i] = words[i] & 255;
    for (int i = 0;; i++) {
        hash = mix32(hash, (int)reals[i]);
        if (i == count) return hash;
    }
}

// Its frame is one word, and its result has every register that could be popped into.
NOINLINE u64 small_frame(u32 x) {
    volatile u32 kept = x;
    return (u64)cases(x, 7) << 32 | kept;
}

struct odd { int16_t a, b, c; };
NOINLINE u32 by_value(u8 first, struct odd own, u32 last) {
    return mix32(mix32(first, own.a + 3 * own.b + 7 * own.c), last);
}

int main(void) {
    u32 hashes[7] = {0};
    for (int round = 0; round < 200; round++) {
        u8 bytes[33];
        int16_t halves[6];
        u32 words[10];
        float reals[9] = {0};
        for (int i = 0; i < COUNT(bytes); i++) bytes[i] = random32();
        for (int i = 0; i < COUNT(halves); i++) halves[i] = random32();
        for (int i = 0; i < COUNT(words); i++) words[i] = random32();
        const u32 results[COUNT(hashes)] = {
            loads(bytes, bytes + 29 + round % 4),
            wide((u64)words[0] << 32 | words[1], words[2], words[3]),
            choices(words[4], words[5], words[5 + round % 2]),
            narrow(bytes, halves, words[7]),
            mix64(cases(round, words[8]), small_frame(words[9])),
            rounds(words, reals, round % 9, round % 7),
            by_value(round, (struct odd){halves[0], halves[1], halves[2]}, words[0]),
        };
        for (int i = 0; i < COUNT(hashes); i++) hashes[i] = mix32(hashes[i], results[i]);
    }
    for (int i = 0; i < COUNT(hashes); i++) printf("%08x\n", (unsigned)hashes[i]);
    return 0;
}
