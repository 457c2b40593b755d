#include "solve/explore/goals.h"

ExplorerGoals explorer_goals_new(void)
{
    return (ExplorerGoals){g_array_new(false, false, sizeof(ExplorerGoal)),
                           g_hash_table_new(g_int64_hash, g_int64_equal)};
}

guint explorer_goals_of(ExplorerGoals *goals, const Function *function)
{
    if (!g_hash_table_contains(goals->first, &function->fingerprint)) {
        g_hash_table_insert(goals->first, (void *)&function->fingerprint, GUINT_TO_POINTER(goals->all->len + 1));
        for (EdgeId edge = NO_EDGE, left = function->graph->edge_count + 1; left--; edge++)
            g_array_append_vals(goals->all, &(ExplorerGoal){function, edge, false}, 1);
    }
    return GPOINTER_TO_UINT(g_hash_table_lookup(goals->first, &function->fingerprint)) - 1;
}
