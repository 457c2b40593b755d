/*
 * With true as 1, false as -1 and no outcome yet as 0, we want the sum, over a culprit's executions, of its outcome
 * times each condition's latest. Adding to every condition at every execution would be too slow. So a thread keeps a
 * running sum for each culprit, and a condition settles up with those sums only when its outcome changes.
 */
#include "analysis/prediction/omens.h"

#include <math.h>

/* What is known of an Event. */
typedef struct {
    bool is_known;
    int8_t sign;     /* 0 unless it is a condition's outcome. */
    uint8_t culprit; /* Its index, or MOST_OMENS. */
    uint32_t address;
} Meaning;

struct OmenSearch {
    Branches *branches;
    Culprit *culprits;
    guint culprit_count, address_count;
    GArray *meanings;
    /* By address and then by culprit. */
    int64_t *leads;   /* The times that the two agreed, less the times that they differed. */
    int64_t *chances; /* The sum of those. */
    uint64_t executions[MOST_OMENS];
};

typedef struct {
    OmenSearch *search;
    int8_t *latest; /* By address. */
    GArray *seen;   /* The addresses at which that is not 0. */
    int64_t sums[MOST_OMENS], executions[MOST_OMENS];
} Watcher;

OmenSearch *omen_search_new(Branches *branches, GArray *culprits, guint count)
{
    count = MIN(MIN(count, culprits->len), MOST_OMENS);
    const size_t cells = (size_t)branches->by_address->len * count;
    const OmenSearch search = {branches,
                               (Culprit *)culprits->data,
                               count,
                               branches->by_address->len,
                               g_array_new(false, true, sizeof(Meaning)),
                               .leads = g_new0(int64_t, cells),
                               .chances = g_new0(int64_t, cells)};
    return g_memdup2(&search, sizeof search);
}

void omen_search_free(OmenSearch *search)
{
    g_array_unref(search->meanings);
    g_free(search->leads);
    g_free(search->chances);
    g_free(search);
}

G_GNUC_NO_INLINE static void learn(OmenSearch *search, const Event *event)
{
    Meaning meaning = {.is_known = true, .culprit = MOST_OMENS};
    const Way way = way_of(event);
    meaning.address = way == WAY_TRUE || way == WAY_FALSE ? branches_address(search->branches, event) : UINT32_MAX;
    if (meaning.address < search->address_count)
        meaning.sign = way == WAY_TRUE ? 1 : -1;
    for (guint i = 0; i < search->culprit_count; i++)
        if (search->culprits[i].address == meaning.address)
            meaning.culprit = (uint8_t)i;
    g_array_set_size(search->meanings, MAX(search->meanings->len, event->id + 1));
    g_array_index(search->meanings, Meaning, event->id) = meaning;
}

static Meaning meaning_of(OmenSearch *search, const Event *event)
{
    const GArray *meanings = search->meanings;
    if (G_UNLIKELY(event->id >= meanings->len || !g_array_index(meanings, Meaning, event->id).is_known))
        learn(search, event);
    return g_array_index(meanings, Meaning, event->id);
}

static void add_row(int64_t *restrict row, const int64_t *restrict amounts, int64_t times, size_t count)
{
    for (size_t i = 0; i < count; i++)
        row[i] += times * amounts[i];
}

static void change_latest(Watcher *watcher, uint32_t address, int8_t sign)
{
    const OmenSearch *search = watcher->search;
    const size_t count = search->culprit_count;
    const int8_t old = watcher->latest[address];
    watcher->latest[address] = sign;
    add_row(search->leads + address * count, watcher->sums, old - sign, count);
    if (!old || !sign)
        add_row(search->chances + address * count, watcher->executions, old ? 1 : -1, count);
    if (!old)
        g_array_append_val(watcher->seen, address);
}

static void forget(Watcher *watcher)
{
    for (guint i = 0; i < watcher->seen->len; i++)
        change_latest(watcher, g_array_index(watcher->seen, uint32_t, i), 0);
    g_array_set_size(watcher->seen, 0);
}

static bool take(void *state, const Event *const *events, size_t count)
{
    Watcher *watcher = state;
    for (size_t i = 0; i < count; i++) {
        const Meaning meaning = meaning_of(watcher->search, events[i]);
        if (meaning.culprit != MOST_OMENS) {
            watcher->sums[meaning.culprit] += meaning.sign;
            watcher->executions[meaning.culprit]++;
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
    OmenSearch *search = context;
    const Watcher watcher = {search, g_new0(int8_t, search->address_count),
                             .seen = g_array_new(false, false, sizeof(uint32_t))};
    return g_memdup2(&watcher, sizeof watcher);
}

static void end(void *state, TraceEnd how G_GNUC_UNUSED)
{
    Watcher *watcher = state;
    forget(watcher);
    for (guint i = 0; i < watcher->search->culprit_count; i++)
        watcher->search->executions[i] += (uint64_t)watcher->executions[i];
    g_array_unref(watcher->seen);
    g_free(watcher->latest);
    g_free(watcher);
}

TraceSink omen_search_sink(OmenSearch *search)
{
    return (TraceSink){EVENT_BIT(EVENT_DECISION) | EVENT_BIT(EVENT_GAP), search, begin, take, NULL, end};
}

/* Among thousands of conditions, one will do a little better than the bias by chance. */
static bool is_clearly_better(const Score *score, uint64_t foretold)
{
    const double usual = (double)MIN(score->executions - score_bias(score), score->mispredicted[PREDICTOR_TWO_BIT]);
    const double saved = usual - (double)(score->executions - foretold);
    return saved > 0 && saved >= usual / 4 && saved >= 4 * sqrt(usual);
}

static void choose_omen(const OmenSearch *search, guint index)
{
    Culprit *culprit = &search->culprits[index];
    uint64_t best = 0;
    for (uint32_t address = 0; address < search->address_count; address++) {
        const size_t cell = (size_t)address * search->culprit_count + index;
        const uint64_t right = (uint64_t)(search->chances[cell] + ABS(search->leads[cell])) / 2;
        if (right > best) {
            best = right;
            culprit->omen = address;
            culprit->is_opposite = search->leads[cell] < 0;
        }
    }
    /* A program that is still running has gone on since the first pass. Its later executions must not add credit. */
    const uint64_t wrong = search->executions[index] - best;
    culprit->foretold = culprit->score.executions - MIN(wrong, culprit->score.executions);
    culprit->has_omen = best && is_clearly_better(&culprit->score, culprit->foretold);
}

void omen_search_finish(const OmenSearch *search)
{
    for (guint i = 0; i < search->culprit_count; i++)
        choose_omen(search, i);
}
