#include "render/json/events.h"

#include "base/file_names.h"
#include "render/text/events.h"
#include "render/words.h"

Json *json_events(const GArray *events)
{
    const PathEvent *all = (const PathEvent *)events->data;
    Json *list = json_object_new_array();
    for (guint i = 0; i < events->len; i++) {
        Json *event = json_object_new_object();
        json_set_line(event, all[i].function, event_place(all[i]));
        json_set(event, "text", json_take_text(path_event_text(all[i])));
        json_set(event, "outcome", json_take_text(path_event_outcome(all[i])));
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

Json *json_with_place(Json *object, const FunctionProfile *profiled, Position at, bool for_page)
{
    json_set(object, "function", json_text(profiled->function->name));
    json_set(object, "file", json_text(for_page ? file_for_display(at.file) : at.file));
    json_set_number(object, "line", at.line);
    if (for_page)
        json_set(object, "link", json_take_text(profiled_link(profiled)));
    return object;
}
