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
