#include "render/json/simulate.h"

#include "render/json/json.h"

static Json *json_fraction(uint64_t part, uint64_t whole)
{
    return whole ? json_object_new_double((double)part / (double)whole) : NULL;
}

static Json *json_predictors(const Simulation *simulation)
{
    const PredictorScore total = simulation_total(simulation);
    Json *list = json_object_new_array();
    for (PredictorKind kind = 0; kind < PREDICTOR_COUNT; kind++) {
        Json *object = json_object_new_object();
        json_set(object, "name", json_text(predictor_names[kind]));
        json_set_number(object, "branches", total.executions);
        json_set_number(object, "mispredicted", total.mispredicted[kind]);
        json_set_number(object, "table_bits", simulation->predictor_sizes.table_bits);
        json_set_number(object, "history_bits",
                        kind == PREDICTOR_TWO_BIT ? 0 : simulation->predictor_sizes.history_bits);
        json_object_array_add(list, object);
    }
    return list;
}

static Json *json_jumps(const Simulation *simulation)
{
    Json *object = json_object_new_object();
    json_set_number(object, "executions", simulation->jumps);
    json_set_number(object, "last_target_mispredicted", simulation->jumps_changed);
    return object;
}

static Json *json_cache(CacheCounts counts, CacheSizes sizes)
{
    Json *object = json_object_new_object();
    json_set_number(object, "lookups", counts.lookups);
    json_set_number(object, "hits", counts.hits);
    json_set(object, "hit_rate", json_fraction(counts.hits, counts.lookups));
    json_set_number(object, "instructions", counts.instructions);
    json_set_number(object, "instructions_hit", counts.instructions_hit);
    json_set_number(object, "lines", sizes.lines);
    json_set_number(object, "ways", sizes.ways);
    json_set_number(object, "line_branches", sizes.branches);
    json_set_number(object, "line_instructions", sizes.instructions);
    return object;
}

static Json *json_branch(const Simulation *simulation, uint32_t address)
{
    const Branch *branch = &g_array_index(simulation->branches.by_address, Branch, address);
    Json *object = json_object_new_object();
    json_set(object, "function", json_text(branch->function->name));
    json_set_decision(object, branch->decision);
    return object;
}

static Json *json_correlation(const Simulation *simulation, const HardBranch *hard_branch)
{
    Json *object = json_branch(simulation, hard_branch->correlation);
    json_set(object, "relation", json_text(hard_branch->is_opposite ? "opposite" : "same"));
    json_set_number(object, "right", hard_branch->foretold);
    json_set(object, "accuracy", json_fraction(hard_branch->foretold, hard_branch->score.executions));
    return object;
}

static Json *json_hard_branch(const Simulation *simulation, const HardBranch *hard_branch)
{
    const PredictorScore *score = &hard_branch->score;
    Json *object = json_branch(simulation, hard_branch->address), *mispredicted = json_object_new_object();
    json_set_number(object, "executions", score->executions);
    json_set_number(object, "true", score->times_true);
    json_set(object, "bias", json_fraction(score_bias(score), score->executions));
    for (PredictorKind kind = 0; kind < PREDICTOR_COUNT; kind++)
        json_set_number(mispredicted, predictor_names[kind], score->mispredicted[kind]);
    json_set(object, "mispredicted", mispredicted);
    json_set(object, "predicted_by", hard_branch->has_correlation ? json_correlation(simulation, hard_branch) : NULL);
    return object;
}

void simulation_write_json(FILE *stream, const Simulation *simulation, const GArray *hard_branches, guint top)
{
    Json *object = json_object_new_object(), *decisions = json_object_new_array();
    json_set(object, "predictors", json_predictors(simulation));
    json_set(object, "multiway", json_jumps(simulation));
    json_set(object, "trace_cache", json_cache(simulation->cache, simulation->cache_sizes));
    for (guint i = 0; i < MIN(top, hard_branches->len); i++)
        json_object_array_add(decisions, json_hard_branch(simulation, &g_array_index(hard_branches, HardBranch, i)));
    json_set(object, "decisions", decisions);
    json_write_line(stream, object);
}
