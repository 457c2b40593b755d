/*
 * The chunks that hold a thread's frames. A frame never moves. While the thread keeps to one stack, its chunks form a
 * chain and its frames a stack. Once it switches stacks, frames end in any order: new ones still go on top, and a chunk
 * is used again when all of its own have ended.
 */
#pragma once

#include "recorder.h"

struct Chunk {
    ChunkHeader *header;
    ThreadRecorder *owner; /* Null if it is a parent process's. */
    Chunk *next;
    uint32_t index;
    uint32_t depth;    /* How many chunks of nested calls lie below it. */
    uint64_t sequence; /* As in its header. */
    Chunk *below;      /* Where the top was when it came here. */
    Cell *top_below;
    Cell *copy; /* Of its cells, during a fork. */
};

/* Here a top has no bias. */
static inline Cell *thread_top(void)
{
    /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): it is null only before a resolver has begun. */
    Cell *top = *(Cell *volatile *)&footpath2_thread->top;
    return top ? top - LEAF_CELLS : NULL;
}

static inline void thread_set_top(Cell *top)
{
    *(Cell *volatile *)&footpath2_thread->top = top ? top + LEAF_CELLS : NULL;
}

static inline Cell *chunk_cells(const Chunk *chunk)
{
    return (Cell *)((char *)chunk->header + FIRST_CELL_OFFSET);
}

/* Null if the cell is in none. */
Chunk *chunk_of(const Cell *cell);

/* The one that the top came from; null if that has been used again since. */
Chunk *chunk_below(const Chunk *chunk);

bool chunk_has_frames(const Chunk *chunk);

/* Brings its header in the file up to date. */
void chunk_describe(const Chunk *chunk);

/* Moves the top to the start of an empty chunk. Returns false if the recorder has none. */
bool chunks_enter_empty(ThreadRecorder *recorder);

/* Gives it another. Needs the runtime's lock. */
void chunks_add(ThreadRecorder *recorder);

/* Lowers the top to a place in its chain, above which there is no frame. */
void chunks_lower_top(ThreadRecorder *recorder, Cell *top);

/* Records that the recorder's frames are not those of one stack. */
void chunks_note_switch(ThreadRecorder *recorder);
