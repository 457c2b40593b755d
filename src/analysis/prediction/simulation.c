#include "analysis/prediction/simulation.h"

#include "analysis/prediction/fetch.h"

/* What is known of an Event. */
typedef struct {
    bool is_known, is_ignored;
    BranchOutcome way;
    uint32_t address, outcome;
    CounterIndexes indexes;
    FetchTransfer transfer;
} EventBranch;

typedef struct {
    Simulation *simulation;
    Predictors predictors;
    Fetcher fetcher;
    GArray *last_outcomes; /* Of uint32_t, by a jump's address: one more than the outcome. */
} Core;

Simulation *simulation_new(const Profile *profile, PredictorSizes predictor_sizes, CacheSizes cache_sizes)
{
    const Simulation simulation = {predictor_sizes, cache_sizes, branches_of(profile),
                                   g_array_new(false, true, sizeof(PredictorScore)),
                                   .meanings = g_array_new(false, true, sizeof(EventBranch))};
    return g_memdup2(&simulation, sizeof simulation);
}

void simulation_free(Simulation *simulation)
{
    branches_clear(&simulation->branches);
    g_array_unref(simulation->scores);
    g_array_unref(simulation->meanings);
    g_free(simulation);
}

G_GNUC_NO_INLINE static void learn(Simulation *simulation, const Event *event)
{
    EventBranch meaning = {.is_known = true, .way = way_of(event)};
    meaning.is_ignored = event->kind == EVENT_DECISION && meaning.way == WAY_NONE;
    if (!meaning.is_ignored)
        meaning.transfer = transfer_of(event);
    if (meaning.way != WAY_NONE) {
        meaning.address = branches_address(&simulation->branches, event);
        meaning.outcome = function_outcome(event->function, event->edge);
        meaning.indexes = predictors_indexes(simulation->predictor_sizes, meaning.address);
        g_array_set_size(simulation->scores, simulation->branches.by_address->len);
    }
    g_array_set_size(simulation->meanings, MAX(simulation->meanings->len, event->id + 1));
    g_array_index(simulation->meanings, EventBranch, event->id) = meaning;
}

static const EventBranch *meaning_of(Simulation *simulation, const Event *event)
{
    const GArray *meanings = simulation->meanings;
    if (G_UNLIKELY(event->id >= meanings->len || !g_array_index(meanings, EventBranch, event->id).is_known))
        learn(simulation, event);
    return &g_array_index(meanings, EventBranch, event->id);
}

static void branch(Core *core, const EventBranch *meaning)
{
    PredictorScore *score = &g_array_index(core->simulation->scores, PredictorScore, meaning->address);
    score->executions++;
    score->times_true += meaning->way == WAY_TRUE;
    predictors_train(&core->predictors, &meaning->indexes, meaning->way == WAY_TRUE, score->mispredicted);
}

static void jump(Core *core, const EventBranch *meaning)
{
    if (G_UNLIKELY(meaning->address >= core->last_outcomes->len))
        g_array_set_size(core->last_outcomes, meaning->address + 1);
    uint32_t *last = &g_array_index(core->last_outcomes, uint32_t, meaning->address);
    core->simulation->jumps++;
    core->simulation->jumps_changed += *last != meaning->outcome + 1;
    *last = meaning->outcome + 1;
}

static bool take(void *state, const Event *const *events, size_t count)
{
    Core *core = state;
    for (size_t i = 0; i < count; i++) {
        const EventBranch *meaning = meaning_of(core->simulation, events[i]);
        if (meaning->way == WAY_TARGET)
            jump(core, meaning);
        else if (meaning->way != WAY_NONE)
            branch(core, meaning);
        else if (meaning->transfer.kind == EVENT_GAP)
            core->predictors.history = 0;
        if (!meaning->is_ignored)
            fetcher_follow(&core->fetcher, &meaning->transfer);
    }
    return true;
}

static void *begin(void *context, const TracedThread *thread G_GNUC_UNUSED, void *inherited G_GNUC_UNUSED)
{
    Simulation *simulation = context;
    const Core core = {simulation, predictors_new(simulation->predictor_sizes),
                       fetcher_new(simulation->cache_sizes, &simulation->cache),
                       g_array_new(false, true, sizeof(uint32_t))};
    return g_memdup2(&core, sizeof core);
}

static void end(void *state, TraceEnd how G_GNUC_UNUSED)
{
    Core *core = state;
    fetcher_finish(&core->fetcher);
    predictors_clear(&core->predictors);
    g_array_unref(core->last_outcomes);
    g_free(core);
}

TraceSink simulation_sink(Simulation *simulation)
{
    const unsigned wanted =
        EVENTS_PUSHING | EVENTS_POPPING | EVENT_BIT(EVENT_DECISION) | EVENT_BIT(EVENT_TURN) | EVENT_BIT(EVENT_GAP);
    return (TraceSink){wanted, simulation, begin, take, NULL, end};
}

PredictorScore simulation_total(const Simulation *simulation)
{
    PredictorScore total = {0};
    for (guint i = 0; i < simulation->scores->len; i++) {
        const PredictorScore *score = &g_array_index(simulation->scores, PredictorScore, i);
        total.executions += score->executions;
        total.times_true += score->times_true;
        for (PredictorKind kind = 0; kind < PREDICTOR_COUNT; kind++)
            total.mispredicted[kind] += score->mispredicted[kind];
    }
    return total;
}

static uint64_t all_misses(const PredictorScore *score)
{
    uint64_t misses = 0;
    for (PredictorKind kind = 0; kind < PREDICTOR_COUNT; kind++)
        misses += score->mispredicted[kind];
    return misses;
}

static int compare_hard_branches(const void *left, const void *right)
{
    const HardBranch *first = left, *second = right;
    const int order = COMPARE(all_misses(&second->score), all_misses(&first->score));
    return order ? order : COMPARE(first->address, second->address);
}

GArray *simulation_hard_branches(const Simulation *simulation, const FunctionSet *chosen)
{
    GArray *hard_branches = g_array_new(false, false, sizeof(HardBranch));
    for (guint i = 0; i < simulation->scores->len; i++) {
        const HardBranch hard_branch = {.address = i, .score = g_array_index(simulation->scores, PredictorScore, i)};
        if (all_misses(&hard_branch.score) &&
            function_set_has(chosen, g_array_index(simulation->branches.by_address, Branch, i).function))
            g_array_append_val(hard_branches, hard_branch);
    }
    g_array_sort(hard_branches, compare_hard_branches);
    return hard_branches;
}
