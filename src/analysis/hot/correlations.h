/* Pairs of decisions on one path, of which the earlier all but settles the later. */
#pragma once

#include "model/project/project.h"

/* What the later decision mostly does after one outcome of the earlier. */
typedef struct {
    const Outcome *earlier, *later;
    uint64_t times, out_of;
} Tendency;

typedef struct {
    const FunctionProfile *profiled;
    const Decision *earlier, *later;
    uint64_t passes;      /* That made both. */
    uint64_t right_alone; /* Of those, how many the later's commonest outcome has. */
    uint64_t right;       /* And how many its tendencies have. */
    bool is_estimate;
    GArray *tendencies; /* Commonest first. */
} Correlation;

/* An array of Correlation, with one at most for each later decision. Those that put most guesses right come first. */
GArray *correlations_of(const GPtrArray *functions);
