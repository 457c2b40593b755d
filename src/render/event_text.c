#include "render/event_text.h"

Position event_shown_at(const Event *event)
{
    if (event->kind == EVENT_DECISION)
        return event_choice(event).decision->at;
    return event->kind == EVENT_INSIDE ? event->function->at : event_position(event);
}

static void text_free(void *text)
{
    if (text)
        g_string_free(text, true);
}

EventTextCache event_texts_new(GString *(*render)(const Event *event, const void *context), const void *context)
{
    return (EventTextCache){render, context, g_ptr_array_new_with_free_func(text_free)};
}

void event_texts_clear(EventTextCache *texts)
{
    g_ptr_array_unref(texts->texts);
}

const GString *event_texts_add(EventTextCache *texts, const Event *event)
{
    if (event->id >= texts->texts->len)
        g_ptr_array_set_size(texts->texts, (gint)event->id + 1);
    return texts->texts->pdata[event->id] = texts->render(event, texts->context);
}
