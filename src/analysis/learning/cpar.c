#include "analysis/learning/learning.h"

#include <math.h>

#define LEAST_GAIN 0.7
#define NEARLY_BEST 0.99
#define DECAY (1.0 / 3)
#define WEIGHT_LEFT 0.05
#define LEAST_SQUASH_CONFIDENCE 0.8

/* A literal is twice a feature, plus 1 if it must be present. */
enum { LITERAL_COUNT = 2 * FEATURE_COUNT, MOST_RULES_GROWN = 1000 };

typedef struct {
    const GArray *examples;
    SpawnFate fate;
    double *remaining; /* By example: its weight for that fate, as the rules so far have left it. */
    Rules *rules;
    unsigned grown;
} Learner;

typedef struct {
    double positive, negative;
} Cover;

static Cover cover_literals(const Learner *learner, const Rule *rule, Cover *literals)
{
    Cover whole = {0};
    for (guint i = 0; i < learner->examples->len; i++) {
        const Example *example = &g_array_index(learner->examples, Example, i);
        if (!rule_covers(rule, example->features))
            continue;
        whole.positive += learner->remaining[i];
        whole.negative += example->weights[!learner->fate];
        for (unsigned feature = 0; feature < FEATURE_COUNT; feature++) {
            Cover *literal = &literals[2 * (size_t)feature + (example->features >> feature & 1)];
            literal->positive += learner->remaining[i];
            literal->negative += example->weights[!learner->fate];
        }
    }
    return whole;
}

static double gain_of(Cover before, Cover after)
{
    return after.positive <= 0 ? 0
                               : after.positive * (log(after.positive / (after.positive + after.negative)) -
                                                   log(before.positive / (before.positive + before.negative)));
}

static void keep_rule(Learner *learner, Rule rule)
{
    double right = 0, covered = 0, total = 0;
    for (guint i = 0; i < learner->examples->len; i++) {
        const Example *example = &g_array_index(learner->examples, Example, i);
        const double weight = example->weights[FATE_COMMIT] + example->weights[FATE_SQUASH];
        total += weight;
        if (!rule_covers(&rule, example->features))
            continue;
        learner->remaining[i] *= DECAY;
        right += example->weights[rule.fate];
        covered += weight;
    }
    learner->grown++;
    rule = (Rule){rule.present, rule.absent, rule.fate, right / total, right / covered, (right + 1) / (covered + 2)};
    for (guint i = 0; i < learner->rules->len; i++) {
        const Rule *known = &g_array_index(learner->rules, Rule, i);
        if (known->present == rule.present && known->absent == rule.absent && known->fate == rule.fate)
            return;
    }
    if (rule.fate == FATE_COMMIT || rule.confidence >= LEAST_SQUASH_CONFIDENCE)
        g_array_append_val(learner->rules, rule);
}

/* Literals that cover the same examples would give the same rules over again, in every order. */
static bool repeats_earlier(const Cover *literals, unsigned literal)
{
    for (unsigned other = 0; other < literal; other++)
        if (literals[other].positive == literals[literal].positive &&
            literals[other].negative == literals[literal].negative)
            return true;
    return false;
}

static void grow(Learner *learner, Rule rule)
{
    Cover literals[LITERAL_COUNT] = {0};
    const Cover whole = cover_literals(learner, &rule, literals);
    double best = 0;
    for (unsigned literal = 0; literal < LITERAL_COUNT; literal++)
        best = MAX(best, gain_of(whole, literals[literal]));
    if (best < LEAST_GAIN && (rule.present || rule.absent))
        keep_rule(learner, rule);
    for (unsigned literal = 0; best >= LEAST_GAIN && literal < LITERAL_COUNT && learner->grown < MOST_RULES_GROWN;
         literal++) {
        if (gain_of(whole, literals[literal]) < NEARLY_BEST * best || repeats_earlier(literals, literal))
            continue;
        Rule longer = rule;
        *(literal % 2 ? &longer.present : &longer.absent) |= (Features)1 << literal / 2;
        grow(learner, longer);
    }
}

static double weight_remaining(const Learner *learner)
{
    double weight = 0;
    for (guint i = 0; i < learner->examples->len; i++)
        weight += learner->remaining[i];
    return weight;
}

Rules *cpar_learn(const GArray *examples)
{
    Rules *rules = rules_new();
    g_autofree double *remaining = g_new(double, examples->len);
    for (SpawnFate fate = 0; fate < SPAWN_FATES; fate++) {
        Learner learner = {examples, fate, remaining, rules, 0};
        for (guint i = 0; i < examples->len; i++)
            remaining[i] = g_array_index(examples, Example, i).weights[fate];
        const double enough = WEIGHT_LEFT * weight_remaining(&learner);
        for (unsigned before = G_MAXUINT; learner.grown != before && weight_remaining(&learner) > enough;) {
            before = learner.grown;
            grow(&learner, (Rule){.fate = fate});
        }
    }
    rules_sort(rules);
    return rules;
}
