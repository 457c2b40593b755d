/* How frames are kept: for their writer, the runtime and their decoder. */
#pragma once

#include "abi/probe.h"

#include <stdbool.h>

/*
 * A thread's frames are a stack of cells. A machine frame pushes one CELL_UNIT, and then has a cell for each source
 * function that is inlined in it. One store changes a cell, so whatever stops the thread leaves them readable.
 * A function empties its cell before it counts its path: a frame that has returned leaves no site behind.
 */
typedef enum {
    CELL_UNIT,      /* The id of the unit that the sites above it belong to. Zero is an empty cell. */
    CELL_SITE,      /* A place in a function and the path to it, as a number in the unit's site space. */
    CELL_SUM,       /* The low bits of the path sum of the CELL_WIDE_SITE below it. */
    CELL_WIDE_SITE, /* A site in a function with too many paths for one cell. */
} CellKind;

enum {
    CELL_KIND_BITS = UNIT_ID_CLEAR_BITS,
    CELL_KIND_MASK = 3,
    CELL_HOLDS_SITE = 1, /* The bit that both kinds of site have. */
    CELL_PAYLOAD_BITS = 62,
    LEAF_CELLS = 6,        /* A leaf writes a frame of up to this size above the top, and does not move the top. */
    MAX_FRAME_CELLS = 496, /* The runtime keeps room for one such frame past every limit. */
};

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
