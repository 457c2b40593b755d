/*
 * What a thread logs in the memory mode. Its events go in a trace's files, and so have no zero byte either. An event is
 * a site, the instructions since the last event, and an operand. Each is stored only as it differs from the last time.
 */
#pragma once

#include "abi/trace.h"

/* A site is the two digits of its unit's page number, as a token has them, above its index in the unit. */
enum { MEMORY_PAGE_DIGITS = 0x7f7f, MEMORY_INDEX_BITS = 20 };

enum { MEMORY_SITE_DIGITS = 5, MEMORY_OPERAND_BITS = 48, MEMORY_COST_DIGITS = 2 };

/* A thread that is killed loses up to this many of its last events. */
enum { MEMORY_BATCH = 256 };

/* An event's first byte is 1 more than these. Then come its site, cost and operand, in as many digits as they have. */
enum {
    MEMORY_OPERAND_DIGITS = 7, /* A mask. The digits are the change since that site's last, with its sign lowest. */
    MEMORY_HAS_COST = 8,
    MEMORY_HAS_SITE = 16,
    MEMORY_LAST_EVENT = 32,
};

/* These have the size of a trace's notes, and only their large number. */
enum {
    MEMORY_BEGIN = TOKEN_LONG_PATH,    /* Nothing has been seen before this. */
    MEMORY_TICKS = TOKEN_PATH_TO_CALL, /* Instructions that the next event's cost has no room for. */
    MEMORY_SIZE = TOKEN_LONG_REPEAT,   /* The bytes of the next event. */
};

/* What the last event at a site had, and the site that came after it. Sites share these. */
typedef struct {
    uint64_t operand, next, cost;
} MemoryHint;

enum { MEMORY_HINTS = 1 << 13 };

static inline size_t memory_hint_of(uint64_t site)
{
    return (site + (site >> MEMORY_INDEX_BITS) * 2503) % MEMORY_HINTS;
}

/* A read or a write of the site's size, or a call. `cost` is the instructions since the thread's last event. */
PROBE_COLD void footpath_memory(TracePage *page, uint64_t index, uint64_t operand, uint64_t cost);

/* The same for a site whose size varies. */
PROBE_COLD void footpath_memory_range(TracePage *page, uint64_t index, uint64_t address, uint64_t cost, uint64_t size);

/* A frame's depth is the operand of its entry, its return and its resumptions. This adds one, and returns it. */
PROBE_COLD uint64_t footpath_memory_enter(TracePage *page, uint64_t index);

/* Logs a return or a resumption, and leaves the thread `depth_after` deep. */
PROBE_COLD void footpath_memory_unwind(TracePage *page, uint64_t index, uint64_t depth, uint64_t cost,
                                       uint64_t depth_after);

typedef enum { EXTENT_OF_BYTES, EXTENT_OF_TEXT, EXTENT_OF_FOLDED_TEXT } ExtentRule;

/* The bytes of `first` that a comparison reads, up to `most`. With no `second`, those of a string and its end. */
PROBE_COLD uint64_t footpath_memory_extent(const char *first, const char *second, uint64_t most, uint64_t rule);

_Static_assert(1 + MEMORY_SITE_DIGITS + MEMORY_COST_DIGITS + MEMORY_OPERAND_DIGITS <= NOTE_BYTES,
               "a chunk has room for that");
