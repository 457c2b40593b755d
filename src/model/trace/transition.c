#include "model/trace/transition.h"

#include "abi/tokens.h"

/* Calls without tokens can nest and multiply, so a transition is broken off at a call after this many steps. */
enum { MOST_STEPS = 256 };

typedef struct {
    DecoderCache *cache;
    const LinkedUnit *linked_unit;
    const Route *route;
    CueKind kind;
    uint64_t number;
    uint64_t call;    /* Of CUE_MAYBE_CALL, whose `number` is then the path's id alone. */
    bool is_unlogged; /* A path that goes to its return whatever the cue. */
    unsigned steps;
    GArray *stack; /* Of DecoderFrame. The first one's sum is what has been added, until its path ends. */
    GPtrArray *events;
    Counts *paths;
    Transition result;
} RouteWalker;

typedef enum { GO_ON, BREAK_OFF, ARRIVED, MISFIT } WalkOutcome;

static DecoderFrame *top_of(const RouteWalker *walker)
{
    return &g_array_index(walker->stack, DecoderFrame, walker->stack->len - 1);
}

static void emit(const RouteWalker *walker, Event event)
{
    const Event *known = decoder_cache_event(walker->cache, event);
    if (known)
        g_ptr_array_add(walker->events, (void *)known);
}

static Event event_at(const RouteWalker *walker, EventKind kind, NodeId node)
{
    return (Event){
        .kind = kind, .function = route_function(walker->route, node), .node = route_local(walker->route, node)};
}

static void emit_library_call(const RouteWalker *walker, NodeId node, const TracedCall *call)
{
    Event event = event_at(walker, EVENT_LIBRARY_CALL, node);
    event.callee = call->name;
    if (call->kind == CALL_QUIET ? *call->name : linked_unit_lacks(walker->linked_unit, call->name))
        emit(walker, event);
}

static void end_path(RouteWalker *walker, const Function *function, const Step *end)
{
    DecoderFrame *top = top_of(walker);
    if (walker->stack->len == 1 && !walker->result.ends_path) {
        walker->result.ends_path = true;
        walker->result.added = top->sum;
    } else if (function_mode(function)->holds & HOLDS_ORDER) {
        g_array_append_vals(walker->paths,
                            &(Count){.function = function->key, .path = top->sum, .kind = COUNT_FINISHED, .count = 1},
                            1);
    }
    top->sum = end->kind == STEP_RETURN ? 0 : function->numbering->source_value[end->next];
}

static void cross(RouteWalker *walker, EdgeId edge)
{
    const Graph *graph = walker->route->grammar->graph;
    const NodeId node = graph->edges[edge].from;
    const Step *step = route_step(walker->route, node);
    Event event = event_at(walker, step->kind == STEP_LOOP_END ? EVENT_TURN : EVENT_STATEMENT, node);
    if (step_is_end(step->kind)) {
        end_path(walker, event.function, step);
    } else {
        const EdgeId own = event.function->graph->first_edge[event.node] + (edge - graph->first_edge[node]);
        top_of(walker)->sum += event.function->numbering->edge_value[own];
        event.kind = step_has_decision(step->kind) ? EVENT_DECISION : event.kind;
        event.edge = step_has_decision(step->kind) ? own : 0;
    }
    if (step_has_decision(step->kind) || step->kind == STEP_STATEMENT || step->kind == STEP_LOOP_END)
        emit(walker, event);
    top_of(walker)->state = state_at(top_of(walker)->state, graph->edges[edge].to);
}

static void push(RouteWalker *walker, DecoderState entry, NodeId site)
{
    Event event = site == NO_NODE ? (Event){.kind = EVENT_CALL} : event_at(walker, EVENT_CALL, site);
    event.caller = event.function;
    event.function = route_function(decoder_cache_linked_unit(walker->cache, entry)->route, state_node(entry));
    emit(walker, event);
    g_array_append_vals(walker->stack, &(DecoderFrame){entry, 0, 0}, 1);
}

