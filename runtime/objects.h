/* Which program or library holds an address. It takes no lock. */
#pragma once

#include <dlfcn.h>
#include <stdbool.h>

/* conda-forge's GCC links against the stubs of an older C library than the one that the program runs with. */
#pragma weak _dl_find_object

static inline bool find_object(const void *address, struct dl_find_object *object)
{
    return _dl_find_object && !_dl_find_object((void *)address, object);
}
