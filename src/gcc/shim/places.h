/* Where something is, in GCC's terms. */
#pragma once

#include <stdint.h>

/* Of one token; 0 for none. A token that a macro made has a location of its own. */
typedef uint64_t GccLocation;

/* One inlined copy of a function; null for the current function itself. */
typedef void *GccScope;

typedef struct {
    GccScope scope;
    GccLocation location;
} GccPlace;
