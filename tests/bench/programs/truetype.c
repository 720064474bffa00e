/* stb_truetype: parse DejaVu Sans and rasterise anti-aliased glyphs. */
#include "inputs.h"
#define STB_TRUETYPE_IMPLEMENTATION
#include <stb/stb_truetype.h>

int main(void) {
    static const int text[] = {'Q', 'g', '&', '@', 'W', '8', 0xe9, 0x416, 0x3be, 0x2603};
    Bytes file = read_file("/usr/share/fonts/truetype/dejavu/DejaVuSans.ttf");
    stbtt_fontinfo font;
    if (!stbtt_InitFont(&font, file.data, stbtt_GetFontOffsetForIndex(file.data, 0)))
        return 1;
    printf("kerning AV %d\n", stbtt_GetCodepointKernAdvance(&font, 'A', 'V'));
    for (int i = 0; i < COUNT(text); i++) {
        int width, height, x, y, advance, bearing;
        float scale = stbtt_ScaleForPixelHeight(&font, 18.0f + 5.0f * i);
        stbtt_GetCodepointHMetrics(&font, text[i], &advance, &bearing);
        unsigned char *bitmap = stbtt_GetCodepointBitmapSubpixel(
            &font, scale, scale, 0.25f, 0.0f, text[i], &width, &height, &x, &y);
        printf("U+%04X: advance %d, %dx%d at %d,%d %08x\n", text[i], advance, width, height, x, y,
               hash_bytes(bitmap, width * height));
        for (int row = 0; i == 0 && row < height; row++) {
            for (int column = 0; column < width; column++)
                putchar("_.:ioVM@"[bitmap[row * width + column] >> 5]);
            putchar('\n');
        }
        stbtt_FreeBitmap(bitmap, NULL);
    }
    return 0;
}
