/* The graph algorithms, against brute force on seeded random graphs. */
#include "graph/alignment.h"
#include "graph/circulation.h"
#include "graph/completion.h"
#include "graph/dominators.h"
#include "graph/min_cut.h"
#include "graph/plan.h"
#include "graph/targeting.h"

enum { TRIALS = 300 };

static Graph *random_graph(GRand *random, bool acyclic)
{
    const int nodes = g_rand_int_range(random, 1, 13);
    g_autoptr(GArray) edges = g_array_new(false, false, sizeof(Edge));
    for (int from = 0; from < nodes - acyclic; from++) {
        for (int left = g_rand_int_range(random, 0, 4); left; left--) {
            const Edge edge = {(NodeId)from, (NodeId)g_rand_int_range(random, acyclic ? from + 1 : 0, nodes)};
            g_array_append_val(edges, edge);
        }
    }
    return graph_new((uint32_t)nodes, (const Edge *)edges->data, edges->len);
}

/* Walks every path in order, doing what the probes would do. */
typedef struct {
    const ProbePlan *plan;
    NodeId source;
    GArray *edges;
    PathId next_id;
} Walk;

static void walk_from(Walk *walk, NodeId node, uint64_t sum)
{
    const Numbering *numbering = walk->plan->numbering;
    const Graph *graph = numbering->graph;
    g_assert_cmpuint(sum + walk->plan->offset[node], ==, walk->next_id);
    for (EdgeId edge = graph->first_edge[node]; edge < graph->first_edge[node + 1]; edge++) {
        g_array_append_val(walk->edges, edge);
        walk_from(walk, graph->edges[edge].to, sum + walk->plan->increment[edge]);
        g_array_set_size(walk->edges, walk->edges->len - 1);
    }
    if (graph_out_degree(graph, node))
        return;
    g_autoptr(GArray) decoded = g_array_new(false, false, sizeof(EdgeId));
    g_assert_cmpuint(numbering_decode(numbering, walk->next_id++, decoded), ==, walk->source);
    g_assert_cmpmem(decoded->data, decoded->len * sizeof(EdgeId), walk->edges->data, walk->edges->len * sizeof(EdgeId));
}

static void probes_give_every_path_and_prefix_its_id(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int trial = 0; trial < TRIALS; trial++) {
        g_autoptr(Graph) graph = random_graph(random, true);
        g_autoptr(Numbering) numbering = numbering_new(graph);
        g_autofree uint64_t *frequency = g_new0(uint64_t, graph->edge_count + 1);
        for (EdgeId edge = 0; edge < graph->edge_count; edge++)
            frequency[edge] = g_rand_int(random);
        const Edge tie = {g_rand_int(random) % graph->node_count, g_rand_int(random) % graph->node_count};
        g_autoptr(ProbePlan) plan = plan_on_chords(numbering, frequency, &tie, 1);

        g_assert_cmpuint(plan->offset[tie.from], ==, plan->offset[tie.to]);
        for (EdgeId edge = 0; edge < graph->edge_count; edge++)
            g_assert_true(graph_out_degree(graph, graph->edges[edge].from) > 1 || !plan->increment[edge]);
        g_autoptr(GArray) edges = g_array_new(false, false, sizeof(EdgeId));
        Walk walk = {plan, 0, edges, 0};
        for (; walk.source < graph->node_count; walk.source++)
            if (!graph->in_degree[walk.source])
                walk_from(&walk, walk.source, plan_start(plan, walk.source));
        g_assert_cmpuint(walk.next_id, ==, numbering->last_id + 1);
    }
}

static Graph *chain_of_choices(uint32_t choices)
{
    g_autofree Edge *edges = g_new0(Edge, (gsize)2 * choices);
    for (uint32_t i = 0; i < 2 * choices; i++)
        edges[i] = (Edge){i / 2, i / 2 + 1};
    return graph_new(choices + 1, edges, 2 * choices);
}

