#include "analysis/trace/summary.h"

#include "model/trace/route.h"

static void *begin(void *context, const TracedThread *thread G_GNUC_UNUSED, void *inherited G_GNUC_UNUSED)
{
    ((TraceTotals *)context)->threads++;
    return context;
}

static bool take(void *state, const Event *const *events, size_t count)
{
    TraceTotals *totals = state;
    for (size_t i = 0; i < count; i++)
        totals->events[events[i]->kind]++;
    return true;
}

static void end(void *state G_GNUC_UNUSED, TraceEnd how G_GNUC_UNUSED) {}

TraceSink totals_sink(TraceTotals *totals)
{
    const unsigned wanted = EVENT_BIT(EVENT_CALL) | EVENT_BIT(EVENT_RETURN) | EVENT_BIT(EVENT_UNWIND) |
                            EVENT_BIT(EVENT_DECISION) | EVENT_BIT(EVENT_LIBRARY_CALL);
    return (TraceSink){wanted, totals, begin, take, NULL, end};
}

static bool joins_blocks(const Route *route, EdgeId id)
{
    const Graph *graph = route->grammar->graph;
    const Edge edge = graph->edges[id];
    const StepKind kind = route_step(route, edge.from)->kind;
    return kind == STEP_ENTRY || kind == STEP_CALL || step_is_end(kind) ||
           (graph->in_degree[edge.to] > 1 && !step_is_start(kind));
}

void count_probes(ProbeCounts *probes, const Unit *unit)
{
    g_autoptr(Route) route = unit->trace && unit->trace->logging == LOG_EDGES ? route_verified(unit) : NULL;
    if (!route)
        return;
    const Graph *graph = route->grammar->graph;
    for (EdgeId edge = 0; edge < graph->edge_count; edge++) {
        const bool is_branch = graph_out_degree(graph, graph->edges[edge].from) > 1;
        const bool is_probed = route->grammar->labels[edge].token;
        probes->branch_edges += is_branch;
        probes->probed_branch_edges += is_branch && is_probed;
        probes->edges += is_branch || joins_blocks(route, edge);
        probes->probed_edges += is_probed;
    }
    probes->probed_edges += 2 * (uint64_t)unit->trace->entered_count;
}
