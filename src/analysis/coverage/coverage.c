#include "analysis/coverage/coverage.h"

#include "analysis/coverage/missing.h"

#include <math.h>

double totals_percent(const Totals *totals, CoverageKind kind)
{
    if (coverage_kinds[kind].is_mean)
        return totals->scored ? 100 * totals->path_scores / (double)totals->scored : NAN;
    const Ratio ratio = totals->kinds[kind];
    return ratio.total ? 100 * (double)ratio.covered / (double)ratio.total : NAN;
}

void totals_add_counts(Totals *totals, const FileCounts *file)
{
    for (CoverageKind kind = 0; kind < KIND_COUNT; kind++)
        if (coverage_kinds[kind].in_file)
            coverage_kinds[kind].in_file(&totals->kinds[kind], file);
}

/* Those that are counted by file do not add up like this, since variants and instantiations share them. */
static void add_function(Totals *totals, const Totals *function)
{
    for (CoverageKind kind = 0; kind < KIND_COUNT; kind++) {
        if (!coverage_kinds[kind].in_function)
            continue;
        totals->kinds[kind].covered += function->kinds[kind].covered;
        totals->kinds[kind].total += function->kinds[kind].total;
    }
    mpz_add(totals->paths, totals->paths, function->paths);
    totals->impossible += function->impossible;
    totals->without_paths += function->without_paths;
    totals->is_lower_bound |= function->is_lower_bound;
    totals->lacks_records |= function->lacks_records;
    totals->path_scores += function->path_scores;
    totals->scored += function->scored;
}

static void measure_source(FunctionCoverage *result, const Scope *scope)
{
    g_autoptr(GPtrArray) alone = g_ptr_array_new();
    g_ptr_array_add(alone, (void *)result->profiled);
    g_autoptr(GArray) files = file_counts_of(alone, scope);
    for (guint i = 0; i < files->len; i++)
        totals_add_counts(&result->totals, &g_array_index(files, FileCounts, i));
}

static FunctionCoverage measure_function(const FunctionProfile *profiled, const Scope *scope, CoverageDetail detail)
{
    FunctionCoverage result = {.profiled = profiled, .missing_pairs = g_array_new(false, false, sizeof(Pair))};
    g_auto(EdgeCounts) edge_counts = edge_counts_of(profiled);
    g_auto(Demand) demand = demand_of(profiled->function, &edge_counts, scope);
    g_autoptr(DefUse) def_use = def_use_new(profiled);
    mpz_init(result.totals.paths);
    result.totals.lacks_records = profiled->lacks_records;
    result.totals.without_paths = profiled_lacks_paths(profiled);
    if (!result.totals.without_paths)
        demand_count(&demand, result.totals.paths);
    const bool is_small = mpz_cmp_ui(result.totals.paths, MOST_PATHS_DEMANDED) <= 0;
    g_auto(Feasibility) feasibility = feasibility_of(profiled);
    const FunctionFacts facts = {profiled, scope, &edge_counts, &demand, def_use, &feasibility, is_small, detail};

    measure_source(&result, scope);
    for (CoverageKind kind = 0; kind < KIND_COUNT; kind++)
        if (coverage_kinds[kind].in_function && !(result.totals.without_paths && kind_needs_paths(kind)))
            coverage_kinds[kind].in_function(&result, &facts);
    result.missing = missing_paths(&facts, result.totals.without_paths ? 0 : detail.most_missing);
    result.completing = detail.most_completing ? completing_paths(&facts, detail.most_completing) : NULL;
    result.dead = dead_outcomes(&feasibility);
    for (guint i = result.dead->len; i--;)
        if (!scope_has(scope, g_array_index(result.dead, DeadOutcome, i).decision->at, EXCLUDED_BRANCHES))
            g_array_remove_index(result.dead, i);
    return result;
}

static void function_coverage_clear(void *data)
{
    FunctionCoverage *function = data;
    mpz_clear(function->totals.paths);
    g_array_unref(function->missing);
    g_clear_pointer(&function->completing, g_array_unref);
    g_array_unref(function->missing_pairs);
    g_array_unref(function->dead);
}

static void file_coverage_clear(void *file)
{
    mpz_clear(((FileCoverage *)file)->totals.paths);
}

static void add_files(Coverage *coverage, const GPtrArray *functions, const Scope *scope)
{
    g_autoptr(GArray) counts = file_counts_of(functions, scope);
    g_autoptr(GHashTable) by_path = g_hash_table_new(NULL, NULL);
    g_array_set_size(coverage->files, counts->len);
    for (guint i = 0; i < counts->len; i++) {
        FileCoverage *file = &g_array_index(coverage->files, FileCoverage, i);
        file->path = g_array_index(counts, FileCounts, i).path;
        mpz_init(file->totals.paths);
        totals_add_counts(&file->totals, &g_array_index(counts, FileCounts, i));
        totals_add_counts(&coverage->totals, &g_array_index(counts, FileCounts, i));
        g_hash_table_insert(by_path, (void *)file->path, file);
    }
    for (guint i = 0; i < coverage->functions->len; i++) {
        const FunctionCoverage *function = &g_array_index(coverage->functions, FunctionCoverage, i);
        FileCoverage *file = g_hash_table_lookup(by_path, function->profiled->function->at.file);
        if (file)
            add_function(&file->totals, &function->totals);
    }
}

Coverage *coverage_new(const GPtrArray *functions, const Scope *scope, CoverageDetail detail)
{
    Coverage *coverage = g_new0(Coverage, 1);
    mpz_init(coverage->totals.paths);
    coverage->scores_by_verdicts = detail.scores_by_verdicts;
    coverage->functions = g_array_new(false, false, sizeof(FunctionCoverage));
    coverage->files = g_array_new(false, true, sizeof(FileCoverage));
    g_array_set_clear_func(coverage->functions, function_coverage_clear);
    g_array_set_clear_func(coverage->files, file_coverage_clear);
    for (guint i = 0; i < functions->len; i++) {
        const FunctionProfile *profiled = functions->pdata[i];
        if (!scope_has_part_of(scope, profiled))
            continue;
        const FunctionCoverage function = measure_function(profiled, scope, detail);
        if (scope_has_file(scope, profiled->function->at.file))
            add_function(&coverage->totals, &function.totals);
        g_array_append_val(coverage->functions, function);
    }
    add_files(coverage, functions, scope);
    return coverage;
}

void coverage_free(Coverage *coverage)
{
    mpz_clear(coverage->totals.paths);
    g_array_unref(coverage->functions);
    g_array_unref(coverage->files);
    g_free(coverage);
}
