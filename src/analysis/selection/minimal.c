#include "analysis/selection/minimal.h"

#include "graph/hitting_set.h"

/* A line, or an outcome. As in coverage, all instantiations of a template have the same ones. */
typedef struct {
    Position at;
    const char *text; /* Null for a line. */
    uint64_t outcome;
} CoverageGoal;

enum { NO_GOAL = UINT32_MAX };

typedef struct {
    const TestSet *set;
    FileFilter files;
    GHashTable *names;
    GHashTable *numbers;     /* By a CoverageGoal as GBytes. */
    GHashTable *by_function; /* An array of the goal of each node, and then of each edge. */
    GHashTable *passes;      /* By file. */
} Goals;

static uint32_t number_of(const Goals *goals, CoverageGoal goal)
{
    if (!g_hash_table_contains(goals->passes, goal.at.file))
        g_hash_table_insert(goals->passes, (void *)goal.at.file,
                            GINT_TO_POINTER(file_filter_passes(goals->files, goal.at.file)));
    if (!g_hash_table_lookup(goals->passes, goal.at.file))
        return NO_GOAL;
    g_autoptr(GBytes) key = g_bytes_new(&goal, sizeof goal);
    if (!g_hash_table_contains(goals->numbers, key))
        g_hash_table_insert(goals->numbers, g_bytes_ref(key), GUINT_TO_POINTER(g_hash_table_size(goals->numbers)));
    return GPOINTER_TO_UINT(g_hash_table_lookup(goals->numbers, key));
}

static const uint32_t *goals_of(const Goals *goals, const Function *function)
{
    uint32_t *numbers = g_hash_table_lookup(goals->by_function, function);
    if (numbers)
        return numbers;
    const Graph *graph = function->graph;
    numbers = g_new(uint32_t, graph->node_count + graph->edge_count);
    for (NodeId node = 0; node < graph->node_count; node++) {
        const Step *step = &function->steps[node];
        const bool is_line = step_is_code(step->kind) && step->kind != STEP_CALL;
        numbers[node] = is_line ? number_of(goals, (CoverageGoal){.at = {step->at.file, step->at.line, 0}}) : NO_GOAL;
        for (EdgeId edge = graph->first_edge[node]; edge < graph->first_edge[node + 1]; edge++)
            numbers[graph->node_count + edge] =
                step_has_decision(step->kind)
                    ? number_of(goals, (CoverageGoal){step->at, function->decisions[step->decision].text,
                                                      function_outcome(function, edge)})
                    : NO_GOAL;
    }
    g_hash_table_insert(goals->by_function, (void *)function, numbers);
    return numbers;
}

static void add_met(const Goals *goals, const Counts *counts, GArray *met)
{
    const Count *all = (const Count *)counts->data;
    for (guint i = 0; i < counts->len; i++) {
        const bool is_first = !i || all[i].function != all[i - 1].function;
        const Function *function = is_first ? g_hash_table_lookup(goals->set->functions, &all[i].function) : NULL;
        if (!function || (goals->names && !g_hash_table_contains(goals->names, function)))
            continue;
        g_auto(EdgeCounts) edge_counts = edge_counts_in(counts, function);
        const uint32_t *numbers = goals_of(goals, function), nodes = function->graph->node_count;
        for (uint32_t j = 0; j < nodes + function->graph->edge_count; j++)
            if (numbers[j] != NO_GOAL && (j < nodes ? edge_counts.steps[j] : edge_counts.edges[j - nodes]))
                g_array_append_val(met, numbers[j]);
    }
}

static int compare_numbers(const void *left, const void *right)
{
    return COMPARE(*(const uint32_t *)left, *(const uint32_t *)right);
}

static GArray *met_by(const Goals *goals, const Test *test)
{
    g_autoptr(GArray) all = g_array_new(false, false, sizeof(uint32_t));
    for (guint i = 0; i < test->runs->len; i++)
        add_met(goals, ((const Run *)test->runs->pdata[i])->counts, all);
    g_array_sort(all, compare_numbers);
    GArray *met = g_array_new(false, false, sizeof(uint32_t));
    for (guint i = 0; i < all->len; i++)
        if (!i || g_array_index(all, uint32_t, i) != g_array_index(all, uint32_t, i - 1))
            g_array_append_val(met, g_array_index(all, uint32_t, i));
    return met;
}

