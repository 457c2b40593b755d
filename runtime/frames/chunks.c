#include "frames/chunks.h"

#include "memory.h"
#include "slot/blocks.h"
#include "system.h"

static Chunk **all_chunks;
static _Atomic uint32_t chunk_count;

Chunk *chunk_of(const Cell *cell)
{
    ChunkHeader *header = (ChunkHeader *)((uintptr_t)cell / CHUNK_OF_FRAMES_BYTES * CHUNK_OF_FRAMES_BYTES);
    if (!header)
        return NULL;
    const uint32_t count = chunk_count, said = *(volatile uint32_t *)&header->index;
    if (said < count && all_chunks[said]->header == header)
        return all_chunks[said];
    /* Someone has written over the file. */
    for (uint32_t index = 0; index < count; index++)
        if (all_chunks[index]->header == header)
            return all_chunks[header->index = index];
    return NULL;
}

Chunk *chunk_below(const Chunk *chunk)
{
    Chunk *below = chunk->below;
    return below && below->owner == chunk->owner && below->sequence < chunk->sequence ? below : NULL;
}

bool chunk_has_frames(const Chunk *chunk)
{
    const volatile Cell *cells = chunk_cells(chunk);
    for (size_t i = 0; i < CELLS_IN_CHUNK; i++)
        if (cells[i] & CELL_HOLDS_SITE)
            return true;
    return false;
}

void chunk_describe(const Chunk *chunk)
{
    ChunkHeader *header = chunk->header;
    header->sequence = chunk->sequence;
    header->recorder = chunk->owner->number;
    header->thread = chunk->owner->thread_id;
    header->has_switched = chunk->owner->has_switched;
    header->index = chunk->index;
}

/* A search that fails has cost a turn of the ring, so it is not tried again until the ring has grown by a share. */
static Chunk *find_empty(ThreadRecorder *recorder, const Chunk *current)
{
    Chunk *chunk = recorder->chunks;
    for (uint32_t left = recorder->chunks_due ? 0 : recorder->chunk_count; left; left--) {
        chunk = chunk->next;
        if (chunk != current && !chunk_has_frames(chunk))
            return recorder->chunks = chunk;
    }
    recorder->chunks_due = recorder->chunks_due ? recorder->chunks_due - 1 : recorder->chunk_count / 4;
    return NULL;
}

/* A signal handler may do the same at any point of this. It leaves no frame behind, so the last to set the top wins. */
bool chunks_enter_empty(ThreadRecorder *recorder)
{
    Cell *top = thread_top();
    Chunk *current = chunk_of(top), *chunk = __atomic_exchange_n(&recorder->emptied, NULL, __ATOMIC_RELAXED);
    chunk = chunk && chunk != current ? chunk : find_empty(recorder, current);
    if (!chunk)
        return false;
    thread_set_top(chunk_cells(chunk));
    recorder->emptied = NULL;
    chunk->below = current;
    chunk->top_below = top;
    chunk->depth = current && !recorder->has_switched_lately ? current->depth + 1 : 0;
    chunk->sequence = ++recorder->sequence;
    recorder->has_switched_lately = false;
    recorder->probes.is_deep = chunk->depth;
    chunk_describe(chunk);
    return true;
}

/* Other threads may be reading the old array, so it stays. */
static bool make_room_in_table(void)
{
    static uint32_t capacity;
    if (chunk_count < capacity)
        return true;
    Chunk **larger = memory_take((2 * (size_t)capacity + 16) * sizeof(void *), _Alignof(Chunk *));
    if (!larger)
        return false;
    copy_bytes(larger, all_chunks, capacity * sizeof(void *));
    __atomic_store_n(&all_chunks, larger, __ATOMIC_RELEASE);
    capacity = 2 * capacity + 16;
    return true;
}

void chunks_add(ThreadRecorder *recorder)
{
    Chunk *chunk = make_room_in_table() ? MEMORY_NEW(Chunk) : NULL;
    const Block block = chunk ? blocks_take(BLOCK_FRAMES, 0, CHUNK_OF_FRAMES_BYTES - sizeof(BlockHeader)) : (Block){0};
    if (!block.header)
        return;
    chunk->header = (ChunkHeader *)block.header;
    chunk->owner = recorder;
    chunk->index = chunk_count;
    chunk->next = recorder->chunks ? recorder->chunks->next : chunk;
    chunk_describe(chunk);
    all_chunks[chunk->index] = chunk;
    chunk_count++;
    if (recorder->chunks)
        recorder->chunks->next = chunk;
    recorder->chunks = recorder->emptied = chunk;
    recorder->chunk_count++;
}

void chunks_lower_top(ThreadRecorder *recorder, Cell *top)
{
    Chunk *left = chunk_of(thread_top());
    const Chunk *chunk = chunk_of(top);
    thread_set_top(top);
    if (left == chunk)
        return;
    recorder->probes.is_deep = chunk->depth;
    recorder->chunks_due = 0;
    recorder->emptied = left;
}

void chunks_note_switch(ThreadRecorder *recorder)
{
    recorder->has_switched_lately = true;
    if (recorder->has_switched)
        return;
    recorder->has_switched = true;
    if (recorder->chunks)
        recorder->chunks->header->has_switched = true;
}
