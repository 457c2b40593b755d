/* What lowering has learnt of the current function, for the tables that are written with its machine code. */
#pragma once

#include "gcc/probes/frame_plan.h"

/* The function itself, or an inlined copy of one, that has probes. */
typedef struct {
    const Function *function;
    bool has_cell;
    unsigned cell;
    uint16_t number; /* Plus 1, in the table of code that is being written. */
} ProbedScope;

enum { MOST_MARKED = 8 };

/* A marker's operands each give the id of a path that starts as the present one of a scope does. */
typedef struct {
    FrameFacts facts;
    unsigned count;
    const ProbedScope *scopes[MOST_MARKED];
    uint64_t addends[MOST_MARKED];
} SumMarker;

typedef struct {
    GHashTable *scopes; /* ProbedScope by GccScope. Null if the function has no probes. */
    GArray *markers;    /* Of SumMarker, from number 1. */
    unsigned cell_count;
    bool lists_faults;
} MachinePlan;

extern MachinePlan machine_plan;

/* Sets it, and gives the function its markers. */
void machine_plan_begin(const FramePlan *frames);
void machine_plan_end(void);

/* Goes out through calls to the nearest scope with probes, and returns that or null. */
ProbedScope *probed_scope_at(GccPlace *place);

/* The same, for the one that it is inlined in. */
ProbedScope *probed_scope_around(GccPlace *place);
