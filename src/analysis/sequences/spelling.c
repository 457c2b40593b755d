#include "analysis/sequences/spelling.h"

static SpelledStep spell(const Event *event, unsigned depth)
{
    SpelledStep spelled = {event, event_position(event), .depth = depth};
    if (event->kind == EVENT_DECISION) {
        spelled.choice = event_choice(event);
        spelled.at = spelled.choice.decision->at;
    } else if (event->kind == EVENT_TURN) {
        spelled.at = event->function->steps[event->function->steps[event->node].next].at;
    }
    return spelled;
}

GArray *stored_window_spell(const StoredWindow *stored_window, const Windows *windows)
{
    GArray *steps = g_array_new(false, false, sizeof(SpelledStep));
    unsigned depth = stored_window->step_count, least = depth;
    for (uint32_t i = 0; i < stored_window->step_count; i++) {
        const Event *event = windows_event(windows, stored_window->steps[i]);
        depth += event->kind == EVENT_CALL;
        const SpelledStep step = spell(event, depth);
        g_array_append_val(steps, step);
        depth -= event_is_in(event, EVENTS_POPPING);
        least = MIN(least, depth);
    }
    for (guint i = 0; i < steps->len; i++)
        g_array_index(steps, SpelledStep, i).depth -= least;
    return steps;
}

static bool repeats_every(const GArray *steps, guint period)
{
    const SpelledStep *all = (const SpelledStep *)steps->data;
    for (guint i = period; i < steps->len; i++)
        if (all[i].event != all[i - period].event || all[i].depth != all[i - period].depth)
            return false;
    return true;
}

guint spelling_period(const GArray *steps)
{
    for (guint period = 1; 2 * period <= steps->len + 1; period++)
        if (repeats_every(steps, period))
            return period;
    return steps->len;
}
