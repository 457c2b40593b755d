#include "llvm/source/source_graph.h"

#include "format/bitcode_file.h"
#include "model/intern.h"
#include "llvm/source/decisions.h"
#include "llvm/source/idioms.h"
#include "llvm/source/patterns.h"

#include <stdlib.h>
#include <xxhash.h>

/* Returns the vertices in an order in which all links lead forwards, and so does every cut. The entry is first. */
static GPtrArray *sort_vertices(const Sketch *sketch)
{
    g_autoptr(GArray) edges = g_array_new(false, false, sizeof(Edge));
    g_autoptr(GArray) roots = g_array_new(false, false, sizeof(NodeId));
    for (NodeId id = 0; id < sketch->len; id++) {
        const Vertex *vertex = sketch->pdata[id], *reverse = sketch->pdata[sketch->len - 1 - id];
        for (guint i = vertex->links->len; i--;) {
            const Edge edge = {id, g_array_index(vertex->links, Link, i).to->id};
            g_array_append_val(edges, edge);
        }
        if (vertex->step.kind == STEP_CUT_END) {
            const Edge edge = {id, vertex->next->id};
            g_array_append_val(edges, edge);
        }
        if (step_is_start(reverse->step.kind) && reverse->step.kind != STEP_CUT_START)
            g_array_append_val(roots, reverse->id);
    }
    g_autoptr(Graph) graph = graph_new(sketch->len, (const Edge *)edges->data, edges->len);
    g_autoptr(Search) search = search_new(graph, (const NodeId *)roots->data, roots->len);
    GPtrArray *sorted = g_ptr_array_sized_new(search->postorder->len);
    for (guint i = search->postorder->len; i--;)
        g_ptr_array_add(sorted, sketch->pdata[g_array_index(search->postorder, NodeId, i)]);
    return sorted;
}

static void set_graph(SourceGraph *source)
{
    g_autoptr(GPtrArray) sorted = sort_vertices(source->sketch);
    g_autofree NodeId *nodes = g_new0(NodeId, source->sketch->len);
    for (NodeId node = 0; node < sorted->len; node++)
        nodes[((const Vertex *)sorted->pdata[node])->id] = node;

    Function *function = source->function;
    EdgeList list = edge_list_new();
    function->steps = g_new(Step, sorted->len);
    for (NodeId node = 0; node < sorted->len; node++) {
        const Vertex *vertex = sorted->pdata[node];
        function->steps[node] = vertex->step;
        function->steps[node].site = node;
        function->steps[node].next = vertex->next ? nodes[vertex->next->id] : 0;
        for (guint i = 0; i < vertex->links->len; i++) {
            const Link *link = &g_array_index(vertex->links, Link, i);
            if (link->accesses)
                g_array_append_vals(list.accesses, link->accesses->data, link->accesses->len);
            edge_list_add(&list, (Edge){node, nodes[link->to->id]}, link->cost);
        }
    }
    function_take_edges(function, sorted->len, &list);
    function->numbering = numbering_new(function->graph);
    source->vertices = (Vertex **)g_ptr_array_steal(sorted, NULL);
}

static void cut_to_size(SourceGraph *source)
{
    Function *function = source->function;
    g_autoptr(GArray) cuts = numbering_choose_cuts(function->graph);
    for (guint i = 0; i < cuts->len; i++)
        sketch_cut(source->sketch, source->vertices[g_array_index(cuts, NodeId, i)]);
    g_free(function->steps);
    g_free(source->vertices);
    set_graph(source);
}

NodeId source_graph_site(const SourceGraph *source, LLVMValueRef instruction)
{
    return GPOINTER_TO_UINT(g_hash_table_lookup(source->sites, instruction)) - 1;
}

bool *source_graph_tied_nodes(const SourceGraph *source)
{
    bool *is_tied = g_new0(bool, source->function->graph->node_count);
    for (NodeId node = 0; node < source->function->graph->node_count; node++)
        is_tied[node] = source->vertices[node]->companions;
    for (guint i = 0; i < source->ties->len; i++) {
        const Edge tie = g_array_index(source->ties, Edge, i);
        is_tied[tie.from] = is_tied[tie.to] = true;
    }
    return is_tied;
}

static void add_site(SourceGraph *source, LLVMValueRef instruction, NodeId site)
{
    if (source_graph_site(source, instruction) == NO_NODE)
        g_hash_table_insert(source->sites, instruction, GUINT_TO_POINTER(site + 1));
}

