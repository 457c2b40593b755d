/* What a run can meet: the entry of each function, and each edge of its map. */
#pragma once

#include "model/map/path.h"

typedef struct {
    const Function *function;
    EdgeId edge;    /* NO_EDGE for its entry. */
    bool is_wanted; /* No test takes it yet. */
} ExplorerGoal;

typedef struct {
    GArray *all;
    GHashTable *first; /* By a function's fingerprint: the number of its entry's goal, plus 1. Its edges' follow. */
} ExplorerGoals;

ExplorerGoals explorer_goals_new(void);

/* Returns the goal of its entry, and adds the function if it is new. */
guint explorer_goals_of(ExplorerGoals *goals, const Function *function);

static inline ExplorerGoal *explorer_goal(const ExplorerGoals *goals, guint number)
{
    return &g_array_index(goals->all, ExplorerGoal, number);
}
