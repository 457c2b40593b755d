/* What each mode builds, and what its data holds. Code asks about these, and not which mode it has. */
#pragma once

#include <stdbool.h>

typedef enum {
#define MODE(id, ...) MODE_##id,
#define DERIVED_MODE MODE
#include "model/map/modes.def"
#undef MODE
#undef DERIVED_MODE
    MODE_COUNT,
} Mode;

typedef enum {
    HOLDS_EDGES = 1, /* And so lines and branches. */
    HOLDS_PATHS = 2,
    HOLDS_FRAMES = 4, /* Unfinished paths, and backtraces. */
    HOLDS_ORDER = 8,  /* Its counts come from a trace. */
    HOLDS_MEMORY = 16,
    HOLDS_ESTIMATES = 32, /* Some counts are inferred, and those of a thread that is cut short may be lost. */
} DataFlag;

typedef enum {
    BUILDS_PROBES = 1,   /* So it needs the runtime. */
    BUILDS_OUTLINES = 2, /* And bitcode. */
    BUILDS_FRAMES = 4,
    BUILDS_TOKENS = 8,
} BuildFlag;

typedef enum { COUNTERS_NONE, COUNTERS_BY_PATH, COUNTERS_BY_CHORD } CounterKind;

typedef enum {
    MAPPED_WITH_PROBES,
    MAPPED_FROM_BINARY, /* Its counts come from branch records. */
    MAPPED_FROM_SYNTAX, /* The code need not have been compiled. */
} MapOrigin;

typedef struct {
    const char *name;
    unsigned holds, builds; /* DataFlags and BuildFlags. */
    CounterKind counters;
    MapOrigin origin;
    bool takes_cost, takes_profile, works_with_gcc;
    const char *profile_from; /* If it cannot do without a profile: the mode in which to record one. */
} ModeInfo;

extern const ModeInfo mode_table[MODE_COUNT];

static inline const ModeInfo *mode_info(Mode mode)
{
    return &mode_table[mode];
}

/* Whether it has all of these DataFlags. */
static inline bool mode_holds(Mode mode, unsigned data_flags)
{
    return (mode_table[mode].holds & data_flags) == data_flags;
}

/* The name of the first mode that users can build in and that has them. There must be one. */
const char *mode_name_for(unsigned data_flags);
