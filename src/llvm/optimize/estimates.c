#include "llvm/optimize/estimates.h"

typedef struct {
    GHashTable *nodes; /* By function that wants a count: its index, plus 1. */
    double *entries;
} Estimator;

GPtrArray *functions_without_paths(LLVMModuleRef module, GHashTable *graphs)
{
    GPtrArray *functions = g_ptr_array_new();
    for (EACH_FUNCTION(function, module))
        if (!LLVMIsDeclaration(function) && !g_hash_table_contains(graphs, function))
            g_ptr_array_add(functions, function);
    return functions;
}

static NodeId node_called(const Estimator *estimator, LLVMValueRef call)
{
    return GPOINTER_TO_UINT(g_hash_table_lookup(estimator->nodes, callee_of(call))) - 1;
}

static void pass_on(const Estimator *estimator, LLVMValueRef caller, double entries)
{
    g_autoptr(GPtrArray) calls = calls_in(caller);
    Frequencies *frequencies = NULL;
    for (guint i = 0; entries > 0 && i < calls->len; i++) {
        const NodeId callee = node_called(estimator, calls->pdata[i]);
        if (callee == NO_NODE)
            continue;
        frequencies = frequencies ? frequencies : shim_frequencies_new(caller);
        estimator->entries[callee] +=
            entries * (double)shim_block_frequency(frequencies, LLVMGetInstructionParent(calls->pdata[i])) /
            (double)shim_block_frequency(frequencies, LLVMGetEntryBasicBlock(caller));
    }
    shim_frequencies_free(frequencies);
}

static Graph *call_graph_of(const Estimator *estimator, const GPtrArray *functions)
{
    g_autoptr(GArray) edges = g_array_new(false, false, sizeof(Edge));
    for (NodeId node = 0; node < functions->len; node++) {
        g_autoptr(GPtrArray) calls = calls_in(functions->pdata[node]);
        for (guint i = 0; i < calls->len; i++)
            if (node_called(estimator, calls->pdata[i]) != NO_NODE)
                g_array_append_vals(edges, &(Edge){node, node_called(estimator, calls->pdata[i])}, 1);
    }
    return graph_new(functions->len, (const Edge *)edges->data, edges->len);
}

/* None is made cold, since the linker may give this unit's copy to another's hot code. */
void estimate_entries(LLVMModuleRef module, const GPtrArray *functions, Thresholds thresholds)
{
    g_autoptr(GHashTable) nodes = g_hash_table_new(NULL, NULL);
    g_autofree double *entries = g_new0(double, functions->len);
    g_autofree NodeId *roots = g_new(NodeId, functions->len);
    const Estimator estimator = {nodes, entries};
    for (NodeId node = 0; node < functions->len; node++) {
        g_hash_table_insert(nodes, functions->pdata[node], GUINT_TO_POINTER(node + 1));
        roots[node] = node;
    }
    for (EACH_FUNCTION(function, module))
        pass_on(&estimator, function, (double)shim_entry_count(function));

    g_autoptr(Graph) graph = call_graph_of(&estimator, functions);
    g_autoptr(Search) search = search_new(graph, roots, functions->len);
    for (guint i = search->postorder->len; i--;) {
        const NodeId node = g_array_index(search->postorder, NodeId, i);
        const double count = MIN(entries[node], 0x1p50);
        pass_on(&estimator, functions->pdata[node], count);
        if (count >= (double)MAX(thresholds.hot, 1))
            shim_set_entry_count(functions->pdata[node], (uint64_t)count);
    }
}
