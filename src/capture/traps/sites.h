/* The places in a module at which traps wait, and what they have seen. Addresses are those in its ELF file. */
#pragma once

#include "model/machine/modules.h"

typedef enum {
    SITE_BLOCK,
    SITE_BRANCH,   /* A conditional jump, with an outcome that no block's trap tells of. */
    SITE_DISPATCH, /* The same for a jump through a table. */
    SITE_ACTION,   /* Where the number of rt_sigaction is loaded, just before that call. */
    SITE_LOADER,   /* The empty function that the loader calls for debuggers. */
} TrapSiteKind;

typedef struct {
    uint64_t target;
    bool is_wanted, is_seen;
} WatchedOutcome;

enum { TAKEN, NOT_TAKEN };

/* How a jump is watched. Each is slower than the one before. */
typedef enum {
    WATCH_NONE,
    WATCH_LANDING, /* Taking it leads to a trap. */
    WATCH_DETOUR,  /* It runs in a stub. */
    WATCH_ALWAYS,  /* It is itself a trap. */
} WatchForm;

typedef struct {
    uint64_t start, end;
} AddressSpan;

typedef struct {
    TrapSiteKind kind;
    const Routine *routine; /* Null for the last two kinds. */
    uint32_t first, last;   /* Its block's instructions. */
    uint64_t address;       /* Of the block's start, or of the instruction. */
    uint8_t length;         /* Of that instruction. */

    bool is_seen, is_reported;
    uint32_t cut;     /* Of a block whose first run has faulted: that instruction, plus 1. */
    uint64_t implied; /* Of a block that only one edge can reach first: the address of that edge's jump; or 0. */

    WatchedOutcome *outcomes;
    uint32_t outcome_count;
    uint32_t hits;             /* While it is WATCH_ALWAYS. */
    bool has_faulted;          /* In its stub, which is then not used again. */
    uint64_t landing;          /* For a short jump: a byte nearby that is no instruction; or 0. */
    AddressSpan moved;         /* What a jump to the stub replaces, up to its own end; empty if there is no room. */
    AddressSpan evicted;       /* Otherwise other instructions that run in the stub, to make room for that jump. */
    uint32_t stub, stub_bytes; /* In the module's area. */
    uint32_t marks;            /* Of a dispatch: where in the area the byte for the text's first address would be. */
} TrapSite;

static inline bool site_has_detour(const TrapSite *site)
{
    return site->moved.end || site->evicted.end;
}

/* Any byte of the text that it may change, but for those that it evicts. */
static inline AddressSpan site_span(const TrapSite *site)
{
    return site->moved.end ? site->moved : (AddressSpan){site->address, site->address + site->length};
}

typedef struct {
    CodeModule *module; /* Null unless its coverage is wanted. */
    GArray *segments;   /* Of Segment: the executable ones. */
    uint64_t start, size;
    uint8_t *original;     /* The text, from `start` on. */
    uint64_t loader_state; /* Of the loader: the address of its r_debug. */
    uint64_t image_start;  /* Of its lowest segment. */

    GArray *blocks;       /* Of TrapSite, by address. */
    GArray *jumps;        /* The same for the other kinds. Their stubs are in that order too. */
    GHashTable *landings; /* A TrapSite, by its landing. */
    GHashTable *evictors; /* The same, by the start of what it has evicted. */
    uint32_t stub_bytes, area_bytes;
    bool is_closed; /* Nothing is watched any more. */
    GPtrArray *layouts;
} TrapPlan;

static inline const uint8_t *trap_plan_bytes(const TrapPlan *plan, uint64_t address)
{
    return plan->original + (address - plan->start);
}

/* Each returns null if there is none. */
TrapSite *trap_plan_block_at(const TrapPlan *plan, uint64_t address);
TrapSite *trap_plan_jump_over(const TrapPlan *plan, uint64_t address);
TrapSite *trap_plan_evictor_at(const TrapPlan *plan, uint64_t address);
TrapSite *trap_plan_stub_over(const TrapPlan *plan, uint64_t offset);

/* Lists the routine as one that may have run unseen. */
void trap_plan_note_gap(const TrapPlan *plan, const Routine *routine, const char *why);
