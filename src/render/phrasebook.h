/* What has been rendered of each distinct event: a trace has billions of events, but only thousands that differ. */
#pragma once

#include "model/trace/events.h"

#include <stdio.h>

typedef struct {
    GString *(*render)(const Event *event, const void *context);
    const void *context;
    GPtrArray *phrases; /* By the event's id. */
} Phrasebook;

/* Where an event is shown to be. A frame whose call is not in the trace is shown at its function's first line. */
Position event_shown_at(const Event *event);

/* All its events must be of one Regeneration. */
Phrasebook phrasebook_new(GString *(*render)(const Event *event, const void *context), const void *context);
void phrasebook_clear(Phrasebook *book);

const GString *phrasebook_add(Phrasebook *book, const Event *event);

/* Only one thread may use the stream. */
static inline void phrasebook_write(Phrasebook *book, const Event *event, FILE *stream)
{
    const GString *phrase = event->id < book->phrases->len ? book->phrases->pdata[event->id] : NULL;
    phrase = phrase ? phrase : phrasebook_add(book, event);
    fwrite_unlocked(phrase->str, 1, phrase->len, stream);
}
