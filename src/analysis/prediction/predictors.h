/* Three predictors of two-way branches. Each is a table of two-bit counters; they differ in how they pick a counter. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

typedef enum {
    PREDICTOR_TWO_BIT,   /* By the branch's address. */
    PREDICTOR_TWO_LEVEL, /* By the latest outcomes of all branches, beside as much of the address as fits. */
    PREDICTOR_GSHARE,    /* By the exclusive or of those outcomes and the address. */
    PREDICTOR_COUNT,
} PredictorKind;

extern const char *const predictor_names[PREDICTOR_COUNT];

enum { MOST_TABLE_BITS = 26 };

typedef struct {
    unsigned table_bits;   /* From 1 to MOST_TABLE_BITS. */
    unsigned history_bits; /* At most `table_bits`. */
} PredictorSizes;

typedef struct {
    int8_t *counters[PREDICTOR_COUNT]; /* From -2 to 1. They start at 0, which is weakly true. */
    uint32_t history, history_mask;    /* The latest outcome is the lowest bit. */
} Predictors;

Predictors predictors_new(PredictorSizes sizes);
void predictors_clear(Predictors *predictors);

/* A branch's counter in each table while the history is all false. */
typedef struct {
    uint32_t in[PREDICTOR_COUNT];
} CounterIndexes;

CounterIndexes predictors_indexes(PredictorSizes sizes, uint32_t address);

/* Returns whether the counter was wrong. */
static inline bool counter_train(int8_t *counter, bool outcome)
{
    static const int8_t next[2][4] = {{-2, -2, -1, 0}, {-1, 0, 1, 1}};
    const bool was_wrong = (*counter >= 0) != outcome;
    *counter = next[outcome][*counter + 2];
    return was_wrong;
}

/* Predicts a branch, adds 1 to `mispredicted` for each predictor that is wrong, and learns the outcome. */
static inline void predictors_train(Predictors *predictors, const CounterIndexes *indexes, bool outcome,
                                    uint64_t *mispredicted)
{
    const uint32_t history = predictors->history;
#pragma GCC unroll 3
    for (PredictorKind kind = 0; kind < PREDICTOR_COUNT; kind++) {
        const uint32_t index = indexes->in[kind] ^ (kind == PREDICTOR_TWO_BIT ? 0 : history);
        mispredicted[kind] += counter_train(&predictors->counters[kind][index], outcome);
    }
    predictors->history = (history << 1 | outcome) & predictors->history_mask;
}
