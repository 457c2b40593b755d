#include "cli/solver/line.h"

#include "analysis/feasibility/reach.h"
#include "base/intern.h"
#include "render/text/verdicts.h"
#include "render/words.h"

enum { MOST_TO_A_LINE = 1 << 13 };

/* Its file is null if the function has nothing there. #line or #include may have put it in another than its own. */
static Position find_line(const Function *function, const char *file, uint32_t line)
{
    for (NodeId node = 0; node < function->graph->node_count; node++)
        if (function->steps[node].at.line == line && file_matches(file, function->steps[node].at.file))
            return function->steps[node].at;
    return (Position){0};
}

bool want_paths_to_line(SolverJob *job, const GPtrArray *functions, LineGoal *goal, GError **error)
{
    const char *place = job->options->reach;
    uint32_t line = 0;
    g_autofree char *file = file_and_line(place, &line);
    if (!file)
        return fail(error, "--reach %s: give FILE:LINE", place);
    *goal = (LineGoal){intern(file), line, true, VERDICT_UNKNOWN};
    for (guint i = 0; i < functions->len; i++) {
        const Function *function = ((const FunctionProfile *)functions->pdata[i])->function;
        const Position at = find_line(function, file, line);
        if (!at.file)
            continue;
        bool has_all = true;
        g_autoptr(GArray) paths = paths_through_line(function, at, MOST_TO_A_LINE, &has_all);
        goal->has_all_paths &= has_all;
        if (!has_all)
            add_run_through_line(functions->pdata[i], at, paths);
        if (paths->len)
            job_want(job, functions->pdata[i], g_steal_pointer(&paths));
    }
    return job->functions->len ||
           fail(error, "--reach %s: %s has no code that starts on that line", place, job->program);
}

/* A path that gets there is best, and with a test better still. One that might comes before one that cannot. */
static int merit_of(const PathVerdict *path_verdict, Verdict verdict)
{
    static const int merits[VERDICT_COUNT] = {[VERDICT_INFEASIBLE] = 1, [VERDICT_UNKNOWN] = 2, [VERDICT_FEASIBLE] = 4};
    return merits[verdict] + (path_verdict->solved ? *path_verdict->solved->test != 0 : -1);
}

Feasibility best_to_line(const SolverJob *job, LineGoal *goal)
{
    Feasibility best = {.path_verdicts = g_array_new(false, false, sizeof(PathVerdict))};
    PathVerdict chosen = {0};
    int most = 0;
    for (guint i = 0; i < job->functions->len; i++) {
        const FunctionProfile *profiled = job->functions->pdata[i];
        const GArray *paths = g_hash_table_lookup(job->wanted, profiled);
        const Position at = find_line(profiled->function, goal->file, goal->line);
        g_auto(Feasibility) known = feasibility_of(profiled);
        for (guint j = 0; j < paths->len; j++) {
            const PathVerdict *path_verdict = feasibility_find(&known, g_array_index(paths, PathId, j));
            const Verdict verdict = verdict_on_line(profiled->function, path_verdict, at);
            if (merit_of(path_verdict, verdict) <= most)
                continue;
            most = merit_of(path_verdict, verdict);
            best.profiled = profiled;
            chosen = *path_verdict;
            goal->verdict = verdict == VERDICT_INFEASIBLE && !goal->has_all_paths ? VERDICT_UNKNOWN : verdict;
        }
    }
    g_array_append_val(best.path_verdicts, chosen);
    best.counts[chosen.verdict]++;
    return best;
}

void tell_of_line(Invocation *invocation, const SolverJob *job, const Feasibility *best, Verdict verdict)
{
    const PathVerdict *path_verdict = &g_array_index(best->path_verdicts, PathVerdict, 0);
    /* One impossible path says nothing of the line. */
    if (!invocation->json && (path_verdict->verdict != VERDICT_INFEASIBLE || verdict == VERDICT_INFEASIBLE)) {
        g_auto(Path) path;
        path_init(&path, best->profiled->function, path_verdict->path, NO_NODE);
        g_autofree char *title = profiled_title(best->profiled), *id = path_id(&path), *summary = path_summary(&path);
        printf("%s #%s   %s\n", title, id, summary);
        print_decisions(&invocation->console, &path, 4, G_MAXUINT);
        print_path_verdict(&invocation->console, path.function, path_verdict);
    }
    g_autofree char *message = g_strdup_printf(verdict == VERDICT_INFEASIBLE
                                                   ? "no input gets to %s: every path through it is impossible"
                                                   : "no input was found that gets to %s, and no proof that none does",
                                               job->options->reach);
    if (verdict != VERDICT_FEASIBLE)
        check_failed(invocation, message);
}
