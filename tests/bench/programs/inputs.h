/* Pictures, buffers and files for the libraries to work on. */
#include "../../programs/common.h"

/* Gradients, a disc and a little noise. */
static inline unsigned char *make_picture(int width, int height, int channels) {
    unsigned char *pixels = malloc(width * height * channels), *out = pixels;
    for (int y = 0; y < height; y++)
        for (int x = 0; x < width; x++) {
            int dx = x - width / 2, dy = y - height / 2;
            int in_disc = dx * dx + dy * dy < width * height / 10;
            for (int c = 0; c < channels; c++)
                *out++ = in_disc ? 230 - 50 * c : x * (c + 1) + y * (3 - c) + (random32() & 3);
        }
    return pixels;
}

typedef struct {
    unsigned char *data;
    int size;
} Bytes;

static inline void append_bytes(void *context, void *data, int size) {
    Bytes *bytes = context;
    bytes->data = realloc(bytes->data, bytes->size + size);
    memcpy(bytes->data + bytes->size, data, size);
    bytes->size += size;
}

static inline Bytes read_file(const char *path) {
    FILE *file = fopen(path, "rb");
    if (!file) {
        perror(path);
        exit(1);
    }
    fseek(file, 0, SEEK_END);
    Bytes bytes = {NULL, (int)ftell(file)};
    rewind(file);
    bytes.data = malloc(bytes.size);
    bytes.size = (int)fread(bytes.data, 1, bytes.size, file);
    fclose(file);
    return bytes;
}
