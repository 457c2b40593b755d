#include "analysis/feasibility/feasibility.h"

#include <xxhash.h>

_Static_assert(offsetof(PathVerdict, path) == 0, "a PathVerdict is ordered as an id is");

static PathVerdict *find(const Feasibility *feasibility, PathId path)
{
    guint index = 0;
    return g_array_binary_search(feasibility->path_verdicts, &path, compare_ids, &index)
               ? &g_array_index(feasibility->path_verdicts, PathVerdict, index)
               : NULL;
}

static void add_paths_that_ran(Feasibility *feasibility)
{
    const GArray *paths = feasibility->profiled->paths;
    g_autoptr(GArray) more = g_array_new(false, false, sizeof(PathVerdict));
    for (guint i = 0; i < paths->len; i++) {
        const CountedPath *counted = &g_array_index(paths, CountedPath, i);
        if (counted->path.site != NO_NODE)
            continue;
        PathVerdict *known = find(feasibility, counted->path.number);
        const PathVerdict path_verdict = {counted->path.number, counted->count, VERDICT_FEASIBLE,
                                          known && known->verdict == VERDICT_FEASIBLE ? known->solved : NULL};
        feasibility->refuted += known && known->verdict == VERDICT_INFEASIBLE;
        feasibility->ran++;
        if (known)
            *known = path_verdict;
        else
            g_array_append_val(more, path_verdict);
    }
    g_array_sort(g_array_append_vals(feasibility->path_verdicts, more->data, more->len), compare_ids);
}

static const SolverResult *unproved(void)
{
    static const SolverResult *solved;
    if (!solved)
        solved = solver_result_new(0, VERDICT_UNKNOWN,
                                   "it is impossible in one file, but others give its function other callees");
    return solved;
}

Feasibility feasibility_of(const FunctionProfile *profiled)
{
    const PathId last = profiled->function->numbering->last_id;
    Feasibility feasibility = {.profiled = profiled, .path_verdicts = g_array_new(false, false, sizeof(PathVerdict))};
    g_autoptr(GPtrArray) results = verdicts_list(profiled->verdicts);
    for (guint i = 0; i < results->len; i++) {
        const SolverResult *solved = results->pdata[i];
        if (solved->verdict == VERDICT_INFEASIBLE && profiled->copies_differ)
            g_array_append_vals(feasibility.path_verdicts, &(PathVerdict){solved->path, 0, VERDICT_UNKNOWN, unproved()},
                                solved->path <= last);
        else if (solved->path <= last)
            g_array_append_vals(feasibility.path_verdicts, &(PathVerdict){solved->path, 0, solved->verdict, solved}, 1);
    }
    add_paths_that_ran(&feasibility);
    for (guint i = 0; i < feasibility.path_verdicts->len; i++)
        feasibility.counts[g_array_index(feasibility.path_verdicts, PathVerdict, i).verdict]++;
    feasibility.is_complete = feasibility.path_verdicts->len > last;
    return feasibility;
}

void feasibility_clear(Feasibility *feasibility)
{
    g_array_unref(feasibility->path_verdicts);
}

const PathVerdict *feasibility_find(const Feasibility *feasibility, PathId path)
{
    return find(feasibility, path);
}

bool feasibility_rules_out(const Feasibility *feasibility, PathId path)
{
    const PathVerdict *path_verdict = find(feasibility, path);
    return path_verdict && path_verdict->verdict == VERDICT_INFEASIBLE;
}

static void mark_edges(bool *possible, const GArray *edges)
{
    for (guint i = 0; i < edges->len; i++)
        possible[g_array_index(edges, EdgeId, i)] = true;
}

static guint hash_conflict(const void *conflict)
{
    const GArray *edges = conflict;
    return (guint)XXH3_64bits(edges->data, edges->len * sizeof(EdgeId));
}

