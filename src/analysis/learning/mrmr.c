#include "analysis/learning/learning.h"

#include <math.h>

enum { THE_FATE = FEATURE_COUNT };

/* Less than this is rounding. */
#define LEAST_SCORE 1e-9

static double mutual_information(const GArray *examples, unsigned feature, unsigned other)
{
    double joint[2][2] = {0}, total = 0, information = 0;
    for (guint i = 0; i < examples->len; i++) {
        const Example *example = &g_array_index(examples, Example, i);
        for (SpawnFate fate = 0; fate < SPAWN_FATES; fate++) {
            joint[example->features >> feature & 1][other == THE_FATE ? fate : example->features >> other & 1] +=
                example->weights[fate];
            total += example->weights[fate];
        }
    }
    for (int x = 0; x < 2; x++)
        for (int y = 0; y < 2; y++)
            if (joint[x][y] > 0)
                information += joint[x][y] / total *
                               log2(joint[x][y] * total / ((joint[x][0] + joint[x][1]) * (joint[0][y] + joint[1][y])));
    return information;
}

GArray *mrmr_rank(const GArray *examples)
{
    GArray *ranking = g_array_new(false, false, sizeof(Relevance));
    double relevance[FEATURE_COUNT], redundancy[FEATURE_COUNT] = {0};
    for (unsigned feature = 0; feature < FEATURE_COUNT; feature++)
        relevance[feature] = mutual_information(examples, feature, THE_FATE);
    for (;;) {
        Relevance best = {0};
        for (unsigned feature = 0; feature < FEATURE_COUNT; feature++) {
            const double score = relevance[feature] - redundancy[feature] / MAX(ranking->len, 1);
            best = score > best.score + LEAST_SCORE ? (Relevance){feature, score} : best;
        }
        if (best.score <= 0)
            return ranking;
        g_array_append_val(ranking, best);
        relevance[best.feature] = -1;
        for (unsigned feature = 0; feature < FEATURE_COUNT; feature++)
            redundancy[feature] += mutual_information(examples, feature, best.feature);
    }
}
