/*
 * With true as 1, false as -1 and no outcome yet as 0, we want the sum, over a hard branch's executions, of its outcome
 * times each condition's latest. Adding to every condition at every execution would be too slow. So a thread keeps a
 * running sum for each hard branch, and a condition settles up with those sums only when its outcome changes.
 */
#include "analysis/prediction/correlated_branches.h"

#include <math.h>

/* What is known of an Event. */
typedef struct {
    bool is_known;
    int8_t sign;         /* 0 unless it is a condition's outcome. */
    uint8_t hard_branch; /* Its index, or MOST_CORRELATIONS. */
    uint32_t address;
} EventCondition;

struct CorrelationSearch {
    Branches *branches;
    HardBranch *hard_branches;
    guint hard_branch_count, address_count;
    GArray *meanings;
    /* By address and then by hard branch. */
    int64_t *leads;   /* The times that the two agreed, less the times that they differed. */
    int64_t *chances; /* The sum of those. */
    uint64_t executions[MOST_CORRELATIONS];
};

typedef struct {
    CorrelationSearch *search;
    int8_t *latest; /* By address. */
    GArray *seen;   /* The addresses at which that is not 0. */
    int64_t sums[MOST_CORRELATIONS], executions[MOST_CORRELATIONS];
} CorrelationThread;

CorrelationSearch *correlation_search_new(Branches *branches, GArray *hard_branches, guint count)
{
    count = MIN(MIN(count, hard_branches->len), MOST_CORRELATIONS);
    const size_t cells = (size_t)branches->by_address->len * count;
    const CorrelationSearch search = {branches,
                                      (HardBranch *)hard_branches->data,
                                      count,
                                      branches->by_address->len,
                                      g_array_new(false, true, sizeof(EventCondition)),
                                      .leads = g_new0(int64_t, cells),
                                      .chances = g_new0(int64_t, cells)};
    return g_memdup2(&search, sizeof search);
}

void correlation_search_free(CorrelationSearch *search)
{
    g_array_unref(search->meanings);
    g_free(search->leads);
    g_free(search->chances);
    g_free(search);
}

G_GNUC_NO_INLINE static void learn(CorrelationSearch *search, const Event *event)
{
    EventCondition meaning = {.is_known = true, .hard_branch = MOST_CORRELATIONS};
    const BranchOutcome way = way_of(event);
    meaning.address = way == WAY_TRUE || way == WAY_FALSE ? branches_address(search->branches, event) : UINT32_MAX;
    if (meaning.address < search->address_count)
        meaning.sign = way == WAY_TRUE ? 1 : -1;
    for (guint i = 0; i < search->hard_branch_count; i++)
        if (search->hard_branches[i].address == meaning.address)
            meaning.hard_branch = (uint8_t)i;
    g_array_set_size(search->meanings, MAX(search->meanings->len, event->id + 1));
    g_array_index(search->meanings, EventCondition, event->id) = meaning;
}

static EventCondition meaning_of(CorrelationSearch *search, const Event *event)
{
    const GArray *meanings = search->meanings;
    if (G_UNLIKELY(event->id >= meanings->len || !g_array_index(meanings, EventCondition, event->id).is_known))
        learn(search, event);
    return g_array_index(meanings, EventCondition, event->id);
}

static void add_row(int64_t *restrict row, const int64_t *restrict amounts, int64_t times, size_t count)
{
    for (size_t i = 0; i < count; i++)
        row[i] += times * amounts[i];
}

static void change_latest(CorrelationThread *watcher, uint32_t address, int8_t sign)
{
    const CorrelationSearch *search = watcher->search;
    const size_t count = search->hard_branch_count;
    const int8_t old = watcher->latest[address];
    watcher->latest[address] = sign;
    add_row(search->leads + address * count, watcher->sums, old - sign, count);
    if (!old || !sign)
        add_row(search->chances + address * count, watcher->executions, old ? 1 : -1, count);
    if (!old)
        g_array_append_val(watcher->seen, address);
}

static void forget(CorrelationThread *watcher)
{
    for (guint i = 0; i < watcher->seen->len; i++)
        change_latest(watcher, g_array_index(watcher->seen, uint32_t, i), 0);
    g_array_set_size(watcher->seen, 0);
}

static bool take(void *state, const Event *const *events, size_t count)
{
    CorrelationThread *watcher = state;
    for (size_t i = 0; i < count; i++) {
        const EventCondition meaning = meaning_of(watcher->search, events[i]);
        if (meaning.hard_branch != MOST_CORRELATIONS) {
            watcher->sums[meaning.hard_branch] += meaning.sign;
            watcher->executions[meaning.hard_branch]++;
        }
        if (meaning.sign && watcher->latest[meaning.address] != meaning.sign)
            change_latest(watcher, meaning.address, meaning.sign);
        else if (events[i]->kind == EVENT_GAP)
            forget(watcher);
    }
    return true;
}

static void *begin(void *context, const TracedThread *thread G_GNUC_UNUSED, void *inherited G_GNUC_UNUSED)
{
    CorrelationSearch *search = context;
    const CorrelationThread watcher = {search, g_new0(int8_t, search->address_count),
                                       .seen = g_array_new(false, false, sizeof(uint32_t))};
    return g_memdup2(&watcher, sizeof watcher);
}

static void end(void *state, TraceEnd how G_GNUC_UNUSED)
{
    CorrelationThread *watcher = state;
    forget(watcher);
    for (guint i = 0; i < watcher->search->hard_branch_count; i++)
        watcher->search->executions[i] += (uint64_t)watcher->executions[i];
    g_array_unref(watcher->seen);
    g_free(watcher->latest);
    g_free(watcher);
}

TraceSink correlation_search_sink(CorrelationSearch *search)
{
    return (TraceSink){EVENT_BIT(EVENT_DECISION) | EVENT_BIT(EVENT_GAP), search, begin, take, NULL, end};
}

/* Among thousands of conditions, one will do a little better than the bias by chance. */
static bool is_clearly_better(const PredictorScore *score, uint64_t foretold)
{
    const double usual = (double)MIN(score->executions - score_bias(score), score->mispredicted[PREDICTOR_TWO_BIT]);
    const double saved = usual - (double)(score->executions - foretold);
    return saved > 0 && saved >= usual / 4 && saved >= 4 * sqrt(usual);
}

static void choose_correlation(const CorrelationSearch *search, guint index)
{
    HardBranch *hard_branch = &search->hard_branches[index];
    uint64_t best = 0;
    for (uint32_t address = 0; address < search->address_count; address++) {
        const size_t cell = (size_t)address * search->hard_branch_count + index;
        const uint64_t right = (uint64_t)(search->chances[cell] + ABS(search->leads[cell])) / 2;
        if (right > best) {
            best = right;
            hard_branch->correlation = address;
            hard_branch->is_opposite = search->leads[cell] < 0;
        }
    }
    /* A program that is still running has gone on since the first pass. Its later executions must not add credit. */
    const uint64_t wrong = search->executions[index] - best;
    hard_branch->foretold = hard_branch->score.executions - MIN(wrong, hard_branch->score.executions);
    hard_branch->has_correlation = best && is_clearly_better(&hard_branch->score, hard_branch->foretold);
}

void correlation_search_finish(const CorrelationSearch *search)
{
    for (guint i = 0; i < search->hard_branch_count; i++)
        choose_correlation(search, i);
}
