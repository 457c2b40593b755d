#include "analysis/speculation/chances.h"

enum { TURNS = 3, MOST_VISITS = 4000, STEPS_LOOKED_AHEAD = 4, MANY_CASES = 32 };

static const float least_times = 0.004F, early_exit_weight = 0.25F, short_way_weight = 0.02F;

/* After Ball and Larus: a branch is seldom the one that soon returns, and never the one that ends the program. */
static float weight_of(const Function *function, EdgeId edge, const bool *may_run_long)
{
    const Graph *graph = function->graph;
    NodeId node = graph->edges[edge].to;
    for (int i = 0; i < STEPS_LOOKED_AHEAD && graph_out_degree(graph, node) == 1; i++)
        node = graph->edges[graph->first_edge[node]].to;
    const StepKind kind = function->steps[node].kind;
    if (kind != STEP_DEAD_END && may_run_long && !may_run_long[graph->edges[edge].to])
        return short_way_weight;
    return kind == STEP_DEAD_END ? 0 : kind == STEP_RETURN ? early_exit_weight : 1;
}

static int compare_keys(const void *left, const void *right, void *unused G_GNUC_UNUSED)
{
    return COMPARE(GPOINTER_TO_SIZE(left), GPOINTER_TO_SIZE(right));
}

/* `waiting` has the times, by turn and then by node. */
static void arrive(GTree *waiting, gsize turn, NodeId node, float times)
{
    void *key = GSIZE_TO_POINTER(turn << 32 | node);
    float *sum = g_tree_lookup(waiting, key);
    if (!sum)
        g_tree_insert(waiting, key, sum = g_new0(float, 1));
    *sum += times;
}

static void go_on(const Function *function, GTree *waiting, gsize turn, Visit visit, const bool *may_run_long)
{
    const Step *step = &function->steps[visit.node];
    const EdgeId first = function->graph->first_edge[visit.node], end = function->graph->first_edge[visit.node + 1];
    if (step->kind == STEP_CUT_END || (step->kind == STEP_LOOP_END && turn < TURNS))
        arrive(waiting, turn + (step->kind == STEP_LOOP_END), step->next, visit.times);
    float total = 0;
    for (EdgeId edge = first; edge < end; edge++)
        total += weight_of(function, edge, may_run_long);
    for (EdgeId edge = first; edge < end && total > 0; edge++)
        arrive(waiting, turn, function->graph->edges[edge].to,
               visit.times * weight_of(function, edge, may_run_long) / total);
}

GArray *visits_from(const Function *function, NodeId start, const bool *may_run_long)
{
    GArray *visits = g_array_new(false, false, sizeof(Visit));
    g_autoptr(GTree) waiting = g_tree_new_full(compare_keys, NULL, NULL, g_free);
    arrive(waiting, 0, start, 1);
    float least = least_times;
    for (GTreeNode *next = NULL; visits->len < MOST_VISITS && (next = g_tree_node_first(waiting));) {
        const gsize key = GPOINTER_TO_SIZE(g_tree_node_key(next)), turn = key >> 32;
        const Visit visit = {(NodeId)key, turn > 0, *(const float *)g_tree_node_value(next)};
        g_tree_remove(waiting, GSIZE_TO_POINTER(key));
        if (visit.times < least)
            continue;
        /* Each case of a wide switch is unlikely, and yet one of them runs. */
        const uint32_t ways = graph_out_degree(function->graph, visit.node);
        least = ways > MANY_CASES ? MIN(least, least_times * (float)MANY_CASES / (float)ways) : least;
        g_array_append_val(visits, visit);
        go_on(function, waiting, turn, visit, turn ? NULL : may_run_long);
    }
    return visits;
}
