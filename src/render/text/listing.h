/* One function on its source, with counts beside it and a path marked. */
#pragma once

#include "analysis/hot/hot_paths.h"
#include "render/function_source.h"
#include "render/text/console.h"

typedef struct {
    const FunctionProfile *profiled;
    const HotPaths *hot;      /* Of this function alone. */
    const CountedPath *shown; /* Null if no path is marked. */
    const FunctionSource *source;
    const GArray *conditions; /* Of ConditionCount. */
    bool in_full;             /* Otherwise a long function is shown only near the path, with only its hottest paths. */
} Listing;

void listing_print(const Console *console, const Listing *listing);
