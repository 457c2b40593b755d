/* A path as a list of what happened on it: how it began, each choice, and how it ended. */
#pragma once

#include "model/map/path.h"

typedef struct {
    const Function *function;
    NodeId node;
    EdgeId edge;      /* NO_EDGE for a start or an end. */
    bool stops;       /* The path got this far and no further. */
    NodeId last_code; /* Of an end, which has no line of its own. */
} PathEvent;

/* An array of PathEvent. */
GArray *path_events(const Path *path);

static inline const Step *event_step(PathEvent event)
{
    return &event.function->steps[event.node];
}

/* Its `decision` is null unless the event is one of the user's decisions. */
Choice choice_at(PathEvent event);

/* The Choices among `count` PathEvents. */
GArray *events_choices(const PathEvent *events, guint count);

/* Of its decision if it has one; and for a return, of the last code before it. */
Position event_place(PathEvent event);
