/* A slot: the file that holds a process's counters and frames, and that a later process goes on adding to. */
#pragma once

#include "abi/cells.h"
#include "abi/files.h"

/* Blocks follow it. Whoever uses the slot holds a flock on it. */
typedef struct {
    FileHeader file;
    uint64_t end; /* Of the last block. */
    uint64_t origin, run;
    uint64_t program; /* A hash of the identity of the executable that last took it. */
    uint32_t losses;
    uint32_t is_shared;     /* Children that could not open the folder have stayed in it. */
    uint32_t lock_is_short; /* A mapping does not keep a flock here, as on overlayfs, so tenants must be asked. */
    uint32_t has_tests;     /* It has a BLOCK_TESTS, so no later process may add to it. */
    uint64_t page_bytes;    /* Of the processes that may add to it. */
} SlotHeader;

typedef enum {
    BLOCK_TENANT = 1, /* A Tenant. */
    BLOCK_COUNTERS,   /* One thread's, for the unit whose id is the key. */
    BLOCK_OVERFLOW,   /* One thread's OverflowEntry table. */
    BLOCK_FRAMES,     /* A chunk: a ChunkHeader, and cells from FIRST_CELL_OFFSET on. */
    BLOCK_SAMPLES,    /* One thread's OverflowEntry table, of SampleWords. */
    BLOCK_MODULE,     /* A ModuleRecord. */
    BLOCK_TESTS,      /* TestRecords. */
} BlockKind;

/* Zeros between blocks are skipped. */
typedef struct {
    uint32_t kind; /* Written last. */
    uint32_t check;
    uint64_t key;
    uint64_t bytes;  /* With this header. */
    uint64_t tenant; /* The offset of the BLOCK_TENANT that has it now. */
} BlockHeader;

enum { BLOCK_ALIGNMENT = 64, FIRST_BLOCK = 128 };

static inline uint32_t block_check(uint32_t kind, uint64_t key, uint64_t bytes)
{
    return (uint32_t)(file_check(FILE_CHECK_SEED, (const uint64_t[]){kind, key, bytes}, 3 * sizeof key) >> 32);
}

/* `room` is what the slot has from the block's start on. */
static inline bool block_is_sound(const BlockHeader *block, uint64_t room)
{
    return block->check == block_check(block->kind, block->key, block->bytes) && block->bytes &&
           block->bytes % BLOCK_ALIGNMENT == 0 && block->bytes <= room;
}

typedef enum {
    TENANT_FREE,
    TENANT_ACTIVE, /* It is running, or nobody has noticed that it is not. */
    TENANT_DEAD,   /* It died. It keeps the chunks that have its frames. */
} TenantState;

/* A process that uses the slot. */
typedef struct {
    SlotOwner owner;
    uint32_t state;
    uint32_t signal;       /* Of the fault or abort that it is dying of, or 0. */
    uint32_t fault_thread; /* Which had that. */
    uint32_t has_address;
    uint64_t address;
    uint64_t stack; /* That thread's stack pointer. */
} Tenant;

typedef struct {
    BlockHeader block;
    uint64_t sequence; /* Its thread's chunks were last entered in this order. */
    uint32_t recorder; /* Tells which chunks belong together. */
    uint32_t thread;
    uint32_t has_switched; /* The thread has switched stacks, so frames of several may be mixed. */
    uint32_t index;        /* For the runtime. */
} ChunkHeader;

_Static_assert(sizeof(SlotHeader) == 88 && sizeof(BlockHeader) == 32 && sizeof(Tenant) == 288, "stored on disk");
_Static_assert(sizeof(ChunkHeader) == 56 && sizeof(ChunkHeader) <= FIRST_CELL_OFFSET, "stored on disk");
