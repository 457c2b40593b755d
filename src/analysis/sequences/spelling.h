/* A sequence's steps in source terms. */
#pragma once

#include "analysis/sequences/heavy_hitters.h"

typedef struct {
    const Event *event;
    Position at;    /* Of a call: the caller's line, if that is known. Of a turn: the loop's. */
    Choice choice;  /* Of a decision. */
    unsigned depth; /* Of the event's function, in calls below the sequence's outermost. */
} SpelledStep;

/* An array of SpelledStep. */
GArray *stored_window_spell(const StoredWindow *stored_window, const Windows *windows);

/* How many steps make one round, if it goes round a loop at least twice in the same way; otherwise all of them. */
guint spelling_period(const GArray *steps);
