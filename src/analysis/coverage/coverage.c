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

void totals_add_counts(Totals *totals, const FileCounts *file)
{
    for (guint i = 0; i < file->functions->len; i++)
        count_one(&totals->kinds[KIND_FUNCTIONS], g_array_index(file->functions, FunctionCount, i).calls);
    for (guint i = 0; i < file->lines->len; i++)
        count_one(&totals->kinds[KIND_LINES], g_array_index(file->lines, LineCount, i).count);
    for (guint i = 0; i < file->branches->len; i++)
        count_one(&totals->kinds[KIND_BRANCHES], g_array_index(file->branches, BranchCount, i).count);
}

/* The other kinds do not add up like this, since variants and instantiations share them. */
static void add_function(Totals *totals, const Totals *function)
{
    static const CoverageKind kinds[] = {KIND_PATHS, KIND_DEF_USE};
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++) {
        totals->kinds[kinds[i]].covered += function->kinds[kinds[i]].covered;
        totals->kinds[kinds[i]].total += function->kinds[kinds[i]].total;
    }
    mpz_add(totals->paths, totals->paths, function->paths);
    totals->impossible += function->impossible;
    totals->without_paths += function->without_paths;
    totals->is_lower_bound |= function->is_lower_bound;
    totals->lacks_records |= function->lacks_records;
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

static Ratio basis_score(const Survey *survey, bool by_verdicts)
{
    g_autoptr(Basis) basis = basis_new(survey->subject->function->graph, survey->demand->edges);
    for (guint i = 0; i < survey->subject->paths->len; i++) {
        const Path *path = &g_array_index(survey->subject->paths, CountedPath, i).path;
        if (demand_has(survey->demand, path))
            basis_add(basis, path->edges);
    }
    const uint32_t covered = basis_rank(basis);
    if (!by_verdicts || !survey->feasibility->is_complete)
        return (Ratio){covered, basis_dimension(basis)};
    for (PathId id = 0; id < survey->feasibility->rulings->len; id++) {
        g_auto(Path) path = {0};
        if (!feasibility_rules_out(survey->feasibility, id) &&
            path_init(&path, survey->subject->function, id, NO_NODE) && demand_has(survey->demand, &path))
            basis_add(basis, path.edges);
    }
    return (Ratio){covered, basis_rank(basis)};
}

static uint64_t count_impossible(const Survey *survey)
{
    uint64_t count = 0;
    for (guint i = 0; i < survey->feasibility->rulings->len; i++) {
        const Ruling *ruling = &g_array_index(survey->feasibility->rulings, Ruling, i);
        g_auto(Path) path = {0};
        count += ruling->verdict == VERDICT_INFEASIBLE &&
                 path_init(&path, survey->subject->function, ruling->path, NO_NODE) &&
                 demand_has(survey->demand, &path);
    }
    return count;
}

static void measure_paths(FunctionCoverage *result, const Survey *survey, bool by_verdicts)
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
    totals->is_lower_bound |= survey->subject->cold || survey->subject->edge_counts;
    totals->impossible = count_impossible(survey);
    const uint64_t forgiven = by_verdicts ? totals->impossible : 0;
    result->by_basis =
        mpz_cmp_ui(totals->paths, MOST_PATHS_DEMANDED + forgiven) > 0 || function_has_cuts(survey->subject->function);
    result->score =
        result->by_basis ? basis_score(survey, by_verdicts) : (Ratio){*covered, mpz_get_ui(totals->paths) - forgiven};
    mpz_sub_ui(totals->paths, totals->paths, totals->impossible);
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
    const Position use = pair->use->at, definition = pair->definition ? pair->definition->at : use;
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
        totals_add_counts(&result->totals, &g_array_index(files, FileCounts, i));
}

static FunctionCoverage measure_function(const Subject *subject, const Scope *scope, CoverageDetail detail)
{
    FunctionCoverage result = {.subject = subject, .missing_pairs = g_array_new(false, false, sizeof(Pair))};
    g_auto(Traffic) traffic = traffic_of(subject);
    g_auto(Demand) demand = demand_of(subject->function, &traffic, scope);
    g_autoptr(DefUse) def_use = def_use_new(subject);
    mpz_init(result.totals.paths);
    result.totals.lacks_records = subject->lacks_records;
    result.totals.without_paths = subject_lacks_paths(subject);
    if (!result.totals.without_paths)
        demand_count(&demand, result.totals.paths);
    const bool is_small = mpz_cmp_ui(result.totals.paths, MOST_PATHS_DEMANDED) <= 0;
    g_auto(Feasibility) feasibility = feasibility_of(subject);
    const Survey survey = {subject, scope, &traffic, &demand, def_use, &feasibility, is_small};

    measure_source(&result, scope);
    if (!result.totals.without_paths) {
        measure_paths(&result, &survey, detail.scores_by_verdicts);
        def_use_visit(def_use, demand.unwaived, count_pair, &(PairCounter){&result, scope, detail.most_missing});
    }
    result.missing = missing_paths(&survey, result.totals.without_paths ? 0 : detail.most_missing);
    result.completing = detail.most_completing ? completing_paths(&survey, detail.most_completing) : NULL;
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

static void add_files(Coverage *coverage, const GPtrArray *subjects, const Scope *scope)
{
    g_autoptr(GArray) counts = file_counts_of(subjects, scope);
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
        FileCoverage *file = g_hash_table_lookup(by_path, function->subject->function->at.file);
        if (file)
            add_function(&file->totals, &function->totals);
    }
}

Coverage *coverage_new(const GPtrArray *subjects, const Scope *scope, CoverageDetail detail)
{
    Coverage *coverage = g_new0(Coverage, 1);
    mpz_init(coverage->totals.paths);
    coverage->scores_by_verdicts = detail.scores_by_verdicts;
    coverage->functions = g_array_new(false, false, sizeof(FunctionCoverage));
    coverage->files = g_array_new(false, true, sizeof(FileCoverage));
    g_array_set_clear_func(coverage->functions, function_coverage_clear);
    g_array_set_clear_func(coverage->files, file_coverage_clear);
    for (guint i = 0; i < subjects->len; i++) {
        const Subject *subject = subjects->pdata[i];
        if (!scope_has_part_of(scope, subject))
            continue;
        const FunctionCoverage function = measure_function(subject, scope, detail);
        if (scope_has_file(scope, subject->function->at.file))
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
