#include "model/trace/marks.h"

/* What can be reached from a node without a token. */
enum { KNOWN = 1, MARK = 2, EXIT = 4 };

/* Ways without a token have no cycle, but a long one must not overflow the stack. */
enum { LONGEST_WAY = 4096 };

typedef struct {
    const Route *route;
    uint8_t mark;
    PairTable reaches;
    unsigned length;
} Seeker;

static bool leaves_mark(const Seeker *seeker, NodeId node)
{
    const Step *step = route_step(seeker->route, node);
    const bool is_marked = step && (step->kind == STEP_ENTRY || step->kind == STEP_STATEMENT);
    return is_marked && route_mark(route_function(seeker->route, node), step->site) == seeker->mark;
}

static unsigned reach_from(Seeker *seeker, NodeId node);

static unsigned reach_along(Seeker *seeker, EdgeId edge)
{
    const Grammar *grammar = seeker->route->grammar;
    const Label *label = &grammar->labels[edge];
    if (label->token && !label->is_optional)
        return 0;
    const unsigned callee = label->callee == NO_PROCEDURE ? EXIT : reach_from(seeker, grammar->entries[label->callee]);
    return (callee & MARK) | (callee & EXIT ? reach_from(seeker, grammar->graph->edges[edge].to) : 0);
}

static unsigned reach_from(Seeker *seeker, NodeId node)
{
    const Graph *graph = seeker->route->grammar->graph;
    unsigned reach = (unsigned)*pair_table_at(&seeker->reaches, 1, node);
    if (reach || seeker->length == LONGEST_WAY)
        return reach ? reach & ~(unsigned)KNOWN : MARK | EXIT;
    reach = !route_step(seeker->route, node) ? EXIT : leaves_mark(seeker, node) ? MARK : 0;
    seeker->length++;
    for (EdgeId edge = graph->first_edge[node]; edge < graph->first_edge[node + 1]; edge++)
        reach |= reach_along(seeker, edge);
    seeker->length--;
    *pair_table_at(&seeker->reaches, 1, node) = reach | KNOWN;
    return reach;
}

static unsigned reach_after_call(Seeker *seeker, Spot spot)
{
    const Graph *graph = seeker->route->grammar->graph;
    return spot & SPOT_ADRIFT ? 0 : reach_from(seeker, graph->edges[graph->first_edge[spot_node(spot)]].to);
}

static bool leads_to_mark(Seeker *seeker, const CallStack *stack, unsigned reach)
{
    for (size_t i = stack->count - 1; !(reach & MARK) && reach & EXIT && !stack->frames[i].depth && i > 1; i--)
        reach = reach_after_call(seeker, stack->frames[i - 1].spot);
    return reach & MARK;
}

/* Returns whether there is just one next step towards the mark. Sets `chosen` if it is along an edge. */
static bool choose_step(Seeker *seeker, const CallStack *stack, EdgeId *chosen)
{
    const Graph *graph = seeker->route->grammar->graph;
    const Spot spot = call_stack_top(stack)->spot;
    const NodeId node = spot_node(spot);
    if (spot & SPOT_INSIDE || !route_step(seeker->route, node))
        return leads_to_mark(seeker, stack, spot & SPOT_INSIDE ? reach_after_call(seeker, spot) : EXIT);
    if (leaves_mark(seeker, node))
        return false;
    unsigned ways = 0;
    for (EdgeId edge = graph->first_edge[node]; edge < graph->first_edge[node + 1]; edge++) {
        if (leads_to_mark(seeker, stack, reach_along(seeker, edge))) {
            *chosen = edge;
            ways++;
        }
    }
    return ways == 1;
}

void follow_to_mark(CallStack *stack, uint8_t mark)
{
    const Spot spot = call_stack_top(stack)->spot;
    if (!mark || spot & SPOT_ADRIFT)
        return;
    Seeker seeker = {.route = atlas_region(stack->atlas, spot)->route, .mark = mark};
    for (EdgeId edge = NO_EDGE; choose_step(&seeker, stack, &edge) && call_stack_follow(stack, CUE_STEP, edge);)
        edge = NO_EDGE;
    pair_table_clear(&seeker.reaches);
}
