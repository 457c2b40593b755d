/* What has been rendered of each distinct event: a trace has billions of events, but only thousands that differ. */
#pragma once

#include "model/trace/events.h"

#include <stdio.h>

typedef struct {
    GString *(*render)(const Event *event, const void *context);
    const void *context;
    GPtrArray *texts; /* By the event's id. */
} EventTextCache;

/* Where an event is shown to be. A frame whose call is not in the trace is shown at its function's first line. */
Position event_shown_at(const Event *event);

/* All its events must be of one Regeneration. */
EventTextCache event_texts_new(GString *(*render)(const Event *event, const void *context), const void *context);
void event_texts_clear(EventTextCache *texts);

const GString *event_texts_add(EventTextCache *texts, const Event *event);

/* Only one thread may use the stream. */
static inline void event_texts_write(EventTextCache *texts, const Event *event, FILE *stream)
{
    const GString *text = event->id < texts->texts->len ? texts->texts->pdata[event->id] : NULL;
    text = text ? text : event_texts_add(texts, event);
    fwrite_unlocked(text->str, 1, text->len, stream);
}
