/* stb_image_resize: single-precision filter loops, up and down, linear and sRGB. */
#include "inputs.h"
#define STB_IMAGE_RESIZE_IMPLEMENTATION
#include <stb/stb_image_resize.h>

enum { WIDTH = 20, HEIGHT = 14 };

int main(void) {
    static const int sizes[][2] = {{9, 6}, {27, 19}};
    static unsigned char out[27 * 19 * 4];
    for (int filter = STBIR_FILTER_BOX; filter <= STBIR_FILTER_MITCHELL; filter++) {
        int channels = filter % 4 + 1;
        unsigned char *source = make_picture(WIDTH, HEIGHT, channels);
        for (int s = 0; s < COUNT(sizes); s++) {
            int width = sizes[s][0], height = sizes[s][1];
            int ok = stbir_resize_uint8_generic(
                source, WIDTH, HEIGHT, 0, out, width, height, 0, channels,
                channels == 4 ? 3 : STBIR_ALPHA_CHANNEL_NONE, 0,
                s ? STBIR_EDGE_REFLECT : STBIR_EDGE_CLAMP, filter,
                filter & 1 ? STBIR_COLORSPACE_SRGB : STBIR_COLORSPACE_LINEAR, NULL);
            printf("filter %d to %dx%dx%d: %d %08x\n", filter, width, height, channels, ok,
                   hash_bytes(out, width * height * channels));
        }
        free(source);
    }
    return 0;
}
