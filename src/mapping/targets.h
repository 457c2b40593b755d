/* Decides which probes a function of a targeted build can do without. */
#pragma once

#include "graph/targeting.h"
#include "mapping/source_graph.h"
#include "model/map/call_table.h"
#include "model/project/guide.h"

/* A loop whose usual turn is counted in a register, which is added to its counter when the loop is left. */
typedef struct {
    HottestPath turn;
    GArray *exits; /* Of EdgeId. */
} ObviousLoop;

/* Sets the function's scheme, and the frequencies that place its increments. */
void target_function(SourceGraph *source, const Guide *guide, bool has_known_callers);

typedef struct {
    const CallTable *table; /* Of the unit. */
    GHashTable *come_back;  /* By Function: whether it is sure to return. It starts empty. */
    /* Whether the compiler will know the number of turns of a loop with these exits, and so does better by it. */
    bool (*seems_counted)(const SourceGraph *source, const GArray *exits);
} LoopFacts;

/* An array of ObviousLoop, for a function that has its layout. */
GArray *find_obvious_loops(const SourceGraph *source, const Guide *guide, const LoopFacts *calls);
