/* Draws a bar chart, and writes it as a PNG file with Sean Barrett's stb_image_write.h. */
#define STB_IMAGE_WRITE_IMPLEMENTATION
#include "stb_image_write.h"

enum { WIDTH = 6000, HEIGHT = 4000, BAR_WIDTH = 200, CHANNELS = 3 };

static unsigned char pixels[HEIGHT][WIDTH][CHANNELS];

int main(int argc, char **argv)
{
    memset(pixels, 255, sizeof pixels);
    for (int left = 0; left < WIDTH; left += BAR_WIDTH)
        for (int y = left * 37 % HEIGHT; y < HEIGHT; y++)
            memset(pixels[y][left], left / 30, sizeof pixels[y][left] * (BAR_WIDTH - 20));
    return argc != 2 || !stbi_write_png(argv[1], WIDTH, HEIGHT, CHANNELS, pixels, sizeof pixels[0]);
}
