#include "render/json/calls.h"

#include "base/intern.h"

static const char *name_of(const CallGraphNode *routine)
{
    return routine->frame.profiled ? routine->frame.profiled->function->name : routine->frame.name;
}

/* Time has its unit in its keys. */
static void set_amount(Json *object, const CallGraph *graph, const char *key, double amount)
{
    const bool is_time = graph->by == METRIC_TIME || graph->by == BY_WORK;
    json_set_number(object, is_time ? intern_taken(g_strconcat(key, "_ns", NULL)) : key, (uint64_t)amount);
}

static Json *json_arcs(const CallGraph *graph, const GPtrArray *arcs, bool names_callers)
{
    Json *array = json_object_new_array();
    for (guint i = 0; i < arcs->len; i++) {
        const CallArc *arc = arcs->pdata[i];
        const CallGraphNode *other = names_callers ? arc->caller : arc->callee;
        Json *object =
            other->frame.profiled ? json_name_and_place(other->frame.profiled->function) : json_object_new_object();
        json_set(object, "name", json_text(name_of(other)));
        json_set_number(object, "calls", arc->calls);
        json_set(object, "counted", json_object_new_boolean(arc->is_counted));
        set_amount(object, graph, "total", arc->total);
        json_object_array_add(array, object);
    }
    return array;
}

static Json *json_routine(const CallGraph *graph, const CallGraphNode *routine)
{
    const FunctionProfile *profiled = routine->frame.profiled;
    Json *object = profiled ? json_name_and_place(profiled->function) : json_object_new_object();
    if (!profiled) {
        json_set(object, "name", json_text(name_of(routine)));
        json_set(object, "file", json_text(routine->frame.module ? routine->frame.module : ""));
        json_set_number(object, "line", 0);
    }
    json_set(object, "library", json_object_new_boolean(!profiled));
    json_set_number(object, "calls", routine->calls);
    if (profiled && profiled_is_estimate(profiled))
        json_set(object, "estimated", json_object_new_boolean(true));
    json_set_number(object, "unnamed_calls", routine->unnamed_calls);
    json_set_number(object, "pointer_calls", routine->pointer_calls);
    set_amount(object, graph, "self", routine->self);
    set_amount(object, graph, "total", routine->total);
    set_amount(object, graph, "probes", routine->probes);
    if (routine->waiting > 0)
        set_amount(object, graph, "waiting", routine->waiting);
    json_set_number(object, "self_samples", routine->self_samples);
    json_set_number(object, "total_samples", routine->total_samples);
    json_set(object, "callers", json_arcs(graph, routine->callers, true));
    json_set(object, "callees", json_arcs(graph, routine->callees, false));
    return object;
}

void calls_write_json(FILE *stream, const CallGraph *graph, const GPtrArray *routines, guint most)
{
    Json *overview = json_object_new_object();
    json_set_number(overview, "samples", graph->sampling.samples);
    set_amount(overview, graph, "total", graph->sampling.amount);
    set_amount(overview, graph, "probes", graph->sampling.in_probes);
    json_open_with_array(stream, overview, "functions");
    for (guint i = 0; i < MIN(routines->len, most); i++)
        json_write_element(stream, i, json_routine(graph, routines->pdata[i]));
    fputs("]}\n", stream);
}
