/* How frames are kept: for their writer, the runtime and their decoder. */
#pragma once

#include "abi/probe.h"

#include <stdbool.h>

/*
 * A thread's frames are cells, in chunks. A machine frame pushes its stack pointer and one CELL_UNIT, and then has a
 * cell for each source function that is inlined in it. One store changes a cell, so whatever stops the thread leaves
 * them readable. A function empties its cell before it counts its path: a frame that has returned leaves no site
 * behind, and one that is in a call always has one.
 */
typedef enum {
    CELL_UNIT, /* The id of the unit that the sites above it belong to. Zero is an empty cell. */
    CELL_SITE, /* A place in a function and the path to it, as a number in the unit's site space. */
    CELL_SUM,  /* The low bits of the path sum of the CELL_WIDE_SITE below it. */
    /* A site in a function with too many paths for one cell. With a place's number: where the cell below got to. */
    CELL_WIDE_SITE,
} CellKind;

enum {
    CELL_KIND_BITS = UNIT_ID_CLEAR_BITS,
    CELL_KIND_MASK = 3,
    CELL_HOLDS_SITE = 1, /* The bit that both kinds of site have. */
    CELL_PAYLOAD_BITS = 62,
    IDLE_CELL = CELL_SITE, /* No site. It shows that a frame is in use although none of its functions has probes. */
    FIRST_SITE_NUMBER = 1,

    FRAME_HEADER_CELLS = 2, /* In format 1 there is no stack pointer. */
    LEAF_CELLS = 8,         /* A leaf writes a frame of up to this size above the top, and does not move the top. */
    MAX_FRAME_CELLS = 496,
};

/*
 * A chunk is aligned to its size. ProbeThread.top is TOP_BIAS above the last frame's end, and has left its chunk once
 * it has none of the bits of TOP_IN_CHUNK; so has a null top. That one test serves any frame below SMALL_FRAME_BYTES.
 */
enum {
    CHUNK_OF_FRAMES_BYTES = 8 << 10,
    SMALL_FRAME_BYTES = 256,
    TOP_IN_CHUNK = CHUNK_OF_FRAMES_BYTES - SMALL_FRAME_BYTES,
    TOP_BIAS = LEAF_CELLS * sizeof(Cell),
    FIRST_CELL_OFFSET = SMALL_FRAME_BYTES - TOP_BIAS,
    CELLS_IN_CHUNK = (CHUNK_OF_FRAMES_BYTES - FIRST_CELL_OFFSET) / sizeof(Cell),
};

typedef struct {
    const Cell *cells;
    size_t count;
    size_t next; /* Start at a frame. After a step, the site is at next - 1. */
    uint64_t unit;
    uint64_t stack; /* The stack pointer of the site's machine frame. */
    Cell site;
    Cell sum; /* 0 unless the site is wide. */
} CellCursor;

static inline bool cell_is_unit(Cell cell)
{
    return cell && (cell & CELL_KIND_MASK) == CELL_UNIT;
}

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
        if (cell_is_unit(cell)) {
            cursor->stack = cursor->unit;
            cursor->unit = cell;
        }
    }
    return false;
}
