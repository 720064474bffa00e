/* stb_image_write and stb_image: lossless round trips through PNG, BMP and TGA. */
#include "inputs.h"
#define STB_IMAGE_STATIC
#define STB_IMAGE_IMPLEMENTATION
#define STBI_NO_JPEG
#define STBI_NO_SIMD
#define STBI_NO_THREAD_LOCALS
#include <stb/stb_image.h>
#define STB_IMAGE_WRITE_STATIC
#define STB_IMAGE_WRITE_IMPLEMENTATION
#include <stb/stb_image_write.h>

enum { WIDTH = 37, HEIGHT = 24 };

static void read_back(const char *format, Bytes *file, const unsigned char *source, int channels) {
    int width, height, stored;
    unsigned char *pixels =
        stbi_load_from_memory(file->data, file->size, &width, &height, &stored, channels);
    printf("%s %d channels: %d bytes %08x, %s\n", format, channels, file->size,
           hash_bytes(file->data, file->size),
           !pixels ? stbi_failure_reason()
                   : memcmp(pixels, source, width * height * channels) ? "differs" : "same");
    stbi_image_free(pixels);
    file->size = 0;
}

int main(void) {
    Bytes file = {0};
    for (int channels = 1; channels <= 4; channels += 2) {
        unsigned char *source = make_picture(WIDTH, HEIGHT, channels);
        stbi_write_png_to_func(append_bytes, &file, WIDTH, HEIGHT, channels, source, 0);
        read_back("png", &file, source, channels);
        stbi_write_bmp_to_func(append_bytes, &file, WIDTH, HEIGHT, channels, source);
        read_back("bmp", &file, source, channels);
        stbi_write_tga_to_func(append_bytes, &file, WIDTH, HEIGHT, channels, source);
        read_back("tga", &file, source, channels);
        free(source);
    }
    append_bytes(&file, "not a picture at all", 20);
    read_back("text", &file, NULL, 1);
    return 0;
}
