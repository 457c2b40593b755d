#include "model/trace/route.h"

#include "abi/tokens.h"
#include "graph/placement.h"

_Static_assert(TOKEN_LAST_PROBE > MOST_WAYS && TOKEN_FRAMES < ANY_TOKEN, "as placement_complete needs");

static const Function *function_at(const Unit *unit, uint32_t index)
{
    return unit->functions->pdata[index];
}

NodeId route_local(const Route *route, NodeId node)
{
    return node - route->grammar->entries[route->grammar->owners[node]];
}

const Function *route_function(const Route *route, NodeId node)
{
    return function_at(route->unit, route->grammar->owners[node]);
}

const Step *route_step(const Route *route, NodeId node)
{
    const Function *function = route_function(route, node);
    const NodeId local = route_local(route, node);
    return local < function->graph->node_count ? &function->steps[local] : NULL;
}

const TracedCall *route_call(const Route *route, NodeId node)
{
    const uint32_t first = route->first_call[node];
    return first < route->first_call[node + 1] ? &g_array_index(route->unit->trace->calls, TracedCall, first) : NULL;
}

static void add_edges(GArray *edges, const Function *function, NodeId entry)
{
    const Graph *graph = function->graph;
    for (NodeId node = 0; node < graph->node_count; node++) {
        const Step *step = &function->steps[node];
        for (EdgeId edge = graph->first_edge[node]; edge < graph->first_edge[node + 1]; edge++)
            g_array_append_vals(edges, &(Edge){entry + node, entry + graph->edges[edge].to}, 1);
        if (step_is_end(step->kind) && step->kind != STEP_DEAD_END) {
            const NodeId next = step->kind == STEP_RETURN ? graph->node_count : step->next;
            g_array_append_vals(edges, &(Edge){entry + node, entry + next}, 1);
        }
    }
}

static bool call_fits(const Unit *unit, const TracedCall *call)
{
    if (call->function >= unit->functions->len || (call->kind == CALL_KNOWN && call->target >= unit->functions->len))
        return false;
    const Function *function = function_at(unit, call->function);
    if (call->node >= function->graph->node_count)
        return false;
    const StepKind kind = function->steps[call->node].kind;
    return kind == STEP_CUT_END ? call->kind == CALL_OUT
                                : kind == STEP_CALL && graph_out_degree(function->graph, call->node) == 1;
}

static bool plan_fits(const Unit *unit)
{
    const GArray *calls = unit->trace->calls;
    uint64_t last = 0;
    for (guint i = 0; i < calls->len; i++) {
        const TracedCall *call = &g_array_index(calls, TracedCall, i);
        const uint64_t place = (uint64_t)call->function << 32 | call->node;
        if (!call_fits(unit, call) || place < last)
            return false;
        last = place;
    }
    for (guint i = 0; i < unit->functions->len; i++)
        if (graph_out_degree(function_at(unit, i)->graph, 0) != 1)
            return false;
    return true;
}

static Grammar *bare_grammar(const Unit *unit)
{
    g_autofree NodeId *entries = g_new0(NodeId, unit->functions->len + 1);
    g_autoptr(GArray) edges = g_array_new(false, false, sizeof(Edge));
    for (guint i = 0; i < unit->functions->len; i++) {
        add_edges(edges, function_at(unit, i), entries[i]);
        entries[i + 1] = entries[i] + function_at(unit, i)->graph->node_count + 1;
    }
    Graph *graph = graph_new(entries[unit->functions->len], (const Edge *)edges->data, edges->len);
    Label *labels = g_new(Label, edges->len);
    for (EdgeId edge = 0; edge < edges->len; edge++)
        labels[edge] = (Label){.callee = NO_PROCEDURE};
    for (guint i = 0; i < unit->trace->calls->len; i++) {
        const TracedCall *call = &g_array_index(unit->trace->calls, TracedCall, i);
        labels[graph->first_edge[entries[call->function] + call->node]] = (Label){
            .token = call->kind == CALL_MAYBE ? TOKEN_MAYBE_CALL : NO_TOKEN,
            .is_optional = call->kind == CALL_MAYBE,
            .callee = call->kind == CALL_KNOWN ? call->target : NO_PROCEDURE,
        };
    }
    return grammar_new(graph, labels, entries, unit->functions->len);
}

static uint32_t *index_calls(const Unit *unit, const Grammar *grammar)
{
    uint32_t *first_call = g_new0(uint32_t, grammar->graph->node_count + 1);
    for (guint i = 0; i < unit->trace->calls->len; i++) {
        const TracedCall *call = &g_array_index(unit->trace->calls, TracedCall, i);
        first_call[grammar->entries[call->function] + call->node + 1]++;
    }
    for (NodeId node = 0; node < grammar->graph->node_count; node++)
        first_call[node + 1] += first_call[node];
    return first_call;
}

