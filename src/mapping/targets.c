#include "mapping/targets.h"

#include "format/map/layout.h"
#include "mapping/options.h"

#include <math.h>

enum { FEWEST_RUNS = 1000 };

/* How far a function's calls in the guide may be from those that its callers are seen to make. */
static const double most_unexplained = 0.001;

static uint64_t cold_count(const Guide *guide)
{
    return (uint64_t)(options_settings()->cold_limit * (double)guide_total(guide));
}

/* What runs less often than this is counted as usual, since nothing would be gained. */
static bool is_hot(const Guide *guide, uint64_t count)
{
    return count >= MAX(FEWEST_RUNS, cold_count(guide));
}

static void remove_cold_edges(Function *function, const Guide *guide, const GuideRecord *record)
{
    if (function->numbering->last_id < MOST_DENSE_PATHS || !is_hot(guide, record->paths))
        return;
    const ColdLimits limits = {options_settings()->cold_share, cold_count(guide), MOST_DENSE_PATHS / 2};
    g_autoptr(GArray) cold = choose_cold_edges(function->graph, record->edge_counts.edges, limits);
    function->scheme.warm = cold ? numbering_without(function->graph, cold) : NULL;
}

static void infer_if_obvious(Function *function, const Guide *guide, const GuideRecord *record)
{
    const double calls = (double)record->profiled->calls;
    if (!is_hot(guide, record->profiled->calls) ||
        fabs(calls - (double)record->direct_calls) > most_unexplained * calls)
        return;
    g_auto(HottestPath) path = hottest_path_from(function->graph, record->edge_counts.edges, 0);
    /* A cold path would be taken for this one. */
    function->scheme.infers = function->steps[path.sink].kind == STEP_RETURN && !function->scheme.warm &&
                              path.share >= options_settings()->obvious_share && !guide_finds_recursion(guide, record);
    function->scheme.inferred = function->scheme.infers ? numbering_encode(function->numbering, path.edges) : 0;
}

void target_function(SourceGraph *source, const Guide *guide, bool has_known_callers)
{
    Function *function = source->function;
    const GuideRecord *record = guide ? guide_find(guide, function) : NULL;
    if (!record || !record->paths)
        return;
    if (options_use(TECHNIQUE_PLACEMENT))
        memcpy(source->frequencies, record->edge_counts.edges, function->graph->edge_count * sizeof(uint64_t));
    if (options_use(TECHNIQUE_COLD))
        remove_cold_edges(function, guide, record);
    if (options_use(TECHNIQUE_ROUTINES) && has_known_callers)
        infer_if_obvious(function, guide, record);
}

/* Whether a step is no call, or calls only code of this unit, which therefore neither exits nor throws. */
static bool comes_back(const LoopFacts *calls, const Function *function, NodeId node)
{
    if (function->steps[node].kind != STEP_CALL)
        return true;
    const Function *callee = call_table_callee(calls->table, function, node);
    if (callee && !g_hash_table_contains(calls->come_back, callee)) {
        g_hash_table_insert(calls->come_back, (void *)callee, NULL);
        bool all_do = true;
        for (NodeId inner = 0; all_do && inner < callee->graph->node_count; inner++)
            all_do = comes_back(calls, callee, inner);
        g_hash_table_insert(calls->come_back, (void *)callee, GINT_TO_POINTER(all_do));
    }
    return g_hash_table_lookup(calls->come_back, callee);
}

/* Flags the nodes on the paths that start at `start` and end by going back to it. */
static bool *find_body(const Function *function, NodeId start)
{
    const Graph *graph = function->graph;
    g_autofree bool *reached = g_new0(bool, graph->node_count);
    bool *body = g_new0(bool, graph->node_count);
    reached[start] = true;
    for (EdgeId edge = 0; edge < graph->edge_count; edge++)
        reached[graph->edges[edge].to] |= reached[graph->edges[edge].from];
    for (NodeId node = 0; node < graph->node_count; node++)
        body[node] =
            reached[node] && function->steps[node].kind == STEP_LOOP_END && function->steps[node].next == start;
    for (EdgeId edge = graph->edge_count; edge--;)
        body[graph->edges[edge].from] |= reached[graph->edges[edge].from] && body[graph->edges[edge].to];
    return body;
}

/* Null if a call might leave the loop too, and lose its loop counter. */
static GArray *exits_of(const Function *function, const bool *body, const LoopFacts *calls)
{
    const Graph *graph = function->graph;
    g_autofree bool *leaves = g_new0(bool, graph->edge_count);
    for (EdgeId id = 0; id < graph->edge_count; id++) {
        const Edge edge = graph->edges[id];
        if (body[edge.from] && !comes_back(calls, function, edge.from))
            return NULL;
        leaves[id] = body[edge.from] && !body[edge.to];
    }
    return indexes_of_flags(leaves, graph->edge_count);
}

static void obvious_loop_clear(void *data)
{
    ObviousLoop *loop = data;
    hottest_path_clear(&loop->turn);
    g_clear_pointer(&loop->exits, g_array_unref);
}

static void add_if_obvious(GArray *loops, const SourceGraph *source, const GuideRecord *record, const LoopFacts *calls,
                           NodeId start)
{
    const Function *function = source->function;
    const Graph *graph = function->graph;
    const double heads = (double)record->edge_counts.steps[graph->edges[graph->first_edge[start]].to];
    const double going_on = (double)record->edge_counts.steps[start] / heads;
    ObviousLoop loop = {hottest_path_from(graph, record->edge_counts.edges, start), NULL};
    g_autofree bool *body = find_body(function, start);
    if (body[loop.turn.sink] && 1 >= options_settings()->loop_turns * (1 - going_on) &&
        loop.turn.share >= options_settings()->obvious_share * going_on)
        loop.exits = exits_of(function, body, calls);
    if (loop.exits && !calls->seems_counted(source, loop.exits))
        g_array_append_val(loops, loop);
    else
        obvious_loop_clear(&loop);
}

GArray *find_obvious_loops(const SourceGraph *source, const Guide *guide, const LoopFacts *calls)
{
    const Function *function = source->function;
    GArray *loops = g_array_new(false, false, sizeof(ObviousLoop));
    g_array_set_clear_func(loops, obvious_loop_clear);
    const GuideRecord *record = guide ? guide_find(guide, function) : NULL;
    if (!record || !options_use(TECHNIQUE_LOOPS) || function->layout.bucket_bits)
        return loops;
    for (NodeId node = 0; node < function->graph->node_count; node++)
        if (function->steps[node].kind == STEP_LOOP_START && is_hot(guide, record->edge_counts.steps[node]))
            add_if_obvious(loops, source, record, calls, node);
    return loops;
}
