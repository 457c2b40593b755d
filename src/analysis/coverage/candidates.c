#include "analysis/coverage/candidates.h"

#include "analysis/coverage/consistency.h"

enum { MOST_TO_NEW_EDGES = 1024, MOST_TO_OLD_EDGES = 128, MOST_NEIGHBOURHOODS = 4096, MOST_STARTS = 256 };

typedef struct {
    const FunctionFacts *facts;
    const Graph *graph;
    const Numbering *numbering;
    GHashTable *known; /* The ids of paths that ran, and of candidates. */
    GArray *found;
    EdgeId *usual; /* By node: the edge to take where nothing else decides. */
    const Invariants *invariants;
} CandidateSearch;

static void offer(CandidateSearch *finder, PathId id, const Path *neighbour)
{
    if (!g_hash_table_add(finder->known, GSIZE_TO_POINTER(id)))
        return;
    g_auto(Path) path;
    path_init(&path, finder->facts->profiled->function, id, NO_NODE);
    if (!demand_has(finder->facts->demand, &path) || feasibility_rules_out(finder->facts->feasibility, id))
        return;
    const Consistency consistency = path_consistency(finder->invariants, &path);
    if (consistency != CONTRADICTORY)
        g_array_append_vals(finder->found, &(Candidate){id, neighbour, G_MAXDOUBLE, consistency == DOUBTFUL}, 1);
}

static NodeId after_lone_edges(const Graph *graph, NodeId node)
{
    while (graph_out_degree(graph, node) == 1)
        node = graph->edges[graph->first_edge[node]].to;
    return node;
}

static void offer_all_from(CandidateSearch *finder, NodeId node, PathId id)
{
    const Graph *graph = finder->graph;
    node = after_lone_edges(graph, node);
    if (!graph_out_degree(graph, node))
        offer(finder, id, NULL);
    for (EdgeId edge = graph->first_edge[node]; edge < graph->first_edge[node + 1]; edge++)
        if (finder->facts->demand->edges[edge])
            offer_all_from(finder, graph->edges[edge].to, id + finder->numbering->edge_value[edge]);
}

/* The most travelled edge; in code that never ran, the one with the most paths, which is seldom an early way out. */
static void find_usual_edges(CandidateSearch *finder)
{
    const Graph *graph = finder->graph;
    const uint64_t *edge_counts = finder->facts->edge_counts->edges;
    g_autofree double *paths = g_new0(double, graph->node_count);
    for (NodeId node = graph->node_count; node--;) {
        const StepKind kind = finder->facts->profiled->function->steps[node].kind;
        double most = -1;
        paths[node] = step_is_end(kind) && kind != STEP_DEAD_END;
        for (EdgeId edge = graph->first_edge[node]; edge < graph->first_edge[node + 1]; edge++) {
            if (!finder->facts->demand->edges[edge])
                continue;
            const double onward = paths[graph->edges[edge].to];
            const uint64_t best = most < 0 ? 0 : edge_counts[finder->usual[node]];
            if (edge_counts[edge] > best || (edge_counts[edge] == best && onward > most)) {
                finder->usual[node] = edge;
                most = onward;
            }
            paths[node] += onward;
        }
    }
}

/* The wanted edge, unless another from its node agrees better with the way there. */
static EdgeId consistent_edge(const CandidateSearch *finder, const Assumptions *assumptions, EdgeId wanted)
{
    const NodeId node = finder->graph->edges[wanted].from;
    Consistency best = assumptions_allow(assumptions, wanted);
    for (EdgeId edge = finder->graph->first_edge[node]; best && edge < finder->graph->first_edge[node + 1]; edge++) {
        const Consistency other = finder->facts->demand->edges[edge] ? assumptions_allow(assumptions, edge) : best;
        wanted = other < best ? edge : wanted;
        best = MIN(best, other);
    }
    return wanted;
}

/* Walks from `node` to an end, as `guide` does wherever it passes too and can. Returns what that adds to the id. */
static PathId walk_on(const CandidateSearch *finder, NodeId node, const GArray *guide, Assumptions *assumptions)
{
    const Graph *graph = finder->graph;
    PathId id = 0;
    for (guint i = 0; graph_out_degree(graph, node);) {
        while (guide && i < guide->len && g_array_index(guide, EdgeId, i) < graph->first_edge[node])
            i++;
        const bool is_guided = guide && i < guide->len && g_array_index(guide, EdgeId, i) < graph->first_edge[node + 1];
        const EdgeId edge =
            consistent_edge(finder, assumptions, is_guided ? g_array_index(guide, EdgeId, i) : finder->usual[node]);
        assumptions_follow(assumptions, edge);
        id += finder->numbering->edge_value[edge];
        node = graph->edges[edge].to;
    }
    return id;
}

static PathId walk_from(const CandidateSearch *finder, NodeId start, const GArray *guide)
{
    Assumptions known = assumptions_at(finder->invariants, start);
    return finder->numbering->source_value[start] + walk_on(finder, start, guide, &known);
}

/* What is left of the search for neighbours. Each edge is tried until it gives one. */
typedef struct {
    bool *tried;
    bool *is_done; /* By node. */
    guint to_new_edges, to_old_edges;
} Budget;

