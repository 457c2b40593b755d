#include "cli/solver/line.h"

#include "analysis/feasibility/reach.h"
#include "model/file_names.h"
#include "model/intern.h"

enum { MOST_TO_A_LINE = 1 << 13 };

/* Its file is null if the function has nothing there. #line or #include may have put it in another than its own. */
static Position find_line(const Function *function, const char *file, uint32_t line)
{
    for (NodeId node = 0; node < function->graph->node_count; node++)
        if (function->steps[node].at.line == line && file_matches(file, function->steps[node].at.file))
            return function->steps[node].at;
    return (Position){0};
}

bool want_paths_to_line(Inquiry *inquiry, const GPtrArray *subjects, LineGoal *goal, GError **error)
{
    const char *place = inquiry->options->reach;
    uint32_t line = 0;
    g_autofree char *file = file_and_line(place, &line);
    if (!file)
        return fail(error, "--reach %s: give FILE:LINE", place);
    *goal = (LineGoal){intern(file), line, true, VERDICT_UNKNOWN};
    for (guint i = 0; i < subjects->len; i++) {
        const Function *function = ((const Subject *)subjects->pdata[i])->function;
        const Position at = find_line(function, file, line);
        if (!at.file)
            continue;
        bool has_all = true;
        g_autoptr(GArray) paths = paths_through_line(function, at, MOST_TO_A_LINE, &has_all);
        goal->has_all_paths &= has_all;
        if (!has_all)
            add_run_through_line(subjects->pdata[i], at, paths);
        if (paths->len)
            inquiry_want(inquiry, subjects->pdata[i], g_steal_pointer(&paths));
    }
    return inquiry->subjects->len ||
           fail(error, "--reach %s: %s has no code that starts on that line", place, inquiry->program);
}

/* A path that gets there is best, and with a test better still. One that might comes before one that cannot. */
static int merit_of(const Ruling *ruling, Verdict verdict)
{
    static const int merits[VERDICT_COUNT] = {[VERDICT_INFEASIBLE] = 1, [VERDICT_UNKNOWN] = 2, [VERDICT_FEASIBLE] = 4};
    return merits[verdict] + (ruling->finding ? *ruling->finding->test != 0 : -1);
}

Feasibility best_to_line(const Inquiry *inquiry, LineGoal *goal)
{
    Feasibility best = {.rulings = g_array_new(false, false, sizeof(Ruling))};
    Ruling chosen = {0};
    int most = 0;
    for (guint i = 0; i < inquiry->subjects->len; i++) {
        const Subject *subject = inquiry->subjects->pdata[i];
        const GArray *paths = g_hash_table_lookup(inquiry->wanted, subject);
        const Position at = find_line(subject->function, goal->file, goal->line);
        g_auto(Feasibility) known = feasibility_of(subject);
        for (guint j = 0; j < paths->len; j++) {
            const Ruling *ruling = feasibility_find(&known, g_array_index(paths, PathId, j));
            const Verdict verdict = verdict_on_line(subject->function, ruling, at);
            if (merit_of(ruling, verdict) <= most)
                continue;
            most = merit_of(ruling, verdict);
            best.subject = subject;
            chosen = *ruling;
            goal->verdict = verdict == VERDICT_INFEASIBLE && !goal->has_all_paths ? VERDICT_UNKNOWN : verdict;
        }
    }
    g_array_append_val(best.rulings, chosen);
    best.counts[chosen.verdict]++;
    return best;
}

void tell_of_line(Invocation *invocation, const Inquiry *inquiry, const Feasibility *best, Verdict verdict)
{
    const Ruling *ruling = &g_array_index(best->rulings, Ruling, 0);
    /* One impossible path says nothing of the line. */
    if (!invocation->json && (ruling->verdict != VERDICT_INFEASIBLE || verdict == VERDICT_INFEASIBLE)) {
        g_auto(Path) path;
        path_init(&path, best->subject->function, ruling->path, NO_NODE);
        g_autofree char *title = subject_title(best->subject), *id = path_id(&path), *summary = path_summary(&path);
        printf("%s #%s   %s\n", title, id, summary);
        print_decisions(&invocation->page, &path, 4, G_MAXUINT);
        print_ruling(&invocation->page, path.function, ruling);
    }
    g_autofree char *message = g_strdup_printf(verdict == VERDICT_INFEASIBLE
                                                   ? "no input gets to %s: every path through it is impossible"
                                                   : "no input was found that gets to %s, and no proof that none does",
                                               inquiry->options->reach);
    if (verdict != VERDICT_FEASIBLE)
        check_failed(invocation, message);
}
