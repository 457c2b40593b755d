#include "analysis/coverage/coverage.h"
#include "cli/selection.h"
#include "cli/solver/session.h"
#include "format/container.h"
#include "render/solve.h"
#include "solve/test_file.h"

#include <signal.h>

enum { MOST_LISTED = 1 << 16, MOST_SAMPLED = 64, MOST_TO_A_LINE = 1 << 13, USUAL_LENGTH = 10 };

/* Those that `cover` would suggest. */
static GArray *sample_of(const Subject *subject)
{
    g_autoptr(GPtrArray) alone = g_ptr_array_new();
    g_ptr_array_add(alone, &(Subject){subject->function, subject->unit, subject->calls, false, subject->paths,
                                      subject->inherited, NULL});
    g_autoptr(Scope) scope = scope_new(alone, (ScopeOptions){.ignores_markers = true}, NULL);
    g_autoptr(Coverage) coverage = coverage_new(alone, scope, (CoverageDetail){.most_missing = MOST_SAMPLED});
    const GArray *missing = g_array_index(coverage->functions, FunctionCoverage, 0).missing;
    GArray *ids = g_array_new(false, false, sizeof(PathId));
    for (guint i = 0; i < missing->len; i++)
        g_array_append_val(ids, g_array_index(missing, MissingPath, i).path.number);
    g_array_sort(ids, compare_ids);
    return ids;
}

static GArray *paths_not_run(const Subject *subject)
{
    if (subject->function->numbering->last_id >= MOST_LISTED)
        return sample_of(subject);
    g_auto(Feasibility) known = feasibility_of(subject);
    GArray *ids = g_array_new(false, false, sizeof(PathId));
    for (PathId id = 0; id <= subject->function->numbering->last_id; id++)
        if (!feasibility_find(&known, id) || !feasibility_find(&known, id)->count)
            g_array_append_val(ids, id);
    return ids;
}

static GArray *paths_run(const Subject *subject)
{
    GArray *ids = g_array_new(false, false, sizeof(PathId));
    for (guint i = 0; i < subject->paths->len; i++)
        if (g_array_index(subject->paths, CountedPath, i).path.site == NO_NODE)
            g_array_append_val(ids, g_array_index(subject->paths, CountedPath, i).path.number);
    g_array_sort(ids, compare_ids);
    return ids;
}

/* Sets `is_all` if every path through the line is wanted. */
static bool want_paths_to_line(Session *session, const GPtrArray *subjects, bool *is_all, GError **error)
{
    const char *place = session->options->reach, *colon = strrchr(place, ':');
    guint64 line = 0;
    if (!colon || !g_ascii_string_to_unsigned(colon + 1, 10, 1, UINT32_MAX, &line, NULL))
        return fail(error, "--reach %s: give FILE:LINE", place);
    g_autofree char *file = g_strndup(place, (gsize)(colon - place));
    for (guint i = 0; i < subjects->len; i++) {
        const Function *function = ((const Subject *)subjects->pdata[i])->function;
        if (line < function->at.line || line > function->end_line || !file_matches(file, function->at.file))
            continue;
        bool has_all = true;
        g_autoptr(GArray) paths =
            paths_through_line(function, (Position){function->at.file, (uint32_t)line, 0}, MOST_TO_A_LINE, &has_all);
        *is_all &= has_all;
        if (paths->len)
            session_want(session, subjects->pdata[i], g_steal_pointer(&paths));
    }
    return session->subjects->len ||
           fail(error, "--reach %s: %s has no code that starts on that line", place, session->program);
}

static GArray *feasibilities_new(void)
{
    GArray *all = g_array_new(false, false, sizeof(Feasibility));
    g_array_set_clear_func(all, (GDestroyNotify)feasibility_clear);
    return all;
}

