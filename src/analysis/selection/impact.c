#include "analysis/selection/impact.h"

#include "base/intern.h"

Impact impact_on(TestChoice *choice)
{
    return (Impact){choice, g_array_new(false, false, sizeof(Reason)), NULL};
}

void impact_clear(Impact *impact)
{
    g_array_unref(impact->reasons);
    g_clear_pointer(&impact->first_uses, first_uses_free);
}

/* `tests` may have one twice. What ran around some tests may matter to each of them, so they are chosen too. */
static void add_reason(const Impact *impact, Reason reason, const GPtrArray *tests)
{
    g_autoptr(GPtrArray) waiting = g_ptr_array_copy((GPtrArray *)tests, NULL, NULL);
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    while (waiting->len) {
        Test *test = g_ptr_array_steal_index(waiting, waiting->len - 1);
        if (!g_hash_table_add(seen, test))
            continue;
        impact->choice->is_chosen[test->index] = true;
        reason.tests += test_is_leaf(test);
        g_ptr_array_extend(waiting, test->children, NULL, NULL);
    }
    const bool is_of_change = reason.cause <= CAUSE_UNKNOWN_FILE;
    impact->choice->is_open |= is_of_change && !cause_is_placed(reason.cause);
    if (reason.tests || is_of_change || reason.cause >= CAUSE_NO_CODE)
        g_array_append_val(impact->reasons, reason);
}

/* What ran outside its tests is not kept apart. */
static bool has_no_host(const Test *test)
{
    return !test->parent && runner_is_in_process(test_run(test)->runner);
}

static void add_placed(Impact *impact, const char *file, const Placement *placement)
{
    const TestSet *set = impact->choice->set;
    impact->first_uses = impact->first_uses ? impact->first_uses : first_uses_new(set);
    g_autoptr(GPtrArray) reaching = g_ptr_array_new(), hosts = g_ptr_array_new(), dependents = g_ptr_array_new();
    g_autoptr(GHashTable) later = g_hash_table_new(NULL, NULL);
    const bool is_reached_outside = counts_reach(set->profile->counts, placement->step_sets);
    for (guint i = 0; i < set->tests->len; i++) {
        Test *test = set->tests->pdata[i];
        if (test_reaches(test, placement->step_sets)) {
            g_ptr_array_add(test->children->len ? hosts : reaching, test);
            first_uses_add_dependents(impact->first_uses, test, placement->step_sets, later);
        } else if (is_reached_outside && has_no_host(test)) {
            g_ptr_array_add(hosts, test);
        }
    }
    Reason reason = {placement->cause, file, placement->line, placement->function, 0};
    if (reaching->len || !hosts->len)
        add_reason(impact, reason, reaching);
    for (guint i = 0; i < set->tests->len; i++)
        if (!impact->choice->is_chosen[i] && g_hash_table_contains(later, set->tests->pdata[i]))
            g_ptr_array_add(dependents, set->tests->pdata[i]);
    reason.cause = CAUSE_FIRST_USE;
    add_reason(impact, reason, dependents);
    reason.cause = CAUSE_OUTSIDE_TESTS;
    add_reason(impact, reason, hosts);
    /* Such code may be what registers the tests. */
    impact->choice->is_open |= hosts->len != 0;
}

static bool unit_has_file(const Unit *unit, const char *file)
{
    for (guint i = 0; unit && i < unit->files->len; i++)
        if (g_array_index(unit->files, SourceFile, i).path == file)
            return true;
    return false;
}

/* `known` has the answer by build. */
static bool has_loaded(const Profile *profile, const Run *run, const char *file, GHashTable *known)
{
    for (guint i = 0; i < run->builds->len; i++) {
        const Build *build = g_hash_table_lookup(profile->builds, &g_array_index(run->builds, uint64_t, i));
        bool has_file = g_hash_table_lookup(known, build);
        for (guint j = 0; !g_hash_table_contains(known, build) && j < build->units->len && !has_file; j++)
            has_file =
                unit_has_file(g_hash_table_lookup(profile->units, &g_array_index(build->units, uint64_t, j)), file);
        g_hash_table_insert(known, (void *)build, GINT_TO_POINTER(has_file));
        if (has_file)
            return true;
    }
    return false;
}

