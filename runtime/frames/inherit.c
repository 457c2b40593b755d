#include "frames/inherit.h"

#include "frames/chunks.h"
#include "overflow.h"
#include "slot/blocks.h"
#include "slot/windows.h"
#include "system.h"

#include <errno.h>

enum { CELL_BYTES = CELLS_IN_CHUNK * sizeof(Cell) };

static bool is_in_use(const Chunk *chunk, bool is_forking)
{
    return chunk_has_frames(chunk) || (is_forking && chunk == chunk_of(thread_top()));
}

/* Another thread's frames matter only if they may be a fibre's. */
void inherit_before_fork(ThreadRecorder *recorder, bool is_forking)
{
    const uint32_t count = is_forking || recorder->has_switched ? recorder->chunk_count : 0;
    Cell *copies = count ? map_private(NULL, (size_t)count * CELL_BYTES) : NULL;
    recorder->copies = copies;
    recorder->copy_count = copies ? count : 0;
    if (count && !copies)
        slot.header->losses |= LOSS_SHARED_FRAMES;
    Chunk *chunk = recorder->chunks;
    for (uint32_t i = 0; i < recorder->copy_count; i++, chunk = chunk->next) {
        chunk->copy = is_in_use(chunk, is_forking) ? copies + (size_t)i * CELLS_IN_CHUNK : NULL;
        if (chunk->copy)
            copy_bytes(chunk->copy, chunk_cells(chunk), CELL_BYTES);
    }
}

static void drop_copies(ThreadRecorder *recorder)
{
    if (recorder->copies)
        SYSTEM(munmap, recorder->copies, (size_t)recorder->copy_count * CELL_BYTES);
    recorder->copies = NULL;
    recorder->copy_count = 0;
}

void inherit_in_parent(ThreadRecorder *recorder)
{
    Chunk *chunk = recorder->chunks;
    for (uint32_t i = 0; recorder->copies && i < recorder->chunk_count; i++, chunk = chunk->next)
        chunk->copy = NULL;
    drop_copies(recorder);
}

/* A site and its overflow entry appear together, so that a kill cannot come between them. */
static void copy_frames(Cell *cells, const Cell *copy, ThreadRecorder *heir)
{
    for (size_t i = 0; i < CELLS_IN_CHUNK; i++)
        cells[i] = copy[i] & CELL_HOLDS_SITE ? 0 : copy[i];
    for (CellCursor cursor = {.cells = copy, .count = CELLS_IN_CHUNK}; cell_cursor_next(&cursor);) {
        uint64_t *inherited = NULL;
        if (cursor.unit && cursor.site != IDLE_CELL)
            inherited = overflow_find(heir, cursor.unit | OVERFLOW_INHERITED, cursor.site, cursor.sum, true);
        cells[cursor.next - 1] = cursor.site;
        count_once(inherited);
    }
}

static void move_chunk(Chunk *chunk, ThreadRecorder *heir)
{
    const Block block = blocks_take(BLOCK_FRAMES, 0, CHUNK_OF_FRAMES_BYTES - sizeof(BlockHeader));
    const long result = block.offset ? windows_alias(block.offset, chunk_span(), chunk->header) : -ENOSPC;
    if (result) {
        blocks_note_loss(result);
        if (!map_private(chunk->header, CHUNK_OF_FRAMES_BYTES)) {
            slot.header->losses |= LOSS_SHARED_FRAMES;
            return;
        }
    }
    chunk_describe(chunk);
    copy_frames(chunk_cells(chunk), chunk->copy, heir);
}

void inherit_in_child(ThreadRecorder *recorder, Chunk *ring, uint32_t count, ThreadRecorder *heir)
{
    for (uint32_t i = 0; i < count; i++) {
        Chunk *chunk = ring;
        ring = ring->next;
        chunk->owner = chunk->copy ? heir : NULL;
        if (!chunk->owner)
            continue;
        heir->has_switched |= recorder != heir;
        heir->sequence = chunk->sequence > heir->sequence ? chunk->sequence : heir->sequence;
        chunk->next = heir->chunks ? heir->chunks->next : chunk;
        if (heir->chunks)
            heir->chunks->next = chunk;
        heir->chunks = chunk;
        heir->chunk_count++;
        move_chunk(chunk, heir);
        chunk->copy = NULL;
    }
    drop_copies(recorder);
}
