#include "graph/grammar.h"

bool token_set_join(TokenSet *set, const TokenSet *more)
{
    uint64_t added = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(set->words); i++) {
        added |= more->words[i] & ~set->words[i];
        set->words[i] |= more->words[i];
    }
    return added;
}

static Graph *graph_of_callers(const Grammar *grammar)
{
    g_autoptr(GArray) calls = g_array_new(false, false, sizeof(Edge));
    for (EdgeId edge = 0; edge < grammar->graph->edge_count; edge++) {
        const Edge call = {grammar->owners[grammar->graph->edges[edge].from], grammar->labels[edge].callee};
        if (call.to != NO_PROCEDURE)
            g_array_append_val(calls, call);
    }
    g_autoptr(Graph) callees = graph_new(grammar->procedure_count, (const Edge *)calls->data, calls->len);
    return graph_reversed(callees);
}

Grammar *grammar_new(Graph *graph, Label *labels, NodeId *entries, uint32_t procedure_count)
{
    Grammar *grammar = g_new(Grammar, 1);
    *grammar = (Grammar){
        .graph = graph,
        .labels = labels,
        .procedure_count = procedure_count,
        .entries = entries,
        .owners = g_new0(uint32_t, graph->node_count),
        .first = g_new0(TokenSet, graph->node_count),
        .follow = g_new0(TokenSet, procedure_count),
    };
    for (uint32_t procedure = 0; procedure < procedure_count; procedure++)
        for (NodeId node = entries[procedure]; node < entries[procedure + 1]; node++)
            grammar->owners[node] = procedure;
    grammar->callers = graph_of_callers(grammar);
    return grammar;
}

void grammar_free(Grammar *grammar)
{
    graph_free(grammar->graph);
    graph_free(grammar->callers);
    g_free(grammar->labels);
    g_free(grammar->entries);
    g_free(grammar->owners);
    g_free(grammar->first);
    g_free(grammar->follow);
    g_free(grammar);
}

/* What comes first when `before` is followed by `after`. */
static TokenSet concatenated(TokenSet before, const TokenSet *after)
{
    if (token_set_has(&before, NO_TOKEN)) {
        before.words[0] ^= 1;
        token_set_join(&before, after);
    }
    return before;
}

TokenSet grammar_first(const Grammar *grammar, EdgeId edge)
{
    const Label *label = &grammar->labels[edge];
    TokenSet set = {{0}};
    if (!label->token || label->is_optional)
        set = grammar->first[grammar->graph->edges[edge].to];
    if (label->token)
        token_set_add(&set, label->token);
    else if (label->callee != NO_PROCEDURE)
        set = concatenated(grammar->first[grammar->entries[label->callee]], &set);
    return set;
}

TokenSet grammar_lookahead(const Grammar *grammar, EdgeId edge)
{
    TokenSet set = grammar_first(grammar, edge);
    if (token_set_has(&set, NO_TOKEN))
        token_set_join(&set, &grammar->follow[grammar->owners[grammar->graph->edges[edge].from]]);
    return set;
}

typedef struct {
    GQueue queue;
    bool *is_queued;
} Worklist;

static void enqueue(Worklist *list, uint32_t procedure)
{
    if (!list->is_queued[procedure])
        g_queue_push_tail(&list->queue, GUINT_TO_POINTER(procedure));
    list->is_queued[procedure] = true;
}

static void settle(Grammar *grammar, void (*update)(Grammar *, uint32_t, Worklist *))
{
    g_autofree bool *is_queued = g_new0(bool, grammar->procedure_count);
    Worklist list = {G_QUEUE_INIT, is_queued};
    for (uint32_t procedure = 0; procedure < grammar->procedure_count; procedure++)
        enqueue(&list, procedure);
    while (list.queue.length) {
        const uint32_t procedure = GPOINTER_TO_UINT(g_queue_pop_head(&list.queue));
        is_queued[procedure] = false;
        update(grammar, procedure, &list);
    }
}

