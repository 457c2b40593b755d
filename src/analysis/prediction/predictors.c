#include "analysis/prediction/predictors.h"

const char *const predictor_names[PREDICTOR_COUNT] = {"two-bit", "two-level", "gshare"};

Predictors predictors_new(PredictorSizes sizes)
{
    Predictors predictors = {.history_mask = (1U << sizes.history_bits) - 1};
    for (PredictorKind kind = 0; kind < PREDICTOR_COUNT; kind++)
        predictors.counters[kind] = g_new0(int8_t, (size_t)1 << sizes.table_bits);
    return predictors;
}

void predictors_clear(Predictors *predictors)
{
    for (PredictorKind kind = 0; kind < PREDICTOR_COUNT; kind++)
        g_free(predictors->counters[kind]);
}

/* Our addresses are consecutive, so neighbours differ in just the bits that the history would scramble. */
static uint32_t reversed(uint32_t address, unsigned bits)
{
    uint32_t result = 0;
    for (unsigned i = 0; i < bits; i++)
        result = result << 1 | (address >> i & 1);
    return result;
}

CounterIndexes predictors_indexes(PredictorSizes sizes, uint32_t address)
{
    const uint32_t mask = (1U << sizes.table_bits) - 1;
    return (CounterIndexes){{
        [PREDICTOR_TWO_BIT] = address & mask,
        [PREDICTOR_TWO_LEVEL] = address << sizes.history_bits & mask,
        [PREDICTOR_GSHARE] = reversed(address, sizes.table_bits),
    }};
}
