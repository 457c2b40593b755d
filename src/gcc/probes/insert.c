#include "gcc/probes/insert.h"

#include "gcc/code/walk.h"
#include "gcc/probes/placeholders.h"
#include "graph/plan.h"
#include "mapping/library_calls.h"
#include "mapping/options.h"

enum { FARTHEST_CLEANUP = 64 };

typedef struct {
    const SourceGraph *source;
    const Function *function;
    const ProbePlan *plan;
    GccValue sum, cells; /* Variables. The second is null if the function never shows in a frame. */
    GHashTable *places;  /* By BlockEdge: the block on it. */
} GimpleInserter;

/* Each is split once, and all before any block is, so that the map's BlockEdges still hold. */
static void split_way(GHashTable *places, const BlockEdge *edge)
{
    if (!g_hash_table_contains(places, edge))
        g_hash_table_insert(places, (void *)edge, gcc_split_way(edge->from, edge->to));
}

static const BlockEdge *way_of(const SourceGraph *source, EdgeId edge)
{
    const NodeId node = source->function->graph->edges[edge].from;
    return &g_array_index(source->vertices[node]->links, Link, edge - source->function->graph->first_edge[node]).edge;
}

static void on_way(GHashTable *places, const BlockEdge *edge)
{
    split_way(places, edge);
    gcc_at_end(g_hash_table_lookup(places, edge));
}

static void put(const GimpleInserter *inserter, ProbeKind kind, NodeId node)
{
    if (inserter->cells)
        placeholder_put((Probe){kind, inserter->function, node, inserter->plan->offset[node], 0},
                        kind == PROBE_PLACE ? NULL : inserter->sum);
}

static void count_path(const GimpleInserter *inserter, ProbeKind kind, NodeId end)
{
    placeholder_put((Probe){inserter->cells ? kind : PROBE_COUNT, inserter->function,
                            inserter->function->steps[end].next, inserter->plan->offset[end], 0},
                    inserter->sum);
}

/* A targeted build does not count the path that it infers. GCC knows the sum on each way here, and drops the test. */
static void count_at_return(const GimpleInserter *inserter, NodeId end)
{
    const Scheme *scheme = &inserter->function->scheme;
    if (scheme->infers)
        gcc_begin_if(gcc_compute(inserter->sum, '^', gcc_word(scheme->inferred - inserter->plan->offset[end])), 50);
    count_path(inserter, PROBE_LEAVE, end);
    if (scheme->infers)
        gcc_end_if();
}

static void start_path(const GimpleInserter *inserter, NodeId start)
{
    gcc_assign(inserter->sum, gcc_word(plan_start(inserter->plan, start)));
}

static void regain(const GimpleInserter *inserter)
{
    if (inserter->cells)
        placeholder_put((Probe){.kind = PROBE_REGAIN, .function = inserter->function}, inserter->cells);
}

static void insert_on_ways(const GimpleInserter *inserter)
{
    const ProbePlan *plan = inserter->plan;
    const Function *function = inserter->function;
    for (EdgeId edge = 0; edge < function->graph->edge_count; edge++) {
        const bool is_cold = plan->numbering->is_cold[edge];
        if (!is_cold && !plan->increment[edge])
            continue;
        on_way(inserter->places, way_of(inserter->source, edge));
        gcc_assign(inserter->sum, is_cold ? gcc_word(plan_poison(plan, edge))
                                          : gcc_compute(inserter->sum, '+', gcc_word(plan->increment[edge])));
    }
    for (NodeId node = 0; node < function->graph->node_count; node++) {
        if (function->steps[node].kind != STEP_LOOP_END)
            continue;
        on_way(inserter->places, &inserter->source->vertices[node]->last_edge);
        count_path(inserter, PROBE_TURN, node);
        start_path(inserter, function->steps[node].next);
    }
}

static void insert_cut(const GimpleInserter *inserter, NodeId end)
{
    GccStatement anchor = inserter->source->vertices[end]->anchor;
    const NodeId start = inserter->function->steps[end].next;
    gcc_before(anchor);
    count_path(inserter, PROBE_TURN, end);
    if (gcc_kind_of(anchor) == STATEMENT_CALL) {
        gcc_after(anchor);
        regain(inserter);
        put(inserter, PROBE_PLACE, start);
    }
    start_path(inserter, start);
}

static void insert_statement(const GimpleInserter *inserter, NodeId node)
{
    GccStatement anchor = inserter->source->vertices[node]->anchor;
    if (inserter->function->steps[node].site != node || gcc_is_optimizing())
        return;
    gcc_before(anchor);
    put(inserter, PROBE_SHOWN, node);
}