static WalkOutcome pop(RouteWalker *walker, NodeId exit)
{
    emit(walker, (Event){.kind = EVENT_RETURN, .function = route_function(walker->route, exit)});
    walker->result.returns = walker->stack->len == 1;
    if (walker->result.returns)
        return BREAK_OFF;
    g_array_set_size(walker->stack, walker->stack->len - 1);
    return GO_ON;
}

static const TracedCall *maybe_call(const Route *route, NodeId node, uint64_t number)
{
    for (uint32_t i = route->first_call[node]; i < route->first_call[node + 1]; i++) {
        const TracedCall *call = &g_array_index(route->unit->trace->calls, TracedCall, i);
        if (call->kind == CALL_MAYBE && call->target == number)
            return call;
    }
    return NULL;
}

/* The edge out of `node` that the path `id` takes. Leaves the rest of the id. */
static EdgeId path_edge(const Route *route, NodeId node, PathId *id)
{
    const Graph *graph = route->grammar->graph;
    for (EdgeId edge = graph->first_edge[node + 1]; edge-- > graph->first_edge[node];) {
        if (route->values[edge] <= *id) {
            *id -= route->values[edge];
            return edge;
        }
    }
    return NO_EDGE;
}

static Token token_of(const RouteWalker *walker)
{
    return walker->kind == CUE_BYTE         ? (Token)walker->number
           : walker->kind == CUE_CASE       ? TOKEN_CASE
           : walker->kind == CUE_MAYBE_CALL ? TOKEN_MAYBE_CALL
                                            : TOKEN_PATH;
}

static EdgeId choose(RouteWalker *walker, NodeId node)
{
    const Grammar *grammar = walker->route->grammar;
    const EdgeId first = grammar->graph->first_edge[node];
    const uint32_t ways = graph_out_degree(grammar->graph, node);
    if (ways < 2)
        return ways ? first : NO_EDGE;
    if (walker->kind == CUE_STEP)
        return (EdgeId)walker->number;
    if (walker->route->values)
        return path_edge(walker->route, node, &walker->number);
    if (grammar->labels[first].names_itself)
        return walker->kind == CUE_CASE && walker->number < ways ? first + (EdgeId)walker->number : NO_EDGE;
    return grammar_choose(grammar, node, token_of(walker));
}

static WalkOutcome read_label(const RouteWalker *walker, const Label *label)
{
    if (!label->token || label->is_optional || walker->is_unlogged)
        return GO_ON;
    return label->token == token_of(walker) && (label->token != TOKEN_PATH || !walker->number) ? ARRIVED : MISFIT;
}

static WalkOutcome leave_call(RouteWalker *walker, NodeId node)
{
    const TracedCall *call =
        walker->kind == CUE_MAYBE_CALL && !walker->number ? maybe_call(walker->route, node, walker->call) : NULL;
    if (call)
        emit_library_call(walker, node, call);
    else
        cross(walker, walker->route->grammar->graph->first_edge[node]);
    return call ? ARRIVED : GO_ON;
}

static WalkOutcome take_step(RouteWalker *walker)
{
    const Grammar *grammar = walker->route->grammar;
    const DecoderState state = top_of(walker)->state;
    const NodeId node = state_node(state);
    if (!route_step(walker->route, node))
        return pop(walker, node);
    if (state & STATE_INSIDE)
        return leave_call(walker, node);
    const EdgeId edge = choose(walker, node);
    const WalkOutcome progress = edge == NO_EDGE ? MISFIT : read_label(walker, &grammar->labels[edge]);
    if (progress == MISFIT)
        return MISFIT;

    const TracedCall *call = route_call(walker->route, node);
    if (call && (call->kind == CALL_QUIET || call->kind == CALL_OUT))
        emit_library_call(walker, node, call);
    if (!call || call->kind == CALL_QUIET)
        cross(walker, edge);
    else
        top_of(walker)->state |= STATE_INSIDE;
    if (!call || call->kind != CALL_KNOWN)
        return progress;
    push(walker, state_at(state, grammar->entries[call->target]), node);
    return progress == GO_ON && walker->steps > MOST_STEPS ? BREAK_OFF : progress;
}

