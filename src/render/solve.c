#include "render/solve.h"

#include "render/table.h"

enum { MOST_DECISIONS = 9 };

static Feasibility sum_of(const GArray *all, guint *partial)
{
    Feasibility sum = {0};
    for (guint i = 0; i < all->len; i++) {
        const Feasibility *one = &g_array_index(all, Feasibility, i);
        for (Verdict verdict = 0; verdict < VERDICT_COUNT; verdict++)
            sum.counts[verdict] += one->counts[verdict];
        sum.ran += one->ran;
        *partial += !one->is_complete;
    }
    return sum;
}

static void print_summary(const Page *page, const GArray *all)
{
    guint partial = 0;
    const Feasibility sum = sum_of(all, &partial);
    g_autofree char *paths =
        counted(sum.counts[VERDICT_FEASIBLE] + sum.counts[VERDICT_INFEASIBLE] + sum.counts[VERDICT_UNKNOWN], "path");
    g_autofree char *functions = counted(all->len, "function"), *ran = grouped(sum.ran),
                    *found = grouped(sum.counts[VERDICT_FEASIBLE] - sum.ran);
    g_autofree char *impossible = grouped(sum.counts[VERDICT_INFEASIBLE]),
                    *unknown = grouped(sum.counts[VERDICT_UNKNOWN]);
    fprintf(page->stream, "%s%s in %s%s: %s ran, %s more feasible, %s impossible, %s unknown.\n", page->strong, paths,
            functions, page->plain, ran, found, impossible, unknown);
    g_autofree char *large = counted(partial, "function");
    if (partial)
        fprintf(page->stream, "In %s marked +, only some paths were examined.\n", large);
}

static int most_to_test_first(const void *left, const void *right)
{
    const Feasibility *first = left, *second = right;
    const int order =
        COMPARE(second->counts[VERDICT_FEASIBLE] - second->ran, first->counts[VERDICT_FEASIBLE] - first->ran);
    return order ? order : COMPARE(second->rulings->len, first->rulings->len);
}

static void print_functions(const Page *page, const GArray *all, guint most)
{
    g_autoptr(GArray) sorted = g_array_append_vals(g_array_new(false, false, sizeof(Feasibility)), all->data, all->len);
    g_array_sort(sorted, most_to_test_first);
    Table *table =
        table_new((const char *const[]){">ran", ">feasible", ">impossible", ">unknown", "function", "place", NULL});
    for (guint i = 0; i < MIN(sorted->len, most); i++) {
        const Feasibility *one = &g_array_index(sorted, Feasibility, i);
        g_autofree char *title = subject_title(one->subject);
        table_add(table, (char *[]){grouped(one->ran), grouped(one->counts[VERDICT_FEASIBLE] - one->ran),
                                    grouped(one->counts[VERDICT_INFEASIBLE]), grouped(one->counts[VERDICT_UNKNOWN]),
                                    g_strconcat(title, one->is_complete ? "" : " +", NULL),
                                    place_text(one->subject->function->at)});
    }
    table_finish(page, table, NULL);
    print_rest(page, sorted->len, most, "--all");
}

static void print_paths(const Page *page, const Feasibility *function, Verdict verdict, guint most)
{
    g_autofree char *title = subject_title(function->subject);
    guint count = 0;
    for (guint i = 0; i < function->rulings->len; i++) {
        const Ruling *ruling = &g_array_index(function->rulings, Ruling, i);
        if (ruling->verdict != verdict || ruling->count || ++count > most)
            continue;
        g_auto(Path) path;
        path_init(&path, function->subject->function, ruling->path, NO_NODE);
        g_autofree char *id = path_id(&path), *summary = path_summary(&path);
        fprintf(page->stream, "\n  %s%s #%s%s   %s\n", page->strong, title, id, page->plain, summary);
        if (verdict != VERDICT_INFEASIBLE)
            print_decisions(page, &path, 4, most == G_MAXUINT ? most : MOST_DECISIONS);
        print_ruling(page, path.function, ruling);
    }
    print_rest(page, count, most, "--all");
}

void solve_print(const Page *page, const GArray *all, bool in_detail, guint most)
{
    static const Verdict order[] = {VERDICT_FEASIBLE, VERDICT_INFEASIBLE, VERDICT_UNKNOWN};
    print_summary(page, all);
    if (!in_detail)
        print_functions(page, all, most);
    g_autoptr(GArray) dead = g_array_new(false, false, sizeof(DeadOutcome));
    for (guint i = 0; i < all->len; i++) {
        for (size_t j = 0; in_detail && j < G_N_ELEMENTS(order); j++)
            print_paths(page, &g_array_index(all, Feasibility, i), order[j], most);
        g_autoptr(GArray) own = dead_outcomes(&g_array_index(all, Feasibility, i));
        g_array_append_vals(dead, own->data, own->len);
    }
    print_dead_outcomes(page, dead, most);
    if (!in_detail)
        fputs("\n--function NAME gives each path's input or conflict; --tests FILE writes the tests.\n", page->stream);
}

static void write_function(FILE *stream, const Feasibility *feasibility)
{
    const Function *function = feasibility->subject->function;
    g_autoptr(GArray) dead = dead_outcomes(feasibility);
    Json *object = json_name_and_place(function);
    json_set(object, "potential_paths", json_potential_paths(function));
    json_set(object, "complete", json_object_new_boolean(feasibility->is_complete));
    json_set(object, "impossible_outcomes", json_dead_outcomes(function, dead));
    json_open_with_array(stream, object, "paths");
    for (guint i = 0; i < feasibility->rulings->len; i++) {
        const Ruling *ruling = &g_array_index(feasibility->rulings, Ruling, i);
        g_auto(Path) path;
        path_init(&path, function, ruling->path, NO_NODE);
        fputs(i ? "," : "", stream);
        json_write(stream, json_with_ruling(json_path(&path, ruling->count), function, ruling));
    }
    fputs("]}", stream);
}

void solve_write_json(FILE *stream, Json *overview, const GArray *all)
{
    guint partial = 0;
    const Feasibility sum = sum_of(all, &partial);
    Json *totals = json_object_new_object();
    json_set_number(totals, "ran", sum.ran);
    for (Verdict verdict = 0; verdict < VERDICT_COUNT; verdict++)
        json_set_number(totals, verdict_names[verdict], sum.counts[verdict]);
    json_set(overview, "totals", totals);
    json_open_with_array(stream, overview, "functions");
    for (guint i = 0; i < all->len; i++) {
        fputs(i ? ",\n" : "\n", stream);
        write_function(stream, &g_array_index(all, Feasibility, i));
    }
    fputs("]}\n", stream);
}
