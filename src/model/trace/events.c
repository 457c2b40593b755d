#include "model/trace/events.h"

Position event_position(const Event *event)
{
    const Function *function = event->caller ? event->caller : event->function;
    if (!function)
        return (Position){"", 0, 0};
    if (event->kind == EVENT_RETURN)
        return (Position){function->at.file, function->end_line, 0};
    return function->steps[event->node].at;
}

Choice event_choice(const Event *event)
{
    return function_choice(event->function, event->edge);
}

guint event_hash(const void *key)
{
    const Event *event = key;
    return (g_direct_hash(event->function) * 31 + g_direct_hash(event->caller)) * 31 + event->node * 16 + event->kind +
           event->edge * 65599;
}

gboolean events_equal(const void *left, const void *right)
{
    const Event *first = left, *second = right;
    return first->kind == second->kind && first->function == second->function && first->node == second->node &&
           first->edge == second->edge && first->callee == second->callee && first->caller == second->caller;
}
