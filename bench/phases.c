/* Clocks its own phases, and prints the processor time of each in nanoseconds. */
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

enum { CELLS = 1 << 25, BUFFER_BYTES = 1 << 20 };

static uint32_t next[CELLS];
static char buffer[BUFFER_BYTES];
static volatile uint64_t sink;

__attribute__((noinline)) static void spin(long turns)
{
    uint64_t value = sink;
    for (long i = 0; i < turns; i++)
        value = value * 6364136223846793005U + (value >> 7);
    sink = value;
}

static void many_short_calls(void)
{
    for (int i = 0; i < 6000000; i++)
        spin(60);
}

static void few_long_calls(void)
{
    for (int i = 0; i < 4; i++)
        spin(150000000);
}

static void scatter(void)
{
    for (uint32_t at = 0; at < CELLS; at++)
        next[at] = (at * 1664525 + 1013904223) % CELLS;
}

static uint32_t step(uint32_t at, int follows)
{
    if (follows)
        return next[at];
    for (int i = 0; i < 4; i++)
        at = (at ^ at >> 3) * 7 + 1;
    return at % CELLS;
}

__attribute__((noinline)) static void walk(long steps, int follows)
{
    uint32_t at = 1;
    for (long i = 0; i < steps; i++)
        at = step(at, follows);
    sink = at;
}

static void missing_the_cache(void)
{
    walk(6000000, 1);
}

static void staying_in_it(void)
{
    walk(100000000, 0);
}

static void in_libc(void)
{
    for (int i = 0; i < 30000; i++) {
        memset(buffer, i, BUFFER_BYTES - sink % 2);
        sink += (uint64_t)buffer[sink % 77];
    }
}

static void on_a_thread(void)
{
    spin(500000000);
}

typedef struct {
    const char *name;
    void (*run)(void);
} Phase;

static void *clock_phase(void *argument)
{
    const Phase *phase = argument;
    struct timespec start, end;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &start);
    phase->run();
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &end);
    printf("%s %ld\n", phase->name, (end.tv_sec - start.tv_sec) * 1000000000 + end.tv_nsec - start.tv_nsec);
    return NULL;
}

int main(void)
{
    Phase apart = {"on_a_thread", on_a_thread};
    Phase phases[] = {{"scatter", scatter},
                      {"many_short_calls", many_short_calls},
                      {"few_long_calls", few_long_calls},
                      {"missing_the_cache", missing_the_cache},
                      {"staying_in_it", staying_in_it},
                      {"in_libc", in_libc}};
    pthread_t thread;
    if (pthread_create(&thread, NULL, clock_phase, &apart))
        return 1;
    for (size_t i = 0; i < sizeof phases / sizeof *phases; i++)
        clock_phase(&phases[i]);
    return pthread_join(thread, NULL);
}
