#include "frames/abandon.h"

#include "frames/stacks.h"
#include "frames/walk.h"
#include "overflow.h"
#include "system.h"

void abandon_sites(ThreadRecorder *recorder, Cell *cells, size_t count, size_t first, bool locked)
{
    for (CellCursor cursor = {.cells = cells, .count = count}; cell_cursor_next(&cursor);) {
        if (cursor.next <= first)
            continue;
        uint64_t *unfinished = NULL;
        if (cursor.unit && cursor.site != IDLE_CELL)
            unfinished = overflow_find(recorder, cursor.unit | OVERFLOW_UNFINISHED, cursor.site, cursor.sum, locked);
        cells[cursor.next - 1] = 0;
        count_once(unfinished);
    }
}

/* A wide site's sum lies above it. */
void abandon_frame(ThreadRecorder *recorder, Cell *frame, const Cell *end, bool locked)
{
    abandon_sites(recorder, frame, (size_t)(end - frame) + ((end[-1] & CELL_KIND_MASK) == CELL_WIDE_SITE), 0, locked);
    frame[STACK_CELL] = 0;
}

typedef struct {
    Cell *start, *end;
    uint64_t sequence; /* Of its chunk. */
} KnownFrame;

/* Steps up through a chunk's frames that have sites, starting from all zeros. */
static bool next_frame(const Chunk *chunk, KnownFrame *frame)
{
    Cell *first = chunk_cells(chunk), *limit = first + CELLS_IN_CHUNK - 1;
    Cell *at = frame->end ? frame->end : first + FRAME_HEADER_CELLS;
    while (at < limit && !(*at & CELL_HOLDS_SITE && cell_is_unit(at[-1])))
        at++;
    if (at >= limit)
        return false;
    *frame = (KnownFrame){at - FRAME_HEADER_CELLS, at + 1, chunk->sequence};
    for (; at < limit && *at & CELL_KIND_MASK; at++)
        frame->end = *at & CELL_HOLDS_SITE ? at + 1 : frame->end;
    return true;
}

/* The header and the outermost site. */
enum { COMPARED_CELLS = FRAME_HEADER_CELLS + 1, FIRST_SWEEP = 16 };

bool has_copied_stacks;

static bool are_alike(const Cell *left, const Cell *right)
{
    for (unsigned i = 0; i < COMPARED_CELLS; i++)
        if (left[i] != right[i])
            return false;
    return true;
}

static void keep_later(ThreadRecorder *recorder, KnownFrame *table, size_t size, KnownFrame frame)
{
    size_t index = file_check(FILE_CHECK_SEED, frame.start, COMPARED_CELLS * sizeof(Cell)) % size;
    while (table[index].start && !are_alike(table[index].start, frame.start))
        index = (index + 1) % size;
    KnownFrame earlier = table[index];
    if (earlier.start && earlier.sequence > frame.sequence)
        earlier = frame;
    else
        table[index] = frame;
    if (earlier.start)
        abandon_frame(recorder, earlier.start, earlier.end, true);
}

/*
 * Nothing says when a stack is given up. But of two frames that are alike, down to their stack pointer, only the later
 * can be alive. Abandoning the other keeps the frames of a long run in bounds.
 */
static void abandon_repeated_frames(ThreadRecorder *recorder)
{
    const size_t size = (size_t)recorder->chunk_count * CELLS_IN_CHUNK / 2;
    KnownFrame *table = map_private(NULL, size * sizeof *table);
    const Chunk *chunk = recorder->chunks;
    for (uint32_t i = 0; table && i < recorder->chunk_count; i++, chunk = chunk->next)
        for (KnownFrame frame = {NULL, NULL, 0}; next_frame(chunk, &frame);)
            keep_later(recorder, table, size, frame);
    if (table)
        SYSTEM(munmap, table, size * sizeof *table);
}

void make_room_for_frames(ThreadRecorder *recorder)
{
    if (chunks_enter_empty(recorder))
        return;
    if (recorder->chunk_count >= FIRST_SWEEP && recorder->chunk_count >= recorder->next_sweep && !has_copied_stacks) {
        abandon_repeated_frames(recorder);
        recorder->chunks_due = 0;
        if (chunks_enter_empty(recorder))
            return;
        recorder->next_sweep = 2 * recorder->chunk_count;
    }
    chunks_add(recorder);
    chunks_enter_empty(recorder);
}

void abandon_own_frames(ThreadRecorder *recorder)
{
    const Chunk *chunk = recorder->chunks;
    for (uint32_t i = 0; i < recorder->chunk_count; i++, chunk = chunk->next)
        for (KnownFrame frame = {NULL, NULL, 0}; next_frame(chunk, &frame);)
            if (!recorder->has_switched || stack_role(&recorder->stack, frame.start[STACK_CELL]) != STACK_OTHER)
                abandon_frame(recorder, frame.start, frame.end, false);
}
