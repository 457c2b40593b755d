/* Builds, slots, deaths, archives and verdicts. */
#include "../folders.h"
#include "abi/files.h"

void make_seeds(void)
{
    folders_make_seeds(
        (const char *const[]){BUILDS_FOLDER, SLOTS_FOLDER, DEATHS_FOLDER, RUNS_FOLDER, VERDICTS_FOLDER, NULL});
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    return folders_try(data, size);
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t capacity, unsigned seed)
{
    return folders_mutate(data, size, capacity, seed);
}
