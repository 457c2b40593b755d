#include "render/json/solve.h"

#include "render/json/verdicts.h"

static void write_function(FILE *stream, const Feasibility *feasibility)
{
    const Function *function = feasibility->profiled->function;
    g_autoptr(GArray) dead = dead_outcomes(feasibility);
    Json *object = json_name_and_place(function);
    json_set(object, "potential_paths", json_potential_paths(function));
    json_set(object, "complete", json_object_new_boolean(feasibility->is_complete));
    json_set(object, "impossible_outcomes", json_dead_outcomes(function, dead));
    json_open_with_array(stream, object, "paths");
    for (guint i = 0; i < feasibility->path_verdicts->len; i++) {
        const PathVerdict *path_verdict = &g_array_index(feasibility->path_verdicts, PathVerdict, i);
        g_auto(Path) path;
        path_init(&path, function, path_verdict->path, NO_NODE);
        fputs(i ? "," : "", stream);
        json_write(stream, json_with_path_verdict(json_path(&path, path_verdict->count), function, path_verdict));
    }
    fputs("]}", stream);
}

void solve_write_json(FILE *stream, Json *overview, const GArray *all)
{
    guint partial = 0;
    const Feasibility sum = feasibility_sum(all, &partial);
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