/* Returns the one path that says most about the line: one that gets there, or else one that might. */
static Feasibility best_to_line(const Session *session)
{
    static const int merits[VERDICT_COUNT] = {[VERDICT_INFEASIBLE] = 1, [VERDICT_UNKNOWN] = 2, [VERDICT_FEASIBLE] = 4};
    Feasibility best = {.rulings = g_array_set_size(g_array_new(false, true, sizeof(Ruling)), 1)};
    int most = 0;
    for (guint i = 0; i < session->subjects->len; i++) {
        const Subject *subject = session->subjects->pdata[i];
        const GArray *paths = g_hash_table_lookup(session->wanted, subject);
        g_auto(Feasibility) known = feasibility_of(subject);
        for (guint j = 0; j < paths->len; j++) {
            const Ruling *ruling = feasibility_find(&known, g_array_index(paths, PathId, j));
            const int merit = merits[ruling->verdict] - !ruling->finding + (ruling->finding && *ruling->finding->test);
            best.subject = merit > most ? subject : best.subject;
            g_array_index(best.rulings, Ruling, 0) = merit > most ? *ruling : g_array_index(best.rulings, Ruling, 0);
            most = MAX(most, merit);
        }
    }
    best.counts[g_array_index(best.rulings, Ruling, 0).verdict]++;
    return best;
}

static void tell_of_line(Invocation *invocation, const Session *session, const GArray *all, bool is_all, Json *overview)
{
    const Feasibility *best = &g_array_index(all, Feasibility, 0);
    const Ruling *ruling = &g_array_index(best->rulings, Ruling, 0);
    const Verdict verdict = ruling->verdict == VERDICT_INFEASIBLE && !is_all ? VERDICT_UNKNOWN : ruling->verdict;
    json_set(overview, "reach", json_text(verdict_names[verdict]));
    if (!invocation->json) {
        g_auto(Path) path;
        path_init(&path, best->subject->function, ruling->path, NO_NODE);
        g_autofree char *title = subject_title(best->subject), *id = path_id(&path), *summary = path_summary(&path);
        printf("%s #%s   %s\n", title, id, summary);
        print_decisions(&invocation->page, &path, 4, G_MAXUINT);
        print_ruling(&invocation->page, path.function, ruling);
    }
    g_autofree char *message =
        g_strdup_printf(verdict == VERDICT_INFEASIBLE ? "no input gets to %s: every path through it is impossible"
                                                      : "no input was found that gets to %s",
                        session->options->reach);
    if (verdict != VERDICT_FEASIBLE)
        check_failed(invocation, message);
}

static void add_tests(GHashTable *by_unit, GPtrArray *order, const Feasibility *function, bool wants_all)
{
    const Subject *subject = function->subject;
    for (guint i = 0; i < function->rulings->len; i++) {
        const Ruling *ruling = &g_array_index(function->rulings, Ruling, i);
        if ((ruling->count && !wants_all) || !ruling->finding || !*ruling->finding->test)
            continue;
        if (!g_hash_table_contains(by_unit, subject->unit)) {
            g_hash_table_insert(by_unit, (void *)subject->unit, g_array_new(false, false, sizeof(Test)));
            g_ptr_array_add(order, (void *)subject->unit);
        }
        g_array_append_vals(g_hash_table_lookup(by_unit, subject->unit), &(Test){subject->function, ruling->finding},
                            1);
    }
}

/* tests.c, tests-2.c and so on: two units cannot share a file, since their static names may clash. */
static char *test_file_name(const char *first, guint index)
{
    const char *dot = strrchr(first, '.');
    dot = dot && !strchr(dot, '/') ? dot : first + strlen(first);
    return index ? g_strdup_printf("%.*s-%u%s", (int)(dot - first), first, index + 1, dot) : g_strdup(first);
}

static bool write_test_file(const Session *session, const Unit *unit, const GArray *tests, const char *name,
                            Json *written, GError **error)
{
    g_autoptr(Bitcode) bitcode = session_bitcode(session, unit, error);
    g_autoptr(Code) code = bitcode ? code_new(bitcode, error) : NULL;
    g_autoptr(GBytes) text = code ? test_file_of(code, tests, session->options->inputs, error) : NULL;
    g_autoptr(GBytes) old = g_file_test(name, G_FILE_TEST_IS_REGULAR) ? file_read(name, NULL) : NULL;
    if (text && old && g_bytes_get_size(old) && !is_test_file(old))
        return fail(error, "%s exists, and solve did not write it\nRemove it, or name another file.", name);
    if (!text || !file_write(name, text, error))
        return false;
    g_autofree char *count = counted(tests->len, "test");
    say("wrote %s of %s to %s", count, file_for_display(bitcode->main_file), name);
    Json *entry = json_written(name, text);
    json_set(entry, "source", json_text(bitcode->main_file));
    json_set_number(entry, "tests", tests->len);
    json_object_array_add(written, entry);
    return true;
}

