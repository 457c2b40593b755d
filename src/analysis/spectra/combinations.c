#include "analysis/spectra/combinations.h"

#include "analysis/spectra/tokens.h"

enum { MOST_SEEDS = 32, MOST_COMBINATIONS = 2 };

/* There are so many combinations that some beat their members by chance, so one must do it clearly. */
static bool clearly_beats(double score, double other)
{
    return score >= 1.1 * other || 1 - score < (1 - other) / 2;
}

typedef struct {
    PathEvent event;
    const Path *example;
    GArray *paths; /* The rising indexes of those that have it. */
    Score score;
} Single;

typedef struct {
    const Scorer *scorer;
    const PathSpectrum *path_spectra;
    guint path_count;
    PathSpelling *spellings; /* By path. */
    GArray *singles;         /* By PathToken. */
} CombinationSearch;

static void combination_clear(void *combination)
{
    g_array_unref(((Combination *)combination)->events);
    g_free(((Combination *)combination)->runs);
}

static void single_clear(void *single)
{
    g_array_unref(((Single *)single)->paths);
}

static void add_singles(const CombinationSearch *finder, guint path)
{
    const PathSpelling *spelling = &finder->spellings[path];
    const bool has_failed = score_of(finder->scorer, finder->path_spectra[path].runs).failed;
    for (guint i = 0; i < spelling->tokens->len; i++) {
        const PathToken token = g_array_index(spelling->tokens, PathToken, i);
        if (token == finder->singles->len)
            g_array_append_vals(finder->singles,
                                &(Single){.event = g_array_index(spelling->events, PathEvent, i),
                                          .paths = g_array_new(false, false, sizeof(guint))},
                                1);
        Single *single = &g_array_index(finder->singles, Single, token);
        if (!single->paths->len || g_array_index(single->paths, guint, single->paths->len - 1) != path)
            g_array_append_val(single->paths, path);
        single->example = !single->example && has_failed ? &finder->path_spectra[path].counted->path : single->example;
    }
}

static RunSet *runs_of_single(const CombinationSearch *finder, const Single *single)
{
    RunSet *runs = g_new0(RunSet, finder->scorer->words);
    for (guint i = 0; i < single->paths->len; i++)
        run_set_join(runs, finder->path_spectra[g_array_index(single->paths, guint, i)].runs, finder->scorer->words);
    return runs;
}

/* A set of a seed path's events, which is made smaller and so holds on more paths. */
typedef struct {
    const CombinationSearch *finder;
    const Single **members; /* By the seed's events; null once dropped. */
    guint size;
    guint *held; /* By path: how many members it has. */
    Score score;
} Conjunction;

/* Those with a path that has this many members. */
static RunSet *runs_holding(const Conjunction *set, guint count)
{
    RunSet *runs = g_new0(RunSet, set->finder->scorer->words);
    for (guint path = 0; path < set->finder->path_count; path++)
        if (set->held[path] == count)
            run_set_join(runs, set->finder->path_spectra[path].runs, set->finder->scorer->words);
    return runs;
}

/* Drops a member, unless the score would fall. */
static void try_without(Conjunction *set, guint member)
{
    const CombinationSearch *finder = set->finder;
    const GArray *having = set->members[member]->paths;
    for (guint i = 0; i < having->len; i++)
        set->held[g_array_index(having, guint, i)]--;
    g_autofree RunSet *runs = runs_holding(set, set->size - 1);
    const Score score = score_of(finder->scorer, runs);
    if (set->size > 1 && score.value >= set->score.value) {
        set->members[member] = NULL;
        set->size--;
        set->score = score;
        return;
    }
    for (guint i = 0; i < having->len; i++)
        set->held[g_array_index(having, guint, i)]++;
}

/* Starts and ends go first, since decisions say more; and then the decisions that say least alone. */
static int weakest_first(const void *left, const void *right, void *members)
{
    const Single *first = ((const Single **)members)[*(const guint *)left],
                 *second = ((const Single **)members)[*(const guint *)right];
    const int order = COMPARE(first->event.edge != NO_EDGE, second->event.edge != NO_EDGE);
    return order ? order : COMPARE(first->score.value, second->score.value);
}

