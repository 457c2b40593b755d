#include "mapping/edge_scheme.h"

#include "graph/circulation.h"

/* No node has two such arcs out of it, so they all fit in the tree. */
#define UNCOUNTABLE UINT64_MAX

/* A call may exit, throw or fork, so what follows it needs a count of its own. Nothing may follow a tail call. */
static bool *find_fake_edges(const SourceGraph *source)
{
    const Function *function = source->function;
    const Graph *graph = function->graph;
    g_autofree bool *is_tied = source_graph_tied_nodes(source);
    bool *fake_edges = g_new0(bool, graph->node_count);
    for (EdgeId id = 0; id < graph->edge_count; id++) {
        const Edge edge = graph->edges[id];
        const StepKind next = function->steps[edge.to].kind;
        fake_edges[edge.from] = function->steps[edge.from].kind == STEP_CALL && !is_tied[edge.from] &&
                                !source->vertices[edge.from]->may_repeat && next != STEP_RETURN &&
                                next != STEP_DEAD_END;
    }
    return fake_edges;
}

static uint64_t *weigh_arcs(const SourceGraph *source, const GArray *arcs, const bool *fake_edges)
{
    const Graph *graph = source->function->graph;
    uint64_t *weights = g_new0(uint64_t, arcs->len);
    g_autofree uint64_t *arriving = g_new0(uint64_t, graph->node_count + 1);
    for (guint i = 0; i < arcs->len; i++) {
        const Edge arc = g_array_index(arcs, Edge, i);
        if (arc.from == graph->node_count) {
            weights[i] = arc.to ? 0 : UNCOUNTABLE - 1;
            continue;
        }
        const StepKind kind = source->function->steps[arc.from].kind;
        const bool is_choice = graph_out_degree(graph, arc.from) > 1;
        const bool is_countable =
            i < graph->edge_count ? is_choice || fake_edges[arc.from] : kind == STEP_LOOP_END || kind == STEP_CUT_END;
        const uint64_t frequency = is_choice ? source->frequencies[i] : arriving[arc.from];
        arriving[arc.to] += frequency;
        weights[i] = is_countable ? MIN(frequency, UNCOUNTABLE - 1) : UNCOUNTABLE;
    }
    return weights;
}

void edges_choose_scheme(const SourceGraph *source)
{
    Function *function = source->function;
    g_autofree bool *fake_edges = find_fake_edges(source);
    function->scheme.fake_edges = indexes_of_flags(fake_edges, function->graph->node_count);
    g_autoptr(GArray) arcs = function_arcs(function);
    g_autofree uint64_t *weights = weigh_arcs(source, arcs, fake_edges);
    function->scheme.chords = circulation_choose_chords(function->graph->node_count + 1, arcs, weights);
}
