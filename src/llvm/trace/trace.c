#include "llvm/trace/trace.h"

#include "graph/placement.h"
#include "llvm/options.h"
#include "llvm/trace/linking.h"
#include "llvm/trace/logs.h"

/* What a probe costs for being there, on the scale of how often it runs. */
#define COST_OF_SIZE 0.25

/* A probe on a back edge, a cut or a return tells no more than one on a choice before it, and may stop a tail call. */
static void price_candidates(const Route *route, const Body *body, double *costs)
{
    for (guint i = 0; i < body->candidates->len; i++) {
        LLVMValueRef candidate = body->candidates->pdata[i];
        LLVMBool is_inexact = false;
        const double cost = COST_OF_SIZE + LLVMConstRealGetDouble(LLVMGetOperand(candidate, 2), &is_inexact);
        const EdgeId edge = candidate_edge(route, body, candidate);
        const StepKind kind = route_step(route, route->grammar->graph->edges[edge].from)->kind;
        if (kind == STEP_ENTRY)
            costs[edge] += cost;
        else
            costs[edge] = kind == STEP_LOOP_END ? 4 * cost : step_is_end(kind) ? NO_PLACE : cost;
    }
}

static void price_entries(const Route *route, const Body *body, double *costs)
{
    for (guint i = 0; i < body->sites->len; i++) {
        const Site *site = &g_array_index(body->sites, Site, i);
        if (site->kind == CALL_KNOWN)
            costs[route->grammar->graph->first_edge[route->grammar->entries[site->target]]] += site->tag.weight;
    }
}

static void place_tokens(const Route *route, const GArray *bodies)
{
    Grammar *grammar = route->grammar;
    g_autofree double *costs = g_new0(double, grammar->graph->edge_count);
    for (guint i = 0; i < bodies->len; i++) {
        price_candidates(route, &g_array_index(bodies, Body, i), costs);
        price_entries(route, &g_array_index(bodies, Body, i), costs);
    }
    placement_complete(grammar, costs, TOKEN_LAST_PROBE);
    for (EdgeId edge = 0; edge < grammar->graph->edge_count; edge++)
        g_array_append_val(route->unit->trace->tokens, grammar->labels[edge].token);
}

void trace_instrument(const Ir *ir, Unit *unit, GHashTable *functions)
{
    unit->trace = trace_plan_new(options_settings()->logging);
    g_autoptr(GArray) bodies = bodies_read(ir->module, unit, functions);
    g_autoptr(Route) draft = route_new(unit);
    if (draft && unit->trace->logging == LOG_EDGES)
        place_tokens(draft, bodies);

    /* Probes follow the plan as a reader will have it. */
    g_autoptr(Route) route = route_verified(unit);
    if (!route)
        g_error("footpath: the verifier has refused a trace's probes; this is a fault in footpath");
    for (guint i = 0; i < bodies->len; i++) {
        const Body *body = &g_array_index(bodies, Body, i);
        (unit->trace->logging == LOG_EDGES ? log_edges : log_paths)(ir, route, body);
        guard_calls(ir, body);
        log_cleanups(ir, body, unit->trace);
        unit->trace->entered_count += body->is_entered || !body->is_called_directly;
        for (guint j = 0; j < body->candidates->len; j++)
            LLVMInstructionEraseFromParent(body->candidates->pdata[j]);
    }
    separate_entries(ir, bodies);
}
