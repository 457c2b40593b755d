#include "render/text/events.h"

#include "render/words.h"

enum { WIDEST_EVENT = 64, MOST_EVENTS = 12 };

void print_events(const Console *console, const GArray *events, int indent)
{
    for (guint i = 0; i < MIN(events->len, MOST_EVENTS); i++) {
        const PathEvent event = g_array_index(events, PathEvent, i);
        g_autofree char *whole = path_event_text(event), *text = printable_within(whole, WIDEST_EVENT),
                        *outcome = path_event_outcome(event),
                        *file = other_file_text(event.function, event_place(event));
        fprintf(console->stream, "%*s%s%6u%s  %s%s%s%s%s%s\n", indent, "", console->faint, event_place(event).line,
                console->plain, text, *outcome ? "  " : "", console->strong, outcome, console->plain, file);
    }
    if (events->len > MOST_EVENTS)
        fprintf(console->stream, "%*s        … %u more\n", indent, "", events->len - MOST_EVENTS);
}

char *path_event_text(PathEvent event)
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

char *path_event_outcome(PathEvent event)
{
    return choice_at(event).decision ? outcome_text(choice_at(event).outcome) : g_strdup("");
}