/* `id` is what `path` has summed up before `node`, and `known` what holds there. */
static void offer_flips_at(CandidateSearch *finder, const Path *path, NodeId node, PathId id, const Assumptions *known,
                           Budget *budget)
{
    const Graph *graph = finder->graph;
    for (EdgeId edge = graph->first_edge[node]; edge < graph->first_edge[node + 1]; edge++) {
        guint *left = finder->facts->edge_counts->edges[edge] ? &budget->to_old_edges : &budget->to_new_edges;
        if (budget->tried[edge] || !*left || !finder->facts->demand->edges[edge] || assumptions_allow(known, edge))
            continue;
        Assumptions onward = *known;
        assumptions_follow(&onward, edge);
        const guint before = finder->found->len;
        offer(finder,
              id + finder->numbering->edge_value[edge] + walk_on(finder, graph->edges[edge].to, path->edges, &onward),
              path);
        budget->tried[edge] = finder->found->len > before;
        *left -= budget->tried[edge];
    }
    /* A switch is tried from one path only, or the work would be its cases squared. */
    budget->is_done[node] = graph_out_degree(graph, node) != 2;
}

static void offer_all_neighbours(CandidateSearch *finder)
{
    const GArray *paths = finder->facts->profiled->paths;
    g_autofree bool *tried = g_new0(bool, finder->graph->edge_count),
                    *is_done = g_new0(bool, finder->graph->node_count);
    Budget budget = {tried, is_done, MOST_TO_NEW_EDGES, MOST_TO_OLD_EDGES};
    for (guint i = 0; i < MIN(paths->len, MOST_NEIGHBOURHOODS); i++) {
        const Path *path = &g_array_index(paths, CountedPath, i).path;
        const guint length = demand_allows(finder->facts->demand, path) ? path->edges->len : 0;
        PathId id = finder->numbering->source_value[path->first];
        Assumptions known = assumptions_at(finder->invariants, path->first);
        for (guint j = 0; j < length; j++) {
            const EdgeId taken = g_array_index(path->edges, EdgeId, j);
            const bool was_tried = tried[taken];
            tried[taken] = true;
            if (!is_done[finder->graph->edges[taken].from])
                offer_flips_at(finder, path, finder->graph->edges[taken].from, id, &known, &budget);
            assumptions_follow(&known, taken);
            tried[taken] = was_tried;
            id += finder->numbering->edge_value[taken];
        }
    }
}

static void offer_feasible(CandidateSearch *finder)
{
    const GArray *path_verdicts = finder->facts->feasibility->path_verdicts;
    for (guint i = 0; i < path_verdicts->len && finder->found->len < MOST_TO_NEW_EDGES; i++)
        if (g_array_index(path_verdicts, PathVerdict, i).verdict == VERDICT_FEASIBLE)
            offer(finder, g_array_index(path_verdicts, PathVerdict, i).path, NULL);
}

static bool is_demanded_start(const FunctionFacts *facts, NodeId source)
{
    return facts->demand->edges[facts->profiled->function->graph->first_edge[source]];
}

GArray *candidates_of(const FunctionFacts *facts)
{
    const Function *function = facts->profiled->function;
    g_autoptr(GHashTable) known = g_hash_table_new(NULL, NULL);
    g_autofree EdgeId *usual = g_new0(EdgeId, function->graph->node_count);
    g_autoptr(Invariants) invariants = invariants_new(function);
    CandidateSearch finder = {
        facts, function->graph, function->numbering, known, g_array_new(false, false, sizeof(Candidate)),
        usual, invariants};
    for (guint i = 0; i < facts->profiled->paths->len; i++) {
        const Path *path = &g_array_index(facts->profiled->paths, CountedPath, i).path;
        if (path->site == NO_NODE)
            g_hash_table_add(known, GSIZE_TO_POINTER(path->number));
    }
    if (!facts->is_small) {
        find_usual_edges(&finder);
        offer_feasible(&finder);
        offer_all_neighbours(&finder);
    }
    const guint most = finder.found->len + MOST_STARTS;
    for (guint i = 0; i < function->numbering->sources->len; i++) {
        const NodeId source = g_array_index(function->numbering->sources, NodeId, i);
        const PathId first = function->numbering->source_value[source];
        if (is_demanded_start(facts, source) && facts->is_small)
            offer_all_from(&finder, source, first);
        else if (is_demanded_start(facts, source) && finder.found->len < most)
            offer(&finder, walk_from(&finder, source, NULL), NULL);
    }
    return finder.found;
}

PathId consistent_path_near(const FunctionFacts *facts, PathId id)
{
    const Function *function = facts->profiled->function;
    g_auto(Path) path;
    path_init(&path, function, id, NO_NODE);
    g_autoptr(Invariants) invariants = invariants_new(function);
    if (path_consistency(invariants, &path) == CONSISTENT)
        return id;
    g_autofree EdgeId *usual = g_memdup2(function->graph->first_edge, function->graph->node_count * sizeof(EdgeId));
    CandidateSearch finder = {facts, function->graph, function->numbering, .usual = usual, .invariants = invariants};
    find_usual_edges(&finder);
    return walk_from(&finder, path.first, path.edges);
}
