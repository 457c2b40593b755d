/* A squash predictor: rules from a caller's and a callee's nano-patterns to what becomes of a spawn. */
#pragma once

#include "model/map/patterns.h"

#include <glib.h>
#include <stdbool.h>

typedef enum { FATE_COMMIT, FATE_SQUASH, SPAWN_FATES } SpawnFate;

extern const char *const spawn_fate_names[SPAWN_FATES];

typedef struct {
    Features present, absent;
    SpawnFate fate;
    double support, confidence, accuracy; /* The last is Laplace's. */
} Rule;

/* Of Rule, most accurate first. */
typedef GArray Rules;

Rules *rules_new(void);
void rules_sort(Rules *rules);

static inline bool rule_covers(const Rule *rule, Features features)
{
    const Features unknown = features & FACTS_UNKNOWN ? ~(Features)0 << FIRST_SITE_FACT : 0;
    return (features & rule->present) == rule->present && !((features | unknown) & rule->absent);
}

typedef struct {
    SpawnFate fate;
    const Rule *rule; /* The best for that fate; null if none applies, and then a spawn is worth trying. */
} Prediction;

/* The fate whose best five rules have the higher mean accuracy. */
Prediction rules_predict(const Rules *rules, Features features);

/* "V & !LW & LO'", for g_free. */
char *rule_condition(const Rule *rule);
