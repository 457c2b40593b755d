#include "cli/input/sides.h"

#include "analysis/spectra/related_programs.h"
#include "cli/input/chosen_runs.h"
#include "cli/input/data.h"
#include "cli/input/needs.h"
#include "cli/input/selection.h"
#include "cli/input/warnings.h"
#include "model/project/samples.h"

static char **labels;
static gboolean keeps_noise;

const GOptionEntry side_options[] = {
    {"label", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &labels, "Give twice: the runs of the first side, and of the second",
     "RUN"},
    {"noise", 0, 0, G_OPTION_ARG_NONE, &keeps_noise, "Keep differences that come and go between repeats of a command",
     NULL},
    {0},
};

const GOptionEntry side_run_options[] = {
    {"run", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &labels, "The same as --label", "RUN"},
    {0},
};

bool sides_have_labels(void)
{
    return labels;
}

/* A label's runs may be of an older build than the newest, and are then read against that. */
static GPtrArray *choose_runs(Side *side, const Profile *profile, const char *data, const char *label, GError **error)
{
    g_autoptr(GPtrArray) chosen = label ? runs_named(profile, data, label, error) : profile_labelled_runs(profile);
    if (!chosen)
        return NULL;
    side->unlabelled = (Run){.label = "", .command = "", .counts = profile->counts};
    if (!label)
        g_ptr_array_add(chosen, &side->unlabelled);
    g_autoptr(GArray) counts = runs_total_counts(chosen);
    if (label && !counts->len) {
        fail(error, "the runs labelled %s started no program with probes", label);
        return NULL;
    }
    side->project = project_of_counts(profile, counts, label != NULL);
    samples_charge_paths(side->project);
    warn_of_gaps(side->project);
    warn_of_set_aside(side->project);
    return g_steal_pointer(&chosen);
}

bool sides_read(Sides *sides, Invocation *invocation, const char *const *data, const char *by, GError **error)
{
    *sides = (Sides){0};
    if (labels && g_strv_length(labels) != 2)
        return fail(error, "give --label, or --run, twice: once for each side\n--label '*' takes all labelled runs.");
    const bool shares_data = labels && g_str_equal(data[0], data[1]);
    for (int i = 0; i < 2; i++) {
        Side *side = &sides->sides[i];
        const bool is_own = !i || !shares_data,
                   names_label = labels && (shares_data || !g_str_equal(labels[0], labels[1]));
        side->name = g_strdup(names_label ? labels[i] : data[i]);
        side->profile = is_own ? input_read_named(invocation, data[i], error) : NULL;
        const Profile *profile = is_own ? side->profile : sides->sides[0].profile;
        g_autoptr(GPtrArray) runs =
            profile ? choose_runs(side, profile, data[i], labels ? labels[i] : NULL, error) : NULL;
        if (!runs || !needs_check(HOLDS_PATHS, side->project, data[i], error))
            return false;
        if (!input_find_weight(side->project, by, &sides->diff.by, error)) {
            g_prefix_error(error, "%s: ", side->name);
            return false;
        }
        side->functions = selection_of_some(side->project, BY_OWN_FILE, error);
        if (!side->functions)
            return false;
        side->spectra = spectra_new(side->project, side->functions, runs, sides->diff.by);
        sides->diff.names[i] = side->name;
        if (project_holds(side->project, HOLDS_ESTIMATES))
            say("%s is a targeted profile: a path that it lacks may have been cold or unfinished", side->name);
    }
    return true;
}

static void warn_of_unfairness(const Side *sides, bool is_absolute)
{
    g_autoptr(GHashTable) firsts = g_hash_table_new(NULL, NULL);
    guint shared = 0;
    for (int i = 0; i < 2; i++) {
        for (guint j = 0; j < sides[i].spectra->runs->len; j++)
            shared += !g_hash_table_add(firsts, sides[i].spectra->runs->pdata[j]);
        if (is_absolute && !labels && sides[i].unlabelled.counts->len && sides[!i].spectra->has_repeats)
            say("the repeats in %s are averaged, but the runs without a label in %s are added up", sides[!i].name,
                sides[i].name);
    }
    say_count(shared, "both labels match ", "run", "");
}

bool sides_compare(Sides *sides, bool is_absolute, GError **error)
{
    const Side *first = &sides->sides[0], *second = &sides->sides[1];
    if (!projects_are_related(first->project, second->project))
        return fail(error, "%s and %s are of unrelated programs: no function ran in both", first->name, second->name);
    warn_of_unfairness(sides->sides, is_absolute);
    const Metric by = sides->diff.by;
    if (by != BY_WORK)
        input_is_too_short(first->project->sampling[by].samples > second->project->sampling[by].samples
                               ? first->project
                               : second->project,
                           by);
    progress_begin("comparing");
    sides->comparison = comparison_new(first->functions, second->functions,
                                       (Criteria){{first->spectra, second->spectra}, is_absolute, keeps_noise});
    progress_end();
    sides->diff.comparison = sides->comparison;
    return true;
}

void sides_clear(Sides *sides)
{
    g_clear_pointer(&sides->comparison, comparison_free);
    for (int i = 2; i--;) {
        Side *side = &sides->sides[i];
        g_clear_pointer(&side->spectra, spectra_free);
        g_clear_pointer(&side->functions, g_ptr_array_unref);
        g_clear_pointer(&side->project, project_free);
        g_clear_pointer(&side->profile, profile_free);
        g_free(side->name);
    }
}
