/*
 * Counts the commonest windows in bounded memory, as Misra and Gries do: when the table is full, every count loses the
 * same amount, and those with nothing left make room. A window that overlaps its last counted occurrence is not
 * counted.
 */
#pragma once

#include "analysis/sequences/windows.h"

typedef struct {
    uint64_t first_end; /* Of the occurrence that it was copied from. */
    uint32_t step_count;
    WindowSymbol steps[];
} StoredWindow;

typedef struct {
    uint64_t hash;
    uint64_t count; /* 0 in a free slot. */
    uint64_t last_end;
    StoredWindow *stored_window; /* Null until it comes again. */
} HeavyHitter;

typedef struct {
    guint length;
    uint64_t shortfall; /* No count is lower than the truth by more than this, even that of a window that is absent. */

    /* Private. */
    HeavyHitter *slots, *survivors;
    size_t used;
} HeavyHitters;

HeavyHitters *heavy_hitters_new(guint length);
void heavy_hitters_free(HeavyHitters *heavy_hitters);

/* A WindowVisitor. */
void heavy_hitters_add(void *context, const Window *window);

/* Those that have a stored window: the commonest first, and then the earliest. The table owns the windows. */
GArray *heavy_hitters_ranking(const HeavyHitters *heavy_hitters);
