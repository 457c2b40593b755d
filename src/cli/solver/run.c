#include "analysis/coverage/coverage.h"
#include "analysis/coverage/missing.h"
#include "cli/input/selection.h"
#include "cli/solver/line.h"
#include "cli/solver/tests.h"
#include "render/json/solve.h"
#include "render/text/solve.h"

#include <signal.h>

enum { MOST_LISTED = 1 << 16, MOST_SAMPLED = 64, USUAL_LENGTH = 10, MOST_IN_DETAIL = 4 };

/* Those that `cover` would suggest. */
static GArray *sample_of(const FunctionProfile *profiled)
{
    FunctionProfile unsolved = *profiled;
    unsolved.verdicts = NULL;
    g_autoptr(GPtrArray) alone = g_ptr_array_new();
    g_ptr_array_add(alone, &unsolved);
    g_autoptr(Scope) scope = scope_new(alone, (ScopeOptions){.ignores_markers = true}, NULL);
    g_autoptr(Coverage) coverage = coverage_new(alone, scope, (CoverageDetail){.most_missing = MOST_SAMPLED});
    const GArray *missing = g_array_index(coverage->functions, FunctionCoverage, 0).missing;
    GArray *ids = g_array_new(false, false, sizeof(PathId));
    for (guint i = 0; i < missing->len; i++)
        g_array_append_val(ids, g_array_index(missing, MissingPath, i).path.number);
    g_array_sort(ids, compare_ids);
    return ids;
}

static GArray *paths_not_run(const FunctionProfile *profiled)
{
    if (profiled->function->numbering->last_id >= MOST_LISTED)
        return sample_of(profiled);
    g_auto(Feasibility) known = feasibility_of(profiled);
    GArray *ids = g_array_new(false, false, sizeof(PathId));
    for (PathId id = 0; id <= profiled->function->numbering->last_id; id++) {
        const PathVerdict *path_verdict = feasibility_find(&known, id);
        if (!path_verdict || !path_verdict->count)
            g_array_append_val(ids, id);
    }
    return ids;
}

static GArray *paths_run(const FunctionProfile *profiled)
{
    GArray *ids = g_array_new(false, false, sizeof(PathId));
    for (guint i = 0; i < profiled->paths->len; i++)
        if (g_array_index(profiled->paths, CountedPath, i).path.site == NO_NODE)
            g_array_append_val(ids, g_array_index(profiled->paths, CountedPath, i).path.number);
    g_array_sort(ids, compare_ids);
    return ids;
}

static GArray *results_of(const SolverJob *job, LineGoal *goal)
{
    GArray *all = g_array_new(false, false, sizeof(Feasibility));
    g_array_set_clear_func(all, (GDestroyNotify)feasibility_clear);
    for (guint i = 0; i < (job->options->reach ? 1 : job->functions->len); i++) {
        const Feasibility one =
            job->options->reach ? best_to_line(job, goal) : feasibility_of(job->functions->pdata[i]);
        g_array_append_val(all, one);
        if (one.refuted)
            say("%u of the paths of %s were proved impossible, and yet ran\n"
                "The program has undefined behaviour, or footpath a bug.",
                one.refuted, one.profiled->function->name);
    }
    return all;
}

typedef struct {
    guint examined, refuted, cut_short;
} Audit;

/* It reads the results themselves: a Feasibility overrules those about paths that ran. */
static void add_to_audit(Audit *audit, const FunctionProfile *profiled)
{
    g_autoptr(GPtrArray) results = verdicts_list(profiled->verdicts);
    for (guint i = 0; i < results->len; i++) {
        const SolverResult *solved = results->pdata[i];
        const bool is_cut_short = strstr(solved->reason, RAN_OUT);
        audit->cut_short += is_cut_short;
        audit->examined += !is_cut_short;
        audit->refuted += solved->verdict == VERDICT_INFEASIBLE;
    }
}

static void tell_of_audit(Invocation *invocation, const GPtrArray *functions)
{
    Audit audit = {0};
    for (guint i = 0; i < functions->len; i++)
        add_to_audit(&audit, functions->pdata[i]);
    g_autoptr(Json) result = json_object_new_object();
    json_set_number(result, "examined", audit.examined);
    json_set_number(result, "refuted", audit.refuted);
    json_set_number(result, "cut_short", audit.cut_short);
    if (invocation->json)
        json_write_line(stdout, g_steal_pointer(&result));
    else
        printf("%u of %u paths that have run can be proved impossible. On %u more, the search met a limit.\n",
               audit.refuted, audit.examined, audit.cut_short);
    if (audit.refuted || !audit.examined)
        check_failed(invocation, audit.examined ? "--audit fails" : "--audit fails: no path was examined");
}

bool solve_run(Invocation *invocation, const SolveOptions *options, GError **error)
{
    g_auto(SolverJob) job;
    const GPtrArray *functions = job_open(&job, invocation, options, error) ? job.loaded.functions : NULL;
    LineGoal goal = {0};
    if (!functions || (options->reach && !want_paths_to_line(&job, functions, &goal, error)))
        return false;
    for (guint i = 0; !options->reach && i < functions->len; i++)
        if (((const FunctionProfile *)functions->pdata[i])->function->fingerprint % options->shard_count ==
            options->shard)
            job_want(&job, functions->pdata[i], (options->audits ? paths_run : paths_not_run)(functions->pdata[i]));
    job_solve(&job);
    if (job.interruption) {
        say("interrupted; the verdicts so far are kept in %s", job.data);
        raise(job.interruption);
    }

    g_autoptr(GArray) all = results_of(&job, &goal);
    if (options->audits) {
        tell_of_audit(invocation, job.functions);
        return true;
    }
    g_autoptr(Json) overview = json_object_new_object();
    if (options->tests && !write_tests(&job, all, overview, error))
        return false;
    if (options->reach) {
        json_set(overview, "reach", json_text(verdict_names[goal.verdict]));
        tell_of_line(invocation, &job, &g_array_index(all, Feasibility, 0), goal.verdict);
    }
    if (invocation->json)
        solve_write_json(stdout, g_steal_pointer(&overview), all);
    else if (!options->reach)
        solve_print(&invocation->console, all,
                    selection_names_functions() && (all->len <= MOST_IN_DETAIL || length_is_all()),
                    length_asked(USUAL_LENGTH));
    return true;
}
