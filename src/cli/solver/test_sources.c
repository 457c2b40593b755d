#include "cli/solver/test_sources.h"

#include "analysis/feasibility/feasibility.h"
#include "model/project/edge_counts.h"
#include "model/project/test_code.h"
#include "solve/explore/explorer.h"

typedef struct {
    const Surroundings *surroundings;
    GHashTable *by_unit, *names;
    ExplorerGoals goals;
    GHashTable *homes;
} TestSources;

static void add_test(const TestSources *sources, const ProgramUnit *home, GeneratedTest *test, const GArray *choices)
{
    generated_test_name(test, choices, sources->names);
    if (!g_hash_table_contains(sources->by_unit, home))
        g_hash_table_insert(sources->by_unit, (void *)home, g_ptr_array_new());
    g_ptr_array_add(g_hash_table_lookup(sources->by_unit, home), test);
}

/* It is named after its last new choice. Unless it may well be dropped, its edges are no longer wanted. */
static void add_solved(TestSources *sources, const FunctionProfile *profiled, const SolverResult *solved)
{
    const Function *function = profiled->function;
    g_auto(Path) path;
    path_init(&path, function, solved->path, NO_NODE);
    GeneratedTest *test = generated_test_new(function, solved->test);
    g_autofree char *id = path_id(&path);
    g_string_append_printf(test->comment, "%s #%s\n", function->name, id);
    g_autoptr(GArray) choices = path_choices(&path), telling = g_array_new(false, false, sizeof(Choice));
    for (guint i = 0; i < choices->len; i++)
        generated_test_mention(test, function, g_array_index(choices, Choice, i));
    ExplorerGoal *entry = explorer_goal(&sources->goals, explorer_goals_of(&sources->goals, function));
    const bool is_sure = !generated_test_has(test, DRAFT_UNFAIR) || sources->surroundings->program.units->len == 1;
    guint length = 0;
    for (guint i = 0; i < path.edges->len; i++) {
        const EdgeId edge = g_array_index(path.edges, EdgeId, i);
        if (step_has_decision(function->steps[function->graph->edges[edge].from].kind))
            g_array_append_vals(telling, (Choice[]){function_choice(function, edge)}, 1);
        length = entry[edge + 1].is_wanted ? telling->len : length;
        entry[edge + 1].is_wanted &= !is_sure;
    }
    entry->is_wanted &= !is_sure;
    add_test(sources, g_hash_table_lookup(sources->surroundings->by_unit, profiled->unit), test,
             length ? g_array_set_size(telling, length) : telling);
}

static void want_untaken(TestSources *sources, const FunctionProfile *profiled)
{
    const Function *function = profiled->function;
    const guint first = explorer_goals_of(&sources->goals, function);
    ExplorerGoal *entry = explorer_goal(&sources->goals, first);
    g_auto(EdgeCounts) counts = edge_counts_of(profiled);
    entry->is_wanted = !counts.steps[0];
    for (EdgeId edge = 0; edge < function->graph->edge_count; edge++)
        entry[edge + 1].is_wanted =
            !counts.edges[edge] && function->steps[function->graph->edges[edge].from].kind == STEP_DECISION;
    g_hash_table_insert(sources->homes, (void *)&function->fingerprint,
                        g_hash_table_lookup(sources->surroundings->by_unit, profiled->unit));
}

/* What calls a function may be all that can set up its arguments, so every unit that needs these is run too. */
static GPtrArray *units_to_run(const TestSources *sources)
{
    GPtrArray *units = g_ptr_array_new();
    for (guint i = 0; i < sources->goals.all->len; i++) {
        const ExplorerGoal *goal = explorer_goal(&sources->goals, i);
        void *home = goal->is_wanted ? g_hash_table_lookup(sources->homes, &goal->function->fingerprint) : NULL;
        if (home && !g_ptr_array_find(units, home, NULL))
            g_ptr_array_add(units, home);
    }
    const GPtrArray *all = sources->surroundings->program.units;
    for (guint i = 0; units->len && i < all->len; i++) {
        const ProgramUnit *unit = all->pdata[i];
        if (!unit->is_test_code && !code_function(unit->code, "main") && !g_ptr_array_find(units, unit, NULL))
            g_ptr_array_add(units, (void *)unit);
    }
    return units;
}

static int in_order_of_source(const void *left, const void *right)
{
    const FoundTest *first = left, *second = right;
    return first->comes_last != second->comes_last ? first->comes_last - second->comes_last
                                                   : function_compare(first->test->function, second->test->function);
}

static void add_explored(TestSources *sources, const Workshop *workshop, double seconds)
{
    g_autoptr(GPtrArray) units = units_to_run(sources);
    if (!units->len)
        return;
    progress_begin("running the code, in search of more tests");
    const Dictionary dictionary = surroundings_dictionary(sources->surroundings, units);
    g_autoptr(GError) error = NULL;
    g_autoptr(GArray) found =
        explore(&(Exploration){workshop, units, &dictionary, &sources->goals, sources->homes, seconds}, &error);
    if (!found) {
        say("there are only the solver's tests, as the code cannot be run by itself: %s", error->message);
        return;
    }
    g_array_sort(found, in_order_of_source);
    for (const FoundTest *one = (const FoundTest *)found->data; one < (const FoundTest *)found->data + found->len;
         one++)
        add_test(sources, one->home, one->test, one->choices);
}

GHashTable *gather_tests(const SolverJob *job, const GArray *all, const Surroundings *surroundings,
                         const Workshop *workshop)
{
    TestSources sources = {surroundings, g_hash_table_new(NULL, NULL), g_hash_table_new(g_str_hash, g_str_equal),
                           explorer_goals_new(), g_hash_table_new(g_int64_hash, g_int64_equal)};
    g_autoptr(GHashTable) test_files = test_files_of(job->loaded.profile);
    for (guint i = 0; i < all->len; i++) {
        const Feasibility *function = &g_array_index(all, Feasibility, i);
        if (is_test_code(test_files, function->profiled->function) ||
            !g_hash_table_contains(surroundings->by_unit, function->profiled->unit))
            continue;
        want_untaken(&sources, function->profiled);
        for (guint j = 0; j < function->path_verdicts->len; j++) {
            const PathVerdict *verdict = &g_array_index(function->path_verdicts, PathVerdict, j);
            if ((!verdict->count || job->options->reach) && verdict->solved && *verdict->solved->test)
                add_solved(&sources, function->profiled, verdict->solved);
        }
    }
    if (!job->options->reach && job->options->explore_seconds > 0)
        add_explored(&sources, workshop, job->options->explore_seconds);
    return sources.by_unit;
}
