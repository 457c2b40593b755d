#include "model/trace/checkpoints.h"

/* What can be reached from a node without a token. */
enum { KNOWN = 1, CHECKPOINT = 2, EXIT = 4 };

/* Ways without a token have no cycle, but a long one must not overflow the stack. */
enum { LONGEST_WAY = 4096 };

typedef struct {
    const Route *route;
    uint8_t checkpoint;
    PairTable reaches;
    unsigned length;
} CheckpointSearch;

static bool leaves_checkpoint(const CheckpointSearch *seeker, NodeId node)
{
    const Step *step = route_step(seeker->route, node);
    const bool is_marked = step && (step->kind == STEP_ENTRY || step->kind == STEP_STATEMENT);
    return is_marked && route_checkpoint(route_function(seeker->route, node), step->site) == seeker->checkpoint;
}

static unsigned reach_from(CheckpointSearch *seeker, NodeId node);

static unsigned reach_along(CheckpointSearch *seeker, EdgeId edge)
{
    const Grammar *grammar = seeker->route->grammar;
    const Label *label = &grammar->labels[edge];
    if (label->token && !label->is_optional)
        return 0;
    const unsigned callee = label->callee == NO_PROCEDURE ? EXIT : reach_from(seeker, grammar->entries[label->callee]);
    return (callee & CHECKPOINT) | (callee & EXIT ? reach_from(seeker, grammar->graph->edges[edge].to) : 0);
}

static unsigned reach_from(CheckpointSearch *seeker, NodeId node)
{
    const Graph *graph = seeker->route->grammar->graph;
    unsigned reach = (unsigned)*pair_table_at(&seeker->reaches, 1, node);
    if (reach || seeker->length == LONGEST_WAY)
        return reach ? reach & ~(unsigned)KNOWN : CHECKPOINT | EXIT;
    reach = !route_step(seeker->route, node) ? EXIT : leaves_checkpoint(seeker, node) ? CHECKPOINT : 0;
    seeker->length++;
    for (EdgeId edge = graph->first_edge[node]; edge < graph->first_edge[node + 1]; edge++)
        reach |= reach_along(seeker, edge);
    seeker->length--;
    *pair_table_at(&seeker->reaches, 1, node) = reach | KNOWN;
    return reach;
}

static unsigned reach_after_call(CheckpointSearch *seeker, DecoderState state)
{
    const Graph *graph = seeker->route->grammar->graph;
    return state & STATE_MOVED_ON ? 0 : reach_from(seeker, graph->edges[graph->first_edge[state_node(state)]].to);
}

static bool leads_to_checkpoint(CheckpointSearch *seeker, const CallStack *stack, unsigned reach)
{
    for (size_t i = stack->count - 1; !(reach & CHECKPOINT) && reach & EXIT && !stack->frames[i].depth && i > 1; i--)
        reach = reach_after_call(seeker, stack->frames[i - 1].state);
    return reach & CHECKPOINT;
}

/* Returns whether there is just one next step towards the checkpoint. Sets `chosen` if it is along an edge. */
static bool choose_step(CheckpointSearch *seeker, const CallStack *stack, EdgeId *chosen)
{
    const Graph *graph = seeker->route->grammar->graph;
    const DecoderState state = call_stack_top(stack)->state;
    const NodeId node = state_node(state);
    if (state & STATE_INSIDE || !route_step(seeker->route, node))
        return leads_to_checkpoint(seeker, stack, state & STATE_INSIDE ? reach_after_call(seeker, state) : EXIT);
    if (leaves_checkpoint(seeker, node))
        return false;
    unsigned ways = 0;
    for (EdgeId edge = graph->first_edge[node]; edge < graph->first_edge[node + 1]; edge++) {
        if (leads_to_checkpoint(seeker, stack, reach_along(seeker, edge))) {
            *chosen = edge;
            ways++;
        }
    }
    return ways == 1;
}

void follow_to_checkpoint(CallStack *stack, uint8_t checkpoint)
{
    const DecoderState state = call_stack_top(stack)->state;
    if (!checkpoint || state & STATE_MOVED_ON)
        return;
    CheckpointSearch seeker = {.route = decoder_cache_linked_unit(stack->cache, state)->route,
                               .checkpoint = checkpoint};
    for (EdgeId edge = NO_EDGE; choose_step(&seeker, stack, &edge) && call_stack_follow(stack, CUE_STEP, edge);)
        edge = NO_EDGE;
    pair_table_clear(&seeker.reaches);
}
