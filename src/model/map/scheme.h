/* What a function's counters stand for, in the modes that do not give each path one. */
#pragma once

#include "graph/numbering.h"
#include "model/map/modes.h"

typedef struct {
    Mode mode;

    /* An edge profile has a counter for each chord. Both lists rise. */
    GArray *fake_edges; /* The NodeIds of the calls that are allowed not to return, or to return twice. */
    GArray *chords;     /* Indexes into function_arcs. */

    /* A targeted profile has a counter for each path that avoids the cold edges, and as many for those that do not. */
    Numbering *warm; /* Null if no edge is cold. */
    bool infers;     /* One path from the entry is not counted: it is taken to have had all other calls. */
    PathId inferred;
} Scheme;

void scheme_clear(Scheme *scheme);
