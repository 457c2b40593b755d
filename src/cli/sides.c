#include "cli/sides.h"

#include "cli/input.h"
#include "cli/selection.h"

#include <fnmatch.h>

enum { MOST_LABELS_NAMED = 8 };

static char **labels;
static gboolean keeps_noise;

const GOptionEntry side_options[] = {
    {"label", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &labels, "Give twice: the runs of the first side, and of the second",
     "GLOB"},
    {"noise", 0, 0, G_OPTION_ARG_NONE, &keeps_noise, "Keep differences that come and go between repeats of a command",
     NULL},
    {0},
};

bool sides_have_labels(void)
{
    return labels;
}

GPtrArray *labelled_runs(const Profile *profile)
{
    g_autoptr(GPtrArray) all = values_by_id(profile->runs);
    GPtrArray *runs = g_ptr_array_new();
    for (guint i = 0; i < all->len; i++) {
        const Run *run = all->pdata[i];
        if (*run->label && run->ending != ENDED_UNKNOWN && run->counts->len)
            g_ptr_array_add(runs, all->pdata[i]);
    }
    return runs;
}

static int compare_labels(const void *left, const void *right)
{
    return strcmp((*(Run *const *)left)->label, (*(Run *const *)right)->label);
}

static bool fail_to_find(const char *data, const char *label, GPtrArray *runs, GError **error)
{
    g_autoptr(GString) known = g_string_new("");
    g_ptr_array_sort(runs, compare_labels);
    for (guint i = 0, named = 0; i < runs->len && named <= MOST_LABELS_NAMED; i++)
        if (!i || compare_labels((const void *)&runs->pdata[i - 1], (const void *)&runs->pdata[i]))
            g_string_append_printf(known, "%s%s", i ? ", " : "It has ",
                                   ++named > MOST_LABELS_NAMED ? "…" : ((const Run *)runs->pdata[i])->label);
    return fail(error, "%s has no run labelled %s\n%s.", data, label,
                runs->len ? known->str : "Record runs with footpath run --label");
}

/* A label's runs may be of an older build than the newest, and are then read against that. */
static GPtrArray *choose_runs(Side *side, const Profile *profile, const char *data, const char *label, GError **error)
{
    g_autoptr(GPtrArray) all = labelled_runs(profile), chosen = g_ptr_array_new();
    for (guint i = 0; i < all->len; i++) {
        const char *own = ((const Run *)all->pdata[i])->label;
        if (!label || g_str_equal(label, own) || !fnmatch(label, own, 0))
            g_ptr_array_add(chosen, all->pdata[i]);
    }
    if (label && !chosen->len) {
        fail_to_find(data, label, all, error);
        return NULL;
    }
    side->unlabelled = (Run){.label = "", .command = "", .counts = profile->counts};
    if (!label)
        g_ptr_array_add(chosen, &side->unlabelled);
    g_autoptr(GArray) counts = runs_total_counts(chosen);
    side->project = project_of_counts(profile, counts, label);
    input_warn_of_gaps(side->project);
    return g_steal_pointer(&chosen);
}

bool sides_read(Sides *sides, Invocation *invocation, const char *const *data, const char *by, GError **error)
{
    *sides = (Sides){0};
    if (labels && g_strv_length(labels) != 2)
        return fail(error, "give --label twice: once for each side\n--label '*' takes all labelled runs.");
    const bool shares_data = labels && g_str_equal(data[0], data[1]);
    for (int i = 0; i < 2; i++) {
        Side *side = &sides->sides[i];
        const bool is_own = !i || !shares_data, names_label = labels && !g_str_equal(labels[0], labels[1]);
        side->name = g_strdup(names_label ? labels[i] : data[i]);
        side->profile = is_own ? input_read_named(invocation, data[i], error) : NULL;
        const Profile *profile = is_own ? side->profile : sides->sides[0].profile;
        g_autoptr(GPtrArray) runs =
            profile ? choose_runs(side, profile, data[i], labels ? labels[i] : NULL, error) : NULL;
        if (!runs || !input_needs_paths(side->project, data[i], error) ||
            !input_choose_weight(side->project, by, &sides->diff.by, error))
            return false;
        side->subjects = selection_of(side->project, error);
        if (!side->subjects)
            return false;
        side->spectra = spectra_new(side->subjects, runs, sides->diff.by);
        sides->diff.names[i] = side->name;
        if (side->project->has_mode[MODE_TARGETED])
            say("%s is a targeted profile: a path that it lacks may have been cold or unfinished", side->name);
    }
    return true;
}

/* Every program has a main. */
static bool are_related(const Comparison *comparison)
{
    const Contrast *only =
        comparison->matched == 1 && comparison->contrasts->len ? comparison->contrasts->pdata[0] : NULL;
    if (!only || !only->is_edited || !g_str_equal(only->subjects[0]->function->symbol, "main"))
        return comparison->matched;
    const bool has_shared_decision = only->unmatched[0]->len < only->subjects[0]->function->decision_count;
    return has_shared_decision || !comparison->strangers[0]->len || !comparison->strangers[1]->len;
}

bool sides_compare(Sides *sides, bool is_absolute, GError **error)
{
    const Side *first = &sides->sides[0], *second = &sides->sides[1];
    progress_begin("comparing");
    sides->comparison = comparison_new(first->subjects, second->subjects,
                                       (Criteria){{first->spectra, second->spectra}, is_absolute, keeps_noise});
    progress_end();
    sides->diff.comparison = sides->comparison;
    return are_related(sides->comparison) ||
           fail(error,
                "%s and %s are of unrelated programs: no function that ran is in both\n"
                "Functions are matched by their symbols and the names of their files.",
                first->name, second->name);
}

void sides_clear(Sides *sides)
{
    g_clear_pointer(&sides->comparison, comparison_free);
    for (int i = 2; i--;) {
        Side *side = &sides->sides[i];
        g_clear_pointer(&side->spectra, spectra_free);
        g_clear_pointer(&side->subjects, g_ptr_array_unref);
        g_clear_pointer(&side->project, project_free);
        g_clear_pointer(&side->profile, profile_free);
        g_free(side->name);
    }
}
