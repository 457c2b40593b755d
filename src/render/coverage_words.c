#include "render/coverage_words.h"

#include "base/cxx_names.h"
#include "render/words.h"

#include <math.h>

const char *lack_text(const Totals *totals, CoverageKind kind)
{
    return kind != KIND_MCDC       ? "an edge profile holds no paths"
           : totals->without_paths ? "an edge profile holds no paths, and so no MC/DC"
                                   : "data of format 1 holds no MC/DC; rebuild and run again";
}

char *percent_text(double percent)
{
    return isnan(percent) ? g_strdup("-") : g_strdup_printf("%.1f%%", floor(percent * 10 + 1e-9) / 10);
}

char *ratio_text(const Totals *totals, CoverageKind kind)
{
    g_autofree char *covered = grouped(totals->kinds[kind].covered);
    g_autofree char *total = kind == KIND_PATHS ? grouped_big(totals->paths) : grouped(totals->kinds[kind].total);
    return g_strconcat(totals_are_at_least(totals, kind) ? "at least " : "", covered, " of ", total, NULL);
}

char *points_text(const Totals *before, const Totals *after, CoverageKind kind)
{
    const double points = totals_percent(after, kind) - totals_percent(before, kind);
    return isnan(points)         ? g_strdup("-")
           : fabs(points) < 1e-9 ? g_strdup("0")
                                 : g_strdup_printf(fabs(points) < 0.1 ? "%+.1g" : "%+.1f", points);
}

char *definition_title(const FunctionCoverage *function)
{
    const Function *largest = function->profiled->function;
    if (!function->members)
        return profiled_title(function->profiled);
    g_autoptr(GHashTable) names = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < function->members->len; i++)
        g_hash_table_add(names, (void *)((const FunctionProfile *)function->members->pdata[i])->function->name);
    g_autofree char *bare = name_without_template_arguments(name_abridged(largest->short_name));
    const bool is_template = strchr(largest->name, '<') && g_hash_table_size(names) > 1;
    g_autofree char *title = is_template ? name_title(bare) : function_title(largest);
    /* The forms of a constructor differ only in their symbols. */
    if (g_hash_table_size(names) == 1 && !function->profiled->is_variant)
        return g_steal_pointer(&title);
    return g_strdup_printf("%s (%u %s)", title, is_template ? g_hash_table_size(names) : function->members->len,
                           is_template ? "instantiations" : "variants");
}
