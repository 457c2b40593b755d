/* The paths that both sides ran, but not as much, and the decision that has shifted most. */
#include "analysis/spectra/comparer.h"

#include <float.h>
#include <math.h>

/* A change must be this much of the path's own weight, and of all the weight, and this many times the noise. */
static const double least_own_change = 0.1, least_own_absolute_change = 0.02, least_overall_change = 0.001;
static const double noise_margin = 2, least_shift = 0.005;

/* A path whose own weight is the same is not to blame for its share. */
static bool is_notable(Change *change, const Criteria *criteria)
{
    const double before = criteria_size(criteria, 0, change->weights[0]),
                 after = criteria_size(criteria, 1, change->weights[1]);
    const double all = fmax(criteria_size(criteria, 0, criteria->sides[0]->weight),
                            criteria_size(criteria, 1, criteria->sides[1]->weight));
    const double own = fabs(change->weights[1] - change->weights[0]);
    const double least = criteria->is_absolute ? least_own_absolute_change : least_own_change;
    change->size = fabs(after - before);
    if (!criteria->is_absolute && change->counts[0] == change->counts[1])
        return false;
    return change->size > least * fmax(before, after) && change->size >= least_overall_change * all &&
           own > least * fmax(change->weights[0], change->weights[1]) &&
           (criteria->keeps_noise || own > noise_margin * fmax(change->spreads[0], change->spreads[1]));
}

/* What the count does not explain is put down to the cost of one run, unless noise could explain it. */
static ChangeCause cause_of(const Change *change)
{
    const double growth = change->counts[1] / fmax(change->counts[0], DBL_MIN), minor_share = 0.2;
    const double by_count = fabs(change->weights[0] * (growth - 1)),
                 by_cost = fabs(change->weights[1] - change->weights[0] * growth);
    if (by_count <= minor_share * by_cost && fabs(growth - 1) <= minor_share)
        return BY_COST;
    if (by_cost <= fmax(minor_share * by_count, noise_margin * fmax(change->spreads[0] * growth, change->spreads[1])))
        return BY_COUNT;
    return by_count <= minor_share * by_cost ? BY_COST : BY_COUNT_AND_COST;
}

static int largest_first(const void *left, const void *right)
{
    return COMPARE(((const Change *)right)->size, ((const Change *)left)->size);
}

static Change *change_for(GHashTable *by_tokens, GPtrArray *order, const SpelledPath *path)
{
    const GArray *tokens = path->spelling.tokens;
    g_autoptr(GBytes) key = g_bytes_new_static(tokens->data, tokens->len * sizeof(PathToken));
    if (!g_hash_table_contains(by_tokens, key)) {
        g_ptr_array_add(order, g_new0(Change, 1));
        g_hash_table_insert(by_tokens, g_bytes_ref(key), order->pdata[order->len - 1]);
    }
    return g_hash_table_lookup(by_tokens, key);
}

static void find_notable(const Comparer *comparer)
{
    g_autoptr(GHashTable) by_tokens =
        g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, NULL);
    g_autoptr(GPtrArray) all = g_ptr_array_new_with_free_func(g_free);
    for (int side = 0; side < 2; side++) {
        for (guint i = 0; i < comparer->paths[side]->len; i++) {
            const SpelledPath *path = &g_array_index(comparer->paths[side], SpelledPath, i);
            Change *change = change_for(by_tokens, all, path);
            if (!change->path_spectra[side] || change->path_spectra[side]->weight < path->spectrum->weight)
                change->path_spectra[side] = path->spectrum;
            change->counts[side] += path->spectrum->count;
            change->weights[side] += path->spectrum->weight;
            change->spreads[side] += path->spectrum->spread;
        }
    }
    for (int side = 0; side < 2; side++)
        for (guint i = 0; i < comparer->paths[side]->len; i++)
            g_array_index(comparer->paths[side], SpelledPath, i).is_new =
                !change_for(by_tokens, all, &g_array_index(comparer->paths[side], SpelledPath, i))->path_spectra[!side];
    for (guint i = 0; i < all->len; i++) {
        Change *change = all->pdata[i];
        change->cause = cause_of(change);
        if (change->path_spectra[0] && change->path_spectra[1] && is_notable(change, comparer->criteria))
            g_array_append_val(comparer->contrast->changes, *change);
    }
    g_array_sort(comparer->contrast->changes, largest_first);
}

typedef struct {
    PathEvent event;
    double counts[2];
} Usage;

static void count_usage(const Comparer *comparer, Usage *by_token, GHashTable *by_place)
{
    for (int side = 0; side < 2; side++) {
        for (guint i = 0; i < comparer->paths[side]->len; i++) {
            const SpelledPath *path = &g_array_index(comparer->paths[side], SpelledPath, i);
            for (guint j = 0; j < path->spelling.tokens->len; j++) {
                const PathToken token = g_array_index(path->spelling.tokens, PathToken, j);
                void *place = GUINT_TO_POINTER(tokens_place(comparer->tokens, token));
                if (!g_hash_table_contains(by_place, place))
                    g_hash_table_insert(by_place, place, g_new0(Usage, 1));
                ((Usage *)g_hash_table_lookup(by_place, place))->counts[side] += path->spectrum->count;
                by_token[token].event = g_array_index(path->spelling.events, PathEvent, j);
                by_token[token].counts[side] += path->spectrum->count;
            }
        }
    }
}

/* A rise counts for as many runs as it has moved. */
static void find_shift(const Comparer *comparer)
{
    g_autofree Usage *by_token = g_new0(Usage, tokens_count(comparer->tokens) + 1);
    g_autoptr(GHashTable) by_place = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    count_usage(comparer, by_token, by_place);
    double most = 0;
    for (PathToken token = 0; token < tokens_count(comparer->tokens); token++) {
        const Usage *own = &by_token[token],
                    *all = g_hash_table_lookup(by_place, GUINT_TO_POINTER(tokens_place(comparer->tokens, token)));
        if (!choice_at(own->event).decision || all->counts[0] == 0 || all->counts[1] == 0)
            continue;
        const Shift shift = {own->event, {own->counts[0] / all->counts[0], own->counts[1] / all->counts[1]}};
        const double rise = shift.shares[1] - shift.shares[0], moved = rise * fmax(all->counts[0], all->counts[1]);
        if (rise >= least_shift && moved > most) {
            comparer->contrast->shift = shift;
            most = moved;
        }
    }
}

void find_changes(const Comparer *comparer)
{
    find_notable(comparer);
    if (comparer->contrast->changes->len)
        find_shift(comparer);
}
