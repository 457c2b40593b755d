#include "render/phrasebook.h"

Position event_shown_at(const Event *event)
{
    if (event->kind == EVENT_DECISION)
        return event_choice(event).decision->at;
    return event->kind == EVENT_INSIDE ? event->function->at : event_position(event);
}

static void phrase_free(void *phrase)
{
    if (phrase)
        g_string_free(phrase, true);
}

Phrasebook phrasebook_new(GString *(*render)(const Event *event, const void *context), const void *context)
{
    return (Phrasebook){render, context, g_ptr_array_new_with_free_func(phrase_free)};
}

void phrasebook_clear(Phrasebook *book)
{
    g_ptr_array_unref(book->phrases);
}

const GString *phrasebook_add(Phrasebook *book, const Event *event)
{
    if (event->id >= book->phrases->len)
        g_ptr_array_set_size(book->phrases, (gint)event->id + 1);
    return book->phrases->pdata[event->id] = book->render(event, book->context);
}
