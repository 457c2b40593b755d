/* Learns from spawns what their features say of their fate. */
#pragma once

#include "model/map/rules.h"

/* All spawns with these features. Weights count as examples do. */
typedef struct {
    Features features;
    double weights[SPAWN_FATES];
} Example;

typedef struct {
    unsigned feature;
    double score; /* In bits: what it says of the fate, less the mean of what it says of each feature before it. */
} Relevance;

/* Peng, Long and Ding's mRMR. Returns an array of Relevance, in the order chosen, up to the first that adds nothing. */
GArray *mrmr_rank(const GArray *examples);

/* Yin and Han's CPAR. Rules for a squash are kept only at a confidence of 80% or more. */
Rules *cpar_learn(const GArray *examples);
