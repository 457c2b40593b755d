#include "render/events.h"

#include "model/file_names.h"

enum { WIDEST_EVENT = 64, MOST_EVENTS = 12 };

/* A decision's text, or "(the function is called)". */
static char *event_text(PathEvent event)
{
    static const char *const texts[STEP_KIND_COUNT] = {
        [STEP_ENTRY] = "the function is called",
        [STEP_LOOP_START] = "the loop has turned",
        [STEP_CUT_START] = "a path starts at this cut",
        [STEP_CATCH] = "an exception is caught",
        [STEP_HIDDEN] = "a branch that a macro or the compiler made",
        [STEP_RETURN] = "the function returns",
        [STEP_LOOP_END] = "the loop goes round",
        [STEP_CUT_END] = "the path ends at this cut",
    };
    const Step *step = event_step(event);
    const bool names_callee = *step->callee && !g_str_has_prefix(step->callee, "_Z");
    if (choice_at(event).decision)
        return g_strdup(choice_at(event).decision->text);
    if (event.stops)
        return g_strconcat("(last seen here", names_callee ? ", in or after a call to " : "",
                           names_callee ? step->callee : "", ")", NULL);
    return g_strconcat("(", texts[step->kind] ? texts[step->kind] : "this code runs", ")", NULL);
}

static char *outcome_of(PathEvent event)
{
    return choice_at(event).decision ? outcome_text(choice_at(event).outcome) : g_strdup("");
}

void print_events(const Page *page, const GArray *events, int indent)
{
    for (guint i = 0; i < MIN(events->len, MOST_EVENTS); i++) {
        const PathEvent event = g_array_index(events, PathEvent, i);
        g_autofree char *whole = event_text(event), *text = printable_within(whole, WIDEST_EVENT),
                        *outcome = outcome_of(event), *file = other_file_text(event.function, event_place(event));
        fprintf(page->stream, "%*s%s%6u%s  %s%s%s%s%s%s\n", indent, "", page->faint, event_place(event).line,
                page->plain, text, *outcome ? "  " : "", page->strong, outcome, page->plain, file);
    }
    if (events->len > MOST_EVENTS)
        fprintf(page->stream, "%*s        … %u more\n", indent, "", events->len - MOST_EVENTS);
}

Json *json_events(const GArray *events)
{
    const PathEvent *all = (const PathEvent *)events->data;
    Json *list = json_object_new_array();
    for (guint i = 0; i < events->len; i++) {
        Json *event = json_object_new_object();
        json_set_line(event, all[i].function, event_place(all[i]));
        json_set(event, "text", json_take_text(event_text(all[i])));
        json_set(event, "outcome", json_take_text(outcome_of(all[i])));
        json_object_array_add(list, event);
    }
    return list;
}

Json *json_with_events(Json *object, const GArray *events)
{
    const PathEvent *all = (const PathEvent *)events->data;
    g_autoptr(GArray) choices = events_choices(all, events->len);
    json_set(object, "decisions", json_choices(all->function, choices));
    json_set(object, "events", json_events(events));
    return object;
}

Json *json_with_place(Json *object, const Subject *subject, Position at, bool for_page)
{
    json_set(object, "function", json_text(subject->function->name));
    json_set(object, "file", json_text(for_page ? file_for_display(at.file) : at.file));
    json_set_number(object, "line", at.line);
    if (for_page)
        json_set(object, "link", json_take_text(subject_link(subject)));
    return object;
}
