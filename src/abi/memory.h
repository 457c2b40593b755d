/*
 * What a thread logs in the memory mode. Its events go in a trace's files, and so have no zero byte either. An event is
 * a site, the instructions since the last event, and an operand. Those that the hints foresee are only counted.
 */
#pragma once

#include "abi/trace.h"

#include <stdbool.h>

/*
 * An event's head is its site and its cost, as one word. From its lowest byte: the digits of the site's index in its
 * unit, those of the unit's page number, and those of the cost.
 */
enum { MEMORY_INDEX_DIGITS = 3, MEMORY_PAGE_DIGITS = 2, MEMORY_COST_DIGITS = 2, MEMORY_HEAD_BYTES = 7 };

enum { MEMORY_MOST_SITES = (1 << 20) - 1, MEMORY_OPERAND_BITS = 48 };

/* A thread that is killed loses up to this many of its last events. */
enum { MEMORY_BATCH = 200 };

/* An event's first byte is 1 more than these. Then come its head, if it has one, and its operand. */
enum {
    MEMORY_OPERAND_DIGITS = 7, /* A mask. The digits are the change since that site's last, with its sign lowest. */
    MEMORY_HAS_HEAD = 8,
};

/* A byte above the first of these stands for that many events that were foreseen. */
enum { MEMORY_LAST_EVENT = 16, MEMORY_LAST_RUN = MEMORY_LAST_EVENT + MEMORY_BATCH };

/* Or an event's first byte is this plus its operand's digits. Its head is the last that was given in full for a hint,
 * and has only the hint's number. */
enum { MEMORY_HAS_HINT = MEMORY_LAST_RUN + 1, MEMORY_HINT_DIGITS = 2 };

/* These have the size of a trace's notes, and only their large number. */
enum {
    MEMORY_BEGIN = TOKEN_LONG_PATH,    /* Nothing has been seen before this. */
    MEMORY_TICKS = TOKEN_PATH_TO_CALL, /* Instructions that the next event's cost has no room for. */
    MEMORY_SIZE = TOKEN_LONG_REPEAT,   /* The bytes of the next event. */
};

static inline bool memory_has_hint(uint8_t first)
{
    return first - (unsigned)MEMORY_HAS_HINT <= MEMORY_OPERAND_DIGITS;
}

/* 0 for a byte that starts nothing. */
static inline unsigned memory_event_bytes(uint8_t first)
{
    const unsigned shape = first - 1U;
    if (shape < MEMORY_LAST_EVENT)
        return 1 + (shape & MEMORY_HAS_HEAD ? MEMORY_HEAD_BYTES : 0) + (shape & MEMORY_OPERAND_DIGITS);
    if (memory_has_hint(first))
        return 1 + MEMORY_HINT_DIGITS + first - (unsigned)MEMORY_HAS_HINT;
    const bool is_note = first == MEMORY_BEGIN || first == MEMORY_TICKS || first == MEMORY_SIZE || first == TOKEN_FORK;
    return is_note ? NOTE_BYTES : shape < MEMORY_LAST_RUN || first == TOKEN_PAD;
}

/* What a site's last event foretells. Sites share these. */
typedef struct {
    uint64_t operand;
    uint64_t stride; /* By which that had changed. */
    uint64_t next;   /* The head of the event after it. */
    uint64_t head;   /* The last of its own to have been logged in full. */
} MemoryHint;

enum { MEMORY_HINT_BITS = 14, MEMORY_HINTS = 1 << MEMORY_HINT_BITS };

/* The index plus a multiple of the page, so that neighbours stay together in the cache. The cost overflows. */
static inline size_t memory_hint_of(uint64_t head)
{
    const uint64_t one = UINT64_C(1) << (64 - MEMORY_HINT_BITS);
    return head * (one + 2503 * (one >> 8 * MEMORY_INDEX_DIGITS)) / one;
}

/* In all of these, `index` is the digits of a site's index. */

/* A read or a write of the site's size, or a call. `cost` is the instructions since the thread's last event. */
PROBE_COLD void footpath2_memory(TracePage *page, uint64_t index, uint64_t operand, uint64_t cost);

/* The same for a site whose size varies. */
PROBE_COLD void footpath2_memory_range(TracePage *page, uint64_t index, uint64_t address, uint64_t cost, uint64_t size);

/* A frame's depth is the operand of its entry, its return and its resumptions. This adds one, and returns it. */
PROBE_COLD uint64_t footpath2_memory_enter(TracePage *page, uint64_t index);

/* Logs a return or a resumption, and leaves the thread `depth_after` deep. */
PROBE_COLD void footpath2_memory_unwind(TracePage *page, uint64_t index, uint64_t depth, uint64_t cost,
                                        uint64_t depth_after);

typedef enum { EXTENT_OF_BYTES, EXTENT_OF_TEXT, EXTENT_OF_FOLDED_TEXT } ExtentRule;

/* The bytes of `first` that a comparison reads, up to `most`. With no `second`, those of a string and its end. */
PROBE_COLD uint64_t footpath2_memory_extent(const char *first, const char *second, uint64_t most, uint64_t rule);

_Static_assert(TOKEN_ENTER - MEMORY_HAS_HINT > MEMORY_OPERAND_DIGITS, "an event is no note");
_Static_assert(MEMORY_HINT_BITS == MEMORY_HINT_DIGITS * DIGIT_BITS, "a hint's number fills its digits");
_Static_assert(1 + MEMORY_HEAD_BYTES + MEMORY_OPERAND_DIGITS <= NOTE_BYTES, "a chunk has room for that");
