#include "graph/plan.h"

/* Disjoint sets of nodes whose offsets are fixed relative to each other. */
typedef struct {
    NodeId parent;
    uint64_t above_parent; /* The node's offset less its parent's. */
} Member;

/* Returns the root of the node's set, and sets `offset` relative to it. */
static NodeId find_root(Member *members, NodeId node, uint64_t *offset)
{
    *offset = 0;
    while (members[node].parent != node) {
        const Member parent = members[members[node].parent];
        members[node] = (Member){parent.parent, members[node].above_parent + parent.above_parent};
        *offset += members[node].above_parent;
        node = members[node].parent;
    }
    return node;
}

/* Makes the offset of `edge.to` that of `edge.from` plus `value`, unless the two are joined already. */
static void join(Member *members, Edge edge, uint64_t value)
{
    uint64_t from_offset = 0, to_offset = 0;
    const NodeId from = find_root(members, edge.from, &from_offset);
    const NodeId to = find_root(members, edge.to, &to_offset);
    if (from < to)
        members[to] = (Member){from, from_offset + value - to_offset};
    else if (to < from)
        members[from] = (Member){to, to_offset - value - from_offset};
}

ProbePlan *plan_on_chords(const Numbering *numbering, const uint64_t *frequency, const Edge *ties, uint32_t tie_count)
{
    const Graph *graph = numbering->graph;
    g_autofree Member *members = g_new0(Member, graph->node_count);
    for (NodeId node = 0; node < graph->node_count; node++)
        members[node].parent = node;

    /* Ties and lone edges all ask for equal offsets, so they cannot contradict each other. */
    for (uint32_t i = 0; i < tie_count; i++)
        join(members, ties[i], 0);
    for (EdgeId edge = 0; edge < graph->edge_count; edge++)
        if (graph_out_degree(graph, graph->edges[edge].from) == 1)
            join(members, graph->edges[edge], 0);
    g_autoptr(GArray) order = indexes_by_weight(frequency, graph->edge_count);
    for (guint i = 0; i < order->len; i++) {
        const EdgeId edge = g_array_index(order, EdgeId, i);
        if (!numbering->is_cold[edge])
            join(members, graph->edges[edge], numbering->edge_value[edge]);
    }

    ProbePlan *plan = g_new(ProbePlan, 1);
    *plan = (ProbePlan){numbering, g_new(uint64_t, graph->edge_count), g_new0(uint64_t, graph->node_count)};
    for (NodeId node = 0; node < graph->node_count; node++)
        find_root(members, node, &plan->offset[node]);
    for (EdgeId id = 0; id < graph->edge_count; id++) {
        const Edge edge = graph->edges[id];
        plan->increment[id] = numbering->edge_value[id] + plan->offset[edge.from] - plan->offset[edge.to];
    }
    return plan;
}

void plan_free(ProbePlan *plan)
{
    g_free(plan->increment);
    g_free(plan->offset);
    g_free(plan);
}
