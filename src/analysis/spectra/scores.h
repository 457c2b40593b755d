/* How well a set of runs tells failure from success. */
#pragma once

#include "analysis/spectra/spectra.h"

typedef enum { FORMULA_OCHIAI, FORMULA_TARANTULA, FORMULA_JACCARD, FORMULA_COUNT } Formula;

extern const char *const formula_names[FORMULA_COUNT];

typedef struct {
    Formula formula;
    size_t words;
    RunSet *failing;
    guint failed, passed;
} Scorer;

typedef struct {
    guint failed, passed;
    double value;
} Score;

Scorer scorer_of(const Spectra *spectra, Formula formula);
void scorer_clear(Scorer *scorer);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Scorer, scorer_clear)

Score score_of(const Scorer *scorer, const RunSet *runs);
