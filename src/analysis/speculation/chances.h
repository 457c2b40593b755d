/* How often a function's steps are likely to run, from the shape of its graph alone. */
#pragma once

#include "model/map/map.h"

typedef struct {
    NodeId node;
    bool is_in_later_turn; /* A loop has turned on the way there. */
    float times;
} Visit;

/*
 * The Visits from a step on, in their order, without the unlikely ones. The first is that step's own. `may_run_long` is
 * by node, for a call that is known to; or null.
 */
GArray *visits_from(const Function *function, NodeId start, const bool *may_run_long);
