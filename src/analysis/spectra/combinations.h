/* Finds the sets of events, within one function's paths, that go with failure. */
#pragma once

#include "analysis/spectra/events.h"
#include "analysis/spectra/scores.h"

typedef struct {
    GArray *events;
    const Path *example;
    Score score;
    RunSet *runs; /* That had them. */
} Combination;

/*
 * An array of Combination: each event that a failing run had; and, if `combines`, the few sets of several that score
 * clearly better than any of their members.
 */
GArray *combinations_of(const FunctionProfile *profiled, const PathSpectrum *path_spectra, const Scorer *scorer,
                        bool combines);