static void insert_at_node(const GimpleInserter *inserter, NodeId node)
{
    GccStatement anchor = inserter->source->vertices[node]->anchor;
    switch (inserter->function->steps[node].kind) {
    case STEP_CATCH:
        gcc_at_start(gcc_block_of(anchor));
        if (gcc_kind_of(anchor) != STATEMENT_CALL)
            regain(inserter);
        start_path(inserter, node);
        break;
    case STEP_STATEMENT:
        insert_statement(inserter, node);
        break;
    case STEP_CUT_END:
        insert_cut(inserter, node);
        break;
    case STEP_RETURN:
        gcc_before(anchor);
        count_at_return(inserter, node);
        break;
    default:
        break;
    }
}

/* A path that ends in the likes of exit is counted before it does, since it has no frame to show it. */
static void insert_dead_ends(const GimpleInserter *inserter)
{
    g_autoptr(GArray) ends = source_graph_dead_ends(inserter->source);
    for (guint i = 0; i < ends->len; i++) {
        const Edge edge = g_array_index(ends, Edge, i);
        const Vertex *last = inserter->source->vertices[edge.from];
        gcc_before(last->anchor);
        count_path(inserter, PROBE_COUNT, edge.to);
    }
}

/* Calls the runtime's function `name` with 1 before the call, and with 0 after it. */
static void bracket(GccStatement call, const char *name)
{
    gcc_before(call);
    gcc_call(name, &(GccValue){gcc_word(true)}, 1);
    if (gcc_callee_of(call).never_returns)
        return;
    gcc_after(call);
    gcc_call(name, &(GccValue){gcc_word(false)}, 1);
}

static void announce_ending(GccStatement call)
{
    const GccCallee callee = gcc_callee_of(call);
    /* A program may have a function of its own by either name. */
    if (callee.is_declared_only &&
        (g_str_equal(callee.symbol, "_Fork") || (g_str_equal(callee.symbol, "clone") && callee.argument_count >= 4)))
        gcc_redirect(call, *callee.symbol == '_' ? "footpath2_fork" : "footpath2_clone");
    if (call_confines(callee.symbol)) {
        gcc_before(call);
        gcc_call("footpath2_confine", NULL, 0);
    }
    if (call_ends(callee.symbol))
        bracket(call, "footpath2_set_ending");
    if (call_spawns(callee.symbol))
        bracket(call, "footpath2_set_spawning");
}

/* Most only end the lives of variables, and GCC removes those if they stay empty. */
static bool leads_to_call(GccBlock pad)
{
    g_autoptr(GPtrArray) reached = g_ptr_array_new();
    g_ptr_array_add(reached, pad);
    for (guint i = 0; i < reached->len; i++) {
        for (EACH_STATEMENT(statement, reached->pdata[i]))
            if (gcc_kind_of(statement) == STATEMENT_CALL || i == FARTHEST_CLEANUP)
                return true;
        for (unsigned j = 0; j < gcc_way_count(reached->pdata[i]); j++) {
            const GccWay way = gcc_way_out(reached->pdata[i], j);
            if (way.kind == WAY_PLAIN && !g_ptr_array_find(reached, way.to, NULL))
                g_ptr_array_add(reached, way.to);
        }
    }
    return false;
}

static GPtrArray *pads_with_calls(void)
{
    GPtrArray *pads = g_ptr_array_new();
    for (EACH_GCC_BLOCK(block))
        if (gcc_is_landing_pad(block) && leads_to_call(block))
            g_ptr_array_add(pads, block);
    return pads;
}

static void regain_at(const GimpleInserter *inserter, const GPtrArray *pads)
{
    for (guint i = 0; i < pads->len; i++) {
        gcc_at_start(pads->pdata[i]);
        regain(inserter);
    }
}

static void insert_at_call(const GimpleInserter *inserter, GccStatement call)
{
    const NodeId site = source_graph_site(inserter->source, call);
    if (site != NO_NODE && !gcc_callee_of(call).returns_twice) {
        gcc_before(call);
        put(inserter, PROBE_SITE, site);
    }
    announce_ending(call);
}

static bool shows_in_frames(const Function *function)
{
    bool shows = !gcc_is_optimizing() || !gcc_can_write_tables();
    for (NodeId node = 0; node < function->graph->node_count; node++)
        shows |= function->steps[node].kind == STEP_CALL || (node && step_is_start(function->steps[node].kind));
    return shows && options_build(BUILDS_FRAMES);
}