/* Only back edges lead to lower nodes, so a few passes from the exit are enough. */
static void update_first(Grammar *grammar, uint32_t procedure, Worklist *list)
{
    const Graph *graph = grammar->graph, *callers = grammar->callers;
    const NodeId entry = grammar->entries[procedure], end = grammar->entries[procedure + 1];
    TokenSet before = grammar->first[entry];
    token_set_add(&grammar->first[end - 1], NO_TOKEN);
    for (bool grown = true; grown;) {
        grown = false;
        for (EdgeId edge = graph->first_edge[end]; edge-- > graph->first_edge[entry];) {
            const TokenSet set = grammar_first(grammar, edge);
            grown |= token_set_join(&grammar->first[graph->edges[edge].from], &set);
        }
    }
    if (token_set_join(&before, &grammar->first[entry]))
        for (EdgeId edge = callers->first_edge[procedure]; edge < callers->first_edge[procedure + 1]; edge++)
            enqueue(list, callers->edges[edge].to);
}

static void update_follow(Grammar *grammar, uint32_t procedure, Worklist *list)
{
    const Graph *graph = grammar->graph;
    const EdgeId end = graph->first_edge[grammar->entries[procedure + 1]];
    for (EdgeId edge = graph->first_edge[grammar->entries[procedure]]; edge < end; edge++) {
        const uint32_t callee = grammar->labels[edge].callee;
        if (callee == NO_PROCEDURE)
            continue;
        const TokenSet set = concatenated(grammar->first[graph->edges[edge].to], &grammar->follow[procedure]);
        if (token_set_join(&grammar->follow[callee], &set))
            enqueue(list, callee);
    }
}

void grammar_solve(Grammar *grammar)
{
    if (!grammar->procedure_count)
        return;
    memset(grammar->first, 0, grammar->graph->node_count * sizeof *grammar->first);
    memset(grammar->follow, 0, grammar->procedure_count * sizeof *grammar->follow);
    settle(grammar, update_first);
    settle(grammar, update_follow);
}

/* Each edge is set against the last that had the token, so that no one edge of a switch is in every clash. */
void grammar_find_clashes(const Grammar *grammar, NodeId node, GArray *clashes)
{
    const Graph *graph = grammar->graph;
    if (graph_out_degree(graph, node) < 2 || grammar->labels[graph->first_edge[node]].names_itself)
        return;
    EdgeId holders[TOKEN_VALUES] = {0};
    TokenSet held = {{0}};
    for (EdgeId edge = graph->first_edge[node]; edge < graph->first_edge[node + 1]; edge++) {
        const TokenSet set = grammar_lookahead(grammar, edge);
        bool clashes_already = false;
        for (unsigned word = 0; word < G_N_ELEMENTS(set.words); word++) {
            for (uint64_t bits = set.words[word]; bits; bits &= bits - 1) {
                const Token token = (Token)(word * 64 + (unsigned)__builtin_ctzll(bits));
                if (!clashes_already && token_set_has(&held, token))
                    g_array_append_vals(clashes, &(Clash){{holders[token], edge}, token}, 1);
                clashes_already |= token_set_has(&held, token);
                holders[token] = edge;
            }
        }
        token_set_join(&held, &set);
    }
}

bool grammar_edge_is_lost(const Grammar *grammar, EdgeId edge)
{
    const Edge ends = grammar->graph->edges[edge];
    if (graph_out_degree(grammar->graph, ends.from) < 2 && ends.to > ends.from &&
        ends.from != grammar->entries[grammar->owners[ends.from]])
        return false;
    const TokenSet set = grammar_first(grammar, edge);
    return !token_set_join(&(TokenSet){{0}}, &set);
}

bool grammar_is_unambiguous(const Grammar *grammar)
{
    g_autoptr(GArray) clashes = g_array_new(false, false, sizeof(Clash));
    for (NodeId node = 0; node < grammar->graph->node_count && !clashes->len; node++)
        grammar_find_clashes(grammar, node, clashes);
    for (EdgeId edge = 0; edge < grammar->graph->edge_count; edge++)
        if (grammar_edge_is_lost(grammar, edge))
            return false;
    return !clashes->len;
}

EdgeId grammar_choose(const Grammar *grammar, NodeId node, Token token)
{
    EdgeId returning = NO_EDGE;
    for (EdgeId edge = grammar->graph->first_edge[node]; edge < grammar->graph->first_edge[node + 1]; edge++) {
        const TokenSet set = grammar_first(grammar, edge);
        if (token_set_has(&set, token))
            return edge;
        returning = token_set_has(&set, NO_TOKEN) ? edge : returning;
    }
    return returning;
}
