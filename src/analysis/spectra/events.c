#include "analysis/spectra/events.h"

GArray *path_events(const Path *path)
{
    const Function *function = path->function;
    GArray *events = g_array_new(false, false, sizeof(PathEvent));
    g_array_append_vals(events, &(PathEvent){function, path->first, NO_EDGE, false, 0}, 1);
    NodeId last = path->first, last_code = last;
    for (guint i = 0; i < path->edges->len; i++) {
        const EdgeId id = g_array_index(path->edges, EdgeId, i);
        const Edge edge = function->graph->edges[id];
        if (step_has_decision(function->steps[edge.from].kind) || graph_out_degree(function->graph, edge.from) > 1)
            g_array_append_vals(events, &(PathEvent){function, edge.from, id, false, 0}, 1);
        last = function->steps[edge.to].kind == STEP_DEAD_END ? edge.from : edge.to;
        last_code = step_is_code(function->steps[last].kind) ? last : last_code;
    }
    return g_array_append_vals(events, &(PathEvent){function, last, NO_EDGE, path_is_unfinished(path), last_code}, 1);
}

Choice choice_at(PathEvent event)
{
    if (event.edge == NO_EDGE || !step_has_decision(event_step(event)->kind))
        return (Choice){NULL, NULL};
    return function_choice(event.function, event.edge);
}

GArray *events_choices(const PathEvent *events, guint count)
{
    GArray *choices = g_array_new(false, false, sizeof(Choice));
    for (guint i = 0; i < count; i++) {
        const Choice choice = choice_at(events[i]);
        g_array_append_vals(choices, &choice, choice.decision != NULL);
    }
    return choices;
}

Position event_place(PathEvent event)
{
    const Decision *decision = choice_at(event).decision;
    const Step *step = event_step(event);
    return decision ? decision->at : step->kind == STEP_RETURN ? event.function->steps[event.last_code].at : step->at;
}
