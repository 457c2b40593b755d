/* Finds a Contrast, a part at a time. */
#pragma once

#include "analysis/spectra/contrast.h"

/* A path that ran, in terms that both sides share. */
typedef struct {
    const PathSpectrum *spectrum;
    PathSpelling spelling;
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

/* The FunctionProfiles must be of the criteria's two sides. Unless `is_edited`, they have the same code. */
Contrast *contrast_new(const FunctionProfile *first, const FunctionProfile *second, bool is_edited,
                       const Criteria *criteria);
void contrast_free(Contrast *contrast);
