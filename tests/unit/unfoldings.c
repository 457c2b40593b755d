/* Unfoldings, on a loop whose flows are known. */
#include "graph/unfolding.h"

/* 0 enters the loop at 1, which goes by 2 or 3 to 4, and from there back to 1 or out to 5. */
static const Edge edges[] = {{0, 1}, {1, 2}, {1, 3}, {2, 4}, {3, 4}, {4, 1}, {4, 5}};

static void add_route(GArray *routes, double count, const EdgeId *ids, guint length)
{
    ProfileRoute *route = routes_add(routes, count, !ids[0]);
    g_array_append_val(route->nodes, edges[ids[0]].from);
    g_array_append_vals(route->edges, ids, length);
}

static NodeId lead(Unfolding *unfolding, NodeId version, EdgeId edge)
{
    unfolding_lead(unfolding, version, edge, "x", 1);
    return unfolding_way(unfolding, version, edge)->to;
}

/* Something is known from the entry until the one turn that goes by 3. It is never tested, so no route says when. */
static void a_state_lasts_as_long_as_a_markov_chain_says(void)
{
    g_autoptr(Graph) graph = graph_new(6, edges, G_N_ELEMENTS(edges));
    g_autoptr(GArray) routes = routes_new();
    add_route(routes, 1, (EdgeId[]){0, 1, 3, 5}, 4);
    add_route(routes, 999998, (EdgeId[]){1, 3, 5}, 3);
    add_route(routes, 1, (EdgeId[]){2, 4, 5}, 3);
    add_route(routes, 1, (EdgeId[]){1, 3, 6}, 3);
    g_auto(Unfolding) unfolding = unfolding_of(graph);
    const NodeId head = lead(&unfolding, 0, 0), arm = lead(&unfolding, head, 1), end = lead(&unfolding, arm, 3);
    g_assert_cmpuint(lead(&unfolding, end, 5), ==, head);
    const NodeId out = lead(&unfolding, end, 6);
    unfolding_version(&unfolding, arm)->saving = 2;

    unfolding_measure(&unfolding, routes, NULL);
    g_assert_cmpfloat_with_epsilon(unfolding_version(&unfolding, head)->runs, 500000, 5);
    g_assert_cmpfloat_with_epsilon(unfolding_version(&unfolding, 1)->runs, 500000, 5);
    g_assert_cmpfloat_with_epsilon(unfolding_saving(&unfolding), 1000000, 10);
    g_assert_cmpfloat(unfolding_version(&unfolding, out)->runs, >, 0);
    unfolding_fold_back(&unfolding);
    g_assert_cmpuint(unfolding_way(&unfolding, end, 5)->to, ==, head);
    g_assert_cmpuint(unfolding_way(&unfolding, end, 6)->to, ==, 5);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/unfolding/a-state-lasts-as-long-as-a-markov-chain-says",
                    a_state_lasts_as_long_as_a_markov_chain_says);
    return g_test_run();
}
