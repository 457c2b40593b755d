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
    folders_try(data, size);
    return 0;
}
