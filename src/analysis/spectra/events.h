/* A path as a list of what happened on it: how it began, each choice, and how it ended. */
#pragma once

#include "model/path.h"

typedef struct {
    const Function *function;
    NodeId node;
    EdgeId edge;      /* NO_EDGE for a start or an end. */
    bool stops;       /* The path got this far and no further. */
    NodeId last_code; /* Of an end, which has no line of its own. */
} Event;

GArray *path_events(const Path *path);

static inline const Step *event_step(Event event)
{
    return &event.function->steps[event.node];
}

/* Its `decision` is null unless the event is one of the user's decisions. */
Choice choice_at(Event event);

/* The Choices among `count` Events. */
GArray *events_choices(const Event *events, guint count);

Position event_place(Event event);
