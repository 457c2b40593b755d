/* Packs and unpacks pictures with Sean Barrett's libraries. Usage: codec png|jpeg SIDE SEED ROUNDS */
#ifndef __clang_analyzer__
#define STB_IMAGE_IMPLEMENTATION
#define STB_IMAGE_WRITE_IMPLEMENTATION
#endif
#include <stb_image.h>
#include <stb_image_write.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { LONGEST_SIDE = 1024, CHANNELS = 3, ROOM = 1 << 23 };

static unsigned char picture[LONGEST_SIDE * LONGEST_SIDE * CHANNELS], file[ROOM];
static int file_size;

/* Rings, with some noise. */
static void paint(int side, unsigned seed)
{
    for (int i = 0; i < side * side * CHANNELS; i++) {
        const int x = i / CHANNELS % side, y = i / CHANNELS / side;
        seed = seed * 1103515245 + 12345;
        picture[i] = (unsigned char)((x * x + y * y) / (300 + 100 * (i % CHANNELS)) + (int)(seed >> 29));
    }
}

static void append(void *unused, void *bytes, int count)
{
    (void)unused;
    memcpy(file + file_size, bytes, (size_t)count);
    file_size += count;
}

static unsigned unpack(void)
{
    int width = 0, height = 0;
    unsigned char *again = stbi_load_from_memory(file, file_size, &width, &height, NULL, CHANNELS);
    unsigned sum = 0;
    for (int i = 0; i < width * height * CHANNELS; i += 61)
        sum = 31 * sum + again[i];
    stbi_image_free(again);
    return sum;
}

int main(int argc, char **argv)
{
    const int side = argc == 5 ? (int)strtol(argv[2], NULL, 10) : 0;
    if (side < 1 || side > LONGEST_SIDE)
        return 2;
    paint(side, (unsigned)strtoul(argv[3], NULL, 10));
    for (long round = strtol(argv[4], NULL, 10); round > 0; round--) {
        file_size = 0;
        if (!strcmp(argv[1], "png"))
            stbi_write_png_to_func(append, NULL, side, side, CHANNELS, picture, 0);
        else
            stbi_write_jpg_to_func(append, NULL, side, side, CHANNELS, picture, 85);
        printf("%u %u %u\n", unpack(), unpack(), unpack());
    }
}
