#include "analysis/coverage/coverage.h"

#include "analysis/coverage/missing.h"
#include "base/intern.h"
#include "base/parallel.h"
#include "model/project/definitions.h"

#include <math.h>

enum { FUNCTIONS_AT_ONCE = 64 };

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
    totals->mcdc_is_lower_bound |= conditions_are_lower_bound(file->conditions);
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
    totals->without_mcdc += function->without_mcdc;
    totals->is_lower_bound |= function->is_lower_bound;
    totals->lacks_records |= function->lacks_records;
    totals->path_scores += function->path_scores;
    totals->scored += function->scored;
}

static void measure_source(FunctionCoverage *result, const Scope *scope)
{
    g_autoptr(GPtrArray) alone = g_ptr_array_new();
    g_ptr_array_add(alone, (void *)result->profiled);
    g_autoptr(GArray) files = file_counts_of(result->members ? result->members : alone, scope);
    for (guint i = 0; i < files->len; i++)
        totals_add_counts(&result->totals, &g_array_index(files, FileCounts, i));
}

static FunctionCoverage measure_function(const FunctionProfile *profiled, GPtrArray *members, const Scope *scope,
                                         CoverageDetail detail)
{
    FunctionCoverage result = {
        .profiled = profiled, .members = members, .missing_pairs = g_array_new(false, false, sizeof(Pair))};
    g_auto(EdgeCounts) edge_counts = edge_counts_of(profiled);
    g_auto(Demand) demand = demand_of(profiled->function, &edge_counts, scope);
    g_autoptr(DefUse) def_use = def_use_new(profiled);
    mpz_init(result.totals.paths);
    result.totals.lacks_records = profiled->lacks_records;
    result.totals.without_paths = profiled_lacks_paths(profiled);
    result.totals.without_mcdc = !profiled_has_mcdc(profiled);
    if (!result.totals.without_paths)
        demand_count(&demand, result.totals.paths);
    const bool is_small = mpz_cmp_ui(result.totals.paths, MOST_PATHS_DEMANDED) <= 0;
    g_auto(Feasibility) feasibility = feasibility_of(profiled);
    const FunctionFacts facts = {profiled, scope, &edge_counts, &demand, def_use, &feasibility, is_small, detail};

    if (detail.lists_functions || !profiled->calls)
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
    if (function->members) {
        function_profile_free((FunctionProfile *)function->profiled);
        g_ptr_array_unref(function->members);
    }
}

GArray *coverage_missing_paths(const Coverage *coverage, const FunctionProfile *profiled, guint most)
{
    FunctionCoverage function =
        measure_function(profiled, NULL, coverage->scope, (CoverageDetail){.most_missing = most});
    GArray *missing = g_array_ref(function.missing);
    function_coverage_clear(&function);
    return missing;
}

static void file_coverage_clear(void *file)
{
    mpz_clear(((FileCoverage *)file)->totals.paths);
}

static GArray *file_coverages_new(guint count)
{
    GArray *files = g_array_set_size(g_array_new(false, true, sizeof(FileCoverage)), count);
    g_array_set_clear_func(files, file_coverage_clear);
    return files;
}

static void add_files(Coverage *coverage, const GPtrArray *functions, const Scope *scope)
{
    coverage->counts = file_counts_of(functions, scope);
    coverage->files = file_coverages_new(coverage->counts->len);
    for (guint i = 0; i < coverage->counts->len; i++) {
        FileCoverage *file = &g_array_index(coverage->files, FileCoverage, i);
        file->counts = &g_array_index(coverage->counts, FileCounts, i);
        file->path = file->counts->path;
        mpz_init(file->totals.paths);
        totals_add_counts(&file->totals, file->counts);
        totals_add_counts(&coverage->totals, file->counts);
    }
}

typedef struct {
    Coverage *coverage;
    const Scope *scope;
    CoverageDetail detail;
    const GPtrArray *functions;
    const GPtrArray *definitions; /* Or null, to list each function. */
    Totals *apart;                /* By definition that is a sum: what its members add to the totals. */
} Measurer;

static double best_worth(const FunctionCoverage *function)
{
    return function->missing->len ? g_array_index(function->missing, MissingPath, 0).worth : 0;
}

/* Where instantiations decide differently, each kind adds its paths, and the one that lacks most gives the advice. */
static FunctionCoverage measure_sums(GPtrArray *members, const Scope *scope, CoverageDetail detail)
{
    g_autoptr(GPtrArray) sums = definition_sums(members);
    FunctionCoverage chosen = measure_function(sums->pdata[0], g_ptr_array_ref(members), scope, detail);
    detail.lists_functions = false;
    for (guint i = 1; i < sums->len; i++) {
        FunctionCoverage other = measure_function(sums->pdata[i], g_ptr_array_ref(members), scope, detail);
        add_function(&chosen.totals, &other.totals);
        if (best_worth(&other) > best_worth(&chosen)) {
            FunctionCoverage better = other;
            better.totals = chosen.totals;
            chosen.totals = other.totals;
            other = chosen;
            chosen = better;
        }
        function_coverage_clear(&other);
    }
    return chosen;
}

