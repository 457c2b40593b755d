#include "graph/placement.h"

#include "graph/conflicts.h"
#include "graph/hitting_set.h"
#include "graph/pruning.h"

enum {
    /* New probes take turns among these, which leaves the others free for a procedure that many places call. */
    COMMON_TOKENS = 96,
    MOST_RENAMINGS = 3,
    /* Real programs take under this many rounds. After that, each edge that clashes gets a probe. */
    PATIENCE = 100,
};

typedef struct {
    Grammar *grammar;
    const double *costs;
    Token last_token;
    unsigned turn, round;
    uint8_t *renamings; /* By edge. */
    GArray *chosen;     /* The EdgeIds that it has given a token of its own accord. */
} Placer;

typedef struct {
    EdgeId edge;
    NodeId branch; /* Where its token clashes. */
} Renaming;

/* The next in turn of those from `first` to `last` that is not `taken`; NO_TOKEN if all are. */
static Token pick(Placer *placer, Token first, Token last, const TokenSet *taken)
{
    const unsigned count = last - first + 1U;
    for (unsigned tried = 0; tried < count; tried++) {
        const Token token = (Token)(first + placer->turn++ % count);
        if (!token_set_has(taken, token))
            return token;
    }
    return NO_TOKEN;
}

/* Gives `edge` a token that, if it can, clashes with nothing at `branch`, and in any case with no neighbour's own. */
static void name(Placer *placer, EdgeId edge, NodeId branch, bool prefers_common)
{
    Grammar *grammar = placer->grammar;
    const Graph *graph = grammar->graph;
    TokenSet neighbours = {{0}};
    const NodeId node = graph->edges[edge].from;
    for (EdgeId other = graph->first_edge[node]; other < graph->first_edge[node + 1]; other++)
        token_set_add(&neighbours, grammar->labels[other].token);
    TokenSet seen = neighbours;
    for (EdgeId other = graph->first_edge[branch]; other < graph->first_edge[branch + 1]; other++) {
        const TokenSet set = grammar_lookahead(grammar, other);
        token_set_join(&seen, &set);
    }
    Token token = prefers_common ? pick(placer, 1, COMMON_TOKENS, &seen) : NO_TOKEN;
    token = token ? token : pick(placer, COMMON_TOKENS + 1, placer->last_token, &seen);
    token = token ? token : pick(placer, 1, COMMON_TOKENS, &seen);
    grammar->labels[edge].token = token ? token : pick(placer, 1, placer->last_token, &neighbours);
}

static void probe(Placer *placer, EdgeId edge)
{
    name(placer, edge, placer->grammar->graph->edges[edge].from, true);
}

static bool probe_lost_edges(Placer *placer)
{
    bool found = false;
    for (EdgeId edge = 0; edge < placer->grammar->graph->edge_count; edge++) {
        if (grammar_edge_is_lost(placer->grammar, edge)) {
            probe(placer, edge);
            found = true;
        }
    }
    return found;
}

static bool is_a_matter_of_names(const Placer *placer, const Clash *clash, Conflict conflict)
{
    return conflict.namesake != NO_EDGE && clash->token <= placer->last_token &&
           (placer->renamings[conflict.namesake] < MOST_RENAMINGS || !conflict.edges->len);
}

/* Returns the conflict sets, numbered after the grammar's edges. For the other clashes it appends a Renaming. */
static Graph *gather_conflicts(const Placer *placer, const GArray *clashes, GArray *renamings)
{
    const Graph *graph = placer->grammar->graph;
    g_autoptr(ConflictFinder) finder = conflict_finder_new(placer->grammar, placer->costs);
    g_autoptr(GArray) members = g_array_new(false, false, sizeof(Edge));
    for (guint i = 0; i < clashes->len; i++) {
        const Clash *clash = &g_array_index(clashes, Clash, i);
        const Conflict conflict = conflict_of(finder, clash);
        if (is_a_matter_of_names(placer, clash, conflict)) {
            g_array_append_vals(renamings, &(Renaming){conflict.namesake, graph->edges[clash->edges[0]].from}, 1);
            continue;
        }
        for (guint j = 0; j < conflict.edges->len; j++) {
            const Edge member = {graph->edge_count + i, g_array_index(conflict.edges, EdgeId, j)};
            if (placer->costs[member.to] != NO_PLACE)
                g_array_append_val(members, member);
        }
    }
    return graph_new(graph->edge_count + clashes->len, (const Edge *)members->data, members->len);
}

