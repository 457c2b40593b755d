/*
 * Finds what repeats in a thread's events as they stream by: consecutive turns of a loop that do the same, and
 * consecutive calls from one line that do. Repeats nest, and nothing is lost: unfolding them gives the same lines.
 */
#pragma once

#include "analysis/trace/writer.h"

/* A turn or a call is sure to be folded if it takes no more items than this, once what is in it has been folded. */
enum { LONGEST_REPEAT = 1 << 14 };

/* A cycle is several turns of one loop, as when an interpreter runs a loop of its own. It has at most this many. */
enum { LONGEST_CYCLE = 32 };

typedef enum { REPEAT_OF_TURNS, REPEAT_OF_CYCLES, REPEAT_OF_CALLS } RepeatUnit;

typedef enum { ITEM_EVENT, ITEM_REPEAT, ITEM_REPEAT_END } FoldedKind;

typedef struct {
    FoldedKind kind;
    RepeatUnit unit;
    const Event *event; /* For a repeat, the EVENT_TURN of its loop, or its call. Null at its end. */
    uint64_t times;     /* Of a repeat: how often the items up to its end happen. */
} FoldedItem;

typedef struct Folding Folding;

/* `show` gets the items in order, each once it can no longer change. */
Folding *folding_new(void (*show)(void *context, const FoldedItem *item), void *context);

/* Without EVENT_TURN, loops are not folded. */
void folding_add(Folding *folding, const Event *event);

/* Shows what is left, and frees the folding. */
void folding_finish(Folding *folding);
