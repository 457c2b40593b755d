/* Pairs failing runs with the passing runs most like them, after Renieris and Reiss. */
#pragma once

#include "analysis/spectra/scores.h"

typedef struct {
    guint failing, passing; /* The passing run is the one that differs from it in the fewest paths. */
} RunPair;

/* Of RunPair. Of many failing runs, only some are taken. The functions are the spectra's FunctionProfiles. */
GArray *nearest_runs_of(const GPtrArray *functions, const Spectra *spectra, const Scorer *scorer);

/* In how many pairs the set has only the failing run. */
guint pairs_parted_by(const GArray *pairs, const RunSet *runs);
