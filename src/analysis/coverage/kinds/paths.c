/* Path coverage: all of a small function's paths, and a basis of a large one's. */
#include "analysis/coverage/coverage.h"
#include "graph/basis.h"

/*
 * Nothing says which pieces ran together. But different pieces that end a path are different paths, and so are those
 * that start at one place, less any whose path was never finished.
 */
static uint64_t count_from_pieces(const FunctionFacts *facts)
{
    const Function *function = facts->profiled->function;
    g_autofree uint64_t *starting = g_new0(uint64_t, function->graph->node_count); /* Node 0 stands for all but cuts. */
    uint64_t ending = 0, most_starting = 0, unfinished = 0;
    for (guint i = 0; i < facts->profiled->paths->len; i++) {
        const CountedPath *counted = &g_array_index(facts->profiled->paths, CountedPath, i);
        const Path *path = &counted->path;
        unfinished += path->site == NO_NODE ? 0 : counted->count;
        if (!demand_has(facts->demand, path))
            continue;
        const uint64_t here = ++starting[function->steps[path->first].kind == STEP_CUT_START ? path->first : 0];
        most_starting = MAX(most_starting, here);
        ending += function->steps[path->last].kind != STEP_CUT_END;
    }
    return MAX(ending, most_starting - MIN(most_starting, unfinished));
}

static Ratio basis_score(const FunctionFacts *facts, bool by_verdicts)
{
    g_autoptr(Basis) basis = basis_new(facts->profiled->function->graph, facts->demand->edges);
    for (guint i = 0; i < facts->profiled->paths->len; i++) {
        const Path *path = &g_array_index(facts->profiled->paths, CountedPath, i).path;
        if (demand_has(facts->demand, path))
            basis_add(basis, path->edges);
    }
    const uint32_t covered = basis_rank(basis);
    if (!by_verdicts || !facts->feasibility->is_complete)
        return (Ratio){covered, basis_dimension(basis)};
    for (PathId id = 0; id < facts->feasibility->path_verdicts->len; id++) {
        g_auto(Path) path = {0};
        if (!feasibility_rules_out(facts->feasibility, id) &&
            path_init(&path, facts->profiled->function, id, NO_NODE) && demand_has(facts->demand, &path))
            basis_add(basis, path.edges);
    }
    return (Ratio){covered, basis_rank(basis)};
}

static uint64_t count_impossible(const FunctionFacts *facts)
{
    uint64_t count = 0;
    for (guint i = 0; i < facts->feasibility->path_verdicts->len; i++) {
        const PathVerdict *path_verdict = &g_array_index(facts->feasibility->path_verdicts, PathVerdict, i);
        g_auto(Path) path = {0};
        count += path_verdict->verdict == VERDICT_INFEASIBLE &&
                 path_init(&path, facts->profiled->function, path_verdict->path, NO_NODE) &&
                 demand_has(facts->demand, &path);
    }
    return count;
}

void paths_in_function(FunctionCoverage *result, const FunctionFacts *facts)
{
    const bool by_verdicts = facts->detail.scores_by_verdicts;
    Totals *totals = &result->totals;
    uint64_t *covered = &totals->kinds[KIND_PATHS].covered;
    if (function_has_cuts(facts->profiled->function)) {
        *covered = count_from_pieces(facts);
        totals->is_lower_bound = *covered && mpz_cmp_ui(totals->paths, *covered) > 0;
    } else {
        for (guint i = 0; i < facts->profiled->paths->len; i++)
            *covered += demand_has(facts->demand, &g_array_index(facts->profiled->paths, CountedPath, i).path);
    }
    totals->is_lower_bound |= facts->profiled->cold || facts->profiled->edge_counts;
    totals->impossible = count_impossible(facts);
    const uint64_t forgiven = by_verdicts ? totals->impossible : 0;
    result->by_basis =
        mpz_cmp_ui(totals->paths, MOST_PATHS_DEMANDED + forgiven) > 0 || function_has_cuts(facts->profiled->function);
    result->score =
        result->by_basis ? basis_score(facts, by_verdicts) : (Ratio){*covered, mpz_get_ui(totals->paths) - forgiven};
    mpz_sub_ui(totals->paths, totals->paths, totals->impossible);
    totals->scored = result->score.total != 0;
    totals->path_scores = totals->scored ? (double)result->score.covered / (double)result->score.total : 0;
}
