#include "analysis/spectra/comparer.h"

static void spelled_path_clear(void *path)
{
    spelling_clear(&((SpelledPath *)path)->spelling);
}

static GArray *spell_paths(const Comparer *comparer, int side)
{
    const FunctionProfile *profiled = comparer->contrast->functions[side];
    const PathSpectrum *path_spectra = spectra_paths(comparer->criteria->sides[side], profiled);
    GArray *paths = g_array_new(false, false, sizeof(SpelledPath));
    g_array_set_clear_func(paths, spelled_path_clear);
    for (guint i = 0; i < profiled->paths->len; i++) {
        SpelledPath path = {&path_spectra[i], tokens_spell(comparer->tokens, side, &path_spectra[i].counted->path),
                            true};
        g_array_append_val(paths, path);
        comparer->contrast->weights[side] += path_spectra[i].weight;
        comparer->contrast->calls[side] += path_spectra[i].counted->path.first ? 0 : path_spectra[i].count;
    }
    return paths;
}

Contrast *contrast_new(const FunctionProfile *first, const FunctionProfile *second, bool is_edited,
                       const Criteria *criteria)
{
    g_autoptr(Tokens) tokens = tokens_new(first->function, second->function, is_edited);
    Contrast *contrast = g_new(Contrast, 1);
    *contrast = (Contrast){.functions = {first, second},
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
