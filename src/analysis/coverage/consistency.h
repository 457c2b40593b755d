/* Finds paths that contradict themselves, by the constraints on their edges. It proves none possible. */
#pragma once

#include "model/map/path.h"

typedef enum {
    CONSISTENT,
    DOUBTFUL, /* It is possible only if a call, or a store to another place, changes a value between two tests. */
    CONTRADICTORY,
} Consistency;

enum { MOST_ASSUMPTIONS = 48 };

typedef struct {
    const Constraint *source; /* What the subject was set from; or else null, and it is in its range. */
    uint32_t subject, inputs;
    ValueRange range;
    bool may_have_changed;
} Assumption;

/* What is known part of the way along a path. The oldest give way to new ones. */
typedef struct {
    const Function *function;
    guint count;
    Assumption known[MOST_ASSUMPTIONS];
} Assumptions;

/* Of the outcome that an edge stands for. */
Consistency assumptions_allow(const Assumptions *assumptions, EdgeId edge);
void assumptions_follow(Assumptions *assumptions, EdgeId edge);

/* What holds of local variables on every way to a node, however many turns its loops have made. */
typedef struct Invariants Invariants;

Invariants *invariants_new(const Function *function);
void invariants_free(Invariants *invariants);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Invariants, invariants_free)

/* For a path that starts there. */
Assumptions assumptions_at(const Invariants *invariants, NodeId start);

Consistency path_consistency(const Invariants *invariants, const Path *path);