/* Returns false if what is left of the path is no better than one of its events. */
static bool generalise(const CombinationSearch *finder, guint seed, Combination *result)
{
    const GArray *tokens = finder->spellings[seed].tokens;
    g_autofree const Single **members = g_new0(const Single *, tokens->len);
    g_autofree guint *held = g_new0(guint, finder->path_count);
    g_autoptr(GArray) order = g_array_new(false, false, sizeof(guint));
    for (guint i = 0; i < tokens->len; i++) {
        members[i] = &g_array_index(finder->singles, Single, g_array_index(tokens, PathToken, i));
        g_array_append_val(order, i);
        for (guint j = 0; j < members[i]->paths->len; j++)
            held[g_array_index(members[i]->paths, guint, j)]++;
    }
    g_array_sort_with_data(order, weakest_first, (void *)members);
    Conjunction set = {finder, members, tokens->len, held, score_of(finder->scorer, finder->path_spectra[seed].runs)};
    for (guint i = 0; i < order->len; i++)
        try_without(&set, g_array_index(order, guint, i));

    *result = (Combination){g_array_new(false, false, sizeof(PathEvent)), &finder->path_spectra[seed].counted->path,
                            set.score, runs_holding(&set, set.size)};
    bool is_better = true;
    for (guint i = 0; i < tokens->len; i++) {
        if (members[i]) {
            g_array_append_val(result->events, members[i]->event);
            is_better &= clearly_beats(set.score.value, members[i]->score.value);
        }
    }
    return is_better;
}

static int best_first(const void *left, const void *right)
{
    const Combination *first = left, *second = right;
    const int order = COMPARE(second->score.value, first->score.value);
    return order ? order : COMPARE(first->events->len, second->events->len);
}

static void add_combinations(const CombinationSearch *finder, GArray *all)
{
    g_autofree uint64_t *scores = g_new0(uint64_t, finder->path_count);
    for (guint path = 0; path < finder->path_count; path++)
        scores[path] = (uint64_t)(score_of(finder->scorer, finder->path_spectra[path].runs).value * UINT32_MAX);
    g_autoptr(GArray) seeds = indexes_by_weight(scores, finder->path_count);
    g_autoptr(GArray) found = g_array_new(false, false, sizeof(Combination));
    for (guint i = 0; i < MIN(seeds->len, MOST_SEEDS) && scores[g_array_index(seeds, guint, i)]; i++) {
        Combination combination;
        if (generalise(finder, g_array_index(seeds, guint, i), &combination))
            g_array_append_val(found, combination);
        else
            combination_clear(&combination);
    }
    g_array_sort(found, best_first);
    Combination *best = (Combination *)found->data;
    for (guint i = 0, kept = 0; i < found->len; i++) {
        const bool repeats =
            i && best[i].score.failed == best[i - 1].score.failed && best[i].score.passed == best[i - 1].score.passed;
        if (!repeats && kept++ < MOST_COMBINATIONS)
            g_array_append_val(all, best[i]);
        else
            combination_clear(&best[i]);
    }
}

GArray *combinations_of(const FunctionProfile *profiled, const PathSpectrum *path_spectra, const Scorer *scorer,
                        bool combines)
{
    GArray *all = g_array_new(false, false, sizeof(Combination));
    g_array_set_clear_func(all, combination_clear);
    g_autoptr(Tokens) tokens = tokens_new(profiled->function, profiled->function, false);
    g_autofree PathSpelling *spellings = g_new(PathSpelling, profiled->paths->len);
    g_autoptr(GArray) singles = g_array_new(false, false, sizeof(Single));
    g_array_set_clear_func(singles, single_clear);
    const CombinationSearch finder = {scorer, path_spectra, profiled->paths->len, spellings, singles};
    for (guint path = 0; path < finder.path_count; path++) {
        spellings[path] = tokens_spell(tokens, 0, &path_spectra[path].counted->path);
        add_singles(&finder, path);
    }
    for (guint i = 0; i < singles->len; i++) {
        Single *single = &g_array_index(singles, Single, i);
        g_autofree RunSet *runs = runs_of_single(&finder, single);
        single->score = score_of(scorer, runs);
        if (single->example)
            g_array_append_vals(
                all,
                &(Combination){g_array_append_val(g_array_new(false, false, sizeof(PathEvent)), single->event),
                               single->example, single->score, g_steal_pointer(&runs)},
                1);
    }
    if (combines)
        add_combinations(&finder, all);
    for (guint path = 0; path < finder.path_count; path++)
        spelling_clear(&spellings[path]);
    return all;
}
