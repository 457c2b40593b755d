/* What the parts of a Contrast are found from. */
#pragma once

#include "analysis/spectra/contrast.h"

/* A path that ran, in terms that both sides share. */
typedef struct {
    const Trail *trail;
    Spelling spelling;
    bool is_new; /* The other side has no path like it. */
} SpelledPath;

typedef struct {
    Contrast *contrast;
    const Criteria *criteria;
    Tokens *tokens;
    GArray *paths[2]; /* Of SpelledPath. */
} Comparer;

/* Fills in the Contrast's `changes` and `shift`, and each path's `is_new`. */
void find_changes(const Comparer *comparer);

/* Then its `novelties` and `noise`. */
void find_novelties(const Comparer *comparer);
void novelty_free(Novelty *novelty);
