/* Kernels whose branches go together. Usage: correlated KERNEL SEED ROUNDS */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define KERNEL __attribute__((noinline)) static uint64_t

enum { COUNT = 1 << 16 };

static uint32_t numbers[COUNT], results[COUNT];
static char text[COUNT];
static uint64_t state;

static uint32_t random_number(void)
{
    state = state * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
    return (uint32_t)(state >> 33);
}

/* Mueller and Whalley's loop: once the key has been found, it stays found. */
KERNEL latch(uint32_t round)
{
    uint32_t key = 0, sum = 0;
    for (uint32_t i = 0; i < COUNT; i++) {
        if (key != 0)
            sum += numbers[i] ^ key;
        else if (numbers[i] % 1024 == round % 1024)
            key = numbers[i];
    }
    return sum;
}

/* Settings that are tested on every turn. */
KERNEL settings(uint32_t round)
{
    const uint32_t flags = round % 16 ? 5 : round / 16;
    for (uint32_t i = 0; i < COUNT; i++) {
        uint32_t value = numbers[i];
        if (flags & 1)
            value += value >> 3;
        if (flags & 2)
            value = value / (round + 1);
        if (flags & 4)
            results[i] += value;
    }
    return results[round % COUNT];
}

/* A scanner whose state decides its next branch. */
KERNEL fields(uint32_t round)
{
    uint64_t count = round, quoted_letters = 0;
    int is_quoted = 0, is_escaped = 0;
    for (uint32_t i = 0; i < COUNT; i++) {
        const char letter = text[i];
        if (is_escaped) {
            is_escaped = 0;
        } else if (is_quoted) {
            if (letter == '"')
                is_quoted = 0;
            else if (letter == '\\')
                is_escaped = 1;
            else
                quoted_letters++;
        } else if (letter == '"') {
            is_quoted = 1;
        } else if (letter == ',') {
            results[count++ % COUNT] = i;
        }
    }
    return count + quoted_letters;
}

/* Nearly every record has the usual unit, which is then a constant divisor. */
KERNEL units(uint32_t round)
{
    uint64_t sum = 0;
    for (uint32_t i = 0; i < COUNT; i++) {
        uint32_t unit = 1000;
        if (numbers[i] % 256 == 0)
            unit = results[i] = 1 + (round + i) % 5000;
        sum += numbers[i] / unit + (numbers[i] + round) % unit;
    }
    return sum;
}

/* One test opens and closes each turn. */
KERNEL brackets(uint32_t round)
{
    uint64_t sum = 0;
    uint32_t depth = 0;
    for (uint32_t i = 0; i < COUNT; i++) {
        const int is_marked = numbers[i] % 64 == 0;
        if (is_marked)
            results[depth++] = (uint32_t)sum;
        sum += (numbers[i] ^ round) >> depth;
        if (is_marked)
            sum ^= results[--depth];
    }
    return sum;
}

/* A quotient is computed on one arm, and mostly wanted after the other. */
KERNEL leftovers(uint32_t round)
{
    uint64_t sum = 0;
    for (uint32_t i = 0; i < COUNT; i++) {
        uint32_t share = round;
        if (numbers[i] % 64 != 0)
            share = numbers[i] / (round + i + 1);
        sum += numbers[i];
        if (numbers[i] % 64 < 2)
            results[i] = share;
    }
    return sum + results[round % COUNT];
}

/* Not correlated with anything: its branch is a toss of a coin. */
KERNEL sieve(uint32_t round)
{
    uint32_t kept = 0;
    for (uint32_t i = 0; i < COUNT; i++)
        if ((numbers[i] >> round % 16) & 1)
            results[kept++] = numbers[i];
    return kept + results[kept / 2];
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        uint64_t (*run)(uint32_t round);
    } kernels[] = {{"latch", latch},       {"settings", settings},   {"fields", fields}, {"units", units},
                   {"brackets", brackets}, {"leftovers", leftovers}, {"sieve", sieve}};
    if (argc != 4)
        return 2;
    state = strtoull(argv[2], NULL, 10);
    for (uint32_t i = 0; i < COUNT; i++) {
        numbers[i] = random_number();
        const uint32_t kind = random_number() % 400;
        text[i] = (char)(kind < 4 ? '"' : kind < 5 ? '\\' : kind < 12 ? ',' : 'a' + kind % 26);
    }
    uint64_t checksum = 0;
    for (size_t i = 0; i < sizeof kernels / sizeof *kernels; i++)
        for (uint32_t round = strcmp(argv[1], kernels[i].name) ? 0 : (uint32_t)strtoul(argv[3], NULL, 10); round;
             round--)
            checksum = 31 * checksum + kernels[i].run(round);
    printf("%llu\n", (unsigned long long)checksum);
}