/* An entry in a call is that call, a callback from it, or a cleanup after it threw. Anywhere else it is a signal
 * handler's. */
static WalkOutcome enter(RouteWalker *walker, DecoderState state)
{
    const TracedCall *call = state & STATE_INSIDE ? route_call(walker->route, state_node(state)) : NULL;
    push(walker, walker->number,
         call && (call->kind != CALL_KNOWN || state & STATE_MOVED_ON) ? state_node(state) : NO_NODE);
    return ARRIVED;
}

static WalkOutcome walk(RouteWalker *walker, DecoderState state)
{
    if (walker->kind == CUE_ENTRY)
        return enter(walker, state);
    if (state & STATE_MOVED_ON)
        return MISFIT;
    if (unit_holds(walker->route->unit, HOLDS_ORDER))
        walker->result.function = route_function(walker->route, state_node(state));
    if (walker->route->values) {
        const bool is_at_start = state & STATE_INSIDE || !route_local(walker->route, state_node(state));
        walker->is_unlogged = is_at_start && walker->route->is_unlogged[state_node(state)];
        if (walker->kind == CUE_BYTE && walker->number <= TOKEN_LAST_PROBE) {
            walker->kind = CUE_PATH;
            walker->number -= TOKEN_FIRST_PROBE;
        }
    }
    WalkOutcome progress = take_step(walker);
    if (walker->kind == CUE_STEP)
        return progress == MISFIT ? MISFIT : ARRIVED;
    for (; progress == GO_ON; walker->steps++)
        progress = take_step(walker);
    return progress;
}

/* Returns what follows the room. */
static void *fill(void *room, size_t room_bytes, const void *data, size_t bytes)
{
    if (bytes)
        memcpy(room, data, bytes);
    return (char *)room + room_bytes;
}

static Transition *pack(const RouteWalker *walker)
{
    const DecoderFrame *frames = (const DecoderFrame *)walker->stack->data;
    const size_t event_bytes = walker->events->len * sizeof(void *), path_bytes = walker->paths->len * sizeof(Count);
    const size_t push_bytes = (walker->stack->len - 1) * sizeof(DecoderFrame);
    const size_t event_room = event_bytes + EVENTS_AT_ONCE * sizeof(void *),
                 push_room = MAX(push_bytes, sizeof(DecoderFrame));
    Transition *transition = g_malloc0(sizeof *transition + event_room + push_room + path_bytes);
    *transition = walker->result;
    transition->event_count = walker->events->len;
    transition->push_count = walker->stack->len - 1;
    transition->path_count = walker->paths->len;
    transition->state = frames->state;
    *(transition->ends_path ? &transition->next_sum : &transition->added) = frames->sum;
    transition->pushed = fill((void *)transition->events, event_room, (const void *)walker->events->pdata, event_bytes);
    transition->paths = fill(transition->pushed, push_room, frames + 1, push_bytes);
    fill(transition->paths, path_bytes, walker->paths->data, path_bytes);
    return transition;
}

Transition *transition_walk(DecoderCache *cache, DecoderState state, CueKind kind, uint64_t number)
{
    g_autoptr(GArray) stack = g_array_new(false, false, sizeof(DecoderFrame));
    g_autoptr(GPtrArray) events = g_ptr_array_new();
    g_autoptr(GArray) paths = counts_new();
    g_array_append_vals(stack, &(DecoderFrame){state, 0, 0}, 1);
    const LinkedUnit *linked_unit = decoder_cache_linked_unit(cache, state);
    RouteWalker walker = {cache,  linked_unit,    linked_unit->route, kind,
                          number, .stack = stack, .events = events,   .paths = paths};
    if (kind == CUE_MAYBE_CALL) {
        walker.call = number % (1 << MAYBE_CALL_BITS);
        walker.number >>= MAYBE_CALL_BITS;
    }
    const WalkOutcome progress = walk(&walker, state);
    walker.result.fits = progress != MISFIT;
    walker.result.takes_cue = progress == ARRIVED;
    Transition *transition = pack(&walker);
    g_ptr_array_add(cache->owned_transitions, transition);
    return transition;
}
