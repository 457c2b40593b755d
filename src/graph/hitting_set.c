#include "graph/hitting_set.h"

typedef struct {
    NodeId element;
    double worth;
} ScoredElement;

static int best_first(const void *left, const void *right, void *unused G_GNUC_UNUSED)
{
    const ScoredElement *first = left, *second = right;
    if (first->worth != second->worth)
        return first->worth > second->worth ? -1 : 1;
    return (first->element > second->element) - (first->element < second->element);
}

static void offer(GSequence *offers, ScoredElement value)
{
    if (value.worth > 0)
        g_sequence_insert_sorted(offers, g_memdup2(&value, sizeof value), best_first, NULL);
}

/* Of the sets that hold `element`, how many have been hit exactly `times`. */
static uint32_t sets_hit(const Graph *holders, NodeId element, const uint32_t *hits, uint32_t times)
{
    uint32_t count = 0;
    for (EdgeId edge = holders->first_edge[element]; edge < holders->first_edge[element + 1]; edge++)
        count += hits[holders->edges[edge].to] == times;
    return count;
}

static void add_hits(const Graph *holders, NodeId element, uint32_t *hits, int change)
{
    for (EdgeId edge = holders->first_edge[element]; edge < holders->first_edge[element + 1]; edge++)
        hits[holders->edges[edge].to] += (uint32_t)change;
}

GArray *hitting_set(const Graph *members, const double *costs)
{
    g_autoptr(Graph) holders = graph_reversed(members);
    g_autofree uint32_t *hits = g_new0(uint32_t, members->node_count);
    g_autoptr(GSequence) offers = g_sequence_new(g_free);
    g_autoptr(GArray) taken = g_array_new(false, false, sizeof(NodeId));
    for (NodeId element = 0; element < holders->node_count; element++)
        if (graph_out_degree(holders, element))
            offer(offers, (ScoredElement){element, graph_out_degree(holders, element) / costs[element]});

    /* An element's score only falls, so one that still has its stored score is the best. */
    while (!g_sequence_is_empty(offers)) {
        const ScoredElement best = *(ScoredElement *)g_sequence_get(g_sequence_get_begin_iter(offers));
        g_sequence_remove(g_sequence_get_begin_iter(offers));
        const double worth = sets_hit(holders, best.element, hits, 0) / costs[best.element];
        if (worth < best.worth) {
            offer(offers, (ScoredElement){best.element, worth});
        } else {
            add_hits(holders, best.element, hits, 1);
            g_array_append_val(taken, best.element);
        }
    }

    GArray *needed = g_array_new(false, false, sizeof(NodeId));
    for (guint i = taken->len; i--;) {
        const NodeId element = g_array_index(taken, NodeId, i);
        if (sets_hit(holders, element, hits, 1))
            g_array_append_val(needed, element);
        else
            add_hits(holders, element, hits, -1);
    }
    return needed;
}