/* A type or a global's value reaches code in other files, so all tests of a program that has the file are chosen. */
static void add_for_programs(const Impact *impact, Reason reason)
{
    const TestSet *set = impact->choice->set;
    g_autoptr(GPtrArray) tests = g_ptr_array_new();
    g_autoptr(GHashTable) known = g_hash_table_new(NULL, NULL);
    for (guint i = 0; reason.cause < CAUSE_NO_CODE && i < set->tests->len; i++) {
        Test *test = set->tests->pdata[i];
        bool is_affected = reason.cause == CAUSE_UNKNOWN_FILE || has_no_host(test);
        for (guint j = 0; j < test->runs->len && !is_affected; j++)
            is_affected = has_loaded(set->profile, test->runs->pdata[j], reason.file, known);
        if (is_affected)
            g_ptr_array_add(tests, test);
    }
    add_reason(impact, reason, tests);
}

void impact_add_unplaced(Impact *impact, const char *name, SelectionCause cause)
{
    add_for_programs(impact, (Reason){.cause = cause, .file = intern(name)});
}

void impact_add_edited(Impact *impact, const ChangedFile *file, const GString *before, const GString *after)
{
    g_autoptr(GPtrArray) functions = g_ptr_array_new();
    g_autoptr(GList) all = g_hash_table_get_values(impact->choice->set->functions);
    for (const GList *link = all; link; link = link->next)
        if (((const Function *)link->data)->at.file == file->path)
            g_ptr_array_add(functions, link->data);
    g_autoptr(GArray) old = lexemes_of(before), new = lexemes_of(after), edits = edits_between(old, new, file),
                      placements = placements_of(old, new, edits, functions);
    bool has_unplaced = false;
    for (guint i = 0; i < placements->len; i++) {
        const Placement *placement = &g_array_index(placements, Placement, i);
        if (cause_is_placed(placement->cause))
            add_placed(impact, file->path, placement);
        else if (!has_unplaced)
            add_for_programs(impact, (Reason){placement->cause, file->path, placement->line, placement->function, 0});
        has_unplaced |= !cause_is_placed(placement->cause);
    }
    if (!placements->len)
        impact_add_unplaced(impact, file->path, CAUSE_NO_CODE);
}

void impact_finish(Impact *impact)
{
    bool has_change = false;
    for (guint i = 0; i < impact->reasons->len; i++)
        has_change |= g_array_index(impact->reasons, Reason, i).cause < CAUSE_NO_CODE;
    g_autoptr(GPtrArray) stale = g_ptr_array_new(), unprobed = g_ptr_array_new();
    for (guint i = 0; has_change && i < impact->choice->set->tests->len; i++) {
        Test *test = impact->choice->set->tests->pdata[i];
        const Run *run = test_run(test);
        if (!impact->choice->is_chosen[i] && test_is_leaf(test) && test->is_stale)
            g_ptr_array_add(stale, test);
        else if (!impact->choice->is_chosen[i] && test_is_leaf(test) && !run->builds->len &&
                 !runner_is_in_process(run->runner))
            g_ptr_array_add(unprobed, test);
        /* The tests after a crash were never recorded. */
        impact->choice->is_open |= test->children->len && run->ending != ENDED_BY_EXIT;
        impact->choice->is_open |= runner_is_in_process(run->runner) && run->status;
    }
    add_reason(impact, (Reason){.cause = CAUSE_STALE}, stale);
    add_reason(impact, (Reason){.cause = CAUSE_UNPROBED}, unprobed);
}
