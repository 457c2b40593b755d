#include "llvm/trace/trace.h"

#include "graph/placement.h"
#include "mapping/options.h"
#include "llvm/trace/entries.h"
#include "llvm/trace/guards.h"
#include "llvm/trace/logs.h"

#include <math.h>

/* What a probe costs for being there, on the scale of how often it runs. */
#define COST_OF_SIZE 0.35

/* A function of fewer steps is likely to be inlined, in hot loops. */
enum { SMALLEST_CALLED = 6 };

/* A probe on a back edge, a cut or a return tells no more than one on a choice before it, and may stop a tail call. */
static void price_candidates(const Route *route, const TracedBody *body, double *costs)
{
    for (guint i = 0; i < body->candidates->len; i++) {
        LLVMValueRef candidate = body->candidates->pdata[i];
        LLVMBool is_inexact = false;
        const double cost = COST_OF_SIZE + LLVMConstRealGetDouble(LLVMGetOperand(candidate, 2), &is_inexact);
        const EdgeId edge = candidate_edge(route, body, candidate);
        const StepKind kind = route_step(route, route->grammar->graph->edges[edge].from)->kind;
        costs[edge] = kind == STEP_LOOP_END ? 4 * cost : step_is_end(kind) ? NO_PLACE : cost;
    }
}

static double *entry_cost(const Route *route, uint32_t function, double *costs)
{
    return &costs[route->grammar->graph->first_edge[route->grammar->entries[function]]];
}

/*
 * With no guide, an entry is taken to run as often as all the calls to it. That overrates a function that is really
 * called: its probe takes the place of a mark, and spares callers theirs. On real programs, a square root gives far
 * fewer probes that run no more often.
 */
static void guess_entry_costs(const Route *route, const GArray *bodies, double *costs)
{
    for (guint i = 0; i < bodies->len; i++) {
        const GArray *sites = g_array_index(bodies, TracedBody, i).sites;
        for (guint j = 0; j < sites->len; j++) {
            const Site *site = &g_array_index(sites, Site, j);
            if (site->kind == CALL_KNOWN && !tag_of(callee_of(site->call), GUIDED_TAG))
                *entry_cost(route, site->target, costs) += site->tag.weight;
        }
    }
    for (guint i = 0; i < bodies->len; i++) {
        const TracedBody *body = &g_array_index(bodies, TracedBody, i);
        if (body->function->graph->node_count >= SMALLEST_CALLED && !tag_of(body->self, GUIDED_TAG))
            *entry_cost(route, i, costs) = sqrt(*entry_cost(route, i, costs)) / 10;
    }
}

static void place_tokens(const Route *route, const GArray *bodies)
{
    Grammar *grammar = route->grammar;
    g_autofree double *costs = g_new0(double, grammar->graph->edge_count);
    for (guint i = 0; i < bodies->len; i++)
        price_candidates(route, &g_array_index(bodies, TracedBody, i), costs);
    guess_entry_costs(route, bodies, costs);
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
        const TracedBody *body = &g_array_index(bodies, TracedBody, i);
        (unit->trace->logging == LOG_EDGES ? log_edges : log_paths)(ir, route, body);
        guard_calls(ir, body, bodies);
        log_cleanups(ir, body, unit->trace);
        unit->trace->entered_count += body->is_entered || !body->is_called_directly;
        for (guint j = 0; j < body->candidates->len; j++)
            LLVMInstructionEraseFromParent(body->candidates->pdata[j]);
    }
    separate_entries(ir, bodies);
}
