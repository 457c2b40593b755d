/* The blocks of the slot: those that earlier processes left, and new ones. Every function needs the runtime's lock. */
#pragma once

#include "abi/slots.h"

typedef struct {
    BlockHeader *header; /* Null if there is no such block. */
    uint64_t offset;     /* 0 if it is in private memory. */
} Block;

/* A block of counters, or an overflow table, that this process adds to. */
typedef struct CountingBlock {
    struct CountingBlock *next;
    const ProbeThread *thread;
    const uint64_t *words;
    uint64_t offset, word_count; /* Of those words. */
    uint64_t *logged;            /* What they were when a test last began or ended; null before that. */
} CountingBlock;

extern CountingBlock *counting_blocks;

/* The offset of this process's BLOCK_TENANT. */
extern uint64_t blocks_tenant;

/* That of the last block that it has made. The header says less only if the file has been written over. */
extern uint64_t blocks_known_end;

/* Steps through the slot, starting from all zeros. Returns false at its end. */
bool blocks_next(Block *block);

/* Lets blocks_take hand it out. */
void blocks_adopt(Block block);

/* Takes back those that it has not handed out, so that all later counts start from zero. */
void blocks_disown_free(void);

/* Forgets them all, in a forked child. */
void blocks_forget(void);

/*
 * Returns a block with room for so many bytes after its header. One that an earlier process left still has its counts.
 * If the slot has no room, the user is told and private memory stands in.
 */
Block blocks_take(BlockKind kind, uint64_t key, uint64_t bytes);

/* Maps so many bytes past the last block, if it can. */
void blocks_keep_room(uint64_t bytes);

/* Tells the user, and readers, that some counts are missing. */
void blocks_note_loss(long error);
