#include "cli/input/needs.h"

#include "cli/command.h"
#include "cli/values.h"
#include "model/map/metrics.h"
#include "model/project/samples.h"
#include "render/words.h"

static bool has_paths_run(const Project *project)
{
    for (guint i = 0; i < project->functions->len; i++)
        if (profiled_path_count(project->functions->pdata[i]))
            return true;
    return false;
}

static bool refuse_edge_profile(const Project *project, const ModeInfo *mode, const char *name, GError **error)
{
    const bool is_built = mode->origin == MAPPED_WITH_PROBES;
    if (!has_paths_run(project))
        return fail(error, "%s is an edge profile, which holds no paths\ncover and export lcov read it. %s", name,
                    is_built
                        ? "For paths, build with --footpath-mode=paths or targeted."
                        : "footpath branches shows hot paths as it records; for all paths, build with footpath-cc.");
    say("what ran %s%s is left out, since an edge profile holds no paths",
        is_built ? "in builds with --footpath-mode=" : "under footpath branches", is_built ? mode->name : "");
    return true;
}

bool needs_check(unsigned needs, const Project *project, const char *name, GError **error)
{
    if (needs & ~(unsigned)HOLDS_MEMORY && profile_is_of_memory(project->profile))
        return fail(
            error,
            "%s is from --footpath-mode=%s, which counts no paths\nfootpath speculate reads it. For paths, build "
            "with --footpath-mode=%s.",
            name, mode_name_for(HOLDS_MEMORY), mode_name_for(HOLDS_PATHS));
    const ModeInfo *lacking = project_mode_without(project, needs);
    if (lacking && needs & HOLDS_PATHS)
        return refuse_edge_profile(project, lacking, name, error);
    if (lacking && needs & HOLDS_FRAMES && !g_hash_table_size(project->profile->processes))
        return fail(error,
                    "%s%s keep no backtraces\nBuild with --footpath-mode=%s, or run the binary under footpath inspect.",
                    lacking->origin == MAPPED_WITH_PROBES ? "builds with --footpath-mode=" : "branch records",
                    lacking->origin == MAPPED_WITH_PROBES ? lacking->name : "", mode_name_for(HOLDS_FRAMES));
    return true;
}

bool input_find_weight(const Project *project, const char *name, Metric *by, GError **error)
{
    unsigned index = BY_WORK;
    if (!choice_option("--by", name, metric_names, BY_WORK + 1, &index, error))
        return false;
    *by = (Metric)index;
    if (*by == BY_WORK)
        return true;
    if (*by == METRIC_TIME && !project->has_metric[*by])
        return fail(
            error,
            "the data has no measured time\nRecord it with footpath run --time, or build with --footpath-cost=time.");
    if (!project->has_metric[*by])
        return fail(error,
                    "the data has no measured %s\nRecord it with footpath run --event %s. On a machine without "
                    "hardware events, use --time and --by time.",
                    name, name);
    return true;
}

bool input_is_too_short(const Project *project, Metric by)
{
    if (by == BY_WORK || !project->sampling[by].was_sampled || project->sampling[by].samples >= FEWEST_SAMPLES)
        return false;
    g_autofree char *samples = counted(project->sampling[by].samples, "sample");
    say("the run was too short: it gave %s of %s, and %d are needed to rank by that\nRun it for longer, or several "
        "times into the same data.",
        samples, metric_names[by], FEWEST_SAMPLES);
    return true;
}

bool input_choose_weight(const Project *project, const char *name, Metric *by, GError **error)
{
    if (!input_find_weight(project, name || !project->has_metric[METRIC_TIME] ? name : metric_names[METRIC_TIME], by,
                           error))
        return false;
    *by = input_is_too_short(project, *by) ? BY_WORK : *by;
    return true;
}
