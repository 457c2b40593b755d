#include "analysis/hot/hot_paths.h"

const unsigned hot_percents[SHARE_COUNT] = {50, 90, 99};

/* The sort is stable, so ties stay in the order of their files, lines and ids. */
static int most_work_first(const void *left, const void *right)
{
    return COMPARE(((const HotPath *)right)->work, ((const HotPath *)left)->work);
}

static void add_subject(HotPaths *hot, const Subject *subject)
{
    for (guint i = 0; i < subject->paths->len; i++) {
        const CountedPath *counted = &g_array_index(subject->paths, CountedPath, i);
        const HotPath path = {subject, counted, (long double)counted->count * (long double)counted->path.cost};
        g_array_append_val(hot->ranked, path);
        hot->work += path.work;
        hot->whole_paths += counted->path.site == NO_NODE;
    }
    mpz_t potential;
    mpz_init(potential);
    function_potential_paths(subject->function, potential);
    mpz_add(hot->potential_paths, hot->potential_paths, potential);
    mpz_clear(potential);
    hot->functions_run++;
}

HotPaths *hot_paths_new(const GPtrArray *subjects)
{
    HotPaths *hot = g_new0(HotPaths, 1);
    hot->ranked = g_array_new(false, false, sizeof(HotPath));
    hot->functions = subjects->len;
    mpz_init(hot->potential_paths);
    for (guint i = 0; i < subjects->len; i++)
        if (((const Subject *)subjects->pdata[i])->paths->len)
            add_subject(hot, subjects->pdata[i]);
    g_array_sort(hot->ranked, most_work_first);

    long double work = 0;
    guint paths = 0;
    for (int share = 0; share < SHARE_COUNT; share++) {
        while (paths < hot->ranked->len && work * 100 < hot->work * hot_percents[share])
            work += g_array_index(hot->ranked, HotPath, paths++).work;
        hot->paths_for_share[share] = paths;
    }
    return hot;
}

void hot_paths_free(HotPaths *hot)
{
    g_array_unref(hot->ranked);
    mpz_clear(hot->potential_paths);
    g_free(hot);
}
