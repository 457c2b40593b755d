/* QEMU runs code in blocks, and says only which comes next. This works out how control went from one to the other. */
#pragma once

#include "capture/plugin/qemu.h"
#include "capture/plugin/regions.h"

typedef struct GuestBlock GuestBlock;

struct GuestBlock {
    uint64_t address, size;
    uint64_t next, target; /* Where it can go on without a branch, and by a direct one; or 0. */
    bool is_indirect;
    CodeAddress start, last;
    const GuestBlock *after_system_call; /* If it ends with one: what stands for it once it has been counted. */
};

enum { MOST_LISTED_BLOCKS = 1 << 20 };

/* What a thread is in before its first. Nothing follows from it. */
extern const GuestBlock no_block;

/* GuestBlocks lie here, until it is full. */
extern GuestBlock listed_blocks[MOST_LISTED_BLOCKS];

static inline bool block_is_listed(const GuestBlock *block)
{
    return (uintptr_t)block - (uintptr_t)listed_blocks < sizeof listed_blocks;
}

/* It is never freed, since QEMU does not say when it drops a translation. */
const GuestBlock *block_new(const QemuBlock *translation, const GuestMapping *region);

/* A copy for one that has faulted, which has taken none of its ways on. */
const GuestBlock *block_without_exits(const GuestBlock *block);

static inline bool block_is_kept(const GuestBlock *block)
{
    return address_module(block->start);
}

typedef enum {
    CROSSING_STRAIGHT,
    CROSSING_TAKEN,
    CROSSING_RESUMED,     /* At one of its own instructions: one with a rep prefix, or one that had faulted. */
    CROSSING_INTERRUPTED, /* By a signal, within the block or just after it. */
} Crossing;

/* An indirect branch to a signal's handler is taken to be that signal. */
void crossing_set_handler(uint64_t signal, uint64_t address);
uint64_t crossing_handler_of(uint64_t signal);
bool crossing_is_to_handler(uint64_t address);

static inline Crossing crossing_of(const GuestBlock *from, const GuestBlock *to)
{
    if (to->address == from->next)
        return CROSSING_STRAIGHT;
    if (to->address == from->target || (from->is_indirect && !crossing_is_to_handler(to->address)))
        return CROSSING_TAKEN;
    return to->address - from->address < from->size ? CROSSING_RESUMED : CROSSING_INTERRUPTED;
}
