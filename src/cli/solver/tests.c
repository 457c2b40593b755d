#include "cli/solver/tests.h"

#include "analysis/feasibility/feasibility.h"
#include "format/container.h"
#include "render/words.h"
#include "solve/test_file.h"

static void add_tests(GHashTable *by_unit, GPtrArray *order, const Feasibility *function, bool wants_all)
{
    const FunctionProfile *profiled = function->profiled;
    for (guint i = 0; i < function->path_verdicts->len; i++) {
        const PathVerdict *path_verdict = &g_array_index(function->path_verdicts, PathVerdict, i);
        if ((path_verdict->count && !wants_all) || !path_verdict->solved || !*path_verdict->solved->test)
            continue;
        if (!g_hash_table_contains(by_unit, profiled->unit)) {
            g_hash_table_insert(by_unit, (void *)profiled->unit, g_array_new(false, false, sizeof(GeneratedTest)));
            g_ptr_array_add(order, (void *)profiled->unit);
        }
        g_array_append_vals(g_hash_table_lookup(by_unit, profiled->unit),
                            &(GeneratedTest){profiled->function, path_verdict->solved}, 1);
    }
}

/* tests.c, tests-2.c and so on: two units cannot share a file, since their static names may clash. */
static char *test_file_name(const char *first, guint index)
{
    const char *dot = strrchr(first, '.');
    dot = dot && !strchr(dot, '/') ? dot : first + strlen(first);
    return index ? g_strdup_printf("%.*s-%u%s", (int)(dot - first), first, index + 1, dot) : g_strdup(first);
}

static bool write_test_file(const SolverJob *job, const Unit *unit, const GArray *tests, const char *name,
                            Json *written, GError **error)
{
    g_autoptr(Bitcode) bitcode = job_bitcode(job, unit, error);
    g_autoptr(Code) code = bitcode ? code_new(bitcode, error) : NULL;
    g_autoptr(GBytes) text = code ? test_file_of(code, tests, job->options->inputs, error) : NULL;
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

bool write_tests(const SolverJob *job, const GArray *all, Json *overview, GError **error)
{
    g_autoptr(GHashTable) by_unit = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref);
    g_autoptr(GPtrArray) units = g_ptr_array_new();
    for (guint i = 0; i < all->len; i++)
        add_tests(by_unit, units, &g_array_index(all, Feasibility, i), job->options->reach);
    if (!units->len && all->len) {
        g_ptr_array_add(units, (void *)g_array_index(all, Feasibility, 0).profiled->unit);
        g_hash_table_insert(by_unit, units->pdata[0], g_array_new(false, false, sizeof(GeneratedTest)));
    }
    Json *written = json_object_new_array();
    json_set(overview, "tests", written);
    for (guint i = 0; i < units->len; i++) {
        g_autofree char *name = test_file_name(job->options->tests, i);
        if (!write_test_file(job, units->pdata[i], g_hash_table_lookup(by_unit, units->pdata[i]), name, written, error))
            return false;
    }
    return true;
}
