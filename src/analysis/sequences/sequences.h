/* The hottest sequences of decisions that cross loop turns and calls. One pass chooses them; a second counts them. */
#pragma once

#include "analysis/sequences/heavy_hitters.h"

typedef struct Sequence {
    const StoredWindow *stored_window;
    uint64_t count; /* Exact: the most occurrences of which none overlap. */

    /* Private. */
    uint64_t hash, last_end;
    struct Sequence *next;
} Sequence;

typedef struct {
    Windows *windows;
    HeavyHitters *heavy_hitters;
    GArray *hottest;  /* Of Sequence. */
    uint64_t covered; /* The decisions in their counted occurrences, each once. */

    /* Private. */
    Sequence **buckets;
    uint64_t last_end;
} Sequences;

/* The arguments are as for Windows. */
Sequences *sequences_new(guint length, const FunctionSet *starts);
void sequences_free(Sequences *sequences);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Sequences, sequences_free)

/* Call these in order, and regenerate the trace for each sink. */
TraceSink sequences_survey(Sequences *sequences);
TraceSink sequences_count(Sequences *sequences, guint most);
void sequences_rank(Sequences *sequences);

/* The part of all decisions that its counted occurrences hold, from 0 to 1. */
double sequence_share(const Sequences *sequences, const Sequence *sequence);
