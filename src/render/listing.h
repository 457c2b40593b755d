/* One function on its source, with counts beside it and a path marked. */
#pragma once

#include "analysis/coverage/file_counts.h"
#include "analysis/hot/hot_paths.h"
#include "render/text.h"

typedef struct {
    const Subject *subject;
    const HotPaths *hot;      /* Of this function alone. */
    const CountedPath *shown; /* Null if no path is marked. */
    const FileCounts *counts; /* Of this function alone, in its own file. */
    const GPtrArray *lines;   /* That file's; null if it cannot be had. */
    bool in_full;             /* Otherwise a long function is shown only near the path, with only its hottest paths. */
} Listing;

void listing_print(const Page *page, const Listing *listing);
