#include "analysis/coverage/coverage.h"

#include "graph/basis.h"

#include <math.h>

const char *const coverage_kind_names[KIND_COUNT] = {"functions", "lines", "branches", "paths", "def_use"};

double totals_percent(const Totals *totals, CoverageKind kind)
{
    if (kind == KIND_PATHS)
        return totals->scored ? 100 * totals->path_scores / (double)totals->scored : NAN;
    const Ratio ratio = totals->kinds[kind];
    return ratio.total ? 100 * (double)ratio.covered / (double)ratio.total : NAN;
}

static void count_one(Ratio *ratio, bool covered)
{
    ratio->covered += covered;
    ratio->total++;
}

static void add_lines_and_branches(Totals *totals, const FileCounts *file)
{
    for (guint i = 0; i < file->lines->len; i++)
        count_one(&totals->kinds[KIND_LINES], g_array_index(file->lines, LineCount, i).count);
    for (guint i = 0; i < file->branches->len; i++)
        count_one(&totals->kinds[KIND_BRANCHES], g_array_index(file->branches, BranchCount, i).count);
}

/* Lines and branches do not add up like this, since several functions can share them. */
static void add_function(Totals *totals, const Totals *function)
{
    static const CoverageKind kinds[] = {KIND_FUNCTIONS, KIND_PATHS, KIND_DEF_USE};
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++) {
        totals->kinds[kinds[i]].covered += function->kinds[kinds[i]].covered;
        totals->kinds[kinds[i]].total += function->kinds[kinds[i]].total;
    }
    mpz_add(totals->paths, totals->paths, function->paths);
    totals->is_lower_bound |= function->is_lower_bound;
    totals->path_scores += function->path_scores;
    totals->scored += function->scored;
}

/*
 * Nothing says which pieces ran together. But different pieces that end a path are different paths, and so are those
 * that start at one place, less any whose path was never finished.
 */
static uint64_t count_from_pieces(const Survey *survey)
{
    const Function *function = survey->subject->function;
    g_autofree uint64_t *starting = g_new0(uint64_t, function->graph->node_count); /* Node 0 stands for all but cuts. */
    uint64_t ending = 0, most_starting = 0, unfinished = 0;
    for (guint i = 0; i < survey->subject->paths->len; i++) {
        const CountedPath *counted = &g_array_index(survey->subject->paths, CountedPath, i);
        const Path *path = &counted->path;
        unfinished += path->site == NO_NODE ? 0 : counted->count;
        if (!demand_has(survey->demand, path))
            continue;
        const uint64_t here = ++starting[function->steps[path->first].kind == STEP_CUT_START ? path->first : 0];
        most_starting = MAX(most_starting, here);
        ending += function->steps[path->last].kind != STEP_CUT_END;
    }
    return MAX(ending, most_starting - MIN(most_starting, unfinished));
}

static Ratio basis_score(const Survey *survey)
{
    g_autoptr(Basis) basis = basis_new(survey->subject->function->graph, survey->demand->edges);
    for (guint i = 0; i < survey->subject->paths->len; i++) {
        const Path *path = &g_array_index(survey->subject->paths, CountedPath, i).path;
        if (demand_allows(survey->demand, path))
            basis_add(basis, path->edges);
    }
    return (Ratio){basis_rank(basis), basis_dimension(basis)};
}

static void measure_paths(FunctionCoverage *result, const Survey *survey)
{
    Totals *totals = &result->totals;
    uint64_t *covered = &totals->kinds[KIND_PATHS].covered;
    if (function_has_cuts(survey->subject->function)) {
        *covered = count_from_pieces(survey);
        totals->is_lower_bound = *covered && mpz_cmp_ui(totals->paths, *covered) > 0;
    } else {
        for (guint i = 0; i < survey->subject->paths->len; i++)
            *covered += demand_has(survey->demand, &g_array_index(survey->subject->paths, CountedPath, i).path);
    }
    result->score = result->by_basis ? basis_score(survey) : (Ratio){*covered, mpz_get_ui(totals->paths)};
    totals->scored = result->score.total != 0;
    totals->path_scores = totals->scored ? (double)result->score.covered / (double)result->score.total : 0;
}

typedef struct {
    FunctionCoverage *result;
    const Scope *scope;
    guint most_missing;
} PairCounter;

static void count_pair(const Pair *pair, void *context)
{
    const PairCounter *counter = context;
    FunctionCoverage *result = counter->result;
    const Position use = {result->subject->function->at.file, pair->use->line, 0};
    const Position definition = {use.file, pair->definition ? pair->definition->line : use.line, 0};
    if (scope_excludes(counter->scope, use, EXCLUDED_LINES) ||
        scope_excludes(counter->scope, definition, EXCLUDED_LINES) ||
        !(scope_is_changed(counter->scope, use) || scope_is_changed(counter->scope, definition)))
        return;
    count_one(&result->totals.kinds[KIND_DEF_USE], pair->covered);
    if (!pair->covered && result->missing_pairs->len < counter->most_missing)
        g_array_append_vals(result->missing_pairs, pair, 1);
}

