#include "analysis/spectra/comparison.h"

#include "analysis/spectra/comparer.h"
#include "model/project/twins.h"

#include <math.h>

static void add_contrast(Comparison *comparison, const FunctionProfile *first, const FunctionProfile *second,
                         bool is_edited)
{
    if (!first->paths->len && !second->paths->len)
        return;
    Contrast *contrast = contrast_new(first, second, is_edited, &comparison->criteria);
    comparison->noise += contrast->noise;
    comparison->changed += contrast->changes->len;
    for (guint i = 0; i < contrast->novelties->len; i++) {
        const Novelty *novelty = contrast->novelties->pdata[i];
        comparison->only[novelty->side] += novelty->path_spectra->len;
    }
    if (is_edited || contrast->novelties->len || contrast->changes->len)
        g_ptr_array_add(comparison->contrasts, contrast);
    else
        contrast_free(contrast);
}

/* Functions with the same code are paired first, so that an edited variant cannot take another's partner. */
static void pair_functions(Comparison *comparison, const GPtrArray *first, const GPtrArray *second)
{
    g_autoptr(Twins) twins = twins_new(second);
    g_autoptr(GHashTable) paired = g_hash_table_new(NULL, NULL), taken = g_hash_table_new(NULL, NULL);
    for (int is_edited = 0; is_edited < 2; is_edited++) {
        for (guint i = 0; i < first->len; i++) {
            const FunctionProfile *ours = first->pdata[i],
                                  *theirs = (is_edited ? twins_find_namesake : twins_find)(twins, ours->function);
            if (theirs && !g_hash_table_contains(paired, ours) && g_hash_table_add(taken, (void *)theirs)) {
                g_hash_table_add(paired, (void *)ours);
                add_contrast(comparison, ours, theirs, is_edited);
            }
        }
    }
    for (int side = 0; side < 2; side++) {
        const GPtrArray *functions = side ? second : first;
        for (guint i = 0; i < functions->len; i++)
            if (profiled_has_run(functions->pdata[i]) &&
                !g_hash_table_contains(side ? taken : paired, functions->pdata[i]))
                g_ptr_array_add(comparison->strangers[side], functions->pdata[i]);
    }
}

static int by_standing(const void *left, const void *right, void *standings)
{
    const double *first = g_hash_table_lookup(standings, *(void *const *)left),
                 *second = g_hash_table_lookup(standings, *(void *const *)right);
    return COMPARE(second ? fabs(*second) : 0, first ? fabs(*first) : 0);
}

/* By what their own paths weigh if that is asked, and otherwise as their findings are told. */
static void order_contrasts(const Comparison *comparison)
{
    g_autoptr(GHashTable) standings = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    double later = 0;
    for (guint i = comparison->findings->len; i--;) {
        const Finding *root = comparison->findings->pdata[i];
        for (guint j = root->consequences->len + 1; j--;) {
            const Finding *finding = j ? root->consequences->pdata[j - 1] : root;
            if (!g_hash_table_contains(standings, finding->contrast))
                g_hash_table_insert(standings, (void *)finding->contrast, g_new0(double, 1));
            double *standing = g_hash_table_lookup(standings, finding->contrast);
            *standing = comparison->criteria.is_absolute ? *standing + finding->growth : ++later;
        }
    }
    g_ptr_array_sort_with_data(comparison->contrasts, by_standing, standings);
}

Comparison *comparison_new(const GPtrArray *first, const GPtrArray *second, Criteria criteria)
{
    Comparison *comparison = g_new(Comparison, 1);
    *comparison = (Comparison){.criteria = criteria,
                               .contrasts = g_ptr_array_new_with_free_func((GDestroyNotify)contrast_free),
                               .strangers = {g_ptr_array_new(), g_ptr_array_new()}};
    pair_functions(comparison, first, second);
    comparison->all_findings = findings_new(comparison->contrasts, &criteria);
    comparison->findings = findings_in_order(comparison->all_findings, criteria.is_absolute);
    order_contrasts(comparison);
    return comparison;
}

void comparison_free(Comparison *comparison)
{
    g_ptr_array_unref(comparison->findings);
    g_ptr_array_unref(comparison->all_findings);
    g_ptr_array_unref(comparison->contrasts);
    g_ptr_array_unref(comparison->strangers[0]);
    g_ptr_array_unref(comparison->strangers[1]);
    g_free(comparison);
}

bool comparison_differs(const Comparison *comparison)
{
    bool differs = comparison->findings->len || comparison->strangers[0]->len || comparison->strangers[1]->len;
    for (guint i = 0; i < comparison->contrasts->len; i++) {
        const Contrast *contrast = comparison->contrasts->pdata[i];
        differs |= contrast->unmatched[0]->len || contrast->unmatched[1]->len;
    }
    return differs;
}
