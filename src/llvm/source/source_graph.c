#include "llvm/source/source_graph.h"

#include "format/bitcode_file.h"
#include "model/intern.h"
#include "llvm/source/decisions.h"
#include "llvm/source/idioms.h"
#include "llvm/source/path_graph.h"
#include "llvm/source/patterns.h"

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

static void set_names(Function *function, const char *symbol, const Mark *mark)
{
    symbol = mark_opens_function(mark) && *mark->second ? mark->second : symbol + (*symbol == '\1');
    function->symbol = intern(g_str_equal(symbol, MOVED_MAIN) ? "main" : symbol);
    function->name = source_name(function->symbol, true);
    function->short_name = source_name(function->symbol, false);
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
    source->vertices = function_set_graph(source->function, source->sketch);
    set_sites(source);
    decisions_describe(source->function, source->vertices, marks);
    set_names(source->function, name_of(function), marks->function);
    function_set_identity(source->function, marks->function);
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
