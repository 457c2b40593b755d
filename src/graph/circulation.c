#include "graph/circulation.h"

static NodeId find_root(NodeId *parents, NodeId node)
{
    while (parents[node] != node)
        node = parents[node] = parents[parents[node]];
    return node;
}

GArray *circulation_choose_chords(uint32_t node_count, const GArray *arcs, const uint64_t *weights)
{
    g_autofree NodeId *parents = g_new0(NodeId, node_count);
    for (NodeId node = 0; node < node_count; node++)
        parents[node] = node;
    g_autoptr(GArray) order = indexes_by_weight(weights, arcs->len);
    g_autofree bool *is_chord = g_new0(bool, arcs->len);
    for (guint i = 0; i < order->len; i++) {
        const uint32_t index = g_array_index(order, uint32_t, i);
        const Edge arc = g_array_index(arcs, Edge, index);
        const NodeId from = find_root(parents, arc.from), to = find_root(parents, arc.to);
        is_chord[index] = from == to;
        parents[from] = to;
    }
    return indexes_of_flags(is_chord, arcs->len);
}

typedef struct {
    uint32_t unknown_count;
    uint32_t unknown; /* The exclusive or of its unknown arcs, which names the last one left. */
    uint64_t surplus; /* What is known to enter, less what is known to leave. */
} Balance;

static void settle(Balance *balances, Edge arc, uint32_t index, uint64_t flow)
{
    balances[arc.from] = (Balance){balances[arc.from].unknown_count - 1, balances[arc.from].unknown ^ index,
                                   balances[arc.from].surplus - flow};
    balances[arc.to] = (Balance){balances[arc.to].unknown_count - 1, balances[arc.to].unknown ^ index,
                                 balances[arc.to].surplus + flow};
}

void circulation_solve(uint32_t node_count, const GArray *arcs, const GArray *chords, uint64_t *flows)
{
    const Edge *all = (const Edge *)arcs->data;
    g_autofree Balance *balances = g_new0(Balance, node_count);
    for (uint32_t index = 0; index < arcs->len; index++) {
        balances[all[index].from].unknown_count++;
        balances[all[index].from].unknown ^= index;
        balances[all[index].to].unknown_count++;
        balances[all[index].to].unknown ^= index;
    }
    for (guint i = 0; i < chords->len; i++) {
        const uint32_t index = g_array_index(chords, uint32_t, i);
        settle(balances, all[index], index, flows[index]);
    }
    for (NodeId first = 0; first < node_count; first++) {
        for (NodeId leaf = first; balances[leaf].unknown_count == 1;) {
            const uint32_t index = balances[leaf].unknown;
            const bool leaves = all[index].from == leaf;
            flows[index] = leaves ? balances[leaf].surplus : -balances[leaf].surplus;
            settle(balances, all[index], index, flows[index]);
            leaf = leaves ? all[index].to : all[index].from;
        }
    }
}
