#include "graph/pruning.h"

enum { MOST_WORK = 2000 };

typedef struct {
    TokenSet *set;
    TokenSet before;
} TokenChange;

typedef struct {
    Grammar *grammar;
    GArray *changes, *clashes;
    GArray *edges, *procedures; /* Those whose sets may have grown. */
    unsigned work;
} Pruner;

static bool grow(const Pruner *pruner, TokenSet *set, const TokenSet *more)
{
    const TokenChange change = {set, *set};
    const bool grown = token_set_join(set, more);
    if (grown)
        g_array_append_val(pruner->changes, change);
    return grown;
}

static void check_edge(Pruner *pruner, EdgeId edge)
{
    Grammar *grammar = pruner->grammar;
    const NodeId node = grammar->graph->edges[edge].from;
    const uint32_t callee = grammar->labels[edge].callee;
    if (callee != NO_PROCEDURE) {
        const TokenSet after = grammar_after_call(grammar, edge);
        if (grow(pruner, &grammar->follow[callee], &after))
            g_array_append_val(pruner->procedures, callee);
    }
    grammar_find_clashes(grammar, node, pruner->clashes);
    pruner->work += graph_out_degree(grammar->graph, node);
}

static void update_edge(Pruner *pruner, EdgeId edge)
{
    const Graph *readers = pruner->grammar->readers;
    const NodeId node = pruner->grammar->graph->edges[edge].from;
    const TokenSet first = grammar_first(pruner->grammar, edge);
    check_edge(pruner, edge);
    if (grow(pruner, &pruner->grammar->first[node], &first))
        for (EdgeId reader = readers->first_edge[node]; reader < readers->first_edge[node + 1]; reader++)
            g_array_append_val(pruner->edges, readers->edges[reader].to);
}

static bool is_hopeful(const Pruner *pruner)
{
    return !pruner->clashes->len && pruner->work < MOST_WORK;
}

static void update_procedure(Pruner *pruner, uint32_t procedure)
{
    const Grammar *grammar = pruner->grammar;
    const EdgeId end = grammar->graph->first_edge[grammar->entries[procedure + 1]];
    for (EdgeId edge = grammar->graph->first_edge[grammar->entries[procedure]]; edge < end && is_hopeful(pruner);
         edge++)
        check_edge(pruner, edge);
}

static uint32_t take_last(GArray *array)
{
    const uint32_t last = g_array_index(array, uint32_t, array->len - 1);
    g_array_set_size(array, array->len - 1);
    return last;
}

static void try_without(Pruner *pruner, EdgeId edge)
{
    Token *token = &pruner->grammar->labels[edge].token;
    const Token removed = *token;
    *token = NO_TOKEN;
    pruner->work = 0;
    g_array_set_size(pruner->changes, 0);
    g_array_set_size(pruner->clashes, 0);
    g_array_set_size(pruner->procedures, 0);
    g_array_append_val(g_array_set_size(pruner->edges, 0), edge);
    while (is_hopeful(pruner) && pruner->edges->len)
        update_edge(pruner, take_last(pruner->edges));
    while (is_hopeful(pruner) && pruner->procedures->len)
        update_procedure(pruner, take_last(pruner->procedures));
    if (is_hopeful(pruner))
        return;
    *token = removed;
    for (guint i = pruner->changes->len; i--;)
        *g_array_index(pruner->changes, TokenChange, i).set = g_array_index(pruner->changes, TokenChange, i).before;
}

void prune_tokens(Grammar *grammar, const GArray *edges)
{
    g_autoptr(GArray) changes = g_array_new(false, false, sizeof(TokenChange)),
                      clashes = g_array_new(false, false, sizeof(Clash));
    g_autoptr(GArray) waiting = g_array_new(false, false, sizeof(EdgeId)),
                      procedures = g_array_new(false, false, sizeof(uint32_t));
    Pruner pruner = {grammar, changes, clashes, waiting, procedures, 0};
    for (guint i = 0; i < edges->len; i++)
        try_without(&pruner, g_array_index(edges, EdgeId, i));
}
