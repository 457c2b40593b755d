/* What a build in the memory mode logs: its sites, which are in its map, and the events that pass them. */
#pragma once

#include "model/map/map.h"

/* The values are stored in maps. */
typedef enum {
    SITE_READ,
    SITE_WRITE,
    SITE_FRESH,    /* Nothing that was written there before matters: a variable begins, or a result is returned. */
    SITE_ALLOCATE, /* The same for a block of the heap. */
    SITE_MOVE,     /* The next block to be allocated takes over from this one. */
    SITE_CALL,
    SITE_CALL_OUT, /* Its callee may have no probes. */
    SITE_ENTER,
    SITE_RETURN,
    SITE_RESUME, /* By an exception or longjmp. */
    SITE_TICK,   /* It only moves the clock. */
    SITE_KIND_COUNT,
} SiteKind;

/* No site takes its address from one that is further back. */
enum { FARTHEST_BASE = 4096 };

/* Events that are not in the log, since that of a site beside theirs implies them. */
typedef struct {
    uint8_t has_predecessor, has_follower;
    uint16_t is_of_leaf; /* It enters or leaves a frame that is one deeper than the last, and says no depth. */
    uint32_t base;       /* Of one that follows: its address is `offset` from the last of the site this far back. */
    int32_t offset;
    uint32_t cost;
} Implication;

typedef struct {
    SiteKind kind;
    uint32_t size;            /* 0 if it varies. */
    const Function *function; /* Null in code from a system header. */
    uint32_t line;
    const char
        *name; /* Of the variable, or of a call's first pointer; for SITE_CALL_OUT the callee's symbol. Or empty. */
    Implication implication;
} MemorySite;

typedef struct {
    const MemorySite *site;
    uint64_t operand; /* An address; or the depth of the frame that is entered, returns or resumes. */
    uint64_t size;
    uint64_t cost; /* The instructions since the event before. */
} MemoryEvent;

static inline Position site_position(const MemorySite *site)
{
    return (Position){site->function->at.file, site->line, 0};
}
