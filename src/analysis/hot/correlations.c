#include "analysis/hot/correlations.h"

#include "base/pair_table.h"

enum { FARTHEST = 64, FEWEST_PUT_RIGHT = 10 };

/* Of the wrong guesses at the later decision, the earlier must put this share right. */
#define LEAST_STRENGTH 0.9

typedef struct {
    PairTable outcomes;  /* How often, by two Outcomes. */
    PairTable decisions; /* The pairs that there are, by the later's index plus 1 and the earlier's. */
    bool has_estimates;
} CoOccurrences;

/* An implied step is the same test again, and so says nothing. */
static void add_path(CoOccurrences *meetings, const CountedPath *counted)
{
    const Function *function = counted->path.function;
    g_autoptr(GArray) made = g_array_new(false, false, sizeof(Choice));
    for (guint i = 0; i < counted->path.edges->len; i++) {
        const EdgeId edge = g_array_index(counted->path.edges, EdgeId, i);
        const Step *step = &function->steps[function->graph->edges[edge].from];
        if (step->kind != STEP_DECISION)
            continue;
        const Choice later = function_choice(function, edge);
        for (guint j = made->len - MIN(made->len, FARTHEST); j < made->len; j++) {
            const Choice earlier = g_array_index(made, Choice, j);
            *pair_table_at(&meetings->outcomes, (uintptr_t)earlier.outcome, (uintptr_t)later.outcome) += counted->count;
            pair_table_at(&meetings->decisions, step->decision + 1, (uint64_t)(earlier.decision - function->decisions));
        }
        g_array_append_val(made, later);
    }
    meetings->has_estimates |= counted->is_estimate;
}

static int commonest_first(const void *left, const void *right)
{
    return COMPARE(((const Tendency *)right)->out_of, ((const Tendency *)left)->out_of);
}

static void measure(Correlation *pair, const CoOccurrences *meetings)
{
    g_autofree uint64_t *totals = g_new0(uint64_t, pair->later->outcome_count);
    pair->tendencies = g_array_new(false, false, sizeof(Tendency));
    for (uint32_t i = 0; i < pair->earlier->outcome_count; i++) {
        Tendency tendency = {.earlier = &pair->earlier->outcomes[i]};
        for (uint32_t j = 0; j < pair->later->outcome_count; j++) {
            const Outcome *later = &pair->later->outcomes[j];
            const uint64_t *times = pair_table_find(&meetings->outcomes, (uintptr_t)tendency.earlier, (uintptr_t)later);
            if (!times)
                continue;
            totals[j] += *times;
            tendency.out_of += *times;
            tendency.later = *times > tendency.times ? later : tendency.later;
            tendency.times = MAX(tendency.times, *times);
            pair->right_alone = MAX(pair->right_alone, totals[j]);
        }
        pair->passes += tendency.out_of;
        pair->right += tendency.times;
        if (tendency.times)
            g_array_append_val(pair->tendencies, tendency);
    }
    g_array_sort(pair->tendencies, commonest_first);
}

static uint64_t put_right(const Correlation *pair)
{
    return pair->right - pair->right_alone;
}

static void correlation_clear(void *pair)
{
    g_clear_pointer(&((Correlation *)pair)->tendencies, g_array_unref);
}

/* Of two that say as much, the nearer is the easier to merge with. */
static bool is_better(const Correlation *pair, const Correlation *best)
{
    if (put_right(pair) < FEWEST_PUT_RIGHT ||
        (double)put_right(pair) < LEAST_STRENGTH * (double)(pair->passes - pair->right_alone))
        return false;
    return put_right(pair) > put_right(best) || (put_right(pair) == put_right(best) && pair->earlier > best->earlier);
}

static void add_profiled(GArray *correlations, const FunctionProfile *profiled)
{
    const Function *function = profiled->function;
    CoOccurrences meetings = {.has_estimates = profiled_is_estimate(profiled)};
    for (guint i = 0; i < profiled->paths->len; i++)
        add_path(&meetings, &g_array_index(profiled->paths, CountedPath, i));
    g_autofree Correlation *best = g_new0(Correlation, function->decision_count);
    for (size_t i = 0; i < meetings.decisions.capacity; i++) {
        const PairEntry entry = meetings.decisions.entries[i];
        if (!entry.first)
            continue;
        Correlation pair = {profiled, &function->decisions[entry.second], &function->decisions[entry.first - 1],
                            .is_estimate = meetings.has_estimates};
        measure(&pair, &meetings);
        const bool wins = is_better(&pair, &best[entry.first - 1]);
        correlation_clear(wins ? &best[entry.first - 1] : &pair);
        best[entry.first - 1] = wins ? pair : best[entry.first - 1];
    }
    for (uint32_t i = 0; i < function->decision_count; i++)
        if (best[i].tendencies)
            g_array_append_val(correlations, best[i]);
    pair_table_clear(&meetings.outcomes);
    pair_table_clear(&meetings.decisions);
}

static int strongest_first(const void *left, const void *right)
{
    return COMPARE(put_right(right), put_right(left));
}

GArray *correlations_of(const GPtrArray *functions)
{
    GArray *correlations = g_array_new(false, false, sizeof(Correlation));
    g_array_set_clear_func(correlations, correlation_clear);
    for (guint i = 0; i < functions->len; i++)
        add_profiled(correlations, functions->pdata[i]);
    g_array_sort(correlations, strongest_first);
    return correlations;
}
