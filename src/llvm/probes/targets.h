/* Decides which probes a function of a targeted build can do without. */
#pragma once

#include "graph/targeting.h"
#include "model/call_table.h"
#include "model/guide.h"
#include "llvm/source/source_graph.h"

/* A loop whose usual turn is tallied in a register, and counted when the loop is left. */
typedef struct {
    HottestPath turn;
    GArray *exits; /* Of EdgeId. */
} ObviousLoop;

/* Sets the function's scheme, and the frequencies that place its increments. */
void target_function(LLVMValueRef code, SourceGraph *source, const Guide *guide);

typedef struct {
    const CallTable *table; /* Of the unit. */
    GHashTable *come_back;  /* By Function: whether it is sure to return. It starts empty. */
} Callees;

/* An array of ObviousLoop, for a function that has its layout. */
GArray *find_obvious_loops(const SourceGraph *source, const Guide *guide, const Callees *calls);
