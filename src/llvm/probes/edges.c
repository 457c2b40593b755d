#include "llvm/probes/edges.h"

#include "graph/circulation.h"
#include "llvm/probes/placeholders.h"
#include "llvm/source/idioms.h"

/* No node has two such arcs out of it, so they all fit in the tree. */
#define UNCOUNTABLE UINT64_MAX

/* A call may exit, throw or fork, so what follows it needs a count of its own. Nothing may follow a tail call. */
static bool *find_leaks(const SourceGraph *source)
{
    const Function *function = source->function;
    const Graph *graph = function->graph;
    g_autofree bool *is_tied = source_graph_tied_nodes(source);
    bool *leaks = g_new0(bool, graph->node_count);
    for (EdgeId id = 0; id < graph->edge_count; id++) {
        const Edge edge = graph->edges[id];
        const StepKind next = function->steps[edge.to].kind;
        leaks[edge.from] = function->steps[edge.from].kind == STEP_CALL && !is_tied[edge.from] && next != STEP_RETURN &&
                           next != STEP_DEAD_END;
    }
    return leaks;
}

static uint64_t *weigh_arcs(const SourceGraph *source, const GArray *arcs, const bool *leaks)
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
            i < graph->edge_count ? is_choice || leaks[arc.from] : kind == STEP_LOOP_END || kind == STEP_CUT_END;
        const uint64_t frequency = is_choice ? source->frequencies[i] : arriving[arc.from];
        arriving[arc.to] += frequency;
        weights[i] = is_countable ? MIN(frequency, UNCOUNTABLE - 1) : UNCOUNTABLE;
    }
    return weights;
}

void edges_choose_scheme(const SourceGraph *source)
{
    Function *function = source->function;
    g_autofree bool *leaks = find_leaks(source);
    function->scheme = (Scheme){.mode = MODE_EDGES, .leaks = indexes_of_flags(leaks, function->graph->node_count)};
    g_autoptr(GArray) arcs = function_arcs(function);
    g_autofree uint64_t *weights = weigh_arcs(source, arcs, leaks);
    function->scheme.chords = circulation_choose_chords(function->graph->node_count + 1, arcs, weights);
}

static void place_on_arc(Places *places, const Ir *ir, const SourceGraph *source, Edge arc, uint32_t index)
{
    const Graph *graph = source->function->graph;
    const bool starts = arc.from == graph->node_count;
    const Vertex *vertex = source->vertices[starts ? arc.to : arc.from];
    const StepKind kind = vertex->step.kind;
    if (kind == STEP_CALL || (kind == STEP_CUT_START && returns_twice(vertex->anchor)))
        ir_before(ir, after_call(vertex->anchor));
    else if (index < graph->edge_count)
        place_on_choice(places, ir, source, index);
    else if (kind == STEP_LOOP_END)
        place_on_back_edge(places, ir, &vertex->last_edge);
    else
        ir_before(ir, vertex->anchor);
}

void edges_insert(const Ir *ir, LLVMValueRef function, const SourceGraph *source, Places *places)
{
    g_autoptr(GArray) arcs = function_arcs(source->function);
    const GArray *chords = source->function->scheme.chords;
    function_set_probed(function);
    for (guint i = 0; i < chords->len; i++) {
        const uint32_t index = g_array_index(chords, uint32_t, i);
        place_on_arc(places, ir, source, g_array_index(arcs, Edge, index), index);
        placeholder_count(ir, &source->function->layout, i, ir_word(ir, 0), ir_word(ir, 1));
    }
}
