#include "analysis/selection/first_uses.h"

#include "model/map/call_table.h"

/* A function that uses static storage, and the steps of it that only the first test to call it ran. */
typedef struct {
    const Function *function;
    const Run *first;
    bool *is_once;    /* By node. */
    GPtrArray *later; /* The Tests that called it after that. */
} FirstUse;

struct FirstUses {
    const TestSet *set;
    CallTable *calls;
    GPtrArray *all;       /* Of FirstUse. */
    GHashTable *by_first; /* A GPtrArray of those, by Run. */
};

typedef struct {
    const Run *run;
    const Test *test;
} TestRun;

static void first_use_free(FirstUse *use)
{
    g_free(use->is_once);
    g_ptr_array_unref(use->later);
    g_free(use);
}

static int compare_processes(const Run *first, const Run *second)
{
    return first->parent != second->parent ? COMPARE(first->parent, second->parent)
                                           : COMPARE(first->process, second->process);
}

static int in_order_of_running(const void *left, const void *right)
{
    const Run *first = ((const TestRun *)left)->run, *second = ((const TestRun *)right)->run;
    const int order = compare_processes(first, second);
    return order ? order : COMPARE(first->started_ns, second->started_ns);
}

/* These are called every time, and call back only the first. */
static bool calls_once(const Step *step)
{
    return step->kind == STEP_CALL && (strstr(step->callee, "pthread_once") || strstr(step->callee, "call_once"));
}

static bool may_keep_state(const Function *function)
{
    bool may = function->has_guard || function->patterns & (1U << PATTERN_STATIC_READER | 1U << PATTERN_STATIC_WRITER);
    for (NodeId node = 0; node < function->graph->node_count && !may; node++)
        may = calls_once(&function->steps[node]);
    return may;
}

/* `in_process` has a FirstUse by function, or null for one that keeps no state. */
static void add_call(FirstUses *uses, GHashTable *in_process, const TestRun *caller, const Function *function)
{
    FirstUse *use = NULL;
    const bool is_first = !g_hash_table_lookup_extended(in_process, function, NULL, (void **)&use);
    const bool is_watched = is_first ? may_keep_state(function) : use != NULL;
    g_auto(EdgeCounts) edge_counts = is_watched ? edge_counts_in(caller->run->counts, function) : (EdgeCounts){0};
    /* The harness is in the middle of its functions, and has not called them. */
    if (is_watched && !edge_counts.steps[0])
        return;
    if (is_first && is_watched) {
        use =
            g_memdup2(&(FirstUse){function, caller->run, g_new0(bool, function->graph->node_count), g_ptr_array_new()},
                      sizeof *use);
        g_ptr_array_add(uses->all, use);
        if (!g_hash_table_contains(uses->by_first, caller->run))
            g_hash_table_insert(uses->by_first, (void *)caller->run, g_ptr_array_new());
        g_ptr_array_add(g_hash_table_lookup(uses->by_first, caller->run), use);
    }
    if (is_first)
        g_hash_table_insert(in_process, (void *)function, use);
    if (!use)
        return;
    if (!is_first)
        g_ptr_array_add(use->later, (void *)caller->test);
    for (NodeId node = 0; node < function->graph->node_count; node++)
        if (edge_counts.steps[node])
            use->is_once[node] = is_first || (use->is_once[node] && calls_once(&function->steps[node]));
}

FirstUses *first_uses_new(const TestSet *set)
{
    FirstUses uses = {set, call_table_new(), g_ptr_array_new_with_free_func((GDestroyNotify)first_use_free),
                      g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_ptr_array_unref)};
    for (guint i = set->units->len; i--;)
        if (!unit_is_outline(set->units->pdata[i]))
            call_table_add(uses.calls, set->units->pdata[i]);
    g_autoptr(GArray) runs = g_array_new(false, false, sizeof(TestRun));
    for (guint i = 0; i < set->tests->len; i++) {
        const Test *test = set->tests->pdata[i];
        for (guint j = 0; runner_is_in_process(test_run(test)->runner) && j < test->runs->len; j++)
            g_array_append_vals(runs, &(TestRun){test->runs->pdata[j], test}, 1);
    }
    g_array_sort(runs, in_order_of_running);
    g_autoptr(GHashTable) in_process = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < runs->len; i++) {
        const TestRun *caller = &g_array_index(runs, TestRun, i);
        if (i && compare_processes(caller->run, caller[-1].run))
            g_hash_table_remove_all(in_process);
        const Count *counts = (const Count *)caller->run->counts->data;
        for (guint j = 0; j < caller->run->counts->len; j++) {
            const Function *function = !j || counts[j].function != counts[j - 1].function
                                           ? call_table_function(uses.calls, counts[j].function)
                                           : NULL;
            if (function)
                add_call(&uses, in_process, caller, function);
        }
    }
    return g_memdup2(&uses, sizeof uses);
}

void first_uses_free(FirstUses *uses)
{
    call_table_free(uses->calls);
    g_ptr_array_unref(uses->all);
    g_hash_table_unref(uses->by_first);
    g_free(uses);
}

typedef struct {
    const FirstUses *uses;
    const Run *run;
    const GArray *step_sets;
    GHashTable *seen; /* Functions. */
} CalleeSearch;

static bool is_among(const GArray *step_sets, const Function *function, NodeId node)
{
    for (guint i = 0; i < step_sets->len; i++) {
        const StepSet *steps = &g_array_index(step_sets, StepSet, i);
        for (guint j = 0; steps->function->key == function->key && j < steps->nodes->len; j++)
            if (g_array_index(steps->nodes, NodeId, j) == node)
                return true;
    }
    return false;
}

/* A call through a pointer, or into a C++ library's templates, may come back to any function. */
static bool may_call_back(const Step *step)
{
    return !*step->callee || calls_once(step) || (g_str_has_prefix(step->callee, "_Z") && strchr(step->callee, 'I'));
}

static bool leads_to_steps(const CalleeSearch *search, const Function *function, NodeId node)
{
    if (is_among(search->step_sets, function, node))
        return true;
    if (function->steps[node].kind != STEP_CALL)
        return false;
    const Function *callee = call_table_callee(search->uses->calls, function, node);
    if (!callee || !g_hash_table_add(search->seen, (void *)callee))
        return !callee && may_call_back(&function->steps[node]);
    g_auto(EdgeCounts) edge_counts = edge_counts_in(search->run->counts, callee);
    for (NodeId inner = 0; edge_counts.steps && inner < callee->graph->node_count; inner++)
        if (edge_counts.steps[inner] && leads_to_steps(search, callee, inner))
            return true;
    return false;
}

void first_uses_add_dependents(FirstUses *uses, const Test *test, const GArray *step_sets, GPtrArray *dependents)
{
    for (guint i = 0; i < test->runs->len; i++) {
        const GPtrArray *own = g_hash_table_lookup(uses->by_first, test->runs->pdata[i]);
        for (guint j = 0; own && j < own->len; j++) {
            const FirstUse *use = own->pdata[j];
            g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
            bool leads = use->function->has_guard;
            for (NodeId node = 0; use->later->len && node < use->function->graph->node_count && !leads; node++)
                leads = use->is_once[node] &&
                        leads_to_steps(&(CalleeSearch){uses, use->first, step_sets, seen}, use->function, node);
            if (leads)
                g_ptr_array_extend(dependents, use->later, NULL, NULL);
        }
    }
}
