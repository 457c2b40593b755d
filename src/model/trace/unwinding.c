#include "model/trace/unwinding.h"

#include "abi/tokens.h"

bool unwind_to(CallStack *stack, uint64_t depth)
{
    size_t count = stack->count;
    for (size_t i = count - 1; i && (!stack->frames[i].depth || stack->frames[i].depth > depth); i--)
        count = stack->frames[i].depth ? i : count;
    call_stack_drop(stack, count, EVENT_UNWIND);
    const bool was_live = depth <= stack->depth && count > 1;
    stack->depth = depth;
    return was_live;
}

static const Function *function_of(const CallStack *stack, size_t index)
{
    const DecoderState state = stack->frames[index].state;
    return route_function(decoder_cache_linked_unit(stack->cache, state)->route, state_node(state));
}

/* A probe changes the depth just after it logs, so a signal handler that comes between has its own off by one. */
static size_t find_frame(const CallStack *stack, uint64_t frame)
{
    const uint64_t depth = (uint32_t)frame;
    size_t near = 0;
    for (size_t i = stack->count - 1; i && (!stack->frames[i].depth || stack->frames[i].depth + 1 >= depth); i--) {
        const uint64_t own = stack->frames[i].depth;
        if (!own || own > depth + 1 || function_of(stack, i)->fingerprint << DEPTH_BITS != frame - depth)
            continue;
        if (own == depth)
            return i;
        near = near ? near : i;
    }
    return near;
}

bool unwind_and_resume(CallStack *stack, NodeId node, uint64_t frame)
{
    const size_t index = find_frame(stack, frame);
    if (!index)
        return false;
    call_stack_drop(stack, index + 1, EVENT_UNWIND);
    DecoderFrame *top = call_stack_top(stack);
    stack->depth = top->depth;
    const Route *route = decoder_cache_linked_unit(stack->cache, top->state)->route;
    const Function *function = route_function(route, state_node(top->state));
    if (node >= function->graph->node_count || !step_is_start(function->steps[node].kind))
        return false;
    call_stack_count_prefixes(stack, top, 1, COUNT_UNFINISHED);
    const NodeId entry = state_node(top->state) - route_local(route, state_node(top->state));
    *top = (DecoderFrame){state_at(top->state & ~STATE_MOVED_ON, entry + node), function->numbering->source_value[node],
                          top->depth};
    return true;
}

/* The frame is then adrift, so that the next cleanup of its function is taken for an outer call's. The depth stays. */
void unwind_to_cleanup(CallStack *stack, uint64_t fingerprint)
{
    for (size_t count = stack->count; count > 1; count--) {
        const DecoderState state = stack->frames[count - 1].state;
        const TracedCall *call = route_call(decoder_cache_linked_unit(stack->cache, state)->route, state_node(state));
        if (!(state & STATE_MOVED_ON) && call && call->has_handler &&
            function_of(stack, count - 1)->fingerprint == fingerprint) {
            call_stack_drop(stack, count, EVENT_UNWIND);
            call_stack_top(stack)->state |= STATE_MOVED_ON;
            return;
        }
    }
}

void call_from_cleanup(CallStack *stack, uint64_t name)
{
    const LinkedUnit *linked_unit = decoder_cache_linked_unit(stack->cache, call_stack_top(stack)->state);
    const GPtrArray *names = linked_unit->route ? linked_unit->route->unit->trace->cleanup_names : NULL;
    if (names && name < names->len && linked_unit_lacks(linked_unit, names->pdata[name]))
        call_stack_emit(stack, EVENT_LIBRARY_CALL, names->pdata[name]);
}
