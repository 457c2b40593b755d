#include "analysis/selection/test_set.h"

#include "model/project/history.h"

enum { DEEPEST_NESTING = 16 };

static Test *test_new(Test *parent)
{
    Test *test = g_memdup2(&(Test){0, parent, g_ptr_array_new(), g_ptr_array_new(), false}, sizeof(Test));
    if (parent)
        g_ptr_array_add(parent->children, test);
    return test;
}

static void test_free(Test *test)
{
    g_ptr_array_unref(test->children);
    g_ptr_array_unref(test->runs);
    g_free(test);
}

typedef struct {
    const Profile *profile;
    Test *top;           /* It holds those without a parent. */
    GHashTable *by_name; /* Tests. */
} TestGatherer;

static const Run *parent_of(const Profile *profile, const Run *run)
{
    return run->parent ? g_hash_table_lookup(profile->runs, &run->parent) : NULL;
}

/* Two programs, or two folders, may each have a test of one name. */
static Test *test_of(const TestGatherer *gatherer, const Run *run, unsigned depth)
{
    const Run *above = depth < DEEPEST_NESTING ? parent_of(gatherer->profile, run) : NULL;
    Test *parent = above ? test_of(gatherer, above, depth + 1) : gatherer->top;
    const bool has_place = runner_is_in_process(run->runner) || run->runner == RUNNER_AUTOMAKE;
    g_autofree char *place = has_place ? g_strndup(run->command, strcspn(run->command, " ")) : g_strdup("");
    char *name = g_strdup_printf("%p %u %s %s", (void *)parent, run->runner, place, run->label);
    Test *test = g_hash_table_lookup(gatherer->by_name, name);
    test = test ? test : test_new(parent);
    g_hash_table_insert(gatherer->by_name, name, test);
    return test;
}

static int newest_first(const void *left, const void *right)
{
    return COMPARE((*(Run *const *)right)->started_ns, (*(Run *const *)left)->started_ns);
}

static int by_label(const void *left, const void *right)
{
    const Run *first = test_run(*(Test *const *)left), *second = test_run(*(Test *const *)right);
    const int order = strcmp(first->label, second->label);
    return order ? order : strcmp(first->command, second->command);
}

static void list_children(TestSet *set, const Test *parent)
{
    g_ptr_array_sort(parent->children, by_label);
    for (guint i = 0; i < parent->children->len; i++) {
        Test *test = parent->children->pdata[i];
        test->index = set->tests->len;
        test->parent = parent->runs->len ? test->parent : NULL;
        g_ptr_array_add(set->tests, test);
        list_children(set, test);
    }
}

static const Build *build_of(const Profile *profile, const Run *run, guint index)
{
    return g_hash_table_lookup(profile->builds, &g_array_index(run->builds, uint64_t, index));
}

/* By path. A program that has been rebuilt, and has run outside any test, changes nothing here. */
static GHashTable *newest_builds(const Profile *profile, const GPtrArray *runs)
{
    GHashTable *newest = g_hash_table_new(NULL, NULL);
    for (guint i = runs->len; i--;) {
        for (guint j = 0; j < ((const Run *)runs->pdata[i])->builds->len; j++) {
            const Build *build = build_of(profile, runs->pdata[i], j);
            g_hash_table_insert(newest, (void *)build->path, (void *)build);
        }
    }
    return newest;
}

static bool is_stale(const Profile *profile, const Run *run, GHashTable *newest)
{
    const Run *host = runner_is_in_process(run->runner) ? parent_of(profile, run) : NULL;
    for (const Run *one = run; one; one = one == run ? host : NULL) {
        /* One run may itself build and run several programs under one name. */
        g_autoptr(GHashTable) current = g_hash_table_new(NULL, NULL);
        for (int round = 0; round < 2; round++) {
            for (guint i = 0; i < one->builds->len; i++) {
                const Build *build = build_of(profile, one, i);
                if (g_hash_table_lookup(newest, build->path) == build)
                    g_hash_table_add(current, (void *)build->path);
                else if (round && !g_hash_table_contains(current, build->path))
                    return true;
            }
        }
    }
    return false;
}

static void drop_stale_runs(const Profile *profile, Test *test, GHashTable *newest)
{
    test->is_stale = is_stale(profile, test_run(test), newest);
    for (guint i = test->runs->len; --i;)
        if (test->is_stale || is_stale(profile, test->runs->pdata[i], newest))
            g_ptr_array_remove_index(test->runs, i);
}

static void add_build(TestSet *set, const Build *build, GHashTable *seen)
{
    if (!g_hash_table_add(seen, (void *)build))
        return;
    for (guint i = 0; i < build->units->len; i++) {
        Unit *unit = g_hash_table_lookup(set->profile->units, &g_array_index(build->units, uint64_t, i));
        if (!unit || !g_hash_table_add(seen, unit))
            continue;
        g_ptr_array_add(set->units, unit);
        for (guint j = 0; j < unit->files->len; j++)
            if (!g_hash_table_contains(set->files, g_array_index(unit->files, SourceFile, j).path))
                g_hash_table_insert(set->files, (void *)g_array_index(unit->files, SourceFile, j).path, unit);
        for (guint j = 0; j < unit->functions->len; j++)
            if (!g_hash_table_contains(set->functions, &((Function *)unit->functions->pdata[j])->key))
                g_hash_table_insert(set->functions, &((Function *)unit->functions->pdata[j])->key,
                                    unit->functions->pdata[j]);
    }
}

static int latest_made_first(const void *left, const void *right)
{
    return build_compare_ages(*(Build *const *)right, *(Build *const *)left);
}

