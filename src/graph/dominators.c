#include "graph/dominators.h"

static bool is_reached(const Dominators *dominators, NodeId node)
{
    return node != NO_NODE && dominators->parent[node] != NO_NODE;
}

NodeId dominators_meet(const Dominators *dominators, NodeId first, NodeId second)
{
    if (!is_reached(dominators, first))
        return is_reached(dominators, second) ? second : NO_NODE;
    if (!is_reached(dominators, second))
        return first;
    while (first != second) {
        if (dominators->rank[first] < dominators->rank[second])
            first = dominators->parent[first];
        else
            second = dominators->parent[second];
    }
    return first;
}

Dominators *dominators_new(const Graph *graph, NodeId root)
{
    g_autoptr(Search) search = search_new(graph, &root, 1);
    g_autoptr(Graph) reversed = graph_reversed(graph);
    const NodeId *postorder = (const NodeId *)search->postorder->data;

    Dominators *dominators = g_new(Dominators, 1);
    dominators->parent = g_new(NodeId, graph->node_count);
    dominators->rank = g_new0(uint32_t, graph->node_count);
    for (NodeId node = 0; node < graph->node_count; node++)
        dominators->parent[node] = node == root ? root : NO_NODE;
    for (uint32_t rank = 0; rank < search->postorder->len; rank++)
        dominators->rank[postorder[rank]] = rank;

    for (bool changed = true; changed;) {
        changed = false;
        for (uint32_t rank = search->postorder->len - 1; rank--;) {
            const NodeId node = postorder[rank];
            NodeId parent = NO_NODE;
            for (EdgeId edge = reversed->first_edge[node]; edge < reversed->first_edge[node + 1]; edge++)
                parent = dominators_meet(dominators, parent, reversed->edges[edge].to);
            changed |= dominators->parent[node] != parent;
            dominators->parent[node] = parent;
        }
    }
    return dominators;
}

void dominators_free(Dominators *dominators)
{
    g_free(dominators->parent);
    g_free(dominators->rank);
    g_free(dominators);
}
