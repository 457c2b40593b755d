/* Def-use coverage. */
#include "analysis/coverage/coverage.h"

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
    ratio_count(&result->totals.kinds[KIND_DEF_USE], pair->covered);
    if (!pair->covered && result->missing_pairs->len < counter->most_missing)
        g_array_append_vals(result->missing_pairs, pair, 1);
}

void def_use_in_function(FunctionCoverage *result, const FunctionFacts *facts)
{
    def_use_visit(facts->def_use, facts->demand->unwaived, count_pair,
                  &(PairCounter){result, facts->scope, facts->detail.most_missing});
}
