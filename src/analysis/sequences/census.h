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
    Symbol steps[];
} Specimen;

typedef struct {
    uint64_t hash;
    uint64_t count; /* 0 in a free slot. */
    uint64_t last_end;
    Specimen *specimen; /* Null until it comes again. */
} Contender;

typedef struct {
    guint length;
    uint64_t shortfall; /* No count is lower than the truth by more than this, even that of a window that is absent. */

    /* Private. */
    Contender *slots, *survivors;
    size_t used;
} Census;

Census *census_new(guint length);
void census_free(Census *census);

/* A WindowVisitor. */
void census_add(void *context, const Window *window);

/* The Contenders that have a specimen: the commonest first, and then the earliest. The census owns the specimens. */
GArray *census_ranking(const Census *census);
