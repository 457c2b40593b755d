#include "analysis/selection/first_uses.h"

#include "model/map/call_table.h"

/* What the tests of one process did in one function. */
typedef struct {
    const Function *function;
    bool may_keep_state;
    GPtrArray *callers; /* The Tests, in the order in which they ran. */
    guint *first;       /* By node: the place in `callers`, plus 1, of the first to run it. */
    bool *is_shared;    /* By node: a later one ran it too. */
    bool *repeats;      /* By node: the first ran it more than once. */
} FunctionUse;

/* A test that was the first to get somewhere in it. */
typedef struct {
    const FunctionUse *use;
    guint caller; /* Plus 1. */
} FirstUse;

struct FirstUses {
    const TestSet *set;
    CallTable *calls;
    GPtrArray *all;       /* Of FunctionUse. */
    GHashTable *by_first; /* A GArray of FirstUse, by Run. */
};

typedef struct {
    const Run *run;
    const Test *test;
} TestRun;

static void function_use_free(FunctionUse *use)
{
    g_free(use->first);
    g_free(use->is_shared);
    g_free(use->repeats);
    g_ptr_array_unref(use->callers);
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

static bool may_hide_state(const Function *function)
{
    return !(function->patterns & 1U << PATTERN_LEAF) ||
           function->patterns & (1U << PATTERN_FIELD_WRITER | 1U << PATTERN_ARRAY_WRITER);
}

/* `in_process` has a FunctionUse by function. */
static void add_call(FirstUses *uses, GHashTable *in_process, const TestRun *caller, const Function *function)
{
    g_auto(EdgeCounts) edge_counts = edge_counts_in(caller->run->counts, function);
    /* The harness is in the middle of its functions, and has not called them. */
    if (!edge_counts.steps || !edge_counts.steps[0])
        return;
    const NodeId count = function->graph->node_count;
    FunctionUse *use = g_hash_table_lookup(in_process, function);
    if (!use) {
        use = g_new(FunctionUse, 1);
        *use = (FunctionUse){
            function,           may_keep_state(function), g_ptr_array_new(), g_new0(guint, count), g_new0(bool, count),
            g_new0(bool, count)};
        g_ptr_array_add(uses->all, use);
        g_hash_table_insert(in_process, (void *)function, use);
    }
    g_ptr_array_add(use->callers, (void *)caller->test);
    bool is_first = false;
    for (NodeId node = 0; node < count; node++) {
        use->is_shared[node] |= edge_counts.steps[node] && use->first[node];
        if (edge_counts.steps[node] && !use->first[node]) {
            use->first[node] = use->callers->len;
            use->repeats[node] = edge_counts.steps[node] > 1;
            is_first = true;
        }
    }
    if (is_first && !g_hash_table_contains(uses->by_first, caller->run))
        g_hash_table_insert(uses->by_first, (void *)caller->run, g_array_new(false, false, sizeof(FirstUse)));
    if (is_first)
        g_array_append_vals(g_hash_table_lookup(uses->by_first, caller->run), &(FirstUse){use, use->callers->len}, 1);
}

FirstUses *first_uses_new(const TestSet *set)
{
    FirstUses uses = {set, call_table_new(), g_ptr_array_new_with_free_func((GDestroyNotify)function_use_free),
                      g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref)};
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

static bool is_once(const FirstUse *first, NodeId node)
{
    const FunctionUse *use = first->use;
    return use->first[node] == first->caller && (!use->is_shared[node] || calls_once(&use->function->steps[node]));
}

/*
 * The first test to come to a decision went one way, and all later ones another. Its state may be a member, or behind a
 * call, and so out of sight; then only a way that was taken once is believed.
 */
static bool may_set_up(const FirstUse *first)
{
    const FunctionUse *use = first->use;
    const Graph *graph = use->function->graph;
    for (EdgeId id = 0; id < graph->edge_count; id++) {
        const Edge edge = graph->edges[id];
        const bool is_fork = use->first[edge.from] == first->caller && use->is_shared[edge.from];
        if (is_fork && is_once(first, edge.to) && use->function->steps[edge.to].kind != STEP_DEAD_END &&
            (use->may_keep_state || (may_hide_state(use->function) && !use->repeats[edge.to])))
            return true;
    }
    return false;
}

void first_uses_add_dependents(FirstUses *uses, const Test *test, const GArray *step_sets, GHashTable *dependents)
{
    for (guint i = 0; i < test->runs->len; i++) {
        const GArray *own = g_hash_table_lookup(uses->by_first, test->runs->pdata[i]);
        g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
        for (guint j = 0; own && j < own->len; j++) {
            const FirstUse *first = &g_array_index(own, FirstUse, j);
            const FunctionUse *use = first->use;
            if (first->caller == use->callers->len || !(use->function->has_guard || may_set_up(first)))
                continue;
            bool leads = use->function->has_guard;
            for (NodeId node = 0; node < use->function->graph->node_count && !leads; node++)
                leads =
                    is_once(first, node) &&
                    leads_to_steps(&(CalleeSearch){uses, test->runs->pdata[i], step_sets, seen}, use->function, node);
            for (guint later = first->caller; leads && later < use->callers->len; later++)
                g_hash_table_add(dependents, use->callers->pdata[later]);
            /* Only a search that has found nothing can spare the next. */
            if (leads)
                g_hash_table_remove_all(seen);
        }
    }
}