/* Flags the nodes that share their code with another. */
static bool *find_shared_nodes(const Route *route)
{
    bool *is_shared = g_new0(bool, route->grammar->graph->node_count);
    for (NodeId node = 0; node < route->grammar->graph->node_count; node++) {
        const Step *step = route_step(route, node);
        const NodeId local = route_local(route, node);
        if (step && step->site != local)
            is_shared[node] = is_shared[node - local + step->site] = true;
    }
    return is_shared;
}

/* A TOKEN_MAYBE_CALL says where in its function it is. To tell in which call and which turn, those all get tokens. */
static void require_tokens(Route *route, const bool *is_shared)
{
    Grammar *grammar = route->grammar;
    g_autofree bool *may_call = g_new0(bool, grammar->procedure_count);
    for (EdgeId edge = 0; edge < grammar->graph->edge_count; edge++)
        may_call[grammar->owners[grammar->graph->edges[edge].from]] |= grammar->labels[edge].is_optional;
    for (EdgeId edge = 0; edge < grammar->graph->edge_count; edge++) {
        const NodeId node = grammar->graph->edges[edge].from;
        const TracedCall *call = route_call(route, node);
        const StepKind kind = route_step(route, node)->kind;
        Label *label = &grammar->labels[edge];
        label->names_itself = graph_out_degree(grammar->graph, node) > MOST_WAYS;
        if (label->names_itself)
            label->token = TOKEN_CASE;
        else if (call && call->kind == CALL_OUT)
            label->token = is_shared[node] ? TOKEN_SHARED_CALL : ANY_TOKEN;
        else if (may_call[grammar->owners[node]] && (kind == STEP_ENTRY || step_is_end(kind)))
            label->token = ANY_TOKEN;
    }
}

static bool leads_straight_to_return(const Route *route, NodeId start)
{
    const Graph *graph = route->grammar->graph;
    NodeId node = graph->edges[graph->first_edge[start]].to;
    while (graph_out_degree(graph, node) == 1 && !route->grammar->labels[graph->first_edge[node]].token)
        node = graph->edges[graph->first_edge[node]].to;
    return route_step(route, node)->kind == STEP_RETURN;
}

static void number_paths(Route *route, const bool *is_shared)
{
    const Graph *graph = route->grammar->graph;
    g_autofree PathId *ways = g_new0(PathId, graph->node_count);
    route->values = g_new(PathId, graph->edge_count);
    route->is_unlogged = g_new0(bool, graph->node_count);
    for (NodeId node = graph->node_count; node--;) {
        const TracedCall *call = route_call(route, node);
        const Step *step = route_step(route, node);
        const bool calls = call && (call->kind == CALL_KNOWN || call->kind == CALL_OUT);
        for (EdgeId edge = graph->first_edge[node]; edge < graph->first_edge[node + 1]; edge++) {
            const bool ends = calls || step_is_end(step->kind);
            route->values[edge] = ways[node];
            ways[node] += ends ? 1 : ways[graph->edges[edge].to];
            route->grammar->labels[edge].token = ends ? TOKEN_PATH : route->grammar->labels[edge].token;
        }
        ways[node] += !graph_out_degree(graph, node);
        if (step && (step->kind == STEP_ENTRY || (calls && step->kind == STEP_CALL && !is_shared[node])))
            route->is_unlogged[node] = leads_straight_to_return(route, node);
    }
}

Route *route_new(const Unit *unit)
{
    if (!plan_fits(unit))
        return NULL;
    Route *route = g_new(Route, 1);
    *route = (Route){.unit = unit, .grammar = bare_grammar(unit)};
    route->first_call = index_calls(unit, route->grammar);
    g_autofree bool *is_shared = find_shared_nodes(route);
    if (unit->trace->logging == LOG_PATHS)
        number_paths(route, is_shared);
    else
        require_tokens(route, is_shared);
    return route;
}

static bool take_tokens(Route *route)
{
    const GArray *tokens = route->unit->trace->tokens;
    if (tokens->len != route->grammar->graph->edge_count)
        return false;
    for (EdgeId edge = 0; edge < tokens->len; edge++) {
        const Token token = g_array_index(tokens, Token, edge);
        Label *label = &route->grammar->labels[edge];
        const bool is_chosen = token && token <= TOKEN_LAST_PROBE && label->callee == NO_PROCEDURE;
        if (token != label->token && !(is_chosen && (!label->token || label->token == ANY_TOKEN)))
            return false;
        label->token = token;
    }
    grammar_solve(route->grammar);
    return grammar_is_unambiguous(route->grammar);
}

Route *route_verified(const Unit *unit)
{
    g_autoptr(Route) route = unit->trace ? route_new(unit) : NULL;
    return route && (route->values || take_tokens(route)) ? g_steal_pointer(&route) : NULL;
}

void route_free(Route *route)
{
    grammar_free(route->grammar);
    g_free(route->first_call);
    g_free(route->values);
    g_free(route->is_unlogged);
    g_free(route);
}
