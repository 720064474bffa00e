/* stb_perlin, stb_dxt and stb_rect_pack: make noise, compress it, and pack an atlas. */
#include "inputs.h"
#define STB_PERLIN_IMPLEMENTATION
#include <stb/stb_perlin.h>
#define STB_DXT_IMPLEMENTATION
#include <stb/stb_dxt.h>
#define STB_RECT_PACK_IMPLEMENTATION
#include <stb/stb_rect_pack.h>

static void compress_noise(void) {
    uint32_t noise = HASH_START, compressed = HASH_START;
    for (int tile = 0; tile < 24; tile++) {
        unsigned char rgba[64], block[16];
        for (int i = 0; i < 16; i++) {
            float x = (tile * 4 + i % 4) * 0.11f, y = i / 4 * 0.17f;
            rgba[i * 4] = (int)(128 + 100 * stb_perlin_noise3(x, y, 0.5f, 0, 0, 0));
            rgba[i * 4 + 1] = (int)(128 + 60 * stb_perlin_fbm_noise3(x, y, 1.5f, 2, 0.5f, 3));
            rgba[i * 4 + 2] = (int)(200 * stb_perlin_ridge_noise3(x, y, 2.5f, 2, 0.5f, 1, 2));
            rgba[i * 4 + 3] = 255 - i * tile / 2;
        }
        stb_compress_dxt_block(block, rgba, 1, tile & 1 ? STB_DXT_HIGHQUAL : STB_DXT_NORMAL);
        noise = mix32(noise, hash_bytes(rgba, sizeof rgba));
        compressed = mix32(compressed, hash_bytes(block, sizeof block));
    }
    printf("noise %08x, dxt5 %08x\n", noise, compressed);
}

static void pack_atlas(void) {
    /* No two sizes are equal, so the order that qsort leaves is the same in every libc. */
    stbrp_rect rects[120];
    for (int i = 0; i < COUNT(rects); i++)
        rects[i] = (stbrp_rect){.id = i, .w = 3 + i * 7 % 31, .h = 3 + i * 11 % 29};
    stbrp_context context;
    stbrp_node nodes[200];
    stbrp_init_target(&context, 200, 180, nodes, COUNT(nodes));
    stbrp_setup_heuristic(&context, STBRP_HEURISTIC_Skyline_BF_sortHeight);
    stbrp_pack_rects(&context, rects, COUNT(rects));
    uint32_t hash = HASH_START;
    int packed = 0;
    for (int i = 0; i < COUNT(rects); i++)
        if (rects[i].was_packed) {
            packed++;
            hash = mix32(hash, rects[i].x << 16 | rects[i].y);
        }
    printf("packed %d %08x\n", packed, hash);
}

int main(void) {
    compress_noise();
    pack_atlas();
    return 0;
}
