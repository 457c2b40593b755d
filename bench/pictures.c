/* Draws text, shrinks a picture, or packs and unpacks one, with Sean Barrett's libraries. Usage: pictures JOB [FONT] */
#ifndef __clang_analyzer__
#define STB_IMAGE_IMPLEMENTATION
#define STB_IMAGE_RESIZE_IMPLEMENTATION
#define STB_IMAGE_WRITE_IMPLEMENTATION
#define STB_TRUETYPE_IMPLEMENTATION
#endif
#include <stb_image.h>
#include <stb_image_resize.h>
#include <stb_image_write.h>
#include <stb_truetype.h>
#include <stdio.h>
#include <string.h>

enum { SIDE = 768, SMALL_SIDE = 300, CHANNELS = 3, ROOM = 1 << 22 };

static unsigned char picture[SIDE * SIDE * CHANNELS], file[ROOM];
static int file_size;

static unsigned checksum(const unsigned char *bytes, int count)
{
    unsigned sum = 0;
    for (int i = 0; i < count; i++)
        sum = 31 * sum + bytes[i];
    return sum;
}

static void paint(void)
{
    for (int i = 0; i < SIDE * SIDE * CHANNELS; i++) {
        const int x = i / CHANNELS % SIDE, y = i / CHANNELS / SIDE;
        picture[i] = (unsigned char)((x * x + y * y) / (300 + 100 * (i % CHANNELS)) + (x ^ y) % 16);
    }
}

static void append(void *unused, void *bytes, int count)
{
    (void)unused;
    memcpy(file + file_size, bytes, (size_t)count);
    file_size += count;
}

static unsigned pack_and_unpack(void)
{
    int width = 0, height = 0;
    paint();
    stbi_write_jpg_to_func(append, NULL, SIDE, SIDE, CHANNELS, picture, 85);
    const unsigned char *again = stbi_load_from_memory(file, file_size, &width, &height, NULL, CHANNELS);
    return checksum(again, width * height * CHANNELS);
}

static unsigned shrink(void)
{
    paint();
    stbir_resize_uint8(picture, SIDE, SIDE, 0, file, SMALL_SIDE, SMALL_SIDE, 0, CHANNELS);
    return checksum(file, SMALL_SIDE * SMALL_SIDE * CHANNELS);
}

static unsigned draw_text(const char *path)
{
    FILE *font = fopen(path, "rb");
    if (!font)
        return 0;
    file_size = (int)fread(file, 1, sizeof file, font);
    fclose(font);
    stbtt_bakedchar places[600];
    stbtt_BakeFontBitmap(file, 0, 48, picture, SIDE, SIDE * CHANNELS, ' ', 600, places);
    return checksum(picture, sizeof picture);
}

int main(int argc, char **argv)
{
    if (argc < 2)
        return 2;
    printf("%u\n", !strcmp(argv[1], "jpeg") ? pack_and_unpack() : argc > 2 ? draw_text(argv[2]) : shrink());
}
