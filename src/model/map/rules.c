#include "model/map/rules.h"

#include "base/order.h"

enum { RULES_CONSULTED = 5 };

const char *const spawn_fate_names[SPAWN_FATES] = {"commit", "squash"};

Rules *rules_new(void)
{
    return g_array_new(false, false, sizeof(Rule));
}

static int most_accurate_first(const void *left, const void *right)
{
    return COMPARE(((const Rule *)right)->accuracy, ((const Rule *)left)->accuracy);
}

void rules_sort(Rules *rules)
{
    g_array_sort(rules, most_accurate_first);
}

Prediction rules_predict(const Rules *rules, Features features)
{
    const Rule *best[SPAWN_FATES] = {0};
    double means[SPAWN_FATES] = {0};
    unsigned counts[SPAWN_FATES] = {0};
    for (guint i = 0; i < rules->len; i++) {
        const Rule *rule = &g_array_index(rules, Rule, i);
        if (counts[rule->fate] == RULES_CONSULTED || !rule_covers(rule, features))
            continue;
        best[rule->fate] = best[rule->fate] ? best[rule->fate] : rule;
        means[rule->fate] += (rule->accuracy - means[rule->fate]) / ++counts[rule->fate];
    }
    const SpawnFate fate = means[FATE_SQUASH] > means[FATE_COMMIT] ? FATE_SQUASH : FATE_COMMIT;
    return (Prediction){fate, best[fate]};
}

char *rule_condition(const Rule *rule)
{
    GString *text = g_string_new("");
    for (unsigned feature = 0; feature < FEATURE_COUNT; feature++) {
        g_autofree char *name = (rule->present | rule->absent) >> feature & 1 ? feature_name(feature) : NULL;
        if (name)
            g_string_append_printf(text, "%s%s%s", text->len ? " & " : "", rule->absent >> feature & 1 ? "!" : "",
                                   name);
    }
    return g_string_free(text, false);
}
