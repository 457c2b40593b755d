#include "analysis/spectra/comparer.h"

#include <math.h>

static void spelled_path_clear(void *path)
{
    spelling_clear(&((SpelledPath *)path)->spelling);
}

static GArray *spell_paths(const Comparer *comparer, int side)
{
    const Subject *subject = comparer->contrast->subjects[side];
    const Trail *trails = spectra_trails(comparer->criteria->sides[side], subject);
    GArray *paths = g_array_new(false, false, sizeof(SpelledPath));
    g_array_set_clear_func(paths, spelled_path_clear);
    for (guint i = 0; i < subject->paths->len; i++) {
        SpelledPath path = {&trails[i], tokens_spell(comparer->tokens, side, &trails[i].counted->path), true};
        g_array_append_val(paths, path);
        comparer->contrast->weights[side] += trails[i].weight;
        comparer->contrast->calls[side] += trails[i].counted->path.first ? 0 : trails[i].count;
    }
    return paths;
}

double criteria_size(const Criteria *criteria, int side, double weight)
{
    return criteria->is_absolute ? weight : weight / fmax(criteria->sides[side]->weight, 1);
}

Contrast *contrast_new(const Subject *first, const Subject *second, bool is_edited, const Criteria *criteria)
{
    g_autoptr(Tokens) tokens = tokens_new(first->function, second->function, is_edited);
    Contrast *contrast = g_new(Contrast, 1);
    *contrast = (Contrast){.subjects = {first, second},
                           .unmatched = {tokens_unmatched(tokens, 0), tokens_unmatched(tokens, 1)},
                           .is_edited = is_edited,
                           .novelties = g_ptr_array_new_with_free_func((GDestroyNotify)novelty_free),
                           .changes = g_array_new(false, false, sizeof(Change))};
    Comparer comparer = {contrast, criteria, tokens, {NULL, NULL}};
    for (int side = 0; side < 2; side++)
        comparer.paths[side] = spell_paths(&comparer, side);
    find_changes(&comparer);
    find_novelties(&comparer);
    for (int side = 0; side < 2; side++)
        g_array_unref(comparer.paths[side]);
    return contrast;
}

void contrast_free(Contrast *contrast)
{
    g_ptr_array_unref(contrast->unmatched[0]);
    g_ptr_array_unref(contrast->unmatched[1]);
    g_ptr_array_unref(contrast->novelties);
    g_array_unref(contrast->changes);
    g_free(contrast);
}