/* A harness that was started without footpath run has no record of its builds, so any may be its own. */
static void add_builds(TestSet *set, const GPtrArray *runs)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) all = values_by_id(set->profile->builds);
    g_ptr_array_sort(all, latest_made_first);
    for (guint i = 0; i < runs->len; i++) {
        const Run *run = runs->pdata[i];
        for (guint j = 0; j < run->builds->len; j++)
            add_build(set, build_of(set->profile, run, j), seen);
        for (; runner_is_in_process(run->runner) && !run->parent && all->len; g_ptr_array_remove_index(all, 0))
            add_build(set, all->pdata[0], seen);
    }
}

TestSet *test_set_new(const Profile *profile)
{
    TestSet set = {profile, g_ptr_array_new_with_free_func((GDestroyNotify)test_free), g_ptr_array_new(),
                   g_hash_table_new(g_int64_hash, g_int64_equal), g_hash_table_new(NULL, NULL)};
    g_autoptr(GHashTable) by_name = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    const TestGatherer gatherer = {profile, test_new(NULL), by_name};
    g_autoptr(GPtrArray) all = values_by_id(profile->runs), runs = g_ptr_array_new();
    for (guint i = 0; i < all->len; i++)
        if (run_has_counts_apart(all->pdata[i]))
            g_ptr_array_add(runs, all->pdata[i]);
    g_ptr_array_sort(runs, newest_first);
    for (guint i = 0; i < runs->len; i++)
        g_ptr_array_add(test_of(&gatherer, runs->pdata[i], 0)->runs, runs->pdata[i]);
    list_children(&set, gatherer.top);
    test_free(gatherer.top);

    g_autoptr(GHashTable) newest = newest_builds(profile, runs);
    for (guint i = 0; i < set.tests->len; i++)
        drop_stale_runs(profile, set.tests->pdata[i], newest);
    add_builds(&set, runs);
    return g_memdup2(&set, sizeof set);
}

void test_set_free(TestSet *set)
{
    g_ptr_array_unref(set->tests);
    g_ptr_array_unref(set->units);
    g_hash_table_unref(set->functions);
    g_hash_table_unref(set->files);
    g_free(set);
}

guint test_set_leaf_count(const TestSet *set)
{
    guint count = 0;
    for (guint i = 0; i < set->tests->len; i++)
        count += test_is_leaf(set->tests->pdata[i]);
    return count;
}

static void step_set_clear(void *steps)
{
    g_array_unref(((StepSet *)steps)->nodes);
}

GArray *step_sets_new(void)
{
    GArray *step_sets = g_array_new(false, false, sizeof(StepSet));
    g_array_set_clear_func(step_sets, step_set_clear);
    return step_sets;
}

/* A column of 0 is anywhere on its line. */
static bool is_not_before(Position later, Position earlier)
{
    return later.line != earlier.line ? later.line > earlier.line : !later.column || later.column >= earlier.column;
}

bool step_sets_add(GArray *step_sets, const Function *function, Position first, Position last)
{
    g_autoptr(GArray) nodes = g_array_new(false, false, sizeof(NodeId));
    for (NodeId node = 0; node < function->graph->node_count; node++) {
        const Step *step = &function->steps[node];
        if (step_is_code(step->kind) && step->at.file == first.file && is_not_before(step->at, first) &&
            is_not_before(last, step->at))
            g_array_append_val(nodes, node);
    }
    if (nodes->len)
        g_array_append_vals(step_sets, &(StepSet){function, g_array_ref(nodes)}, 1);
    return nodes->len;
}

bool counts_reach(const Counts *counts, const GArray *step_sets)
{
    for (guint i = 0; i < step_sets->len; i++) {
        const StepSet *steps = &g_array_index(step_sets, StepSet, i);
        g_auto(EdgeCounts) edge_counts = edge_counts_in(counts, steps->function);
        for (guint j = 0; edge_counts.steps && j < steps->nodes->len; j++)
            if (edge_counts.steps[g_array_index(steps->nodes, NodeId, j)])
                return true;
    }
    return false;
}

bool test_reaches(const Test *test, const GArray *step_sets)
{
    for (guint i = 0; i < test->runs->len; i++)
        if (counts_reach(((const Run *)test->runs->pdata[i])->counts, step_sets))
            return true;
    return false;
}

TestChoice test_choice_of_none(const TestSet *set)
{
    return (TestChoice){set, g_new0(bool, set->tests->len), false};
}

void test_choice_clear(TestChoice *choice)
{
    g_free(choice->is_chosen);
}

/* Of a statement that goes on over several lines, the part that is nearest above. */
static void add_spanning_step(GArray *step_sets, const Function *function, const char *file, uint32_t line)
{
    Position nearest = {0};
    for (const Step *step = function->steps; step < function->steps + function->graph->node_count; step++)
        if (step_is_code(step->kind) && step->at.file == file && step->at.line < line &&
            line - step->at.line <= step->more_lines && is_not_before(step->at, nearest))
            nearest = step->at;
    if (nearest.file)
        step_sets_add(step_sets, function, nearest, nearest);
}

bool choose_tests_at(TestChoice *choice, const char *file, uint32_t line)
{
    g_autoptr(GArray) step_sets = step_sets_new();
    g_autoptr(GList) functions = g_hash_table_get_values(choice->set->functions);
    for (const GList *link = functions; link; link = link->next)
        if (!step_sets_add(step_sets, link->data, (Position){file, line, 0}, (Position){file, line, 0}))
            add_spanning_step(step_sets, link->data, file, line);
    for (guint i = 0; i < choice->set->tests->len; i++)
        choice->is_chosen[i] |= test_reaches(choice->set->tests->pdata[i], step_sets);
    return step_sets->len;
}
