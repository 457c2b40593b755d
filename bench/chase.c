/* A short path that misses the cache, and a long one that does not. */
#include <stdint.h>
#include <stdio.h>

enum { CELLS = 1 << 25, STEPS = 1000000 };

static uint32_t next[CELLS];

#define MIX(value) (((value) ^ (value) >> 3) + 7)

static uint32_t step(uint32_t at, int follows)
{
    if (follows)
        return next[at];
    const uint32_t first = MIX(MIX(at)), second = MIX(MIX(at + 1)), third = MIX(MIX(at + 2));
    return (first ^ second ^ third) % CELLS;
}

__attribute__((no_profile_instrument_function)) static void scatter(void)
{
    for (uint32_t at = 0; at < CELLS; at++)
        next[at] = (at * 1664525 + 1013904223) % CELLS;
}

__attribute__((no_profile_instrument_function)) int main(void)
{
    scatter();
    uint32_t at = 1, sum = 0;
    for (int i = 0; i < STEPS; i++) {
        at = step(at, 1);
        sum += step(at, 0);
    }
    printf("%u\n", sum);
    return 0;
}
