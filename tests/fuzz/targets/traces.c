/* Rosters, blocks and chunks, of paths and of memory. */
#include "../folders.h"
#include "abi/trace.h"

void make_seeds(void)
{
    folders_make_seeds((const char *const[]){TRACES_FOLDER, NULL});
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    folders_try(data, size);
    return 0;
}