static void the_hotter_edge_of_a_choice_is_free(void)
{
    g_autoptr(Graph) graph = chain_of_choices(2);
    g_autoptr(Numbering) numbering = numbering_new(graph);
    g_autoptr(ProbePlan) plan = plan_on_chords(numbering, (const uint64_t[]){9, 1, 1, 9}, NULL, 0);
    g_assert_true(!plan->increment[0] && plan->increment[1] && plan->increment[2] && !plan->increment[3]);
}

static void only_graphs_past_64_bits_need_cuts(void)
{
    g_autoptr(Graph) largest = chain_of_choices(64);
    g_autoptr(Numbering) numbering = numbering_new(largest);
    g_assert_cmpuint(numbering->last_id, ==, UINT64_MAX);

    g_autoptr(Graph) too_large = chain_of_choices(200);
    g_assert_null(numbering_new(too_large));
    g_autoptr(GArray) cuts = numbering_choose_cuts(too_large, NULL);
    g_assert_cmpuint(cuts->len, ==, 3);
    for (NodeId i = 0, previous = 200; i < cuts->len; previous = g_array_index(cuts, NodeId, i++))
        g_assert_cmpuint(previous - g_array_index(cuts, NodeId, i), <, 62);
}

static void reach(const Graph *graph, NodeId node, NodeId removed, bool *reached)
{
    if (node == removed || reached[node])
        return;
    reached[node] = true;
    for (EdgeId edge = graph->first_edge[node]; edge < graph->first_edge[node + 1]; edge++)
        reach(graph, graph->edges[edge].to, removed, reached);
}

static void a_dominator_is_a_node_that_cannot_be_avoided(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(2);
    for (int trial = 0; trial < TRIALS; trial++) {
        g_autoptr(Graph) graph = random_graph(random, false);
        g_autoptr(Dominators) dominators = dominators_new(graph, 0);
        g_autofree bool *reached = g_new0(bool, graph->node_count);
        reach(graph, 0, NO_NODE, reached);
        for (NodeId removed = 0; removed < graph->node_count; removed++) {
            g_assert_cmpint(dominators->parent[removed] != NO_NODE, ==, reached[removed]);
            g_autofree bool *avoiding = g_new0(bool, graph->node_count);
            reach(graph, 0, removed, avoiding);
            for (NodeId node = 0; reached[removed] && node < graph->node_count; node++)
                g_assert_true(!reached[node] ||
                              (dominators_meet(dominators, removed, node) == removed) == !avoiding[node]);
        }
    }
}

static void chords_settle_every_flow(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(5);
    for (int trial = 0; trial < TRIALS; trial++) {
        const uint32_t nodes = g_rand_int(random) % 8 + 1;
        g_autoptr(GArray) arcs = g_array_new(false, false, sizeof(Edge));
        uint64_t truth[32] = {0}, flows[32] = {0}, weights[32] = {0};
        /* Closed walks, each with a flow of its own. */
        for (int walk = 0; walk < 5; walk++) {
            const NodeId first = g_rand_int(random) % nodes;
            const uint64_t flow = g_rand_int(random);
            for (NodeId at = first, left = g_rand_int(random) % 6 + 1; left--;) {
                const Edge arc = {at, left ? g_rand_int(random) % nodes : first};
                truth[arcs->len] = flow;
                weights[arcs->len] = g_rand_int(random);
                g_array_append_val(arcs, arc);
                at = arc.to;
            }
        }
        g_autoptr(GArray) chords = circulation_choose_chords(nodes, arcs, weights);
        for (guint i = 0; i < chords->len; i++)
            flows[g_array_index(chords, uint32_t, i)] = truth[g_array_index(chords, uint32_t, i)];
        circulation_solve(nodes, arcs, chords, flows);
        g_assert_cmpmem(flows, sizeof flows, truth, sizeof truth);
    }
}

static void walk_past_cold_edges(const ProbePlan *plan, NodeId node, uint64_t sum, bool is_cold, PathId *next_id)
{
    const Numbering *warm = plan->numbering;
    const Graph *graph = warm->graph;
    for (EdgeId edge = graph->first_edge[node]; edge < graph->first_edge[node + 1]; edge++)
        walk_past_cold_edges(plan, graph->edges[edge].to,
                             warm->is_cold[edge] ? plan_poison(plan, edge) : sum + plan->increment[edge],
                             is_cold || warm->is_cold[edge], next_id);
    if (!graph_out_degree(graph, node) && is_cold)
        g_assert_cmpuint(sum + plan->offset[node] - warm->last_id - 1, <=, warm->last_id);
    else if (!graph_out_degree(graph, node))
        g_assert_cmpuint(sum + plan->offset[node], ==, (*next_id)++);
}

