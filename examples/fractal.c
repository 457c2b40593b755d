/* Draws the Mandelbrot set and prints a checksum. With -DPARALLEL it follows the advice of `footpath speculate`. */
#include <pthread.h>
#include <stdio.h>

enum { SIDE = 1536, BANDS = 16, BAND_ROWS = SIDE / BANDS, DEEPEST = 255, PASSES = 6 };

static unsigned char picture[SIDE][SIDE];

static unsigned char depth_at(double real, double imaginary)
{
    unsigned char depth = 0;
    for (double x = 0, y = 0; depth < DEEPEST && x * x + y * y < 4; depth++) {
        const double next = x * x - y * y + real;
        y = 2 * x * y + imaginary;
        x = next;
    }
    return depth;
}

static void *draw_band(void *first_row)
{
    const long first = (unsigned char(*)[SIDE])first_row - picture;
    for (long row = first; row < first + BAND_ROWS; row++)
        for (int column = 0; column < SIDE; column++)
            picture[row][column] = depth_at(3.0 * column / (double)SIDE - 2, 2.5 * (double)row / (double)SIDE - 1.25);
    return NULL;
}

static void draw(void)
{
#ifdef PARALLEL
    pthread_t threads[BANDS];
    for (long band = 0; band < BANDS; band++)
        pthread_create(&threads[band], NULL, draw_band, picture[band * BAND_ROWS]);
    for (long band = 0; band < BANDS; band++)
        pthread_join(threads[band], NULL);
#else
    for (long band = 0; band < BANDS; band++)
        draw_band(picture[band * BAND_ROWS]);
#endif
}

static unsigned checksum(void)
{
    unsigned sum = 0;
    for (int i = 0; i < PASSES * SIDE * SIDE; i++)
        sum = 31 * sum + picture[i / SIDE % SIDE][i % SIDE];
    return sum;
}

int main(void)
{
    draw();
    printf("%u\n", checksum());
}
