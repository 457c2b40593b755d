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

static Graph *find_readers(const Grammar *grammar)
{
    const Graph *graph = grammar->graph;
    g_autoptr(GArray) reads = g_array_new(false, false, sizeof(Edge));
    for (EdgeId edge = 0; edge < graph->edge_count; edge++) {
        g_array_append_vals(reads, &(Edge){edge, graph->edges[edge].to}, 1);
        if (grammar->labels[edge].callee != NO_PROCEDURE)
            g_array_append_vals(reads, &(Edge){edge, grammar->entries[grammar->labels[edge].callee]}, 1);
    }
    g_autoptr(Graph) by_edge =
        graph_new(MAX(graph->node_count, graph->edge_count), (const Edge *)reads->data, reads->len);
    return graph_reversed(by_edge);
}

Grammar *grammar_new(Graph *graph, Label *labels, const NodeId *entries, uint32_t procedure_count)
{
    Grammar *grammar = g_new(Grammar, 1);
    *grammar = (Grammar){
        .graph = graph,
        .labels = labels,
        .procedure_count = procedure_count,
        .entries = g_memdup2(entries, (procedure_count + 1) * sizeof *entries),
        .owners = g_new0(uint32_t, graph->node_count),
        .first = g_new0(TokenSet, graph->node_count),
        .follow = g_new0(TokenSet, procedure_count),
    };
    for (uint32_t procedure = 0; procedure < procedure_count; procedure++)
        for (NodeId node = entries[procedure]; node < entries[procedure + 1]; node++)
            grammar->owners[node] = procedure;
    grammar->readers = find_readers(grammar);
    return grammar;
}

void grammar_free(Grammar *grammar)
{
    graph_free(grammar->graph);
    graph_free(grammar->readers);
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

TokenSet grammar_after_call(const Grammar *grammar, EdgeId edge)
{
    const NodeId next = grammar->graph->edges[edge].to;
    return concatenated(grammar->first[next], &grammar->follow[grammar->owners[next]]);
}

/* A queue that holds each index once at most. */
typedef struct {
    uint32_t *ring;
    bool *is_queued;
    uint32_t capacity, first, count;
} Worklist;

static void enqueue(Worklist *list, uint32_t index)
{
    if (!list->is_queued[index])
        list->ring[(list->first + list->count++) % list->capacity] = index;
    list->is_queued[index] = true;
}

/* It starts from the last, since most edges lead to higher nodes. */
static void settle(Grammar *grammar, uint32_t count, void (*update)(Grammar *, uint32_t, Worklist *))
{
    g_autofree uint32_t *ring = g_new(uint32_t, count);
    g_autofree bool *is_queued = g_new0(bool, count);
    Worklist list = {ring, is_queued, count, 0, 0};
    while (count--)
        enqueue(&list, count);
    while (list.count) {
        const uint32_t index = ring[list.first];
        list.first = (list.first + 1) % list.capacity;
        list.count--;
        is_queued[index] = false;
        update(grammar, index, &list);
    }
}

static void update_first(Grammar *grammar, EdgeId edge, Worklist *list)
{
    const Graph *readers = grammar->readers;
    const NodeId node = grammar->graph->edges[edge].from;
    const TokenSet set = grammar_first(grammar, edge);
    if (token_set_join(&grammar->first[node], &set))
        for (EdgeId reader = readers->first_edge[node]; reader < readers->first_edge[node + 1]; reader++)
            enqueue(list, readers->edges[reader].to);
}

static void update_follow(Grammar *grammar, uint32_t procedure, Worklist *list)
{
    const Graph *graph = grammar->graph;
    const EdgeId end = graph->first_edge[grammar->entries[procedure + 1]];
    for (EdgeId edge = graph->first_edge[grammar->entries[procedure]]; edge < end; edge++) {
        const uint32_t callee = grammar->labels[edge].callee;
        if (callee == NO_PROCEDURE)
            continue;
        const TokenSet set = grammar_after_call(grammar, edge);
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
    for (uint32_t procedure = 0; procedure < grammar->procedure_count; procedure++)
        token_set_add(&grammar->first[grammar->entries[procedure + 1] - 1], NO_TOKEN);
    settle(grammar, grammar->graph->edge_count, update_first);
    settle(grammar, grammar->procedure_count, update_follow);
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
