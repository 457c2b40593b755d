/* A hot cycle makes a hot window at each of its decisions. This keeps one of them. */
#pragma once

#include "analysis/sequences/census.h"

/*
 * Leaves in a census's ranking the first `most` Contenders that cross a call or a loop turn and are not shifts of one
 * that it has kept. A shift overlaps that one by half of its decisions or more, as every rotation does. Or it lies on
 * the commonest way to or from that one, on which every window runs at least half as often.
 */
void shifts_remove(GArray *ranking, const Windows *windows, guint most);
