#include "analysis/speculation/training.h"

#include "base/error.h"

#include <math.h>

/* Each fate of each program counts as this many examples. A program has few busy sites, and more would learn them by
 * heart. */
#define WEIGHT_OF_A_FATE 10.0

static void program_clear(void *data)
{
    TrainingProgram *program = data;
    g_free(program->name);
    g_array_unref(program->examples);
    g_clear_pointer(&program->ranking, g_array_unref);
    g_clear_pointer(&program->speculation, speculation_free);
    g_clear_pointer(&program->rules, g_array_unref);
}

Training training_new(void)
{
    Training training = {.programs = g_array_new(false, false, sizeof(TrainingProgram))};
    g_array_set_clear_func(training.programs, program_clear);
    return training;
}

void training_clear(Training *training)
{
    g_array_unref(training->programs);
    g_clear_pointer(&training->ranking, g_array_unref);
    g_clear_pointer(&training->rules, g_array_unref);
}

/* A site weighs the square root of its spawns, since they are far from independent. */
static Example example_of(const SpawnSite *site)
{
    Example example = {.features = site->features};
    for (SpawnFate fate = 0; fate < SPAWN_FATES; fate++)
        example.weights[fate] = (double)spawn_site_count(site, fate) / sqrt((double)site->spawns);
    return example;
}

void training_add(Training *training, const char *name, const Speculation *speculation)
{
    GArray *examples = g_array_new(false, false, sizeof(Example));
    for (guint i = 0; i < speculation->sites->len; i++) {
        const Example example = example_of(speculation->sites->pdata[i]);
        g_array_append_val(examples, example);
    }
    for (SpawnFate fate = 0; fate < SPAWN_FATES; fate++) {
        double total = 0;
        for (guint i = 0; i < examples->len; i++)
            total += g_array_index(examples, Example, i).weights[fate];
        for (guint i = 0; total > 0 && i < examples->len; i++)
            g_array_index(examples, Example, i).weights[fate] *= WEIGHT_OF_A_FATE / total;
    }
    g_array_append_vals(training->programs, &(TrainingProgram){.name = g_strdup(name), examples}, 1);
}

static GArray *examples_without(const Training *training, const TrainingProgram *left_out)
{
    GArray *examples = g_array_new(false, false, sizeof(Example));
    for (guint i = 0; i < training->programs->len; i++) {
        const TrainingProgram *program = &g_array_index(training->programs, TrainingProgram, i);
        if (program != left_out)
            g_array_append_vals(examples, program->examples->data, program->examples->len);
    }
    return examples;
}

bool training_learn(Training *training, GError **error)
{
    const gint64 start = g_get_monotonic_time();
    g_autoptr(GArray) all = examples_without(training, NULL);
    for (SpawnFate fate = 0; fate < SPAWN_FATES; fate++) {
        double weight = 0;
        for (guint i = 0; i < all->len; i++)
            weight += g_array_index(all, Example, i).weights[fate];
        if (weight <= 0)
            return fail(error,
                        "no spawn in this data %s, so there is nothing to tell apart\nAdd other programs, or lower "
                        "--threshold.",
                        fate == FATE_SQUASH ? "squashes" : "commits");
    }
    training->ranking = mrmr_rank(all);
    training->rules = cpar_learn(all);
    for (guint i = 0; i < training->programs->len; i++) {
        TrainingProgram *program = &g_array_index(training->programs, TrainingProgram, i);
        g_autoptr(GArray) others = examples_without(training, program);
        program->ranking = mrmr_rank(program->examples);
        program->rules = cpar_learn(others);
    }
    training->seconds = (double)(g_get_monotonic_time() - start) / G_USEC_PER_SEC;
    return true;
}

unsigned training_times_chosen(const Training *training, unsigned feature)
{
    unsigned times = 0;
    for (guint i = 0; i < training->programs->len; i++) {
        const GArray *ranking = g_array_index(training->programs, TrainingProgram, i).ranking;
        for (guint j = 0; j < ranking->len; j++)
            times += g_array_index(ranking, Relevance, j).feature == feature;
    }
    return times;
}
