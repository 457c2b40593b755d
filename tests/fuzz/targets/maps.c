/* Maps of every mode, with the counts and traces that were made against them. */
#include "../folders.h"
#include "abi/files.h"

void make_seeds(void)
{
    folders_make_seeds((const char *const[]){MAPS_FOLDER, NULL});
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    folders_try(data, size);
    return 0;
}