void insert_path_probes(const SourceGraph *source)
{
    const Function *function = source->function;
    const Numbering *warm = function->scheme.warm;
    g_autoptr(ProbePlan) plan = plan_on_chords(warm ? warm : function->numbering, source->frequencies,
                                               (const Edge *)source->ties->data, source->ties->len);
    g_autoptr(GHashTable) places = g_hash_table_new(block_edge_hash, block_edge_equal);
    g_autoptr(GPtrArray) calls = statements_of_kind(STATEMENT_CALL), pads = pads_with_calls();
    const GimpleInserter inserter = {
        source, function, plan, gcc_variable("path"), shows_in_frames(function) ? gcc_variable("cells") : NULL, places};
    insert_on_ways(&inserter);
    for (NodeId node = 0; node < function->graph->node_count; node++)
        insert_at_node(&inserter, node);
    for (guint i = 0; i < calls->len && options_build(BUILDS_FRAMES); i++)
        insert_at_call(&inserter, calls->pdata[i]);
    if (!options_build(BUILDS_FRAMES))
        insert_dead_ends(&inserter);
    regain_at(&inserter, pads);
    gcc_at_entry();
    start_path(&inserter, 0);
    if (inserter.cells)
        gcc_assign(inserter.cells, placeholder_put((Probe){.kind = PROBE_ENTER, .function = function}, NULL));
    /* Without a table of faults, only its frame can tell that a function was running. */
    if (!gcc_is_optimizing() || !gcc_can_write_tables())
        put(&inserter, PROBE_SHOWN, 0);
}

static void on_arc(GHashTable *places, const SourceGraph *source, Edge arc, uint32_t index)
{
    const Graph *graph = source->function->graph;
    const Vertex *vertex = source->vertices[arc.from == graph->node_count ? arc.to : arc.from];
    const StepKind kind = vertex->step.kind;
    if (kind == STEP_CALL || (kind == STEP_CUT_START && gcc_kind_of(vertex->anchor) == STATEMENT_CALL))
        gcc_after(vertex->anchor);
    else if (index < graph->edge_count)
        on_way(places, way_of(source, index));
    else if (kind == STEP_LOOP_END)
        on_way(places, &vertex->last_edge);
    else if (kind == STEP_ENTRY)
        gcc_at_entry();
    else if (kind == STEP_CATCH)
        gcc_at_start(gcc_block_of(vertex->anchor));
    else
        gcc_before(vertex->anchor);
}

void insert_edge_probes(const SourceGraph *source)
{
    g_autoptr(GArray) arcs = function_arcs(source->function);
    g_autoptr(GHashTable) places = g_hash_table_new(block_edge_hash, block_edge_equal);
    const Graph *graph = source->function->graph;
    const GArray *chords = source->function->scheme.chords;
    for (guint i = 0; i < chords->len; i++) {
        const uint32_t index = g_array_index(chords, uint32_t, i);
        const NodeId from = g_array_index(arcs, Edge, index).from;
        if (from < graph->node_count && source->function->steps[from].kind == STEP_LOOP_END)
            split_way(places, &source->vertices[from]->last_edge);
        else if (index < graph->edge_count && graph_out_degree(graph, from) > 1)
            split_way(places, way_of(source, index));
    }
    for (guint i = 0; i < chords->len; i++) {
        const uint32_t index = g_array_index(chords, uint32_t, i);
        on_arc(places, source, g_array_index(arcs, Edge, index), index);
        placeholder_put((Probe){PROBE_COUNT, source->function, 0, i, 0}, NULL);
    }
}

void insert_for_others(void)
{
    if (!options_build(BUILDS_FRAMES))
        return;
    g_autoptr(GPtrArray) calls = statements_of_kind(STATEMENT_CALL), pads = pads_with_calls();
    for (guint i = 0; i < calls->len; i++)
        announce_ending(calls->pdata[i]);
    if (!pads->len)
        return;
    const GimpleInserter inserter = {.cells = gcc_variable("cells")};
    regain_at(&inserter, pads);
    gcc_at_entry();
    gcc_assign(inserter.cells, placeholder_put((Probe){.kind = PROBE_ENTER}, NULL));
}

void bracket_resolver(void)
{
    g_autoptr(GPtrArray) returns = statements_of_kind(STATEMENT_RETURN);
    for (guint i = 0; i < returns->len; i++) {
        gcc_before(returns->pdata[i]);
        gcc_call("footpath2_resolver_end", NULL, 0);
    }
    gcc_at_entry();
    gcc_call("footpath2_resolver_begin", NULL, 0);
}
