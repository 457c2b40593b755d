#include "graph/conflicts.h"

/* A part of a conflict set will do, since what hits the part hits the whole. */
enum { LONGEST_WAYS = 400 };

/* One of the two ways, as far as it has been followed. */
typedef struct {
    GArray *edges;
    EdgeId next;   /* NO_EDGE once it has reached its token or the exit. */
    Token wanted;  /* NO_TOKEN if it leads to the exit. */
    EdgeId source; /* The edge that logs its token. */
} GrammarWay;

/* Who has been at a node or in a procedure. It counts only if `search` is the current one. */
typedef struct {
    uint32_t search;
    uint32_t ways;   /* A bit for each. */
    uint32_t length; /* Of the way, when it came. */
} WayVisit;

struct ConflictFinder {
    const Grammar *grammar;
    const double *costs;
    uint32_t search;
    WayVisit *nodes, *callees;
    GrammarWay ways[2];
    GArray *result;
};

ConflictFinder *conflict_finder_new(const Grammar *grammar, const double *costs)
{
    ConflictFinder *finder = g_new(ConflictFinder, 1);
    *finder = (ConflictFinder){
        .grammar = grammar,
        .costs = costs,
        .nodes = g_new0(WayVisit, grammar->graph->node_count),
        .callees = g_new0(WayVisit, grammar->procedure_count),
        .ways = {{.edges = g_array_new(false, false, sizeof(EdgeId))},
                 {.edges = g_array_new(false, false, sizeof(EdgeId))}},
        .result = g_array_new(false, false, sizeof(EdgeId)),
    };
    return finder;
}

void conflict_finder_free(ConflictFinder *finder)
{
    g_free(finder->nodes);
    g_free(finder->callees);
    g_array_unref(finder->ways[0].edges);
    g_array_unref(finder->ways[1].edges);
    g_array_unref(finder->result);
    g_free(finder);
}

static EdgeId dearest_towards(const ConflictFinder *finder, NodeId node, Token token)
{
    const Graph *graph = finder->grammar->graph;
    EdgeId best = NO_EDGE;
    for (EdgeId edge = graph->first_edge[node]; edge < graph->first_edge[node + 1]; edge++) {
        const TokenSet set = grammar_first(finder->grammar, edge);
        if (token_set_has(&set, token) && (best == NO_EDGE || finder->costs[edge] > finder->costs[best]))
            best = edge;
    }
    return best;
}

static bool callee_logs(const Grammar *grammar, EdgeId edge, Token token)
{
    const uint32_t callee = grammar->labels[edge].callee;
    return token && callee != NO_PROCEDURE && token_set_has(&grammar->first[grammar->entries[callee]], token);
}

/* Goes down into callees. Gives up in a circle, which is a clash of its own. */
static EdgeId source_of(const ConflictFinder *finder, EdgeId edge, Token token)
{
    enum { MOST_STEPS = 1000 };
    const Grammar *grammar = finder->grammar;
    for (unsigned steps = 0; steps < MOST_STEPS && edge != NO_EDGE; steps++) {
        if (grammar->labels[edge].token == token)
            return edge;
        const NodeId node = callee_logs(grammar, edge, token) ? grammar->entries[grammar->labels[edge].callee]
                                                              : grammar->graph->edges[edge].to;
        edge = dearest_towards(finder, node, token);
    }
    return NO_EDGE;
}

/* Takes the way's next edge. Returns the visit that was already at its end, if any. */
static const WayVisit *advance(ConflictFinder *finder, unsigned side)
{
    const Grammar *grammar = finder->grammar;
    GrammarWay *way = &finder->ways[side];
    const EdgeId edge = way->next;
    way->next = NO_EDGE;
    if ((way->wanted && grammar->labels[edge].token == way->wanted) || callee_logs(grammar, edge, way->wanted)) {
        way->source = source_of(finder, edge, way->wanted);
        return NULL;
    }
    g_array_append_val(way->edges, edge);
    const NodeId node = grammar->graph->edges[edge].to;
    if (finder->nodes[node].search == finder->search)
        return &finder->nodes[node];
    finder->nodes[node] = (WayVisit){finder->search, 1U << side, way->edges->len};
    way->next = dearest_towards(finder, node, way->wanted);
    return NULL;
}

static void keep_circle(ConflictFinder *finder, unsigned side, const WayVisit *start)
{
    g_array_remove_range(finder->ways[side].edges, 0, start->length);
    g_array_set_size(finder->ways[!side].edges, 0);
}

/* The way that is further back moves, so that neither goes far past the place where they meet. Returns if they did. */
static bool follow_ways(ConflictFinder *finder)
{
    const GrammarWay *ways = finder->ways;
    while ((ways[0].next != NO_EDGE || ways[1].next != NO_EDGE) &&
           ways[0].edges->len + ways[1].edges->len < LONGEST_WAYS) {
        const unsigned side = ways[1].next < ways[0].next;
        const WayVisit *earlier = advance(finder, side);
        if (earlier && earlier->ways & 1U << side)
            keep_circle(finder, side, earlier);
        else if (earlier)
            g_array_set_size(ways[!side].edges, earlier->length);
        if (earlier)
            return true;
    }
    return false;
}

static void gather_edges(ConflictFinder *finder)
{
    const Grammar *grammar = finder->grammar;
    g_autoptr(GArray) callees = g_array_new(false, false, sizeof(uint32_t));
    g_array_set_size(finder->result, 0);
    for (unsigned side = 0; side < 2; side++) {
        const GArray *edges = finder->ways[side].edges;
        for (guint i = 0; i < edges->len; i++) {
            const Label *label = &grammar->labels[g_array_index(edges, EdgeId, i)];
            WayVisit *visit = label->callee == NO_PROCEDURE ? NULL : &finder->callees[label->callee];
            if (!visit && !label->token)
                g_array_append_val(finder->result, g_array_index(edges, EdgeId, i));
            if (visit && visit->search != finder->search) {
                *visit = (WayVisit){.search = finder->search};
                g_array_append_val(callees, label->callee);
            }
            if (visit)
                visit->ways |= 1U << side;
        }
    }
    for (guint i = 0; i < callees->len; i++) {
        const uint32_t callee = g_array_index(callees, uint32_t, i);
        if (finder->callees[callee].ways != 3)
            g_array_append_val(finder->result, grammar->graph->first_edge[grammar->entries[callee]]);
    }
}

Conflict conflict_of(ConflictFinder *finder, const Clash *clash)
{
    finder->search++;
    finder->nodes[finder->grammar->graph->edges[clash->edges[0]].from] = (WayVisit){finder->search, 3, 0};
    GrammarWay *ways = finder->ways;
    for (unsigned side = 0; side < 2; side++) {
        const TokenSet first = grammar_first(finder->grammar, clash->edges[side]);
        ways[side] = (GrammarWay){g_array_set_size(ways[side].edges, 0), clash->edges[side],
                                  token_set_has(&first, clash->token) ? clash->token : NO_TOKEN, NO_EDGE};
    }
    const bool met = follow_ways(finder) || ways[0].next != NO_EDGE || ways[1].next != NO_EDGE;
    gather_edges(finder);
    const EdgeId namesake = ways[1].source == NO_EDGE ? ways[0].source : ways[1].source;
    return (Conflict){finder->result, met || ways[0].source == ways[1].source ? NO_EDGE : namesake};
}
