/* A trace's probes: the known optima, and random runs of random programs rebuilt from their tokens. */
#include "graph/hitting_set.h"
#include "graph/placement.h"

enum { TRIALS = 300, LAST_TOKEN = 230, MOST_STEPS = 400 };

/* Each edge costs 1. `entries` ends with the number of nodes. */
static Grammar *placed(const GArray *edges, const GArray *labels, const GArray *entries)
{
    Graph *graph = graph_new(g_array_index(entries, NodeId, entries->len - 1), (const Edge *)edges->data, edges->len);
    Grammar *grammar = grammar_new(graph, g_memdup2(labels->data, labels->len * sizeof(Label)),
                                   (const NodeId *)entries->data, entries->len - 1);
    g_autofree double *costs = g_new(double, edges->len);
    for (EdgeId edge = 0; edge < edges->len; edge++)
        costs[edge] = 1;
    placement_complete(grammar, costs, LAST_TOKEN);
    g_assert_true(grammar_is_unambiguous(grammar));
    return grammar;
}

typedef struct {
    NodeId from, to;
    uint32_t callee; /* 0 for none: the first procedure is never called. */
} Arc;

static unsigned probes_needed(const Arc *arcs, size_t count, const NodeId *firsts, guint procedures)
{
    g_autoptr(GArray) edges = g_array_new(false, false, sizeof(Edge)),
                      labels = g_array_new(false, false, sizeof(Label));
    g_autoptr(GArray) entries = g_array_append_vals(g_array_new(false, false, sizeof(NodeId)), firsts, procedures + 1);
    for (size_t i = 0; i < count; i++) {
        g_array_append_vals(edges, &(Edge){arcs[i].from, arcs[i].to}, 1);
        g_array_append_vals(labels, &(Label){.callee = arcs[i].callee ? arcs[i].callee : NO_PROCEDURE}, 1);
    }
    g_autoptr(Grammar) grammar = placed(edges, labels, entries);
    unsigned probes = 0;
    for (EdgeId edge = 0; edge < count; edge++) {
        const Token token = grammar->labels[edge].token;
        probes += token != NO_TOKEN;
        grammar->labels[edge].token = NO_TOKEN;
        grammar_solve(grammar);
        g_assert_true(grammar_is_unambiguous(grammar) == !token);
        grammar->labels[edge].token = token;
    }
    return probes;
}

static void two_diamonds_under_a_branch_need_three(void)
{
    const Arc arcs[] = {{0, 1, 0},  {1, 2, 0}, {1, 6, 0}, {2, 3, 0}, {2, 4, 0}, {3, 5, 0}, {4, 5, 0},
                        {5, 10, 0}, {6, 7, 0}, {6, 8, 0}, {7, 9, 0}, {8, 9, 0}, {9, 10, 0}};
    g_assert_cmpuint(probes_needed(arcs, G_N_ELEMENTS(arcs), (NodeId[]){0, 11}, 1), ==, 3);
}

static void a_loop_needs_one(void)
{
    const Arc arcs[] = {{0, 1, 0}, {1, 2, 0}, {1, 3, 0}, {2, 1, 0}};
    g_assert_cmpuint(probes_needed(arcs, G_N_ELEMENTS(arcs), (NodeId[]){0, 4}, 1), ==, 1);
}

/* if (a) f(); g(); if (b) f(); g(); if (c) f(); g(); if (d) f(); */
static void a_callee_that_logs_saves_its_callers_their_probes(void)
{
    const Arc arcs[] = {{0, 1, 0},  {1, 2, 0},   {1, 3, 0},   {2, 3, 1},   {3, 4, 2},   {4, 5, 0},
                        {4, 6, 0},  {5, 6, 1},   {6, 7, 2},   {7, 8, 0},   {7, 9, 0},   {8, 9, 1},
                        {9, 10, 2}, {10, 11, 0}, {10, 12, 0}, {11, 12, 1}, {13, 14, 0}, {15, 16, 0}};
    g_assert_cmpuint(probes_needed(arcs, G_N_ELEMENTS(arcs), (NodeId[]){0, 13, 15, 17}, 3), ==, 2);
}

/* Each node's first edge goes to the next, so that every procedure can return. */
static void add_random_procedure(GRand *random, int procedures, GArray *edges, GArray *labels, GArray *entries)
{
    const int first = (int)g_array_index(entries, NodeId, entries->len - 1),
              end = first + g_rand_int_range(random, 2, 14);
    for (int from = first; from + 1 < end; from++) {
        const int ways = from == first ? 1 : g_rand_int_range(random, 1, 4);
        const bool calls = ways == 1 && from != first && g_rand_boolean(random);
        for (int way = 0; way < ways; way++) {
            const int to = way ? g_rand_int_range(random, first + 1, end) : from + 1;
            g_array_append_vals(edges, &(Edge){(NodeId)from, (NodeId)to}, 1);
            const Label label = {.callee = calls ? (uint32_t)g_rand_int_range(random, 0, procedures) : NO_PROCEDURE};
            g_array_append_val(labels, label);
        }
    }
    g_array_append_vals(entries, &(NodeId){(NodeId)end}, 1);
}

