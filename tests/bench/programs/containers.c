/* stb_ds: growable arrays, and hash maps with integer, struct and string keys. */
#include "inputs.h"
#define STB_DS_IMPLEMENTATION
#include <stb/stb_ds.h>

typedef struct {
    int16_t x, y;
    int32_t layer, kind;
} Cell;

int main(void) {
    int *numbers = NULL;
    for (int i = 0; i < 1500; i++)
        arrput(numbers, (int)(random32() % 700));
    arrins(numbers, 10, -1);
    arrdel(numbers, 700);
    arrdelswap(numbers, 3);

    struct { int key; int64_t value; } *sums = NULL;
    struct { Cell key; int value; } *cells = NULL;
    struct { char *key; int value; } *names = NULL;
    sh_new_arena(names);
    for (int i = 0; i < arrlen(numbers); i++) {
        int n = numbers[i];
        int64_t sum = hmget(sums, n) + ((int64_t)i << 28);
        hmput(sums, n, sum);
        if (i % 5 == 0)
            (void)hmdel(sums, numbers[i / 2]);
        if (i % 4 == 0) {
            Cell cell = {n % 13, n % 7, n % 3, 1};
            hmput(cells, cell, i);
            char name[] = {'a' + n % 26, 'a' + n / 26, '_', 'i', 'd', 0};
            shput(names, name, i);
        }
    }
    uint32_t hash = HASH_START;
    for (int i = 0; i < hmlen(sums); i++)
        hash = mix64(mix32(hash, sums[i].key), sums[i].value);
    printf("%d sums %08x\n", (int)hmlen(sums), hash);
    for (int i = 0; i < hmlen(cells); i++)
        hash = mix32(hash, cells[i].key.x * 100 + cells[i].key.y + cells[i].value);
    printf("%d cells %08x\n", (int)hmlen(cells), hash);
    for (int i = 0; i < shlen(names); i++)
        hash = mix32(hash, hash_bytes(names[i].key, 5) + names[i].value);
    printf("%d names %08x, missing %d\n", (int)shlen(names), hash, (int)shgeti(names, "none"));
    arrfree(numbers);
    hmfree(sums);
    hmfree(cells);
    shfree(names);
    return 0;
}
