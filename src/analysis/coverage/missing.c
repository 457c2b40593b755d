#include "analysis/coverage/missing.h"

#include "analysis/coverage/candidates.h"
#include "graph/completion.h"

/* How a path's worth is reckoned: a branch or a statement that has never run is worth 1. */
static const double pair_worth = 0.1, path_worth = 0.05, dead_end_discount = 0.25, doubt_discount = 0.02,
                    feasible_bonus = 2;
enum { FLIPS_WITHOUT_NEAREST = 2, COMPLETION_ROUNDS = 4 };

static GArray *missing_paths_new(void)
{
    GArray *paths = g_array_new(false, false, sizeof(MissingPath));
    g_array_set_clear_func(paths, (GDestroyNotify)path_clear);
    return paths;
}

typedef struct {
    guint flips, own_edges;
} PathDistance;

/* Both lists of edges rise, so they are merged. Appends the edges that only `path` has to `own`, unless that is null.
 */
static PathDistance distance_of(const Path *path, const Path *other, GArray *own)
{
    const Edge *edges = path->function->graph->edges;
    const EdgeId *theirs = (const EdgeId *)other->edges->data;
    PathDistance distance = {0};
    for (guint i = 0, j = 0; i < path->edges->len; i++) {
        const EdgeId edge = g_array_index(path->edges, EdgeId, i);
        while (j < other->edges->len && edges[theirs[j]].from < edges[edge].from)
            j++;
        if (j < other->edges->len && theirs[j] == edge)
            continue;
        distance.flips += j < other->edges->len && edges[theirs[j]].from == edges[edge].from;
        distance.own_edges++;
        if (own)
            g_array_append_val(own, edge);
    }
    return distance;
}

static void find_nearest(const FunctionProfile *profiled, MissingPath *missing)
{
    guint fewest_own = 0;
    missing->nearest = NULL;
    for (guint i = 0; i < profiled->paths->len; i++) {
        const Path *ran = &g_array_index(profiled->paths, CountedPath, i).path;
        if (ran->first != missing->path.first || ran->site != NO_NODE)
            continue;
        const PathDistance distance = distance_of(&missing->path, ran, NULL);
        if (!missing->nearest || distance.flips < missing->flips ||
            (distance.flips == missing->flips && distance.own_edges < fewest_own)) {
            missing->nearest = ran;
            missing->flips = distance.flips;
            fewest_own = distance.own_edges;
        }
    }
}

MissingPath missing_path_near(const FunctionProfile *profiled, PathId id)
{
    MissingPath missing = {0};
    path_init(&missing.path, profiled->function, id, NO_NODE);
    find_nearest(profiled, &missing);
    return missing;
}

static bool is_new_branch(const FunctionFacts *facts, EdgeId edge)
{
    const Function *function = facts->profiled->function;
    const Step *step = &function->steps[function->graph->edges[edge].from];
    if (facts->edge_counts->edges[edge] || (!step_has_decision(step->kind) && step->kind != STEP_CATCH))
        return false;
    return scope_has(facts->scope, step->at, step->kind == STEP_CATCH ? EXCLUDED_EXCEPTIONS : EXCLUDED_BRANCHES);
}

static bool is_new_statement(const FunctionFacts *facts, NodeId node)
{
    const Step *step = &facts->profiled->function->steps[node];
    return !facts->edge_counts->steps[node] && step->kind == STEP_STATEMENT &&
           scope_has(facts->scope, step->at, EXCLUDED_LINES);
}

/* `planned` is by edge: paths that have been chosen already take these. */
static MissingPath appraise(const FunctionFacts *facts, const Candidate *candidate, const bool *planned)
{
    const Function *function = facts->profiled->function;
    MissingPath missing = {.flips = FLIPS_WITHOUT_NEAREST, .nearest = candidate->neighbour};
    path_init(&missing.path, function, candidate->id, NO_NODE);
    if (candidate->neighbour)
        missing.flips = 1;
    else
        find_nearest(facts->profiled, &missing);
    guint unplanned = 0;
    for (guint i = 0; i < missing.path.edges->len; i++) {
        const EdgeId edge = g_array_index(missing.path.edges, EdgeId, i);
        const bool branch = is_new_branch(facts, edge);
        const bool statement = is_new_statement(facts, function->graph->edges[edge].from);
        missing.new_branches += branch;
        missing.new_statements += statement;
        unplanned += planned[edge] ? 0 : (guint)(branch + statement);
    }
    missing.new_pairs = def_use_gain(facts->def_use, &missing.path);
    const bool repeats = !unplanned && (missing.new_branches || missing.new_statements);
    missing.worth = unplanned + (repeats ? 0 : pair_worth * missing.new_pairs) + path_worth;
    missing.worth *= (path_is_unfinished(&missing.path) ? dead_end_discount : 1) / (missing.flips * missing.flips);
    const PathVerdict *path_verdict = feasibility_find(facts->feasibility, candidate->id);
    missing.verdict = path_verdict ? path_verdict->verdict : VERDICT_UNKNOWN;
    missing.is_last_resort =
        path_is_unfinished(&missing.path) || (candidate->is_doubtful && missing.verdict != VERDICT_FEASIBLE);
    missing.worth *= missing.verdict == VERDICT_FEASIBLE ? feasible_bonus : candidate->is_doubtful ? doubt_discount : 1;
    return missing;
}

