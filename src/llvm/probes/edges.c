#include "llvm/probes/edges.h"

#include "llvm/emit/placeholders.h"
#include "llvm/source/idioms.h"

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
