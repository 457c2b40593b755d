#include "cli/solver/tests.h"

#include "analysis/feasibility/feasibility.h"
#include "cli/solver/test_sources.h"
#include "format/container.h"
#include "render/words.h"
#include "solve/tests/trial.h"

enum { MOST_CRASHES_TOLD = 5 };

/* A file, and what came of trying it. */
typedef struct {
    const Workshop *workshop;
    TestFile file;
    bool has_framework;
    GString *text;
    GError *error;
} Attempt;

/* tests.c, tests-2.c and so on: two units cannot share a file, since their static names may clash. */
static char *test_file_name(const char *first, guint index)
{
    const char *dot = strrchr(first, '.');
    dot = dot && !strchr(dot, '/') ? dot : first + strlen(first);
    return index ? g_strdup_printf("%.*s-%u%s", (int)(dot - first), first, index + 1, dot) : g_strdup(first);
}

static bool may_replace(const char *name, GError **error)
{
    g_autoptr(GBytes) old = g_file_test(name, G_FILE_TEST_IS_REGULAR) ? file_read(name, NULL) : NULL;
    return !old || !g_bytes_get_size(old) || is_test_file(old) ||
           fail(error, "%s exists, and solve did not write it\nRemove it, or name another file.", name);
}

/* A file whose name ends in .c is C, which the frameworks are not. */
static Framework framework_for(const SolverJob *job, const Surroundings *surroundings)
{
    unsigned given = 0;
    if (job->options->framework && choose_name(job->options->framework, framework_names, FRAMEWORK_COUNT, &given, NULL))
        return (Framework)given;
    return g_str_has_suffix(job->options->tests, ".c") ? FRAMEWORK_PLAIN : surroundings_framework(surroundings, job);
}

static bool plan_file(TestFile *file, const ProgramUnit *home, const Surroundings *surroundings, GError **error)
{
    g_ptr_array_add(file->units, (void *)home);
    for (guint i = 0; i < file->tests->len; i++) {
        const GPtrArray *called = ((const GeneratedTest *)file->tests->pdata[i])->called;
        for (guint j = 0; j < called->len; j++)
            if (!g_ptr_array_find(file->units, called->pdata[j], NULL) &&
                !code_function(((const ProgramUnit *)called->pdata[j])->code, "main"))
                g_ptr_array_add(file->units, called->pdata[j]);
    }
    tested_program_close(&surroundings->program, file->units);
    const char *source = home->code->bitcode->main_file;
    if (strpbrk(source, "\"\n\r"))
        return fail(error, "%s: an #include cannot name a file with a quote or a line break in its path", source);
    return may_replace(file->name, error);
}

static void try_file(void *data, void *unused G_GNUC_UNUSED)
{
    Attempt *attempt = data;
    attempt->text = trial_of(attempt->workshop, &attempt->file, &attempt->has_framework, &attempt->error);
}

/* One that asks for too much memory has only been given a large number, and one that frees or compares the test's own
 * objects has been given the wrong ones. */
static void add_crashes(const TestFile *file, Json *findings, GHashTable *told)
{
    for (guint i = 0; i < file->tests->len; i++) {
        const GeneratedTest *test = file->tests->pdata[i];
        if (!test->crash || generated_test_has(test, DRAFT_UNFAIR) ||
            g_regex_match_simple("^(allocation-size|out-of-memory|calloc-over|bad-free|invalid-pointer-pair)",
                                 test->crash, 0, 0) ||
            !g_hash_table_add(told, g_strconcat(test->function->symbol, test->crash, NULL)))
            continue;
        g_autofree char *input = body_as_input(test), *title = function_title(test->function),
                        *place = place_text(test->function->at), *cause = printable(test->crash);
        if (json_object_array_length(findings) < MOST_CRASHES_TOLD)
            say("a test of %s (%s) crashes: %s\n%s", title, place, cause, g_strchomp(input));
        Json *finding = json_name_and_place(test->function);
        json_set(finding, "crash", json_text(test->crash));
        json_set(finding, "input", json_text(input));
        json_object_array_add(findings, finding);
    }
}

static bool write_test_file(const Attempt *attempt, Json *written, GError **error)
{
    const TestFile *file = &attempt->file;
    const char *source = ((const ProgramUnit *)file->units->pdata[0])->code->bitcode->main_file;
    g_autoptr(GBytes) text = g_bytes_new(attempt->text->str, attempt->text->len);
    if (!file_write(file->name, text, error))
        return false;
    guint kept = 0, dropped = 0;
    for (guint i = 0; i < file->tests->len; i++) {
        const GeneratedTest *test = file->tests->pdata[i];
        kept += !test->is_dropped;
        dropped += test->is_dropped && !test->is_expected_to_crash;
    }
    g_autofree char *count = counted(kept, "test"),
                    *rest = dropped ? g_strdup_printf("; %u more did not build cleanly and pass", dropped) : NULL;
    say("wrote %s of %s to %s%s", count, file_for_display(source), file->name, rest ? rest : "");
    if (!attempt->has_framework)
        say("%s does not compile here with %s's headers, so its tests were tried without them", file->name,
            framework_names[file->framework]);
    Json *entry = json_written(file->name, text);
    json_set(entry, "source", json_text(source));
    json_set_number(entry, "tests", kept);
    json_set_number(entry, "dropped", dropped);
    json_set(entry, "framework", json_text(framework_names[file->framework]));
    json_object_array_add(written, entry);
    return true;
}

