#include "render/locate.h"

enum { EVENT_INDENT = 23, MOST_ALIKE = 3 };

/* Single events of one function that the same numbers of runs had: they are almost always one stretch of code. */
static bool are_alike(const Suspect *first, const Suspect *second)
{
    return first->subject == second->subject && first->failed == second->failed && first->passed == second->passed &&
           first->events->len == 1 && second->events->len == 1;
}

static GPtrArray *telling_suspects(const Lineup *lineup)
{
    GPtrArray *telling = g_ptr_array_new();
    for (guint i = 0; i < lineup->suspects->len; i++)
        if (suspect_goes_with_failure(&g_array_index(lineup->suspects, Suspect, i), lineup))
            g_ptr_array_add(telling, &g_array_index(lineup->suspects, Suspect, i));
    return telling;
}

/* Returns how many suspects the row stands for. */
static guint print_row(const Page *page, const Suspect *const *suspects, guint count, guint most_alike)
{
    const Suspect *first = suspects[0];
    g_autofree char *name = subject_title(first->subject), *place = place_text(event_place(suspect_event(first)));
    guint alike = 1;
    while (alike < count && are_alike(first, suspects[alike]))
        alike++;
    fprintf(page->stream, "  %.3f  %6u  %6u  %s%s%s   %s%s%s%s\n", first->score, first->failed, first->passed,
            page->strong, name, page->plain, page->accent, place, page->plain,
            first->events->len > 1 ? "   together on one path:"
            : alike > 1            ? "   each of:"
                                   : "");
    most_alike = alike - 1 > most_alike ? most_alike : alike; /* "1 more" saves no line. */
    for (guint i = 0; i < MIN(alike, most_alike); i++)
        print_events(page, suspects[i]->events, EVENT_INDENT);
    if (alike > most_alike)
        fprintf(page->stream, "%*s        … %u more\n", EVENT_INDENT, "", alike - most_alike);
    return alike;
}

void locate_print(const Page *page, const Project *project, const Lineup *lineup, guint most)
{
    g_autofree char *failed = grouped(lineup->failed), *runs = counted(lineup->failed + lineup->passed, "run");
    g_autoptr(GPtrArray) telling = telling_suspects(lineup);
    const Suspect *const *all = (const Suspect *const *)telling->pdata;
    fprintf(page->stream, "%s%s of %s failed.%s ", page->strong, failed, runs, page->plain);
    if (!telling->len) {
        fputs("They took no path that sets them apart: the fault may be in a value, and not in a decision.\n",
              page->stream);
        return;
    }
    fprintf(page->stream, "This goes most with failure, by %s:\n\n%s  score  failed  passed%s\n",
            formula_names[lineup->formula], page->faint, page->plain);
    guint told = 0;
    for (guint row = 0; row < most && told < telling->len; row++)
        told += print_row(page, all + told, telling->len - told, most == G_MAXUINT ? most : MOST_ALIKE);
    print_rest(page, telling->len, told, "--all");
    if (suspect_event(all[0]).stops)
        fputs("\nOptimised code may have gone past where it was last seen, even into another function. -O0 is exact.\n",
              page->stream);
    print_how_to_show(page, project, all[0]->subject, all[0]->example);
}

Json *json_lineup(const Lineup *lineup, guint most, bool for_page)
{
    Json *result = json_object_new_object(), *suspects = json_object_new_array();
    for (guint i = 0; i < lineup->suspects->len && json_object_array_length(suspects) < most; i++) {
        const Suspect *suspect = &g_array_index(lineup->suspects, Suspect, i);
        if (for_page && !suspect_goes_with_failure(suspect, lineup))
            continue;
        Json *object =
            json_with_place(json_object_new_object(), suspect->subject, event_place(suspect_event(suspect)), for_page);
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
