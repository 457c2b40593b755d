#include "graph/min_cut.h"

/* Arc 2i is conduit i, and arc 2i + 1 is its reverse. */
typedef struct {
    NodeId to;
    uint32_t next; /* Out of the same node. */
    uint64_t room;
} ResidualArc;

typedef struct {
    uint32_t node_count;
    ResidualArc *arcs;
    uint32_t *first;    /* By node. */
    uint32_t *distance; /* To the sink. */
} Network;

static const uint32_t none = UINT32_MAX;

static void measure_distances(const Network *network, NodeId sink)
{
    g_autofree NodeId *queue = g_new(NodeId, network->node_count);
    memset(network->distance, 0xff, network->node_count * sizeof *network->distance);
    network->distance[queue[0] = sink] = 0;
    for (uint32_t head = 0, tail = 1; head < tail; head++) {
        for (uint32_t arc = network->first[queue[head]]; arc != none; arc = network->arcs[arc].next) {
            const NodeId other = network->arcs[arc].to;
            if (network->arcs[arc ^ 1].room && network->distance[other] == none)
                network->distance[queue[tail++] = other] = network->distance[queue[head]] + 1;
        }
    }
}

/* Fills the route, and returns how many of its arcs come before the first that is then full. */
static uint32_t augment(ResidualArc *arcs, const uint32_t *route, uint32_t length)
{
    uint32_t narrowest = 0;
    for (uint32_t i = 1; i < length; i++)
        narrowest = arcs[route[i]].room < arcs[route[narrowest]].room ? i : narrowest;
    const uint64_t flow = arcs[route[narrowest]].room;
    for (uint32_t i = 0; i < length; i++) {
        arcs[route[i]].room -= flow;
        arcs[route[i] ^ 1].room += flow;
    }
    return narrowest;
}

static void fill_shortest_routes(const Network *network, NodeId source, NodeId sink)
{
    ResidualArc *arcs = network->arcs;
    g_autofree uint32_t *untried = g_memdup2(network->first, network->node_count * sizeof *untried);
    g_autofree uint32_t *route = g_new0(uint32_t, network->node_count);
    for (uint32_t length = 0; length || untried[source] != none;) {
        const NodeId node = length ? arcs[route[length - 1]].to : source;
        const uint32_t arc = untried[node];
        if (length && node == sink)
            length = augment(arcs, route, length);
        else if (arc == none)
            network->distance[node] = none, length--;
        else if (arcs[arc].room && network->distance[arcs[arc].to] == network->distance[node] - 1)
            route[length++] = arc;
        else
            untried[node] = arcs[arc].next;
    }
}

bool *min_cut(uint32_t node_count, const GArray *conduits, NodeId source, NodeId sink)
{
    g_autofree ResidualArc *arcs = g_new0(ResidualArc, 2 * (gsize)conduits->len + 1);
    g_autofree uint32_t *first = g_new(uint32_t, node_count), *distance = g_new(uint32_t, node_count);
    memset(first, 0xff, node_count * sizeof *first);
    for (uint32_t i = 0, arc = 0; i < conduits->len; i++) {
        const Conduit conduit = g_array_index(conduits, Conduit, i);
        arcs[arc] = (ResidualArc){conduit.to, first[conduit.from], conduit.capacity};
        first[conduit.from] = arc++;
        arcs[arc] = (ResidualArc){conduit.from, first[conduit.to], 0};
        first[conduit.to] = arc++;
    }
    const Network network = {node_count, arcs, first, distance};
    for (measure_distances(&network, sink); distance[source] != none; measure_distances(&network, sink))
        fill_shortest_routes(&network, source, sink);
    bool *is_with_sink = g_new(bool, node_count);
    for (NodeId node = 0; node < node_count; node++)
        is_with_sink[node] = distance[node] != none;
    return is_with_sink;
}
