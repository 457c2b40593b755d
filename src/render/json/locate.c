#include "render/json/locate.h"

#include "render/json/events.h"

Json *json_suspect_ranking(const SuspectRanking *ranking, guint most, bool for_page)
{
    Json *result = json_object_new_object(), *suspects = json_object_new_array();
    for (guint i = 0; i < ranking->suspects->len && json_object_array_length(suspects) < most; i++) {
        const Suspect *suspect = &g_array_index(ranking->suspects, Suspect, i);
        if (for_page && !suspect->change && !suspect_goes_with_failure(suspect, ranking))
            continue;
        Json *object =
            json_with_place(json_object_new_object(), suspect->profiled, event_place(suspect_event(suspect)), for_page);
        json_set(object, "score", json_object_new_double(suspect->score));
        json_set_number(object, "failed", suspect->failed);
        json_set_number(object, "passed", suspect->passed);
        json_set_number(object, "group", suspect->group);
        json_set_number(object, "rank", suspect->rank);
        if (suspect->change)
            json_set(object, "changed", json_text(suspect->change == CHANGE_ON_ITS_LINES ? "lines" : "function"));
        json_set(object, "path", json_take_text(path_id(suspect->example)));
        json_set(object, "lines", json_lines(suspect->lines));
        json_object_array_add(suspects, json_with_events(object, suspect->events));
    }
    json_set(result, "formula", json_text(formula_names[ranking->formula]));
    json_set_number(result, "failed", ranking->failed);
    json_set_number(result, "passed", ranking->passed);
    json_set(result, "suspects", suspects);
    return result;
}
