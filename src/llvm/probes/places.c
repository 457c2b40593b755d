#include "llvm/probes/places.h"

Places *places_new(void)
{
    return g_hash_table_new(block_edge_hash, block_edge_equal);
}

/* Loop hints belong to the branch that closes the loop. */
static void move_loop_hints(const Ir *ir, LLVMValueRef from, LLVMValueRef to)
{
    static const char name[] = "llvm.loop";
    const unsigned kind = LLVMGetMDKindIDInContext(ir->context, name, sizeof name - 1);
    LLVMSetMetadata(to, kind, LLVMGetMetadata(from, kind));
    LLVMSetMetadata(from, kind, NULL);
}

static LLVMValueRef place_on_edge(Places *places, const Ir *ir, const BlockEdge *edge)
{
    LLVMValueRef point = g_hash_table_lookup(places, edge);
    if (!point) {
        point = LLVMGetBasicBlockTerminator(edge->from);
        if (!LLVMIsABranchInst(point) || LLVMIsConditional(point))
            point = LLVMGetBasicBlockTerminator(shim_split_edge(edge->from, edge->to));
        g_hash_table_insert(places, (void *)edge, point);
    }
    ir_before(ir, point);
    return point;
}

void place_on_choice(Places *places, const Ir *ir, const SourceGraph *source, EdgeId edge)
{
    const NodeId node = source->function->graph->edges[edge].from;
    const GArray *links = source->vertices[node]->links;
    place_on_edge(places, ir, &g_array_index(links, Link, edge - source->function->graph->first_edge[node]).edge);
}

LLVMValueRef place_on_back_edge(Places *places, const Ir *ir, const BlockEdge *edge)
{
    LLVMValueRef latch = place_on_edge(places, ir, edge), branch = LLVMGetBasicBlockTerminator(edge->from);
    if (branch != latch)
        move_loop_hints(ir, branch, latch);
    return latch;
}
