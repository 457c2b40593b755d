/* Trains a squash predictor on several programs, and judges it on each with rules from the others alone. */
#pragma once

#include "analysis/learning/learning.h"
#include "analysis/speculation/speculation.h"

typedef struct {
    char *name;
    GArray *examples;
    GArray *ranking;          /* Of Relevance, on this program alone. */
    Rules *rules;             /* From all the others. */
    Speculation *speculation; /* Under those rules, once it has been run again. */
} TrainingProgram;

typedef struct {
    GArray *programs;
    GArray *ranking; /* On all of them together. */
    Rules *rules;
    double seconds; /* That learning took, without simulation. */
} Training;

Training training_new(void);
void training_clear(Training *training);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Training, training_clear)

void training_add(Training *training, const char *name, const Speculation *speculation);

/* Sets all rankings and rules. Fails unless spawns of both fates have been seen. */
bool training_learn(Training *training, GError **error);

/* In how many programs' own rankings a feature is. */
unsigned training_times_chosen(const Training *training, unsigned feature);
