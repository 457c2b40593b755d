#include "render/text/solve.h"

#include "render/text/table.h"
#include "render/text/verdicts.h"
#include "render/words.h"

enum { MOST_DECISIONS = 9 };

static void print_summary(const Console *console, const GArray *all)
{
    guint partial = 0;
    const Feasibility sum = feasibility_sum(all, &partial);
    g_autofree char *paths =
        counted(sum.counts[VERDICT_FEASIBLE] + sum.counts[VERDICT_INFEASIBLE] + sum.counts[VERDICT_UNKNOWN], "path");
    g_autofree char *functions = counted(all->len, "function"), *ran = grouped(sum.ran),
                    *found = grouped(sum.counts[VERDICT_FEASIBLE] - sum.ran);
    g_autofree char *impossible = grouped(sum.counts[VERDICT_INFEASIBLE]),
                    *unknown = grouped(sum.counts[VERDICT_UNKNOWN]);
    fprintf(console->stream, "%s%s in %s%s: %s ran, %s more feasible, %s impossible, %s unknown.\n", console->strong,
            paths, functions, console->plain, ran, found, impossible, unknown);
    g_autofree char *large = counted(partial, "function");
    if (partial)
        fprintf(console->stream, "In %s marked +, only some paths were examined.\n", large);
}

static int most_to_test_first(const void *left, const void *right)
{
    const Feasibility *first = left, *second = right;
    const int order =
        COMPARE(second->counts[VERDICT_FEASIBLE] - second->ran, first->counts[VERDICT_FEASIBLE] - first->ran);
    return order ? order : COMPARE(second->path_verdicts->len, first->path_verdicts->len);
}

static void print_functions(const Console *console, const GArray *all, guint most)
{
    g_autoptr(GArray) sorted = g_array_append_vals(g_array_new(false, false, sizeof(Feasibility)), all->data, all->len);
    g_array_sort(sorted, most_to_test_first);
    Table *table =
        table_new((const char *const[]){">ran", ">feasible", ">impossible", ">unknown", "function", "place", NULL});
    for (guint i = 0; i < MIN(sorted->len, most); i++) {
        const Feasibility *one = &g_array_index(sorted, Feasibility, i);
        g_autofree char *title = profiled_title(one->profiled);
        table_add(table, (char *[]){grouped(one->ran), grouped(one->counts[VERDICT_FEASIBLE] - one->ran),
                                    grouped(one->counts[VERDICT_INFEASIBLE]), grouped(one->counts[VERDICT_UNKNOWN]),
                                    g_strconcat(title, one->is_complete ? "" : " +", NULL),
                                    place_text(one->profiled->function->at)});
    }
    table_finish(console, table, NULL);
    print_rest(console, sorted->len, most, "--all");
}

static void print_paths(const Console *console, const Feasibility *function, Verdict verdict, guint most)
{
    g_autofree char *title = profiled_title(function->profiled);
    guint count = 0;
    for (guint i = 0; i < function->path_verdicts->len; i++) {
        const PathVerdict *path_verdict = &g_array_index(function->path_verdicts, PathVerdict, i);
        if (path_verdict->verdict != verdict || path_verdict->count || ++count > most)
            continue;
        g_auto(Path) path;
        path_init(&path, function->profiled->function, path_verdict->path, NO_NODE);
        g_autofree char *id = path_id(&path), *summary = path_summary(&path);
        fprintf(console->stream, "\n  %s%s #%s%s   %s\n", console->strong, title, id, console->plain, summary);
        if (verdict != VERDICT_INFEASIBLE)
            print_decisions(console, &path, 4, most == G_MAXUINT ? most : MOST_DECISIONS);
        print_path_verdict(console, path.function, path_verdict);
    }
    print_rest(console, count, most, "--all");
}

void solve_print(const Console *console, const GArray *all, bool in_detail, guint most)
{
    static const Verdict order[] = {VERDICT_FEASIBLE, VERDICT_INFEASIBLE, VERDICT_UNKNOWN};
    print_summary(console, all);
    if (!in_detail)
        print_functions(console, all, most);
    g_autoptr(GArray) dead = g_array_new(false, false, sizeof(DeadOutcome));
    for (guint i = 0; i < all->len; i++) {
        for (size_t j = 0; in_detail && j < G_N_ELEMENTS(order); j++)
            print_paths(console, &g_array_index(all, Feasibility, i), order[j], most);
        g_autoptr(GArray) own = dead_outcomes(&g_array_index(all, Feasibility, i));
        g_array_append_vals(dead, own->data, own->len);
    }
    print_dead_outcomes(console, dead, most);
    if (!in_detail)
        fputs("\n--function NAME gives each path's input or conflict; --tests FILE writes the tests.\n",
              console->stream);
}