static void choose(MissingPath missing, bool *planned, GArray *chosen)
{
    for (guint i = 0; i < missing.path.edges->len; i++)
        planned[g_array_index(missing.path.edges, EdgeId, i)] = true;
    g_array_append_val(chosen, missing);
}

static int worthiest_first(const void *left, const void *right, void *unused G_GNUC_UNUSED)
{
    const Candidate *first = left, *second = right;
    return first->worth != second->worth ? COMPARE(second->worth, first->worth) : COMPARE(first->id, second->id);
}

/* A path's worth only falls as others are chosen, so the best is the first whose worth holds when reckoned again. */
GArray *missing_paths(const FunctionFacts *facts, guint most)
{
    GArray *chosen = missing_paths_new();
    if (!most)
        return chosen;
    g_autofree bool *planned = g_new0(bool, facts->profiled->function->graph->edge_count);
    g_autoptr(GArray) candidates = candidates_of(facts);
    g_autoptr(GSequence) queue = g_sequence_new(NULL);
    for (guint i = 0; i < candidates->len; i++)
        g_sequence_insert_sorted(queue, &g_array_index(candidates, Candidate, i), worthiest_first, NULL);
    while (chosen->len < most && !g_sequence_is_empty(queue)) {
        GSequenceIter *top = g_sequence_get_begin_iter(queue);
        Candidate *candidate = g_sequence_get(top);
        MissingPath missing = appraise(facts, candidate, planned);
        if (missing.worth < candidate->worth) {
            candidate->worth = missing.worth;
            g_sequence_sort_changed(top, worthiest_first, NULL);
            path_clear(&missing.path);
        } else {
            g_sequence_remove(top);
            if (candidate->neighbour)
                find_nearest(facts->profiled, &missing);
            choose(missing, planned, chosen);
        }
    }
    return chosen;
}

static bool take_wanted(const Path *path, bool *wanted)
{
    bool takes_some = false;
    for (guint i = 0; i < path->edges->len; i++) {
        takes_some |= wanted[g_array_index(path->edges, EdgeId, i)];
        wanted[g_array_index(path->edges, EdgeId, i)] = false;
    }
    return takes_some;
}

/* What a path loses by being made consistent is left for the next round. The last takes its paths as they come. */
static GArray *consistent_completion(const FunctionFacts *facts, bool *wanted)
{
    const Function *function = facts->profiled->function;
    GArray *all = g_array_new(false, false, sizeof(PathId));
    for (guint rounds_left = function->constraint_count ? COMPLETION_ROUNDS : 1; rounds_left--;) {
        g_autoptr(GArray) ids = completion_of(function->numbering, wanted, facts->edge_counts->edges);
        for (guint i = 0; i < ids->len; i++) {
            PathId id = g_array_index(ids, PathId, i);
            id = rounds_left ? consistent_path_near(facts, id) : id;
            g_auto(Path) path;
            path_init(&path, function, id, NO_NODE);
            if (take_wanted(&path, wanted))
                g_array_append_val(all, id);
        }
    }
    return all;
}

GArray *completing_paths(const FunctionFacts *facts, guint explained)
{
    const Graph *graph = facts->profiled->function->graph;
    GArray *chosen = missing_paths_new();
    g_autofree bool *planned = g_new0(bool, graph->edge_count), *wanted = g_new0(bool, graph->edge_count);
    for (EdgeId edge = 0; edge < graph->edge_count; edge++)
        wanted[edge] = is_new_branch(facts, edge);
    g_autoptr(GArray) ids = consistent_completion(facts, wanted);
    for (guint i = 0; i < ids->len; i++) {
        const Candidate candidate = {.id = g_array_index(ids, PathId, i)};
        MissingPath missing = {0};
        if (chosen->len < explained)
            missing = appraise(facts, &candidate, planned);
        else
            path_init(&missing.path, facts->profiled->function, candidate.id, NO_NODE);
        choose(missing, planned, chosen);
    }
    return chosen;
}

GArray *missing_path_differences(const MissingPath *missing)
{
    if (!missing->nearest)
        return path_choices(&missing->path);
    g_auto(Path) own = {.function = missing->path.function, .edges = g_array_new(false, false, sizeof(EdgeId))};
    distance_of(&missing->path, missing->nearest, own.edges);
    return path_choices(&own);
}

const Step *missing_path_parting(const MissingPath *missing)
{
    const Function *function = missing->path.function;
    g_autoptr(GArray) own = g_array_new(false, false, sizeof(EdgeId));
    distance_of(&missing->path, missing->nearest, own);
    return &function->steps[own->len ? function->graph->edges[g_array_index(own, EdgeId, 0)].from : 0];
}
