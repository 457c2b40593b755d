/* Runs the predictors and the trace cache on a trace. Each thread has its own, which start cold. */
#pragma once

#include "analysis/prediction/branches.h"
#include "analysis/prediction/predictors.h"
#include "analysis/prediction/trace_cache.h"
#include "model/function_set.h"

/* Of two-way decisions. */
typedef struct {
    uint64_t executions, times_true;
    uint64_t mispredicted[PREDICTOR_COUNT];
} Score;

typedef struct {
    PredictorSizes predictor_sizes;
    CacheSizes cache_sizes;
    Branches branches;
    GArray *scores; /* Of Score, by address. */
    CacheCounts cache;
    uint64_t jumps;         /* Switches and computed gotos. */
    uint64_t jumps_changed; /* Those that did not take the outcome that they took last. */
    GArray *meanings;       /* Private. */
} Simulation;

/* The profile must outlive the result. */
Simulation *simulation_new(const Profile *profile, PredictorSizes predictor_sizes, CacheSizes cache_sizes);
void simulation_free(Simulation *simulation);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Simulation, simulation_free)

/* For one regeneration. */
TraceSink simulation_sink(Simulation *simulation);

Score simulation_total(const Simulation *simulation);

/* A decision that is mispredicted, and the one whose latest outcome foretells it best. */
typedef struct {
    uint32_t address;
    Score score;
    bool has_omen; /* If not, the rest is not set. */
    uint32_t omen; /* An address, which may be its own. */
    bool is_opposite;
    uint64_t foretold; /* The executions for which the omen was right. */
} Culprit;

/* The Culprits in the chosen functions, without omens: first the one that the three predictors together miss most. */
GArray *simulation_culprits(const Simulation *simulation, const FunctionSet *chosen);

/* How often it took its commoner outcome. */
static inline uint64_t score_bias(const Score *score)
{
    return MAX(score->times_true, score->executions - score->times_true);
}