static bool has_chosen_within(const TestChoice *choice, const Test *test)
{
    bool has_some = choice->is_chosen[test->index];
    for (guint i = 0; i < test->children->len && !has_some; i++)
        has_some = has_chosen_within(choice, test->children->pdata[i]);
    return has_some;
}

/* What ran around some tests runs with any one of them, and may need one only for that. */
static void complete_with_hosts(TestChoice *choice, const GPtrArray *met, guint goal_count)
{
    g_autofree bool *is_met = g_new0(bool, goal_count);
    for (int is_adding = false; is_adding <= true; is_adding++) {
        for (guint i = 0; i < met->len; i++) {
            const Test *test = choice->set->tests->pdata[i];
            const GArray *own = met->pdata[i];
            const bool is_run = has_chosen_within(choice, test);
            bool adds = false;
            for (guint j = 0; (is_run || is_adding) && j < own->len; j++) {
                adds |= !is_met[g_array_index(own, uint32_t, j)];
                is_met[g_array_index(own, uint32_t, j)] = true;
            }
            while (adds && !is_run && test->children->len)
                test = test->children->pdata[0];
            choice->is_chosen[test->index] |= adds && !is_run;
        }
    }
}

/* Each goal is a set of the tests that meet it. The tests are the first nodes. */
static void choose_leaves(TestChoice *choice, const GPtrArray *met, guint goal_count)
{
    g_autoptr(GArray) edges = g_array_new(false, false, sizeof(Edge));
    g_autofree double *costs = g_new(double, met->len);
    for (guint i = 0; i < met->len; i++) {
        const GArray *own = met->pdata[i];
        costs[i] = 1;
        for (guint j = 0; test_is_leaf(choice->set->tests->pdata[i]) && j < own->len; j++)
            g_array_append_vals(edges, &(Edge){i, met->len + g_array_index(own, uint32_t, j)}, 1);
    }
    g_autoptr(Graph) meets = graph_new(met->len + goal_count, (const Edge *)edges->data, edges->len),
                     members = graph_reversed(meets);
    g_autoptr(GArray) chosen = hitting_set(members, costs);
    for (guint i = 0; i < chosen->len; i++)
        choice->is_chosen[g_array_index(chosen, NodeId, i)] = true;
}

/* A host's counts may have made one of its tests needless. The last test that runs a host is kept. */
static void drop_needless(TestChoice *choice, const GPtrArray *met, guint goal_count)
{
    g_autofree guint *times = g_new0(guint, goal_count), *chosen_within = g_new0(guint, met->len);
    for (guint i = 0; i < met->len; i++)
        for (const Test *at = choice->set->tests->pdata[i]; at && choice->is_chosen[i]; at = at->parent)
            chosen_within[at->index]++;
    for (guint i = 0; i < met->len; i++)
        for (guint j = 0; chosen_within[i] && j < ((const GArray *)met->pdata[i])->len; j++)
            times[g_array_index((const GArray *)met->pdata[i], uint32_t, j)]++;
    for (guint i = met->len; i--;) {
        const Test *test = choice->set->tests->pdata[i];
        const GArray *own = met->pdata[i];
        g_assert(test);
        bool is_needed = !choice->is_chosen[i] || (test->parent && chosen_within[test->parent->index] == 1);
        for (guint j = 0; j < own->len && !is_needed; j++)
            is_needed = times[g_array_index(own, uint32_t, j)] == 1;
        for (guint j = 0; j < own->len && !is_needed; j++)
            times[g_array_index(own, uint32_t, j)]--;
        for (const Test *at = test; at && !is_needed; at = at->parent)
            chosen_within[at->index]--;
        choice->is_chosen[i] &= is_needed;
    }
}

void choose_minimal_tests(TestChoice *choice, FileFilter files, GHashTable *names)
{
    g_autoptr(GHashTable)
        numbers = g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, NULL),
        by_function = g_hash_table_new_full(NULL, NULL, NULL, g_free), passes = g_hash_table_new(NULL, NULL);
    const Goals goals = {choice->set, files, names, numbers, by_function, passes};
    g_autoptr(GPtrArray) met = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    for (guint i = 0; i < choice->set->tests->len; i++)
        g_ptr_array_add(met, met_by(&goals, choice->set->tests->pdata[i]));
    choose_leaves(choice, met, g_hash_table_size(numbers));
    complete_with_hosts(choice, met, g_hash_table_size(numbers));
    drop_needless(choice, met, g_hash_table_size(numbers));
}
