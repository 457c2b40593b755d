#include "llvm/optimize/weights.h"

#include "mapping/options.h"

#include <math.h>

/* It may have been entered before counting began, as after fork. */
static uint64_t entries_of(const GuideRecord *record)
{
    return MAX(record->profiled->calls, profiled_has_run(record->profiled));
}

/* Its entries, and then each way out of each branch. */
static GArray *counts_of(const GuideRecord *record)
{
    const Graph *graph = record->profiled->function->graph;
    GArray *counts =
        g_array_append_vals(g_array_new(false, false, sizeof(uint64_t)), &(uint64_t){entries_of(record)}, 1);
    for (EdgeId edge = 0; edge < graph->edge_count; edge++)
        if (graph_out_degree(graph, graph->edges[edge].from) > 1)
            g_array_append_val(counts, record->edge_counts.edges[edge]);
    return counts;
}

Thresholds weights_summarise(LLVMModuleRef module, const Guide *guide)
{
    g_autoptr(GPtrArray) records = guide_records(guide);
    g_autoptr(GPtrArray) kept = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    g_autofree FunctionCounts *functions = g_new(FunctionCounts, records->len);
    for (guint i = 0; i < records->len; i++) {
        GArray *counts = counts_of(records->pdata[i]);
        g_ptr_array_add(kept, counts);
        functions[i] = (FunctionCounts){(const uint64_t *)counts->data, counts->len};
    }
    return shim_set_profile_summary(module, functions, records->len);
}

void weights_set_entry(const Body *body, const GuideRecord *record)
{
    LLVMValueRef function = body->function;
    const Thresholds thresholds = body->unit->thresholds;
    g_autoptr(GArray) counts = counts_of(record);
    uint64_t most = record->profiled->cold;
    for (guint i = 0; i < counts->len; i++)
        most = MAX(most, g_array_index(counts, uint64_t, i));
    const uint64_t entries = entries_of(record);
    shim_set_entry_count(function, entries - MIN(entries, (uint64_t)MIN(round(body->inlined_calls), 0x1p63)));
    /* clang gives member functions an alignment of 2. Any more is the user's choice. */
    if (most >= MAX(thresholds.hot, 1) && options_use(TECHNIQUE_LAYOUT) && !has_attribute(function, "optsize") &&
        LLVMGetAlignment(function) <= 2)
        LLVMSetAlignment(function, HOT_CODE_ALIGNMENT);
    if (entries >= MAX(thresholds.hot, 1))
        add_attribute(function, "inlinehint");
    else if (most <= thresholds.cold && !has_attribute(function, "hot"))
        add_attribute(function, "cold");
}

/* Cases that go to one block share its count. */
static void set_branch(const Body *body, NodeId node)
{
    LLVMValueRef terminator = body_terminator(body, node);
    const unsigned count = LLVMGetNumSuccessors(terminator);
    const EdgeId first = body->graph->first_edge[node];
    g_autofree EdgeId *edges = g_new(EdgeId, count);
    g_autofree uint32_t *sharers = g_new0(uint32_t, count), *weights = g_new(uint32_t, count);
    double most = 0;
    for (unsigned i = 0; i < count; i++) {
        edges[i] = body_edge(body, node, body_node(body, LLVMGetSuccessor(terminator, i)));
        sharers[edges[i] - first]++;
        most = MAX(most, body->flows[edges[i]]);
    }
    for (unsigned i = 0; i < count; i++)
        weights[i] = (uint32_t)ceil(body->flows[edges[i]] / sharers[edges[i] - first] / MAX(1, most / INT32_MAX));
    if (most > 0)
        shim_set_weights(terminator, weights);
}

/* The code generator copies a computed goto into each block before it, which gives its loop many entries. */
static bool may_get_irreducible(const Body *body)
{
    for (NodeId node = 0; node < body->graph->node_count; node++)
        if (LLVMIsAIndirectBrInst(body_terminator(body, node)))
            return true;
    return graph_is_irreducible(body->graph);
}

void weights_set_branches(const Body *body)
{
    const bool weighs_headers = may_get_irreducible(body);
    for (NodeId node = 0; node < body->graph->node_count; node++) {
        if (body_origin(body, node)->is_counted && graph_out_degree(body->graph, node) > 1)
            set_branch(body, node);
        if (weighs_headers)
            shim_set_header_weight(body->blocks[node], (uint64_t)MIN(body->runs[node], 0x1p62));
    }
}
