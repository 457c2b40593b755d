/*
 * As many threads as the argument says, all in one hot function with branches and calls.
 * With a second argument, two processes do that: they compete for the processor in the same way, and share nothing.
 */
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

enum { TOKENS = 4096, ROUNDS = 30000, MOST_THREADS = 8 };

static uint8_t tokens[TOKENS];

__attribute__((noinline)) static uint64_t mix(uint64_t hash, uint64_t word)
{
    hash = (hash ^ word) * 0x9e3779b97f4a7c15;
    return hash ^ hash >> 29;
}

static uint64_t scan(uint64_t hash)
{
    uint64_t word = 0;
    for (int i = 0; i < TOKENS; i++) {
        if (tokens[i] >= 'a' && tokens[i] <= 'z') {
            word = word * 31 + tokens[i];
        } else if (word) {
            hash = mix(hash, word);
            word = 0;
        }
    }
    return hash;
}

static void *run(void *result)
{
    uint64_t hash = 1;
    for (int round = 0; round < ROUNDS; round++)
        hash = scan(hash);
    *(uint64_t *)result = hash;
    return NULL;
}

int main(int argc, char **argv)
{
    const long count = argc > 1 ? strtol(argv[1], NULL, 10) : 1;
    if (count > MOST_THREADS)
        return 2;
    uint32_t random = 1;
    for (int i = 0; i < TOKENS; i++) {
        random = random * 1664525 + 1013904223;
        tokens[i] = (uint8_t)(random >> 29 ? 'a' + (random >> 16) % 26 : ' ');
    }
    if (argc > 2 && fork() < 0)
        return 1;
    pthread_t threads[MOST_THREADS];
    uint64_t results[MOST_THREADS];
    for (long i = 0; i < count; i++)
        if (pthread_create(&threads[i], NULL, run, &results[i]))
            return 1;
    for (long i = 0; i < count; i++) {
        pthread_join(threads[i], NULL);
        printf("%llx\n", (unsigned long long)results[i]);
    }
    wait(NULL);
    return 0;
}
