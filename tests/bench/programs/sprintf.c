/* stb_sprintf: a variadic callee, 64-bit division and decimal conversion of doubles. */
#include "inputs.h"
#define STB_SPRINTF_IMPLEMENTATION
#define STB_SPRINTF_NOUNALIGNED
#include <stb/stb_sprintf.h>

static char text[512];
#define SHOW(...) (stbsp_snprintf(text, sizeof text, __VA_ARGS__), puts(text))

int main(void) {
    SHOW("%d|%5d|%-5d|%05d|%+d|%x|%#o|%b", -42, 42, 42, 42, 42, 0xbeefu, 8u, 10u);
    SHOW("%lld|%llu|%llx|%'lld", (long long)INT64_MIN, 18446744073709551615ull, 0x123456789abcdefull,
         1234567890123ll);
    SHOW("%s|%10s|%-10s|%.3s|%c|%*d|%%", "abc", "right", "left", "truncate", 'z', 7, 99);
    SHOW("%f|%.2f|%12.4e|%g|%g|%a", 3.25, -1234.5678, 6.02214076e23, 1e-7, 100000.0, 0.1);
    SHOW("%$d|%$$d|%_$d", 2536000, 2536000, 2536000);
    uint32_t hash = HASH_START;
    for (int i = 0; i < 250; i++) {
        uint64_t wide = random64() >> i % 64;
        double real = (int32_t)random32() / 4096.0;
        int size = stbsp_snprintf(text, sizeof text, "%d %llu %c %.3f %llx %.6e", i,
                                  (unsigned long long)wide, 'a' + i % 26, real,
                                  (unsigned long long)~wide, real);
        hash = mix32(hash, hash_bytes(text, size));
    }
    printf("%s\n%08x\n", text, hash);
    return 0;
}