static void measure_source(FunctionCoverage *result, const Scope *scope)
{
    g_autoptr(GPtrArray) alone = g_ptr_array_new();
    g_ptr_array_add(alone, (void *)result->subject);
    g_autoptr(GArray) files = file_counts_of(alone, scope);
    for (guint i = 0; i < files->len; i++)
        add_lines_and_branches(&result->totals, &g_array_index(files, FileCounts, i));
    count_one(&result->totals.kinds[KIND_FUNCTIONS], result->subject->calls);
}

static FunctionCoverage measure_function(const Subject *subject, const Scope *scope, CoverageDetail detail)
{
    FunctionCoverage result = {.subject = subject, .missing_pairs = g_array_new(false, false, sizeof(Pair))};
    g_auto(Traffic) traffic = traffic_of(subject);
    g_auto(Demand) demand = demand_of(subject->function, &traffic, scope);
    g_autoptr(DefUse) def_use = def_use_new(subject);
    mpz_init(result.totals.paths);
    demand_count(&demand, result.totals.paths);
    const bool is_small = mpz_cmp_ui(result.totals.paths, MOST_PATHS_DEMANDED) <= 0;
    const Survey survey = {subject, scope, &traffic, &demand, def_use, is_small};
    result.by_basis = !is_small || function_has_cuts(subject->function);

    measure_source(&result, scope);
    measure_paths(&result, &survey);
    def_use_visit(def_use, demand.unwaived, count_pair, &(PairCounter){&result, scope, detail.most_missing});
    result.missing = missing_paths(&survey, detail.most_missing);
    result.completing = detail.wants_completing ? completing_paths(&survey) : NULL;
    return result;
}

static void function_coverage_clear(void *data)
{
    FunctionCoverage *function = data;
    mpz_clear(function->totals.paths);
    g_array_unref(function->missing);
    g_clear_pointer(&function->completing, g_array_unref);
    g_array_unref(function->missing_pairs);
}

static void file_coverage_clear(void *file)
{
    mpz_clear(((FileCoverage *)file)->totals.paths);
}

static void add_files(Coverage *coverage, const GPtrArray *subjects, const Scope *scope)
{
    g_autoptr(GArray) counts = file_counts_of(subjects, scope);
    g_autoptr(GHashTable) by_path = g_hash_table_new(NULL, NULL);
    g_array_set_size(coverage->files, counts->len);
    for (guint i = 0; i < counts->len; i++) {
        FileCoverage *file = &g_array_index(coverage->files, FileCoverage, i);
        file->path = g_array_index(counts, FileCounts, i).path;
        mpz_init(file->totals.paths);
        add_lines_and_branches(&file->totals, &g_array_index(counts, FileCounts, i));
        add_lines_and_branches(&coverage->totals, &g_array_index(counts, FileCounts, i));
        g_hash_table_insert(by_path, (void *)file->path, file);
    }
    for (guint i = 0; i < coverage->functions->len; i++) {
        const FunctionCoverage *function = &g_array_index(coverage->functions, FunctionCoverage, i);
        FileCoverage *file = g_hash_table_lookup(by_path, function->subject->function->at.file);
        if (file)
            add_function(&file->totals, &function->totals);
    }
}

Coverage *coverage_new(const GPtrArray *subjects, const Scope *scope, CoverageDetail detail)
{
    Coverage *coverage = g_new0(Coverage, 1);
    mpz_init(coverage->totals.paths);
    coverage->functions = g_array_new(false, false, sizeof(FunctionCoverage));
    coverage->files = g_array_new(false, true, sizeof(FileCoverage));
    g_array_set_clear_func(coverage->functions, function_coverage_clear);
    g_array_set_clear_func(coverage->files, file_coverage_clear);
    for (guint i = 0; i < subjects->len; i++) {
        if (!scope_has_function(scope, ((const Subject *)subjects->pdata[i])->function))
            continue;
        const FunctionCoverage function = measure_function(subjects->pdata[i], scope, detail);
        add_function(&coverage->totals, &function.totals);
        g_array_append_val(coverage->functions, function);
    }
    add_files(coverage, subjects, scope);
    return coverage;
}

void coverage_free(Coverage *coverage)
{
    mpz_clear(coverage->totals.paths);
    g_array_unref(coverage->functions);
    g_array_unref(coverage->files);
    g_free(coverage);
}
