/* stb_image_write and stb_image: JPEG with a float DCT going out and an integer one coming in. */
#include "inputs.h"
#define STB_IMAGE_STATIC
#define STB_IMAGE_IMPLEMENTATION
#define STBI_ONLY_JPEG
#define STBI_NO_SIMD
#define STBI_NO_THREAD_LOCALS
#include <stb/stb_image.h>
#define STB_IMAGE_WRITE_STATIC
#define STB_IMAGE_WRITE_IMPLEMENTATION
#include <stb/stb_image_write.h>

enum { WIDTH = 56, HEIGHT = 40, SIZE = WIDTH * HEIGHT * 3 };

int main(void) {
    static const int qualities[] = {30, 75, 95};
    unsigned char *source = make_picture(WIDTH, HEIGHT, 3);
    for (int q = 0; q < COUNT(qualities); q++) {
        Bytes file = {0};
        stbi_write_jpg_to_func(append_bytes, &file, WIDTH, HEIGHT, 3, source, qualities[q]);
        int width, height, channels, error = 0;
        unsigned char *pixels =
            stbi_load_from_memory(file.data, file.size, &width, &height, &channels, 3);
        for (int i = 0; i < SIZE; i++)
            error += abs(pixels[i] - source[i]);
        printf("quality %d: %d bytes %08x, %dx%dx%d %08x, error %d\n", qualities[q], file.size,
               hash_bytes(file.data, file.size), width, height, channels,
               hash_bytes(pixels, SIZE), error);
        stbi_image_free(pixels);
        free(file.data);
    }
    return 0;
}