static bool write_files(GArray *attempts, unsigned jobs, Json *overview, GError **error)
{
    progress_begin("trying the tests");
    GThreadPool *pool = g_thread_pool_new(try_file, NULL, (gint)jobs, true, NULL);
    for (guint i = 0; i < attempts->len; i++)
        g_thread_pool_push(pool, &g_array_index(attempts, Attempt, i), NULL);
    g_thread_pool_free(pool, false, true);
    Json *written = json_object_new_array(), *findings = json_object_new_array();
    json_set(overview, "tests", written);
    json_set(overview, "findings", findings);
    g_autoptr(GHashTable) told = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (Attempt *attempt = (Attempt *)attempts->data; attempt < (Attempt *)attempts->data + attempts->len; attempt++) {
        add_crashes(&attempt->file, findings, told);
        if (!attempt->text && attempts->len == 1)
            return fail(error, "%s", attempt->error->message);
        if (!attempt->text)
            say("%s", attempt->error->message);
        else if (!write_test_file(attempt, written, error))
            return false;
    }
    say_count(MAX(json_object_array_length(findings), MOST_CRASHES_TOLD) - MOST_CRASHES_TOLD, "--json has ",
              "more crashing test", "");
    return json_object_array_length(written) || fail(error, "no file of tests could be built");
}

static GPtrArray *units_in(const SolverJob *job, const GArray *all)
{
    GPtrArray *units = g_ptr_array_new();
    for (guint i = 0; i < all->len; i++) {
        const Unit *unit = g_array_index(all, Feasibility, i).profiled->unit;
        if (g_hash_table_contains(job->files, GSIZE_TO_POINTER(unit->id)) && !g_ptr_array_find(units, unit, NULL))
            g_ptr_array_add(units, (void *)unit);
    }
    return units;
}

static bool write_in(const Workshop *workshop, const SolverJob *job, const GArray *all, Json *overview, GError **error)
{
    g_autoptr(GPtrArray) units = units_in(job, all);
    Surroundings surroundings;
    if (!surroundings_load(&surroundings, job, units, error))
        return false;
    g_autoptr(GHashTable) by_unit = gather_tests(job, all, &surroundings, workshop);
    if (!g_hash_table_size(by_unit) && units->len)
        g_hash_table_insert(by_unit, g_hash_table_lookup(surroundings.by_unit, units->pdata[0]), g_ptr_array_new());
    g_autoptr(GArray) attempts = g_array_new(false, false, sizeof(Attempt));
    for (guint i = 0; i < units->len; i++) {
        const ProgramUnit *home = g_hash_table_lookup(surroundings.by_unit, units->pdata[i]);
        Attempt attempt = {workshop,
                           {test_file_name(job->options->tests, attempts->len), g_ptr_array_new(),
                            g_hash_table_lookup(by_unit, home), framework_for(job, &surroundings), LINKAGE_INCLUDES_ALL,
                            job->options->inputs, false},
                           .has_framework = true};
        if (attempt.file.tests && !plan_file(&attempt.file, home, &surroundings, error))
            return false;
        g_array_append_vals(attempts, &attempt, attempt.file.tests != NULL);
    }
    json_set(overview, "tests", json_object_new_array());
    return !attempts->len || write_files(attempts, job->options->jobs, overview, error);
}

/* Tests are run before they are offered. */
static bool can_run_here(const SolverJob *job, GError **error)
{
    const FunctionProfile *first = job->functions->len ? job->functions->pdata[0] : NULL;
    g_autoptr(Bitcode) bitcode = first ? job_bitcode(job, first->unit, NULL) : NULL;
    g_autoptr(Code) code = bitcode ? code_new(bitcode, NULL) : NULL;
    return !code || target_is_native(code->target) ||
           fail(error, "%s is for %s, so its tests cannot be tried here\nBuild it for this machine, and solve that.",
                job->program, code->target->architecture);
}

bool write_tests(const SolverJob *job, const GArray *all, Json *overview, GError **error)
{
    Workshop workshop;
    if (!can_run_here(job, error) || !may_replace(job->options->tests, error) ||
        !workshop_open(&workshop, CLANG_PATH, file_beside_program(".."), error))
        return false;
    if (!workshop.has_sanitizers)
        say("clang's sanitizers do not work here, so the tests are tried without them");
    const bool is_written = write_in(&workshop, job, all, overview, error);
    workshop_close(&workshop);
    return is_written;
}
