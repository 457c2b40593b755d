/* Goes down a thread's chain of frames, from one that was pushed later to those before it. */
#pragma once

#include "frames/chunks.h"

typedef struct {
    Chunk *chunk;
    Cell *at;         /* The start of the frame that was last found. */
    const Cell *stop; /* It does not look below this; null if it goes to the bottom. */
} FrameWalk;

enum { STACK_CELL, UNIT_CELL };

static inline FrameWalk walk_from(Cell *top, const Cell *stop)
{
    return (FrameWalk){chunk_of(top), top, stop};
}

/* Finds the next frame that has a site, and sets `end` above its last. False at `stop`, or where the chain breaks. */
bool walk_down(FrameWalk *walk, Cell **end);

/* The same for the first step of a walk from a thread's top, above which a leaf may have its frame. */
bool walk_from_leaf(FrameWalk *walk, Cell **end);
