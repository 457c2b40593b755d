#include "render/locate.h"

void locate_print(const Page *page, const Project *project, const Lineup *lineup, guint most)
{
    g_autofree char *failed = grouped(lineup->failed), *runs = counted(lineup->failed + lineup->passed, "run");
    const Suspect *all = (const Suspect *)lineup->suspects->data;
    fprintf(page->stream, "%s%s of %s failed.%s ", page->strong, failed, runs, page->plain);
    if (!lineup->suspects->len || (all->failed == lineup->failed && all->passed == lineup->passed)) {
        fputs("They took no path that sets them apart: the fault may be in a value, and not in a decision.\n",
              page->stream);
        return;
    }
    fprintf(page->stream, "This goes most with failure, by %s:\n\n%s  score  failed  passed%s\n",
            formula_names[lineup->formula], page->faint, page->plain);
    for (const Suspect *suspect = all; suspect < all + MIN(most, lineup->suspects->len); suspect++) {
        g_autofree char *name = subject_title(suspect->subject), *place = place_text(suspect_position(suspect));
        fprintf(page->stream, "  %.3f  %6u  %6u  %s%s%s   %s%s%s%s\n", suspect->score, suspect->failed, suspect->passed,
                page->strong, name, page->plain, page->accent, place, page->plain,
                suspect->events->len > 1 ? "   together on one path:" : "");
        print_events(page, suspect->events, 23);
    }
    print_rest(page, lineup->suspects->len, most, "--all");
    print_how_to_show(page, project, all->subject, all->example);
}

Json *json_lineup(const Lineup *lineup, guint most, bool for_page)
{
    Json *result = json_object_new_object(), *suspects = json_object_new_array();
    for (guint i = 0; i < MIN(most, lineup->suspects->len); i++) {
        const Suspect *suspect = &g_array_index(lineup->suspects, Suspect, i);
        Json *object = json_with_place(json_object_new_object(), suspect->subject, suspect_position(suspect), for_page);
        json_set(object, "score", json_object_new_double(suspect->score));
        json_set_number(object, "failed", suspect->failed);
        json_set_number(object, "passed", suspect->passed);
        json_set(object, "path", json_take_text(path_id(suspect->example)));
        json_set(object, "lines", json_lines(suspect->lines));
        json_object_array_add(suspects, json_with_events(object, suspect->events));
    }
    json_set(result, "formula", json_text(formula_names[lineup->formula]));
    json_set_number(result, "failed", lineup->failed);
    json_set_number(result, "passed", lineup->passed);
    json_set(result, "suspects", suspects);
    return result;
}
