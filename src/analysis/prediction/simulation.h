/* Runs the predictors and the trace cache on a trace. Each thread has its own, which start cold. */
#pragma once

#include "analysis/prediction/branches.h"
#include "analysis/prediction/predictors.h"
#include "analysis/prediction/trace_cache.h"
#include "model/map/function_set.h"

/* Of two-way decisions. */
typedef struct {
    uint64_t executions, times_true;
    uint64_t mispredicted[PREDICTOR_COUNT];
} PredictorScore;

typedef struct {
    PredictorSizes predictor_sizes;
    CacheSizes cache_sizes;
    Branches branches;
    GArray *scores; /* Of PredictorScore, by address. */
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

PredictorScore simulation_total(const Simulation *simulation);

/* A decision that is mispredicted, and the one whose latest outcome foretells it best. */
typedef struct {
    uint32_t address;
    PredictorScore score;
    bool has_correlation; /* If not, the rest is not set. */
    uint32_t correlation; /* An address, which may be its own. */
    bool is_opposite;
    uint64_t foretold; /* The executions for which the correlated branch was right. */
} HardBranch;

/* The hard branches in the chosen functions, without correlated branches: first the one that the three predictors
 * together miss most. */
GArray *simulation_hard_branches(const Simulation *simulation, const FunctionSet *chosen);

/* How often it took its commoner outcome. */
static inline uint64_t score_bias(const PredictorScore *score)
{
    return MAX(score->times_true, score->executions - score->times_true);
}
