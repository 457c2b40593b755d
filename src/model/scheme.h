/* What a function's counters stand for, in the modes that do not give each path one. */
#pragma once

#include "graph/numbering.h"

/* The values are stored in maps. */
typedef enum {
    MODE_PATHS,
    MODE_EDGES,
    MODE_TARGETED,
    MODE_TRACE,
    MODE_MACHINE, /* Code without probes, whose counts come from branch records. */
    MODE_MEMORY,
    MODE_OUTLINE, /* Code that need not have been compiled, and is mapped from its syntax alone. */
    MODE_COUNT,
    MODE_OPTIMIZE, /* It records nothing, and so is in no map. */
} Mode;

static inline bool mode_has_counters(Mode mode)
{
    return mode <= MODE_TARGETED;
}

typedef struct {
    Mode mode;

    /* An edge profile has a counter for each chord. Both lists rise. */
    GArray *leaks;  /* The NodeIds of the calls that are allowed not to return, or to return twice. */
    GArray *chords; /* Indexes into function_arcs. */

    /* A targeted profile has a counter for each path that avoids the cold edges, and as many for those that do not. */
    Numbering *warm; /* Null if no edge is cold. */
    bool infers;     /* One path from the entry is not counted: it is taken to have had all other calls. */
    PathId inferred;
} Scheme;

void scheme_clear(Scheme *scheme);
