/* Manifests, blocks and chunks, of paths and of memory. */
#include "../folders.h"
#include "abi/trace.h"

void make_seeds(void)
{
    folders_make_seeds((const char *const[]){TRACES_FOLDER, NULL});
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    return folders_try(data, size);
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t capacity, unsigned seed)
{
    return folders_mutate(data, size, capacity, seed);
}
