/*
 * What the fault benchmark's drivers share. `DRIVER SEED` runs one random test of a library and prints a digest of its
 * results; `DRIVER SEED DIGEST` fails if it gets another.
 */
#pragma once

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/time.h>

#ifndef PATIENCE_MICROSECONDS
#define PATIENCE_MICROSECONDS 50000
#endif

static uint64_t state, digest;

static inline int below(int limit)
{
    state = state * 6364136223846793005U + 1442695040888963407U;
    return (int)((state >> 33) % (unsigned)limit);
}

#define ONE_OF(choices) (choices)[below(sizeof(choices) / sizeof *(choices))]

static inline void observe(long value)
{
    digest = (digest ^ (uint64_t)value) * 1099511628211U + 1;
}

static inline void observe_bytes(const char *bytes, long count)
{
    observe(count);
    for (long i = 0; i < count; i++)
        observe(bytes[i]);
}

static inline int run_case(int argc, char **argv, void (*test)(void))
{
    /* A mutant may loop for ever. */
    setitimer(ITIMER_PROF, &(struct itimerval){.it_value.tv_usec = PATIENCE_MICROSECONDS}, NULL);
    state = strtoull(argv[1], NULL, 10) * 0x9e3779b97f4a7c15U;
    test();
    return argc > 2 ? digest != strtoull(argv[2], NULL, 10) : printf("%llu\n", (unsigned long long)digest) < 0;
}
