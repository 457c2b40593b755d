/* One function on its source, with counts beside it and a path marked. */
#pragma once

#include "analysis/coverage/file_counts.h"
#include "analysis/hot/hot_paths.h"
#include "render/text.h"

typedef struct {
    const FileCounts *counts; /* Of the function alone. */
    GPtrArray *lines;         /* Null if the file cannot be had. */
} ListedFile;

typedef struct {
    const Subject *subject;
    const HotPaths *hot;      /* Of this function alone. */
    const CountedPath *shown; /* Null if no path is marked. */
    const GArray *files;      /* Of ListedFile: its own, then any that #line or #include has put parts of it in. */
    bool in_full;             /* Otherwise a long function is shown only near the path, with only its hottest paths. */
} Listing;

void listing_print(const Page *page, const Listing *listing);
