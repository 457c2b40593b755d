#include "render/json/inspect.h"

#include "render/json/moves.h"
#include "render/json/records.h"

static Json *json_fuzzy_path(const FuzzyPath *path)
{
    Json *object = json_object_new_object();
    json_set(object, "likelihood", json_object_new_double(path->likelihood));
    json_set_number(object, "branches", path->branches);
    json_set(object, "latest", json_object_new_boolean(path->is_latest));
    json_set(object, "steps", json_moves(path->moves));
    return object;
}

Json *json_inspection(const InspectReport *report)
{
    const Approaches *approaches = report->approaches;
    Json *object = json_record_totals(report->totals, report->run), *fuzzy = json_object_new_array(),
         *rare = json_object_new_array();
    json_set_number(object, "hits", approaches->inspection->hits);
    json_set(object, "ends_at",
             approaches->concrete->len ? json_text(approaches->is_at_line ? "line" : "signal") : NULL);
    json_set(object, "concrete", json_moves(approaches->concrete));
    for (guint i = 0; i < approaches->fuzzy->len; i++)
        json_object_array_add(fuzzy, json_fuzzy_path(&g_array_index(approaches->fuzzy, FuzzyPath, i)));
    json_set(object, "fuzzy", fuzzy);
    for (guint i = 0; i < approaches->rare->len; i++) {
        Json *line = json_move(&g_array_index(approaches->rare, RareLine, i).move);
        json_set(line, "share", json_object_new_double(g_array_index(approaches->rare, RareLine, i).share));
        json_object_array_add(rare, line);
    }
    json_set(object, "unusual", rare);
    json_set(object, "death", last_move(approaches->death) ? json_move(last_move(approaches->death)) : NULL);
    return object;
}