static bool write_tests(const Session *session, const GArray *all, Json *overview, GError **error)
{
    g_autoptr(GHashTable) by_unit = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref);
    g_autoptr(GPtrArray) units = g_ptr_array_new();
    for (guint i = 0; i < all->len; i++)
        add_tests(by_unit, units, &g_array_index(all, Feasibility, i), session->options->reach);
    if (!units->len && all->len) {
        g_ptr_array_add(units, (void *)g_array_index(all, Feasibility, 0).subject->unit);
        g_hash_table_insert(by_unit, units->pdata[0], g_array_new(false, false, sizeof(Test)));
    }
    Json *written = json_object_new_array();
    json_set(overview, "tests", written);
    for (guint i = 0; i < units->len; i++) {
        g_autofree char *name = test_file_name(session->options->tests, i);
        if (!write_test_file(session, units->pdata[i], g_hash_table_lookup(by_unit, units->pdata[i]), name, written,
                             error))
            return false;
    }
    return true;
}

static GArray *results_of(const Session *session)
{
    GArray *all = feasibilities_new();
    for (guint i = 0; i < (session->options->reach ? 1 : session->subjects->len); i++) {
        const Feasibility one =
            session->options->reach ? best_to_line(session) : feasibility_of(session->subjects->pdata[i]);
        g_array_append_val(all, one);
        if (one.refuted)
            say("%u paths of %s were proved impossible, and yet ran\nThe program has undefined behaviour, or footpath "
                "a bug.",
                one.refuted, one.subject->function->name);
    }
    return all;
}

static void tell_of_audit(Invocation *invocation, const GArray *all)
{
    guint examined = 0, refuted = 0;
    for (guint i = 0; i < all->len; i++) {
        examined += g_array_index(all, Feasibility, i).ran;
        refuted += g_array_index(all, Feasibility, i).refuted;
    }
    g_autoptr(Json) result = json_object_new_object();
    json_set_number(result, "examined", examined);
    json_set_number(result, "refuted", refuted);
    if (invocation->json)
        json_write_line(stdout, g_steal_pointer(&result));
    else
        printf("%u of the %u paths that have run can be proved impossible.\n", refuted, examined);
    if (refuted || !examined)
        check_failed(invocation, examined ? "--audit fails" : "--audit fails: nothing has run");
}

bool solve_run(Invocation *invocation, const SolveOptions *options, GError **error)
{
    g_auto(Session) session;
    g_autoptr(GPtrArray) subjects =
        session_open(&session, invocation, options, error) ? selection_of(session.project, error) : NULL;
    bool is_all = true;
    if (!subjects || (options->reach && !want_paths_to_line(&session, subjects, &is_all, error)))
        return false;
    for (guint i = 0; !options->reach && i < subjects->len; i++)
        if (((const Subject *)subjects->pdata[i])->function->fingerprint % options->shard_count == options->shard)
            session_want(&session, subjects->pdata[i],
                         (options->audits ? paths_run : paths_not_run)(subjects->pdata[i]));
    session_solve(&session);
    if (session.interruption) {
        say("interrupted; the verdicts so far are kept in %s", session.data);
        raise(session.interruption);
    }

    g_autoptr(GArray) all = results_of(&session);
    if (options->audits) {
        tell_of_audit(invocation, all);
        return true;
    }
    g_autoptr(Json) overview = json_object_new_object();
    if (options->tests && !write_tests(&session, all, overview, error))
        return false;
    if (options->reach)
        tell_of_line(invocation, &session, all, is_all, overview);
    if (invocation->json)
        solve_write_json(stdout, g_steal_pointer(&overview), all);
    else if (!options->reach)
        solve_print(&invocation->page, all, selection_names_functions(), length_asked(USUAL_LENGTH));
    return true;
}
