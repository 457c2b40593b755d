/* Tight loops that the compiler vectorises. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

enum { SIDE = 192, AREA = SIDE * SIDE, ROUNDS = 200 };

typedef struct {
    float left[AREA], right[AREA], product[AREA];
    uint8_t image[AREA], blurred[AREA];
    int32_t samples[AREA];
    uint64_t check;
} Work;

static void add_scaled(float *restrict to, const float *restrict from, float factor)
{
    for (int column = 0; column < SIDE; column++)
        to[column] += factor * from[column];
}

static void multiply(Work *work)
{
    for (int i = 0; i < AREA; i++)
        work->product[i] = 0;
    for (size_t row = 0; row < SIDE; row++)
        for (size_t k = 0; k < SIDE; k++)
            add_scaled(&work->product[row * SIDE], &work->right[k * SIDE], work->left[row * SIDE + k]);
}

static void blur(const uint8_t *restrict from, uint8_t *restrict to)
{
    for (int row = 1; row < SIDE - 1; row++) {
        for (int at = row * SIDE + 1; at < (row + 1) * SIDE - 1; at++)
            to[at] = (uint8_t)((from[at - 1] + from[at + 1] + from[at - SIDE] + from[at + SIDE] + 4 * from[at]) / 8);
    }
}

static int32_t clamp(int32_t value, int32_t low, int32_t high)
{
    return value < low ? low : value > high ? high : value;
}

static void amplify(int32_t *restrict samples, const uint8_t *restrict gains, int count)
{
    for (int i = 0; i < count; i++)
        samples[i] = clamp(samples[i] / 2 + (gains[i] - 128) * 300, -32768, 32767);
}

static uint32_t difference(const uint8_t *left, const uint8_t *right, size_t count)
{
    uint32_t sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += (uint32_t)abs(left[i] - right[i]);
    return sum;
}

static int count_above(const int32_t *samples, int count, int32_t threshold)
{
    int above = 0;
    for (int i = 0; i < count; i++)
        if (samples[i] > threshold)
            above++;
    return above;
}

static void run(Work *work, uint32_t random)
{
    for (int i = 0; i < AREA; i++) {
        random = random * 1664525 + 1013904223;
        work->image[i] = (uint8_t)(random >> 24);
        work->left[i] = (float)(random >> 8 & 7);
        work->right[i] = (float)(random >> 12 & 7);
    }
    for (int round = 0; round < ROUNDS; round++) {
        multiply(work);
        work->left[round] += 1;
        for (int pass = 0; pass < 16; pass++) {
            blur(work->image, work->blurred);
            amplify(work->samples, work->image, AREA);
            work->check +=
                difference(work->image, work->blurred, AREA) + (uint64_t)count_above(work->samples, AREA, round);
            work->image[round * 16 + pass] += 3;
        }
        work->check += (uint64_t)work->product[round];
    }
}

int main(int argc, char **argv)
{
    static Work work;
    run(&work, argc > 1 ? (uint32_t)strtoul(argv[1], NULL, 10) : 1);
    printf("%llu\n", (unsigned long long)work.check);
    return 0;
}