/* Returns the distinct conflicts of the paths that start where `first` does, and moves `end` past those paths. */
static GList *conflicts_from(const Feasibility *feasibility, PathId first, PathId *end)
{
    const Numbering *numbering = feasibility->profiled->function->numbering;
    *end = numbering->last_id + 1;
    for (guint i = numbering->sources->len; i--;)
        if (numbering->source_value[g_array_index(numbering->sources, NodeId, i)] > first)
            *end = numbering->source_value[g_array_index(numbering->sources, NodeId, i)];
    g_autoptr(GHashTable) conflicts = g_hash_table_new(hash_conflict, conflicts_equal);
    for (PathId id = first; id < *end; id++)
        if (feasibility_rules_out(feasibility, id))
            g_hash_table_add(conflicts, find(feasibility, id)->solved->conflict);
    return g_hash_table_get_keys(conflicts);
}

/* An impossible path may still get some way, as when it calls a function that exits. It stops at its first conflict. */
static void mark_possible_edges(const Feasibility *feasibility, bool *possible)
{
    g_autoptr(GArray) edges = g_array_new(false, false, sizeof(EdgeId));
    for (PathId id = 0, end = 0; id < feasibility->path_verdicts->len;) {
        g_autoptr(GList) conflicts = conflicts_from(feasibility, id, &end);
        for (; id < end; id++) {
            numbering_decode(feasibility->profiled->function->numbering, id, g_array_set_size(edges, 0));
            EdgeId stop = UINT32_MAX;
            for (const GList *link = feasibility_rules_out(feasibility, id) ? conflicts : NULL; link; link = link->next)
                if (conflict_end(link->data) < stop && edges_contain(edges, link->data))
                    stop = conflict_end(link->data);
            for (guint i = 0; i < edges->len && g_array_index(edges, EdgeId, i) < stop; i++)
                possible[g_array_index(edges, EdgeId, i)] = true;
        }
    }
}

/* A member's initialiser is compiled into each function that uses it, and may go the other way in another. */
static bool is_written_in(const Function *function, Position at)
{
    return !function->is_implicit &&
           (at.file != function->at.file ? !g_str_has_prefix(function->symbol, "_Z")
                                         : function->at.line <= at.line && at.line <= function->end_line);
}

GArray *dead_outcomes(const Feasibility *feasibility)
{
    const FunctionProfile *profiled = feasibility->profiled;
    const Function *function = profiled->function;
    const Graph *graph = function->graph;
    GArray *dead = g_array_new(false, false, sizeof(DeadOutcome));
    if (!feasibility->is_complete || !feasibility->counts[VERDICT_INFEASIBLE])
        return dead;
    g_autofree bool *possible = g_new0(bool, graph->edge_count);
    mark_possible_edges(feasibility, possible);
    for (guint i = 0; i < profiled->paths->len; i++)
        mark_edges(possible, g_array_index(profiled->paths, CountedPath, i).path.edges);
    for (NodeId node = 0; node < graph->node_count; node++) {
        const Decision *decision =
            function->steps[node].kind == STEP_DECISION ? &function->decisions[function->steps[node].decision] : NULL;
        const bool *own = possible + graph->first_edge[node];
        if (!decision || decision->in_macro || !is_written_in(function, decision->at) ||
            !memchr(own, true, decision->outcome_count))
            continue;
        for (uint32_t i = 0; i < decision->outcome_count; i++)
            if (!own[i] && !g_str_equal(decision->outcomes[i].value, "default"))
                g_array_append_vals(dead, &(DeadOutcome){decision, &decision->outcomes[i]}, 1);
    }
    return dead;
}

Feasibility feasibility_sum(const GArray *all, guint *partial)
{
    Feasibility sum = {0};
    for (guint i = 0; i < all->len; i++) {
        const Feasibility *one = &g_array_index(all, Feasibility, i);
        for (Verdict verdict = 0; verdict < VERDICT_COUNT; verdict++)
            sum.counts[verdict] += one->counts[verdict];
        sum.ran += one->ran;
        *partial += !one->is_complete;
    }
    return sum;
}