static void set_sites(SourceGraph *source)
{
    for (NodeId node = 0; node < source->function->graph->node_count; node++) {
        const Vertex *vertex = source->vertices[node];
        Step *step = &source->function->steps[node];
        if (step->kind != STEP_CALL && step->kind != STEP_STATEMENT)
            continue;
        add_site(source, vertex->anchor, node);
        step->site = source_graph_site(source, vertex->anchor);
        for (guint i = 0; vertex->companions && i < vertex->companions->len; i++)
            add_site(source, vertex->companions->pdata[i], step->site);
        const Edge tie = {step->site, node};
        if (step->site != node)
            g_array_append_val(source->ties, tie);
    }
}

static void set_frequencies(SourceGraph *source, LLVMValueRef function)
{
    const Graph *graph = source->function->graph;
    Frequencies *estimate = NULL;
    for (EdgeId edge = 0; edge < graph->edge_count; edge++) {
        const NodeId node = graph->edges[edge].from;
        if (graph_out_degree(graph, node) == 1)
            continue;
        estimate = estimate ? estimate : shim_frequencies_new(function);
        const Link *link = &g_array_index(source->vertices[node]->links, Link, edge - graph->first_edge[node]);
        source->frequencies[edge] = shim_edge_frequency(estimate, link->edge.from, link->edge.to);
    }
    source->calls = estimate ? shim_block_frequency(estimate, LLVMGetEntryBasicBlock(function)) : 0;
    shim_frequencies_free(estimate);
}

/* Lines are left out, so that a function keeps its counts when an edit elsewhere moves it. */
static uint64_t fingerprint_of(const Function *function, const char *body_hash)
{
    g_autofree char *identity = g_strjoin("\n", function->symbol, body_hash, NULL);
    uint64_t key = XXH3_64bits(identity, strlen(identity));
    for (NodeId node = 0; node < function->graph->node_count; node++) {
        const uint32_t shape[] = {function->steps[node].kind, function->steps[node].site};
        key = XXH3_64bits_withSeed(shape, sizeof shape, key);
    }
    return XXH3_64bits_withSeed(function->graph->edges, function->graph->edge_count * sizeof(Edge), key);
}

static void set_identity(Function *function, const char *symbol, const Mark *mark)
{
    symbol += *symbol == '\1';
    function->symbol = intern(g_str_equal(symbol, MOVED_MAIN) ? "main" : symbol);
    function->name = source_name(function->symbol, true);
    function->short_name = source_name(function->symbol, false);
    function->at = mark->at;
    function->end_line = mark->kind == NOTE_FUNCTION ? (uint32_t)strtoul(mark->first, NULL, 10) : mark->at.line;
    for (NodeId node = 0; mark->kind != NOTE_FUNCTION && node < function->graph->node_count; node++)
        function->end_line = MAX(function->end_line, function->steps[node].at.line);
    function->fingerprint = fingerprint_of(function, mark->second);
    function->key = function_key(function);
}

SourceGraph *source_graph_read(const Ir *ir, LLVMValueRef function, bool optimizing)
{
    Marks *marks = marks_read(ir, function);
    if (!marks)
        return NULL;
    shim_lower_expect(function);
    g_autoptr(Flow) flow = flow_new(function, marks);
    g_auto(Variables) variables = variables_of(marks, flow);

    SourceGraph *source = g_new(SourceGraph, 1);
    *source = (SourceGraph){
        .function = g_new0(Function, 1),
        .ties = g_array_new(false, false, sizeof(Edge)),
        .sites = g_hash_table_new(NULL, NULL),
        .marks = marks,
        .sketch = sketch_new(function, marks, flow, &variables),
    };
    source->function->variable_count = variables.names->len;
    source->function->variables = (const char **)g_ptr_array_steal(variables.names, NULL);
    set_graph(source);
    if (!source->function->numbering)
        cut_to_size(source);
    set_sites(source);
    decisions_describe(source->function, source->vertices, marks);
    set_identity(source->function, name_of(function), marks->function);
    source->function->is_local = LLVMGetLinkage(function) == LLVMInternalLinkage;
    source->function->patterns = patterns_of(function, source);
    source->frequencies = g_new0(uint64_t, source->function->graph->edge_count);
    if (optimizing)
        set_frequencies(source, function);
    return source;
}

void source_graph_free(SourceGraph *source)
{
    g_free(source->vertices);
    g_free(source->frequencies);
    g_array_unref(source->ties);
    g_hash_table_unref(source->sites);
    g_ptr_array_unref(source->sketch);
    marks_free(source->marks);
    g_free(source);
}
