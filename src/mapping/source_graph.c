#include "mapping/source_graph.h"

#include "base/cxx_names.h"
#include "base/intern.h"
#include "format/program/bitcode_file.h"
#include "mapping/path_graph.h"

NodeId source_graph_site(const SourceGraph *source, CompilerValue instruction)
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

static void add_site(SourceGraph *source, CompilerValue instruction, NodeId site)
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

static void set_names(Function *function, const char *symbol, const Mark *mark)
{
    symbol = mark_opens_function(mark) && *mark->second ? mark->second : symbol + (*symbol == '\1');
    function->symbol = intern(g_str_equal(symbol, MOVED_MAIN) ? "main" : symbol);
    function->name = symbol_name(function->symbol, true);
    function->short_name = symbol_name(function->symbol, false);
}

SourceGraph *source_graph_new(const char *symbol, Marks *marks, StepGraph *draft)
{
    SourceGraph *source = g_new(SourceGraph, 1);
    *source = (SourceGraph){
        .function = g_new0(Function, 1),
        .ties = g_array_new(false, false, sizeof(Edge)),
        .sites = g_hash_table_new(NULL, NULL),
        .marks = marks,
        .draft = draft,
    };
    source->vertices = function_set_graph(source->function, draft);
    source->frequencies = g_new0(uint64_t, source->function->graph->edge_count);
    set_sites(source);
    set_names(source->function, symbol, marks->function);
    function_set_identity(source->function, marks->function);
    return source;
}

void source_graph_free(SourceGraph *source)
{
    g_free(source->vertices);
    g_free(source->frequencies);
    g_array_unref(source->ties);
    g_hash_table_unref(source->sites);
    g_ptr_array_unref(source->draft);
    g_free(source);
}

GArray *source_graph_dead_ends(const SourceGraph *source)
{
    const Function *function = source->function;
    GArray *ends = g_array_new(false, false, sizeof(Edge));
    g_autofree bool *is_tied = source_graph_tied_nodes(source);
    for (EdgeId id = 0; id < function->graph->edge_count; id++) {
        const Edge edge = function->graph->edges[id];
        if (function->steps[edge.to].kind == STEP_DEAD_END && source->vertices[edge.from]->step.kind == STEP_CALL &&
            !is_tied[edge.from])
            g_array_append_val(ends, edge);
    }
    return ends;
}
