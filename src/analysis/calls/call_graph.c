#include "analysis/calls/call_graph.h"

#include "base/pair_table.h"
#include "model/project/callees.h"
#include "model/project/edge_counts.h"

typedef struct {
    CallGraph *graph;
    Callees *callees;
    PairTable arcs; /* An index plus 1, by caller and callee. */
    guint stack;    /* The number of the one in hand. */
} GraphBuilder;

static CallGraphNode *routine_of(GraphBuilder *builder, SampledFrame frame)
{
    void *key = (void *)frame_subject(frame);
    CallGraphNode *routine = g_hash_table_lookup(builder->graph->by_subject, key);
    if (!routine) {
        const uint64_t calls = frame.profiled ? frame.profiled->calls : 0;
        routine = g_new(CallGraphNode, 1);
        *routine = (CallGraphNode){frame, calls, calls, .callers = g_ptr_array_new(), .callees = g_ptr_array_new()};
        g_hash_table_insert(builder->graph->by_subject, key, routine);
        g_ptr_array_add(builder->graph->routines, routine);
    }
    routine->frame.module = routine->frame.module ? routine->frame.module : frame.module;
    return routine;
}

static void routine_free(CallGraphNode *routine)
{
    g_ptr_array_unref(routine->callers);
    g_ptr_array_unref(routine->callees);
    g_free(routine);
}

static CallArc *arc_between(GraphBuilder *builder, const CallGraphNode *caller, const CallGraphNode *callee)
{
    GPtrArray *arcs = builder->graph->arcs;
    uint64_t *index = pair_table_at(&builder->arcs, (uintptr_t)caller, (uintptr_t)callee);
    if (!*index) {
        CallArc *arc = g_memdup2(&(CallArc){.caller = caller, .callee = callee}, sizeof *arc);
        g_ptr_array_add(caller->callees, arc);
        g_ptr_array_add(callee->callers, arc);
        g_ptr_array_add(arcs, arc);
        *index = arcs->len;
    }
    return arcs->pdata[*index - 1];
}

static void add_calls(GraphBuilder *builder, const CallGraphNode *caller, SampledFrame called, uint64_t calls)
{
    CallGraphNode *callee = routine_of(builder, called);
    CallArc *arc = arc_between(builder, caller, callee);
    arc->calls += calls;
    arc->is_counted = true;
    callee->calls += called.profiled ? 0 : calls;
    callee->unnamed_calls -= MIN(callee->unnamed_calls, calls);
}

static void count_calls(GraphBuilder *builder, const FunctionProfile *profiled)
{
    CallGraphNode *caller = routine_of(builder, (SampledFrame){profiled, NULL, NULL});
    g_auto(EdgeCounts) counts = edge_counts_of(profiled);
    for (NodeId node = 0; node < profiled->function->graph->node_count; node++) {
        const Step *step = &profiled->function->steps[node];
        if (step->kind != STEP_CALL || !counts.steps[node])
            continue;
        const FunctionProfile *called = callees_at(builder->callees, profiled, node);
        if (*step->callee)
            add_calls(builder, caller,
                      (SampledFrame){called, called ? NULL : callees_name(builder->callees, step->callee), NULL},
                      counts.steps[node]);
        else
            caller->pointer_calls += counts.steps[node];
    }
    for (guint i = 0; profiled->callees && i < profiled->callees->len; i++) {
        const Count *count = &g_array_index(profiled->callees, Count, i);
        const FunctionProfile *target = callees_counted(builder->callees, profiled, count->callee);
        if (!target)
            continue;
        add_calls(builder, caller, (SampledFrame){target, NULL, NULL}, count->count);
        caller->pointer_calls -= MIN(caller->pointer_calls, count->count);
    }
}

/* A function that recurs counts once in a stack. */
static void add_stack(const SampledStack *stack, void *context)
{
    GraphBuilder *builder = context;
    if (stack->metric != builder->graph->by)
        return;
    builder->stack++;
    CallGraphNode *caller = NULL;
    for (guint i = 0; i < stack->depth; i++) {
        const SampledFrame frame = stack->frames[i];
        CallGraphNode *routine = frame.profiled || frame.name ? routine_of(builder, frame) : NULL;
        CallArc *arc = caller && routine ? arc_between(builder, caller, routine) : NULL;
        if (routine && routine->last_stack != builder->stack) {
            routine->total += stack->amount;
            routine->total_samples += stack->samples;
            routine->last_stack = builder->stack;
        }
        if (arc && arc->last_stack != builder->stack) {
            arc->total += stack->amount;
            arc->last_stack = builder->stack;
        }
        caller = routine;
    }
    if (!caller)
        return;
    caller->self += stack->amount;
    caller->probes += stack->is_in_probe ? stack->amount : 0;
    caller->self_samples += stack->samples;
    caller->waiting += stack->is_waiting ? stack->amount : 0;
}

static int compare_routines(const void *left, const void *right)
{
    const CallGraphNode *first = *(CallGraphNode *const *)left, *second = *(CallGraphNode *const *)right;
    int order = COMPARE(second->self, first->self);
    order = order ? order : COMPARE(second->total, first->total);
    return order ? order : COMPARE(second->calls, first->calls);
}

static int compare_arcs(const void *left, const void *right)
{
    const CallArc *first = *(CallArc *const *)left, *second = *(CallArc *const *)right;
    const int order = COMPARE(second->total, first->total);
    return order ? order : COMPARE(second->calls, first->calls);
}

CallGraph *call_graph_new(const Project *project, Metric by)
{
    CallGraph *graph = g_new(CallGraph, 1);
    *graph = (CallGraph){by, by == BY_WORK ? (Sampling){0} : project->sampling[by],
                         g_ptr_array_new_with_free_func((GDestroyNotify)routine_free), g_hash_table_new(NULL, NULL),
                         g_ptr_array_new_with_free_func(g_free)};
    g_autoptr(Callees) callees = callees_new(project);
    GraphBuilder builder = {graph, callees, {0}, 0};
    FunctionProfile *const *functions = (FunctionProfile *const *)project->functions->pdata;
    for (guint i = 0; i < project->functions->len; i++)
        if (profiled_has_run(functions[i]))
            count_calls(&builder, functions[i]);
    if (by != BY_WORK)
        samples_visit(project, project->samples, add_stack, &builder);
    pair_table_clear(&builder.arcs);
    g_ptr_array_sort(graph->routines, compare_routines);
    for (guint i = 0; i < graph->routines->len; i++) {
        g_ptr_array_sort(((CallGraphNode *)graph->routines->pdata[i])->callers, compare_arcs);
        g_ptr_array_sort(((CallGraphNode *)graph->routines->pdata[i])->callees, compare_arcs);
    }
    return graph;
}

void call_graph_free(CallGraph *graph)
{
    g_ptr_array_unref(graph->routines);
    g_hash_table_unref(graph->by_subject);
    g_ptr_array_unref(graph->arcs);
    g_free(graph);
}
