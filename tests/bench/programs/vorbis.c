/* stb_vorbis: decode an Ogg Vorbis sound. Bit readers, alloca and an unrolled inverse MDCT. */
#include "inputs.h"
#include <alloca.h>
#define STB_VORBIS_NO_STDIO
#include <stb/stb_vorbis.h>

int main(void) {
    Bytes file = read_file("/usr/share/sounds/freedesktop/stereo/bell.oga");
    int channels, rate;
    short *samples;
    int frames = stb_vorbis_decode_memory(file.data, file.size, &channels, &rate, &samples);
    if (frames < 0)
        return 1;
    printf("%d frames, %d channels, %d Hz\n", frames, channels, rate);
    int count = frames * channels;
    for (int start = 0; start < count; start += 2048) {
        uint32_t hash = HASH_START;
        int peak = 0;
        for (int i = start; i < count && i < start + 2048; i++) {
            hash = mix32(hash, samples[i]);
            if (abs(samples[i]) > peak)
                peak = abs(samples[i]);
        }
        printf("from %d: peak %d %08x\n", start, peak, hash);
    }
    return 0;
}
