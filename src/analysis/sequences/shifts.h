/* A hot cycle makes a hot window at each of its decisions. This keeps one of them. */
#pragma once

#include "analysis/sequences/heavy_hitters.h"

/*
 * Leaves in a table's ranking the first `most` Candidates that cross a call or a loop turn and are not shifts of those
 * kept before. A shift's two ends overlap theirs by half of its decisions or more, as every rotation's do. Or it lies
 * on the commonest way to or from one of them, on which every window runs at least half as often as that one.
 */
void shifts_remove(GArray *ranking, const Windows *windows, guint most);
