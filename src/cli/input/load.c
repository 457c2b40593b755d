#include "cli/input/load.h"

#include "cli/input/chosen_runs.h"
#include "cli/input/data.h"
#include "cli/input/needs.h"
#include "cli/input/remap.h"
#include "cli/input/selection.h"
#include "cli/input/warnings.h"
#include "format/source_status.h"
#include "model/profile/merging.h"
#include "model/project/outlines.h"
#include "model/project/samples.h"

static Profile *read_data(Invocation *invocation, LoadPlan plan, GError **error)
{
    if (!plan.objects)
        return input_read_runs(invocation, plan.first, error);
    const char *name = input_name(invocation, plan.first);
    if (invocation->operand_count > plan.first || g_file_test(name, G_FILE_TEST_EXISTS))
        return input_read(invocation, plan.first, error);
    say("%s does not exist, so nothing has run", name);
    return profile_new();
}

bool profile_add_programs(Profile *profile, Invocation *invocation, char *const *paths, GError **error)
{
    for (; *paths; paths++) {
        progress_begin("reading %s", *paths);
        g_autoptr(Profile) built = input_find_programs(*paths, error);
        if (!built)
            return false;
        input_tell_problems(invocation, built);
        input_remap(built);
        profile_absorb(profile, built);
    }
    profile_look_at_sources(profile);
    return true;
}

bool profile_resolve(LoadedProfile *loaded, const Invocation *invocation, LoadPlan plan, GError **error)
{
    /* A run that is asked for may be of an older build than the newest, and is then read against that. */
    g_autoptr(GArray) counts = profile_total_counts(loaded->profile);
    loaded->project = project_of_counts(loaded->profile, counts, runs_wanted());
    samples_charge_paths(loaded->project);
    warn_of_gaps(loaded->project);
    if (invocation->needs &&
        !needs_check(invocation->needs, loaded->project, input_title(invocation, plan.first), error))
        return false;
    if (plan.with_outlines)
        project_add_outlines(loaded->project);
    loaded->functions = plan.may_be_empty ? selection_of(loaded->project, error)
                                          : selection_of_some(loaded->project, plan.match, error);
    return loaded->functions;
}

bool profile_load(LoadedProfile *loaded, Invocation *invocation, LoadPlan plan, GError **error)
{
    loaded->profile = read_data(invocation, plan, error);
    return loaded->profile && keep_wanted_runs(loaded->profile, input_title(invocation, plan.first), error) &&
           (!plan.objects || profile_add_programs(loaded->profile, invocation, plan.objects, error)) &&
           profile_resolve(loaded, invocation, plan, error);
}

void loaded_profile_clear(LoadedProfile *loaded)
{
    g_clear_pointer(&loaded->functions, g_ptr_array_unref);
    g_clear_pointer(&loaded->project, project_free);
    g_clear_pointer(&loaded->profile, profile_free);
}
