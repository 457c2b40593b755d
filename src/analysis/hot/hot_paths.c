#include "analysis/hot/hot_paths.h"

#include "model/project/samples.h"

#include <math.h>

const unsigned hot_percents[SHARE_COUNT] = {50, 90, 99};

long double path_weight(const CountedPath *counted, Metric by)
{
    if (by == BY_WORK)
        return (long double)counted->count * (long double)counted->path.cost;
    return (long double)counted->costs[by] / (unsigned)COST_SCALE;
}

/* The sort is stable, so ties stay in the order of their files, lines and ids. */
static int heaviest_first(const void *left, const void *right)
{
    return COMPARE(((const HotPath *)right)->weight, ((const HotPath *)left)->weight);
}

static void add_profiled(HotPaths *hot, const FunctionProfile *profiled)
{
    for (guint i = 0; i < profiled->paths->len; i++) {
        const CountedPath *counted = &g_array_index(profiled->paths, CountedPath, i);
        const HotPath path = {profiled, counted, path_weight(counted, hot->by)};
        g_array_append_val(hot->ranked, path);
        hot->weight += path.weight;
        hot->samples += hot->by == BY_WORK ? 0 : counted->samples[hot->by];
        hot->work += path_weight(counted, BY_WORK);
        hot->count += counted->count;
        hot->estimated += counted->is_estimate ? counted->count : 0;
        hot->whole_paths += counted->path.site == NO_NODE;
    }
    mpz_t potential;
    mpz_init(potential);
    function_potential_paths(profiled->function, potential);
    mpz_add(hot->potential_paths, hot->potential_paths, potential);
    mpz_clear(potential);
    hot->functions_run++;
    hot->cold += profiled->cold;
    hot->count += profiled->cold;
}

HotPaths *hot_paths_new(const GPtrArray *functions, Metric by)
{
    HotPaths *hot = g_new0(HotPaths, 1);
    hot->by = by;
    hot->ranked = g_array_new(false, false, sizeof(HotPath));
    hot->functions = functions->len;
    mpz_init(hot->potential_paths);
    for (guint i = 0; i < functions->len; i++)
        if (profiled_has_run(functions->pdata[i]))
            add_profiled(hot, functions->pdata[i]);
    g_array_sort(hot->ranked, heaviest_first);

    long double weight = 0;
    guint paths = 0;
    for (int share = 0; share < SHARE_COUNT; share++) {
        while (paths < hot->ranked->len && weight * 100 < hot->weight * hot_percents[share])
            weight += g_array_index(hot->ranked, HotPath, paths++).weight;
        hot->paths_for_share[share] = paths;
    }
    return hot;
}

/* Samples that are not known to be the path's own add no certainty. */
double hot_margin(const HotPaths *hot, const CountedPath *counted)
{
    const double all = counted->samples[hot->by], own = all - counted->shared_samples[hot->by];
    return MIN(share_margin(all, (uint64_t)(hot->samples + 0.5)) * sqrt((all + 1) / (MAX(own, 0) + 1)), 1);
}

void hot_paths_free(HotPaths *hot)
{
    g_array_unref(hot->ranked);
    mpz_clear(hot->potential_paths);
    g_free(hot);
}
