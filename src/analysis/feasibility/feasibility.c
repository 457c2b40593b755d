#include "analysis/feasibility/feasibility.h"

#include <xxhash.h>

_Static_assert(offsetof(Ruling, path) == 0, "a Ruling is ordered as an id is");

static Ruling *find(const Feasibility *feasibility, PathId path)
{
    guint index = 0;
    return g_array_binary_search(feasibility->rulings, &path, compare_ids, &index)
               ? &g_array_index(feasibility->rulings, Ruling, index)
               : NULL;
}

static void add_paths_that_ran(Feasibility *feasibility)
{
    const GArray *paths = feasibility->subject->paths;
    g_autoptr(GArray) more = g_array_new(false, false, sizeof(Ruling));
    for (guint i = 0; i < paths->len; i++) {
        const CountedPath *counted = &g_array_index(paths, CountedPath, i);
        if (counted->path.site != NO_NODE)
            continue;
        Ruling *known = find(feasibility, counted->path.number);
        const Ruling ruling = {counted->path.number, counted->count, VERDICT_FEASIBLE,
                               known && known->verdict == VERDICT_FEASIBLE ? known->finding : NULL};
        feasibility->refuted += known && known->verdict == VERDICT_INFEASIBLE;
        feasibility->ran++;
        if (known)
            *known = ruling;
        else
            g_array_append_val(more, ruling);
    }
    g_array_sort(g_array_append_vals(feasibility->rulings, more->data, more->len), compare_ids);
}

static const Finding *unproved(void)
{
    static const Finding *finding;
    if (!finding)
        finding =
            finding_new(0, VERDICT_UNKNOWN, "it is impossible in one file, but others give its function other callees");
    return finding;
}

Feasibility feasibility_of(const Subject *subject)
{
    const PathId last = subject->function->numbering->last_id;
    Feasibility feasibility = {.subject = subject, .rulings = g_array_new(false, false, sizeof(Ruling))};
    g_autoptr(GPtrArray) findings = verdicts_list(subject->verdicts);
    for (guint i = 0; i < findings->len; i++) {
        const Finding *finding = findings->pdata[i];
        if (finding->verdict == VERDICT_INFEASIBLE && subject->copies_differ)
            g_array_append_vals(feasibility.rulings, &(Ruling){finding->path, 0, VERDICT_UNKNOWN, unproved()},
                                finding->path <= last);
        else if (finding->path <= last)
            g_array_append_vals(feasibility.rulings, &(Ruling){finding->path, 0, finding->verdict, finding}, 1);
    }
    add_paths_that_ran(&feasibility);
    for (guint i = 0; i < feasibility.rulings->len; i++)
        feasibility.counts[g_array_index(feasibility.rulings, Ruling, i).verdict]++;
    feasibility.is_complete = feasibility.rulings->len > last;
    return feasibility;
}

void feasibility_clear(Feasibility *feasibility)
{
    g_array_unref(feasibility->rulings);
}

const Ruling *feasibility_find(const Feasibility *feasibility, PathId path)
{
    return find(feasibility, path);
}

bool feasibility_rules_out(const Feasibility *feasibility, PathId path)
{
    const Ruling *ruling = find(feasibility, path);
    return ruling && ruling->verdict == VERDICT_INFEASIBLE;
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
    const Numbering *numbering = feasibility->subject->function->numbering;
    *end = numbering->last_id + 1;
    for (guint i = numbering->sources->len; i--;)
        if (numbering->source_value[g_array_index(numbering->sources, NodeId, i)] > first)
            *end = numbering->source_value[g_array_index(numbering->sources, NodeId, i)];
    g_autoptr(GHashTable) conflicts = g_hash_table_new(hash_conflict, conflicts_equal);
    for (PathId id = first; id < *end; id++)
        if (feasibility_rules_out(feasibility, id))
            g_hash_table_add(conflicts, find(feasibility, id)->finding->conflict);
    return g_hash_table_get_keys(conflicts);
}

/* An impossible path may still get some way, as when it calls a function that exits. It stops at its first conflict. */
static void mark_possible_edges(const Feasibility *feasibility, bool *possible)
{
    g_autoptr(GArray) edges = g_array_new(false, false, sizeof(EdgeId));
    for (PathId id = 0, end = 0; id < feasibility->rulings->len;) {
        g_autoptr(GList) conflicts = conflicts_from(feasibility, id, &end);
        for (; id < end; id++) {
            numbering_decode(feasibility->subject->function->numbering, id, g_array_set_size(edges, 0));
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
    const Subject *subject = feasibility->subject;
    const Function *function = subject->function;
    const Graph *graph = function->graph;
    GArray *dead = g_array_new(false, false, sizeof(DeadOutcome));
    if (!feasibility->is_complete || !feasibility->counts[VERDICT_INFEASIBLE])
        return dead;
    g_autofree bool *possible = g_new0(bool, graph->edge_count);
    mark_possible_edges(feasibility, possible);
    for (guint i = 0; i < subject->paths->len; i++)
        mark_edges(possible, g_array_index(subject->paths, CountedPath, i).path.edges);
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
