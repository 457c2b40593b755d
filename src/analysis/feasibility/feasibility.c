#include "analysis/feasibility/feasibility.h"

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

Feasibility feasibility_of(const Subject *subject)
{
    const PathId last = subject->function->numbering->last_id;
    Feasibility feasibility = {.subject = subject, .rulings = g_array_new(false, false, sizeof(Ruling))};
    g_autoptr(GPtrArray) findings = verdicts_list(subject->verdicts);
    for (guint i = 0; i < findings->len; i++) {
        const Finding *finding = findings->pdata[i];
        if (finding->path <= last)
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

GArray *dead_outcomes(const Feasibility *feasibility)
{
    const Subject *subject = feasibility->subject;
    const Function *function = subject->function;
    const Graph *graph = function->graph;
    GArray *dead = g_array_new(false, false, sizeof(DeadOutcome));
    if (!feasibility->is_complete || !feasibility->counts[VERDICT_INFEASIBLE])
        return dead;
    g_autofree bool *possible = g_new0(bool, graph->edge_count);
    g_autoptr(GArray) edges = g_array_new(false, false, sizeof(EdgeId));
    for (PathId id = 0; id < feasibility->rulings->len; id++) {
        if (feasibility_rules_out(feasibility, id))
            continue;
        numbering_decode(function->numbering, id, g_array_set_size(edges, 0));
        mark_edges(possible, edges);
    }
    for (guint i = 0; i < subject->paths->len; i++)
        mark_edges(possible, g_array_index(subject->paths, CountedPath, i).path.edges);
    for (NodeId node = 0; node < graph->node_count; node++) {
        const Decision *decision =
            function->steps[node].kind == STEP_DECISION ? &function->decisions[function->steps[node].decision] : NULL;
        const bool *own = possible + graph->first_edge[node];
        if (!decision || decision->in_macro || !memchr(own, true, decision->outcome_count))
            continue;
        for (uint32_t i = 0; i < decision->outcome_count; i++)
            if (!own[i] && !g_str_equal(decision->outcomes[i].value, "default"))
                g_array_append_vals(dead, &(DeadOutcome){decision, &decision->outcomes[i]}, 1);
    }
    return dead;
}

typedef struct {
    NodeId node;
    PathId id;
    bool has_passed;
} Prefix;

GArray *paths_through_line(const Function *function, Position at, guint most, bool *is_all)
{
    const Graph *graph = function->graph;
    g_autofree bool *is_there = g_new0(bool, graph->node_count), *leads_there = g_new0(bool, graph->node_count);
    g_autoptr(GArray) waiting = g_array_new(false, false, sizeof(Prefix));
    for (NodeId node = graph->node_count; node--;) {
        const Step *step = &function->steps[node];
        leads_there[node] = is_there[node] =
            step_is_code(step->kind) && step->at.file == at.file && step->at.line == at.line;
        for (EdgeId edge = graph->first_edge[node]; edge < graph->first_edge[node + 1]; edge++)
            leads_there[node] |= leads_there[graph->edges[edge].to];
        if (!graph->in_degree[node])
            g_array_append_vals(waiting, &(Prefix){node, function->numbering->source_value[node], false}, 1);
    }
    GArray *ids = g_array_new(false, false, sizeof(PathId));
    while (waiting->len && ids->len < most) {
        const Prefix prefix = g_array_index(waiting, Prefix, waiting->len - 1);
        g_array_set_size(waiting, waiting->len - 1);
        if (!prefix.has_passed && !leads_there[prefix.node])
            continue;
        if (!graph_out_degree(graph, prefix.node))
            g_array_append_val(ids, prefix.id);
        for (EdgeId edge = graph->first_edge[prefix.node + 1]; edge-- > graph->first_edge[prefix.node];) {
            const Prefix longer = {graph->edges[edge].to, prefix.id + function->numbering->edge_value[edge],
                                   prefix.has_passed || is_there[prefix.node]};
            g_array_append_val(waiting, longer);
        }
    }
    *is_all = !waiting->len;
    return ids;
}