static FunctionCoverage measure_definition(const Measurer *measurer, guint index)
{
    GPtrArray *members = measurer->definitions->pdata[index];
    if (members->len == 1)
        return measure_function(members->pdata[0], NULL, measurer->scope, measurer->detail);
    mpz_init(measurer->apart[index].paths);
    for (guint i = 0; i < members->len; i++) {
        FunctionCoverage member =
            measure_function(members->pdata[i], NULL, measurer->scope,
                             (CoverageDetail){.scores_by_verdicts = measurer->detail.scores_by_verdicts});
        add_function(&measurer->apart[index], &member.totals);
        function_coverage_clear(&member);
    }
    return measure_sums(members, measurer->scope, measurer->detail);
}

/* The first job is the longest: it counts by file. */
static void measure_part(guint job, void *context)
{
    const Measurer *measurer = context;
    if (!job)
        add_files(measurer->coverage, measurer->functions, measurer->scope);
    else
        g_array_index(measurer->coverage->functions, FunctionCoverage, job - 1) =
            measurer->definitions
                ? measure_definition(measurer, job - 1)
                : measure_function(measurer->functions->pdata[job - 1], NULL, measurer->scope, measurer->detail);
}

static void add_to_totals(const Measurer *measurer, guint index)
{
    Coverage *coverage = measurer->coverage;
    const FunctionCoverage *function = &g_array_index(coverage->functions, FunctionCoverage, index);
    const Totals *totals = function->members ? &measurer->apart[index] : &function->totals;
    const char *path = function->profiled->function->at.file;
    FileCoverage *file = coverage_of_file(coverage, path);
    if (scope_has_file(measurer->scope, path)) {
        add_function(&coverage->totals, totals);
        coverage->measured += function->members ? function->members->len : 1;
    }
    if (file)
        add_function(&file->totals, totals);
    if (function->members)
        mpz_clear(measurer->apart[index].paths);
}

FileCoverage *coverage_of_file(const Coverage *coverage, const char *path)
{
    const FileCounts *counts = file_counts_find(coverage->counts, path);
    return counts ? &g_array_index(coverage->files, FileCoverage, counts - (const FileCounts *)coverage->counts->data)
                  : NULL;
}

Coverage *coverage_new(const GPtrArray *functions, const Scope *scope, CoverageDetail detail)
{
    Coverage *coverage = g_new0(Coverage, 1);
    mpz_init(coverage->totals.paths);
    coverage->scores_by_verdicts = detail.scores_by_verdicts;
    coverage->scope = scope;
    coverage->functions = g_array_new(false, false, sizeof(FunctionCoverage));
    g_array_set_clear_func(coverage->functions, function_coverage_clear);
    g_autoptr(GPtrArray) counted = g_ptr_array_new();
    for (guint i = 0; i < functions->len; i++)
        if (scope_has_part_of(scope, functions->pdata[i]))
            g_ptr_array_add(counted, functions->pdata[i]);
    g_autoptr(GPtrArray) definitions = detail.sums_instantiations ? definitions_of(counted) : NULL;
    g_autofree Totals *apart = definitions ? g_new0(Totals, definitions->len) : NULL;
    Measurer measurer = {coverage, scope, detail, counted, definitions, apart};
    g_array_set_size(coverage->functions, (definitions ? definitions : counted)->len);
    parallel_for(1 + coverage->functions->len, FUNCTIONS_AT_ONCE, measure_part, &measurer);
    for (guint i = 0; i < coverage->functions->len; i++)
        add_to_totals(&measurer, i);
    return coverage;
}

static bool holds_all(const char *folder, const GArray *files)
{
    return file_below(folder, g_array_index(files, FileCoverage, 0).path) &&
           file_below(folder, g_array_index(files, FileCoverage, files->len - 1).path);
}

/* A folder comes straight before those inside it. */
static int compare_folders(const void *left, const void *right)
{
    g_autofree char *first = g_strdelimit(g_strdup(((const FileCoverage *)left)->path), "/", 1),
                    *second = g_strdelimit(g_strdup(((const FileCoverage *)right)->path), "/", 1);
    return strcmp(first, second);
}

GArray *coverage_by_folder(const Coverage *coverage)
{
    GArray *folders = file_coverages_new(0);
    g_autoptr(GHashTable) numbers = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < coverage->files->len; i++) {
        const FileCoverage *file = &g_array_index(coverage->files, FileCoverage, i);
        for (const char *below = file->path, *path = intern_taken(g_path_get_dirname(below)); path != below;
             below = path, path = holds_all(path, coverage->files) ? path : intern_taken(g_path_get_dirname(path))) {
            if (!g_hash_table_contains(numbers, path)) {
                g_hash_table_insert(numbers, (void *)path, GUINT_TO_POINTER(folders->len));
                g_array_append_vals(folders, &(FileCoverage){.path = path}, 1);
                mpz_init(g_array_index(folders, FileCoverage, folders->len - 1).totals.paths);
            }
            Totals *totals =
                &g_array_index(folders, FileCoverage, GPOINTER_TO_UINT(g_hash_table_lookup(numbers, path))).totals;
            totals_add_counts(totals, file->counts);
            add_function(totals, &file->totals);
        }
    }
    g_array_sort(folders, compare_folders);
    return folders;
}

void coverage_free(Coverage *coverage)
{
    g_array_unref(coverage->counts);
    mpz_clear(coverage->totals.paths);
    g_array_unref(coverage->functions);
    g_array_unref(coverage->files);
    g_free(coverage);
}
