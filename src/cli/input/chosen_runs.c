#include "cli/input/chosen_runs.h"

#include "render/words.h"

#include <fnmatch.h>
#include <inttypes.h>

enum { SHORTEST_ID = 8, MOST_LABELS_NAMED = 8 };

static char **wanted;

const GOptionEntry run_options[] = {
    {"run", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &wanted, "Only this run: its label, a glob, or its id; may repeat",
     "RUN"},
    {0},
};

char *const *runs_wanted(void)
{
    return wanted;
}

static bool is_id(uint64_t id, const char *name)
{
    g_autofree char *text = g_strdup_printf("%016" PRIx64, id);
    return strlen(name) >= SHORTEST_ID && g_str_has_prefix(text, name);
}

static gboolean has_label(void *id G_GNUC_UNUSED, void *run, void *label)
{
    return g_str_equal(((const Run *)run)->label, label);
}

/* A name that is some run's own label is no glob. */
static bool is_glob(const Profile *profile, const char *name)
{
    return strpbrk(name, "*?[") && !g_hash_table_find(profile->runs, has_label, (void *)name);
}

static bool run_has_name(const Run *run, const char *name, bool as_glob)
{
    return *run->label && (as_glob ? !fnmatch(name, run->label, 0) : g_str_equal(name, run->label));
}

static bool process_has_name(const Profile *profile, const Process *process, const char *name)
{
    const Run *run = g_hash_table_lookup(profile->runs, &process->run);
    g_autofree char *pid = g_strdup_printf("%u", process->pid);
    return is_id(process->id, name) || g_str_equal(pid, name) || (process->run && is_id(process->run, name)) ||
           (run && run_has_name(run, name, is_glob(profile, name)));
}

bool process_is_wanted(const Profile *profile, const Process *process)
{
    for (char **name = wanted; name && *name; name++)
        if (process_has_name(profile, process, *name))
            return true;
    return !wanted;
}

const char *run_without_process(const Profile *profile, const GArray *processes)
{
    for (char **name = wanted; name && *name; name++) {
        guint i = 0;
        while (i < processes->len && !process_has_name(profile, &g_array_index(processes, Process, i), *name))
            i++;
        if (i == processes->len)
            return *name;
    }
    return NULL;
}

static int compare_labels(const void *left, const void *right)
{
    return strcmp((*(Run *const *)left)->label, (*(Run *const *)right)->label);
}

static void fail_to_find(const char *data, const char *name, GPtrArray *runs, GError **error)
{
    g_autoptr(GString) known = g_string_new("");
    g_ptr_array_sort(runs, compare_labels);
    for (guint i = 0, named = 0; i < runs->len && named <= MOST_LABELS_NAMED; i++) {
        g_autofree char *own = printable(((const Run *)runs->pdata[i])->label);
        if (!i || compare_labels((const void *)&runs->pdata[i - 1], (const void *)&runs->pdata[i]))
            g_string_append_printf(known, "%s%s", i ? ", " : " It has ", ++named > MOST_LABELS_NAMED ? "…" : own);
    }
    fail(error, "%s has no run labelled %s\nOnly the runs of footpath run --label have counts of their own.%s%s", data,
         name, known->str, runs->len ? "." : "");
}

GPtrArray *runs_named(const Profile *profile, const char *data, const char *name, GError **error)
{
    g_autoptr(GPtrArray) all = profile_labelled_runs(profile), chosen = g_ptr_array_new();
    const bool as_glob = is_glob(profile, name);
    for (guint i = 0; i < all->len; i++) {
        const Run *run = all->pdata[i];
        if (run_has_name(run, name, as_glob) || is_id(run->id, name))
            g_ptr_array_add(chosen, all->pdata[i]);
    }
    if (!chosen->len)
        fail_to_find(data, name, all, error);
    return chosen->len ? g_steal_pointer(&chosen) : NULL;
}

static gboolean is_other_run(void *id, void *run G_GNUC_UNUSED, void *kept)
{
    return !g_hash_table_contains(kept, id);
}

static gboolean is_of_other_run(void *id G_GNUC_UNUSED, void *process, void *kept)
{
    return !g_hash_table_contains(kept, &((const Process *)process)->run);
}

static gboolean counts_other_run(void *id G_GNUC_UNUSED, void *snapshot, void *kept)
{
    return !g_hash_table_contains(kept, &((const Snapshot *)snapshot)->run);
}

bool keep_wanted_runs(Profile *profile, const char *data, GError **error)
{
    if (!wanted)
        return true;
    g_autoptr(GHashTable) kept = g_hash_table_new(g_int64_hash, g_int64_equal);
    for (char **name = wanted; *name; name++) {
        g_autoptr(GPtrArray) runs = runs_named(profile, data, *name, error);
        if (!runs && error)
            return false;
        for (guint i = 0; runs && i < runs->len; i++)
            g_hash_table_add(kept, &((Run *)runs->pdata[i])->id);
    }
    g_hash_table_foreach_remove(profile->processes, is_of_other_run, kept);
    g_hash_table_foreach_remove(profile->snapshots, counts_other_run, kept);
    g_hash_table_foreach_remove(profile->runs, is_other_run, kept);
    g_array_set_size(profile->counts, 0);
    return true;
}