static void cold_paths_land_in_the_spare_counters(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(6);
    int pruned = 0;
    for (int trial = 0; trial < TRIALS; trial++) {
        g_autoptr(Graph) graph = random_graph(random, true);
        g_autofree uint64_t *counts = g_new0(uint64_t, graph->edge_count + 1);
        for (EdgeId edge = 0; edge < graph->edge_count; edge++)
            counts[edge] = g_rand_boolean(random) ? 1000 : g_rand_int(random) % 4;
        g_autoptr(GArray) cold = choose_cold_edges(graph, counts, (ColdLimits){0.05, 2, 10});
        if (!cold)
            continue;
        g_autoptr(Numbering) warm = numbering_without(graph, cold);
        g_autoptr(ProbePlan) plan = plan_on_chords(warm, counts, NULL, 0);
        PathId next_id = 0;
        for (guint i = 0; i < warm->sources->len; i++) {
            const NodeId source = g_array_index(warm->sources, NodeId, i);
            walk_past_cold_edges(plan, source, plan_start(plan, source), false, &next_id);
        }
        g_assert_cmpuint(next_id, ==, warm->last_id + 1);
        g_assert_cmpuint(next_id, <=, 10);
        pruned += cold->len > 0;
    }
    g_assert_cmpint(pruned, >, TRIALS / 20);
}

/* Its wanted edges count for far more than its edges without traffic count against it. */
static int riches_of(const Numbering *numbering, PathId id, const bool *wanted, const uint64_t *edge_counts)
{
    g_autoptr(GArray) edges = g_array_new(false, false, sizeof(EdgeId));
    numbering_decode(numbering, id, edges);
    int riches = 0;
    for (guint i = 0; i < edges->len; i++)
        riches += wanted[g_array_index(edges, EdgeId, i)] ? 100 : -!edge_counts[g_array_index(edges, EdgeId, i)];
    return riches;
}

static void each_completing_path_is_the_richest_left(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(9);
    for (int trial = 0; trial < TRIALS; trial++) {
        g_autoptr(Graph) graph = random_graph(random, true);
        g_autoptr(Numbering) numbering = numbering_new(graph);
        bool wanted[64] = {0};
        uint64_t edge_counts[64] = {0};
        for (EdgeId edge = 0; edge < graph->edge_count; edge++) {
            edge_counts[edge] = g_rand_int(random) % 3 == 0;
            wanted[edge] = !edge_counts[edge] && g_rand_int(random) % 4;
        }
        g_autoptr(GArray) ids = completion_of(numbering, wanted, edge_counts);
        for (guint i = 0; i < ids->len; i++) {
            const int riches = riches_of(numbering, g_array_index(ids, PathId, i), wanted, edge_counts);
            g_assert_cmpint(riches, >, 0);
            for (PathId other = 0; other <= numbering->last_id; other++)
                g_assert_cmpint(riches_of(numbering, other, wanted, edge_counts), <=, riches);
            g_autoptr(GArray) edges = g_array_new(false, false, sizeof(EdgeId));
            numbering_decode(numbering, g_array_index(ids, PathId, i), edges);
            for (guint j = 0; j < edges->len; j++)
                wanted[g_array_index(edges, EdgeId, j)] = false;
        }
        g_assert_null(memchr(wanted, true, sizeof wanted));
    }
}

static uint64_t cut_capacity(const GArray *conduits, uint32_t with_sink)
{
    uint64_t capacity = 0;
    for (guint i = 0; i < conduits->len; i++) {
        const Conduit conduit = g_array_index(conduits, Conduit, i);
        capacity += !(with_sink >> conduit.from & 1) && with_sink >> conduit.to & 1 ? conduit.capacity : 0;
    }
    return capacity;
}