static bool is_within_procedure(const Grammar *grammar, const Clash *clash)
{
    const TokenSet first = grammar_first(grammar, clash->edges[0]), second = grammar_first(grammar, clash->edges[1]);
    return token_set_has(&first, clash->token) && token_set_has(&second, clash->token);
}

/* Clashes with what follows a procedure wait for the others, whose probes settle many of them. */
static GArray *find_clashes(const Grammar *grammar)
{
    g_autoptr(GArray) all = g_array_new(false, false, sizeof(Clash)), inner = g_array_new(false, false, sizeof(Clash));
    for (NodeId node = 0; node < grammar->graph->node_count; node++)
        grammar_find_clashes(grammar, node, all);
    for (guint i = 0; i < all->len; i++)
        if (is_within_procedure(grammar, &g_array_index(all, Clash, i)))
            g_array_append_val(inner, g_array_index(all, Clash, i));
    return g_array_ref(inner->len ? inner : all);
}

static bool probe_clashing_edges(Placer *placer, const GArray *clashes)
{
    const guint before = placer->chosen->len;
    for (guint i = 0; i < 2 * clashes->len; i++) {
        const EdgeId edge = g_array_index(clashes, Clash, i / 2).edges[i % 2];
        if (!placer->grammar->labels[edge].token) {
            probe(placer, edge);
            g_array_append_val(placer->chosen, edge);
        }
    }
    return placer->chosen->len > before;
}

static bool settle_clashes(Placer *placer)
{
    g_autoptr(GArray) clashes = find_clashes(placer->grammar);
    if (++placer->round > PATIENCE && probe_clashing_edges(placer, clashes))
        return true;
    g_autoptr(GArray) renamings = g_array_new(false, false, sizeof(Renaming));
    g_autoptr(Graph) conflicts = gather_conflicts(placer, clashes, renamings);
    g_autoptr(GArray) chosen = hitting_set(conflicts, placer->costs);
    for (guint i = 0; i < chosen->len; i++)
        probe(placer, g_array_index(chosen, EdgeId, i));
    g_array_append_vals(placer->chosen, chosen->data, chosen->len);
    for (guint i = 0; i < renamings->len; i++) {
        const Renaming *renaming = &g_array_index(renamings, Renaming, i);
        placer->renamings[renaming->edge] += placer->renamings[renaming->edge] < MOST_RENAMINGS;
        name(placer, renaming->edge, renaming->branch, false);
    }
    return clashes->len;
}

static void settle(Placer *placer)
{
    do
        grammar_solve(placer->grammar);
    while (probe_lost_edges(placer) || settle_clashes(placer));
}

static int dearest_first(const void *left, const void *right, void *costs)
{
    const double first = ((const double *)costs)[*(const EdgeId *)left],
                 second = ((const double *)costs)[*(const EdgeId *)right];
    return (first < second) - (first > second);
}

void placement_complete(Grammar *grammar, const double *costs, Token last_token)
{
    g_autofree uint8_t *renamings = g_new0(uint8_t, grammar->graph->edge_count);
    g_autoptr(GArray) chosen = g_array_new(false, false, sizeof(EdgeId));
    Placer placer = {grammar, costs, last_token, 0, 0, renamings, chosen};
    for (EdgeId edge = 0; edge < grammar->graph->edge_count; edge++)
        if (grammar->labels[edge].token == ANY_TOKEN)
            probe(&placer, edge);
    settle(&placer);
    g_array_sort_with_data(chosen, dearest_first, (void *)costs);
    prune_tokens(grammar, chosen);
    settle(&placer);
}