/* With `random` it makes a run and appends its tokens. Without, it follows them. Returns the edges up to the last. */
static GArray *run(const Grammar *grammar, GRand *random, GArray *tokens)
{
    const Graph *graph = grammar->graph;
    GArray *taken = g_array_new(false, false, sizeof(EdgeId));
    g_autoptr(GArray) stack = g_array_append_vals(g_array_new(false, false, sizeof(NodeId)), &(NodeId){0}, 1);
    guint logged = 0, certain = 0;
    while (stack->len && (random ? taken->len < MOST_STEPS : logged < tokens->len)) {
        NodeId *node = &g_array_index(stack, NodeId, stack->len - 1);
        if (!graph_out_degree(graph, *node)) {
            g_array_set_size(stack, stack->len - 1);
            continue;
        }
        const EdgeId edge = random ? graph->first_edge[*node] + g_rand_int(random) % graph_out_degree(graph, *node)
                                   : grammar_choose(grammar, *node, g_array_index(tokens, Token, logged));
        g_assert_cmpuint(edge, !=, NO_EDGE);
        const Label *label = &grammar->labels[edge];
        g_array_append_val(taken, edge);
        *node = graph->edges[edge].to;
        if (label->token && random)
            g_array_append_val(tokens, label->token);
        logged += label->token != NO_TOKEN;
        certain = label->token ? taken->len : certain;
        if (label->callee != NO_PROCEDURE)
            g_array_append_val(stack, grammar->entries[label->callee]);
    }
    return g_array_set_size(taken, certain);
}

static void tokens_give_back_the_run(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    uint64_t steps = 0;
    for (int trial = 0; trial < TRIALS; trial++) {
        g_autoptr(GArray) edges = g_array_new(false, false, sizeof(Edge)),
                          labels = g_array_new(false, false, sizeof(Label));
        g_autoptr(GArray) entries = g_array_set_size(g_array_new(false, true, sizeof(NodeId)), 1);
        const int procedures = g_rand_int_range(random, 1, trial % 10 ? 6 : 80);
        for (int i = 0; i < procedures; i++)
            add_random_procedure(random, procedures, edges, labels, entries);
        g_autoptr(Grammar) grammar = placed(edges, labels, entries);
        for (int i = 0; i < 20; i++) {
            g_autoptr(GArray) tokens = g_array_new(false, false, sizeof(Token));
            g_autoptr(GArray) made = run(grammar, random, tokens), rebuilt = run(grammar, NULL, tokens);
            g_assert_cmpmem(made->data, made->len * sizeof(EdgeId), rebuilt->data, rebuilt->len * sizeof(EdgeId));
            steps += made->len;
        }
    }
    g_assert_cmpuint(steps, >, UINT64_C(1000) * TRIALS);
}

/* The sets are 3 = {0, 1} and 4 = {1, 2}. */
static void a_shared_element_is_taken_unless_it_costs_more(void)
{
    g_autoptr(Graph) members = graph_new(5, (Edge[]){{3, 0}, {3, 1}, {4, 1}, {4, 2}}, 4);
    g_autoptr(GArray) shared = hitting_set(members, (double[]){1, 1.5, 1}),
                      apart = hitting_set(members, (double[]){1, 3, 1});
    g_assert_cmpmem(shared->data, shared->len * sizeof(NodeId), (NodeId[]){1}, sizeof(NodeId));
    g_assert_cmpmem(apart->data, apart->len * sizeof(NodeId), ((NodeId[]){2, 0}), 2 * sizeof(NodeId));
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/placement/two-diamonds-under-a-branch-need-three", two_diamonds_under_a_branch_need_three);
    g_test_add_func("/placement/a-loop-needs-one", a_loop_needs_one);
    g_test_add_func("/placement/a-callee-that-logs-saves-its-callers-their-probes",
                    a_callee_that_logs_saves_its_callers_their_probes);
    g_test_add_func("/placement/tokens-give-back-the-run", tokens_give_back_the_run);
    g_test_add_func("/hitting-set/a-shared-element-is-taken-unless-it-costs-more",
                    a_shared_element_is_taken_unless_it_costs_more);
    return g_test_run();
}