static void no_cut_is_cheaper_or_nearer_to_the_sink(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(7);
    for (int trial = 0; trial < TRIALS; trial++) {
        g_autoptr(Graph) graph = random_graph(random, false);
        g_autoptr(GArray) conduits = g_array_new(false, false, sizeof(Conduit));
        for (EdgeId id = 0; id < graph->edge_count; id++) {
            const Conduit conduit = {graph->edges[id].from, graph->edges[id].to, g_rand_int(random) % 6};
            g_array_append_val(conduits, conduit);
        }
        const uint32_t nodes = MAX(graph->node_count, 2);
        g_autofree bool *is_with_sink = min_cut(nodes, conduits, 0, 1);
        uint32_t found = 0;
        for (NodeId node = 0; node < nodes; node++)
            found |= (uint32_t)is_with_sink[node] << node;
        g_assert_cmpuint(found & 3, ==, 2);
        for (uint32_t other = 2; other < 1U << nodes; other += 4)
            g_assert_cmpuint(cut_capacity(conduits, found) + ((found & ~other) != 0), <=,
                             cut_capacity(conduits, other));
    }
}

static guint longest_common(const uint64_t *first, guint first_count, const uint64_t *second, guint second_count)
{
    if (!first_count || !second_count)
        return 0;
    const guint without_first =
        longest_common(first + 1, first_count - 1, second + (*first == *second), second_count - (*first == *second));
    if (*first == *second)
        return without_first + 1;
    const guint without_second = longest_common(first, first_count, second + 1, second_count - 1);
    return MAX(without_first, without_second);
}

static guint count_matches(const uint64_t *first, guint first_count, const uint64_t *second, guint second_count)
{
    g_autofree guint *matches = align_sequences(first, first_count, second, second_count);
    guint count = 0;
    for (guint i = 0, least = 0; i < second_count; i++) {
        if (matches[i] == UNMATCHED)
            continue;
        g_assert_true(matches[i] >= least && first[matches[i]] == second[i]);
        least = matches[i] + 1;
        count++;
    }
    return count;
}

static void an_alignment_is_a_longest_common_subsequence(void)
{
    enum { LONG = 50000 };
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    g_autofree uint64_t *items = g_new(uint64_t, 2 * (gsize)LONG);
    for (int trial = 0; trial < TRIALS; trial++) {
        for (int i = 0; i < 20; i++)
            items[i] = (uint64_t)g_rand_int_range(random, 0, 4);
        const guint first = (guint)g_rand_int_range(random, 0, 10), second = (guint)g_rand_int_range(random, 0, 10);
        g_assert_cmpuint(count_matches(items, first, items + 10, second), ==,
                         longest_common(items, first, items + 10, second));
    }
    for (guint i = 0; i < LONG; i++) {
        items[i] = i;
        items[LONG + i] = i % 1000 ? i + 7 : UINT64_MAX;
    }
    g_assert_cmpuint(count_matches(items, LONG, items + LONG, LONG), ==, LONG - 7 - LONG / 1000);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/plan/probes-give-every-path-and-prefix-its-id", probes_give_every_path_and_prefix_its_id);
    g_test_add_func("/plan/the-hotter-edge-of-a-choice-is-free", the_hotter_edge_of_a_choice_is_free);
    g_test_add_func("/numbering/only-graphs-past-64-bits-need-cuts", only_graphs_past_64_bits_need_cuts);
    g_test_add_func("/dominators/a-dominator-is-a-node-that-cannot-be-avoided",
                    a_dominator_is_a_node_that_cannot_be_avoided);
    g_test_add_func("/cuts/no-cut-is-cheaper-or-nearer-to-the-sink", no_cut_is_cheaper_or_nearer_to_the_sink);
    g_test_add_func("/circulation/chords-settle-every-flow", chords_settle_every_flow);
    g_test_add_func("/targeting/cold-paths-land-in-the-spare-counters", cold_paths_land_in_the_spare_counters);
    g_test_add_func("/completion/each-completing-path-is-the-richest-left", each_completing_path_is_the_richest_left);
    g_test_add_func("/alignment/is-a-longest-common-subsequence", an_alignment_is_a_longest_common_subsequence);
    return g_test_run();
}
