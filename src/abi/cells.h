/* The one way to read a stack of cells, for the runtime and for readers. */
#pragma once

#include "abi/probe.h"

#include <stdbool.h>

typedef struct {
    const Cell *cells;
    size_t count;
    size_t next; /* Start here. After a step, the site is at next - 1. */
    uint64_t unit;
    Cell site;
    Cell sum; /* 0 unless the site is wide. */
} CellCursor;

/* Moves up to the next site, outermost first. Returns false when there is none. */
static inline bool cell_cursor_next(CellCursor *cursor)
{
    while (cursor->next < cursor->count) {
        const Cell cell = cursor->cells[cursor->next++];
        if (cell & CELL_HOLDS_SITE) {
            const bool wide = (cell & CELL_KIND_MASK) == CELL_WIDE_SITE && cursor->next < cursor->count;
            cursor->site = cell;
            cursor->sum = wide ? cursor->cells[cursor->next] : 0;
            return true;
        }
        if (cell && (cell & CELL_KIND_MASK) == CELL_UNIT)
            cursor->unit = cell;
    }
    return false;
}
