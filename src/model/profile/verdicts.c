#include "model/profile/verdicts.h"

#include "base/intern.h"

#include <xxhash.h>

const char *const verdict_names[VERDICT_COUNT] = {"unknown", "feasible", "infeasible"};

SolverResult *solver_result_new(PathId path, Verdict verdict, const char *reason)
{
    SolverResult *solved = g_new(SolverResult, 1);
    *solved = (SolverResult){path,
                             verdict,
                             intern(reason),
                             "",
                             g_array_new(false, false, sizeof(EdgeId)),
                             g_array_new(false, false, sizeof(Input))};
    return solved;
}

static void solver_result_free(SolverResult *solved)
{
    g_array_unref(solved->conflict);
    g_array_unref(solved->inputs);
    g_free(solved);
}

static int compare_paths(const void *left, const void *right, void *unused G_GNUC_UNUSED)
{
    return compare_ids(left, right);
}

Verdicts *verdicts_new(uint64_t context, uint64_t function)
{
    Verdicts *verdicts = g_new(Verdicts, 1);
    *verdicts = (Verdicts){context, function, 0, 0,
                           g_tree_new_full(compare_paths, NULL, NULL, (GDestroyNotify)solver_result_free)};
    return verdicts;
}

void verdicts_free(Verdicts *verdicts)
{
    g_tree_unref(verdicts->results);
    g_free(verdicts);
}

uint64_t verdicts_id(uint64_t context, uint64_t function)
{
    return XXH3_64bits_withSeed(&function, sizeof function, context);
}

void verdicts_add(Verdicts *verdicts, SolverResult *solved)
{
    g_tree_replace(verdicts->results, &solved->path, solved);
}

const SolverResult *verdicts_find(const Verdicts *verdicts, PathId path)
{
    return verdicts ? g_tree_lookup(verdicts->results, &path) : NULL;
}

GPtrArray *verdicts_list(const Verdicts *verdicts)
{
    GPtrArray *list = g_ptr_array_new();
    for (GTreeNode *node = verdicts ? g_tree_node_first(verdicts->results) : NULL; node; node = g_tree_node_next(node))
        g_ptr_array_add(list, g_tree_node_value(node));
    return list;
}

/* Returns how many paths are decided, and sets a hash that settles a tie. */
static guint weigh(const Verdicts *verdicts, uint64_t *hash)
{
    g_autoptr(GPtrArray) results = verdicts_list(verdicts);
    guint decided = 0;
    *hash = verdicts->solver ^ verdicts->effort;
    for (guint i = 0; i < results->len; i++) {
        const SolverResult *solved = results->pdata[i];
        decided += solved->verdict != VERDICT_UNKNOWN;
        *hash = XXH3_64bits_withSeed(solved->test, strlen(solved->test), *hash + solved->path + solved->verdict);
    }
    return decided;
}

int verdicts_compare(const Verdicts *left, const Verdicts *right)
{
    uint64_t left_hash = 0, right_hash = 0;
    const guint first = weigh(left, &left_hash), second = weigh(right, &right_hash);
    return first != second ? COMPARE(first, second) : COMPARE(left_hash, right_hash);
}

GArray *solver_result_conflict(const SolverResult *solved, const Function *function)
{
    g_auto(Path) part = {.function = function, .edges = g_array_new(false, false, sizeof(EdgeId))};
    for (guint i = 0; i < solved->conflict->len; i++)
        if (g_array_index(solved->conflict, EdgeId, i) < function->graph->edge_count)
            g_array_append_val(part.edges, g_array_index(solved->conflict, EdgeId, i));
    return path_choices(&part);
}

bool edges_contain(const GArray *edges, const GArray *conflict)
{
    guint found = 0;
    for (guint i = 0; i < edges->len && found < conflict->len; i++)
        found += g_array_index(edges, EdgeId, i) == g_array_index(conflict, EdgeId, found);
    return found == conflict->len;
}

gboolean conflicts_equal(const void *left, const void *right)
{
    return ((const GArray *)left)->len == ((const GArray *)right)->len && edges_contain(left, right);
}

EdgeId conflict_end(const GArray *conflict)
{
    return conflict->len ? g_array_index(conflict, EdgeId, conflict->len - 1) : 0;
}
