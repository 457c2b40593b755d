#include "llvm/source/read_function.h"

#include "mapping/read_decisions.h"
#include "llvm/source/effects.h"
#include "llvm/source/patterns.h"
#include "llvm/source/read_constraints.h"
#include "llvm/source/read_flow.h"
#include "llvm/source/read_marks.h"
#include "llvm/source/steps.h"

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

/* The branch on a guard is not in the graph if only a library's code is behind it. */
static bool reads_guard(LLVMValueRef function)
{
    for (EACH_BLOCK(block, function))
        if (block_is_named(block, "init.check"))
            return true;
    return false;
}

SourceGraph *source_graph_read(const Ir *ir, LLVMValueRef function, bool optimizing)
{
    Marks *marks = marks_read(ir, function);
    if (!marks)
        return NULL;
    shim_lower_expect(function);
    g_autoptr(Flow) flow = flow_read(function, marks);
    g_auto(Variables) variables = variables_of(marks, flow);
    const CodeReader code = code_reader_of(function, marks, &variables);
    SourceGraph *source = source_graph_new(name_of(function), marks, step_graph_read(&code, flow));
    source->function->variable_count = variables.names->len;
    source->function->variables = (const char **)g_ptr_array_steal(variables.names, NULL);
    decisions_describe(source->function, source->vertices, &code);
    const ValueReader values = value_reader_of(&code);
    constraints_describe(source->function, source->vertices, &values);
    source->function->is_local = LLVMGetLinkage(function) == LLVMInternalLinkage;
    source->function->has_guard = reads_guard(function);
    source->function->patterns = patterns_of(function, source);
    effects_describe(function, source);
    if (optimizing)
        set_frequencies(source, function);
    return source;
}

void source_graph_discard(SourceGraph *source)
{
    marks_free(source->marks);
    source_graph_free(source);
}
