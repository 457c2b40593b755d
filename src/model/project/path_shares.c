#include "model/project/path_shares.h"

struct PathShares {
    GHashTable *by_node; /* By the bytes of a StackNode without its caller. */
    GArray *none;
};

PathShares *path_shares_new(void)
{
    const PathShares known = {g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref,
                                                    (GDestroyNotify)g_array_unref),
                              g_array_new(false, false, sizeof(PathShare))};
    return g_memdup2(&known, sizeof known);
}

void path_shares_free(PathShares *known)
{
    g_hash_table_unref(known->by_node);
    g_array_unref(known->none);
    g_free(known);
}

static bool passes(const Path *path, NodeId site)
{
    const Function *function = path->function;
    bool is_passed = function->steps[path->first].site == site;
    for (guint i = 0; i < path->edges->len && !is_passed; i++)
        is_passed = function->steps[function->graph->edges[g_array_index(path->edges, EdgeId, i)].to].site == site;
    return is_passed;
}

static uint64_t order_of(Position at)
{
    return (uint64_t)at.line << 32 | at.column << 1;
}

/* The site that starts last before the position. A loop's jump back has its statement's place, and belongs to its
 * turns. */
static StackNode site_before(const Function *function, Position at)
{
    StackNode found = {.kind = STACK_FUNCTION};
    uint64_t latest = 0;
    for (NodeId node = 0; node < function->graph->node_count; node++) {
        const Step *step = &function->steps[node];
        const bool is_turn = step->kind == STEP_LOOP_START;
        const uint64_t order = order_of(step->at);
        if ((is_turn || step_is_code(step->kind)) && order <= order_of(at) && order + is_turn > latest) {
            found = (StackNode){.site = step->site, .kind = STACK_SITE};
            latest = order + is_turn;
        }
    }
    return found;
}

static int largest_first(const void *left, const void *right)
{
    return COMPARE(((const PathShare *)right)->fraction, ((const PathShare *)left)->fraction);
}

static GArray *find(const PathShares *known, StackNode node)
{
    g_autoptr(GBytes) key = g_bytes_new_static(&node, sizeof node);
    return g_hash_table_lookup(known->by_node, key);
}

static GArray *add_empty(PathShares *known, StackNode node)
{
    GArray *shares = g_array_new(false, false, sizeof(PathShare));
    g_hash_table_insert(known->by_node, g_bytes_new(&node, sizeof node), shares);
    return shares;
}

static void normalise(GArray *shares)
{
    double total = 0;
    for (guint i = 0; i < shares->len; i++)
        total += g_array_index(shares, PathShare, i).fraction;
    for (guint i = 0; i < shares->len; i++)
        g_array_index(shares, PathShare, i).fraction /= total;
    g_array_sort(shares, largest_first);
}

/* One pass serves the site and all its prefixes. Paths that pass one site spend the same there. */
static void add_site(PathShares *known, const FunctionProfile *profiled, StackNode site)
{
    GArray *passing = add_empty(known, site);
    g_autoptr(GPtrArray) groups = g_ptr_array_new();
    for (guint i = 0; i < profiled->paths->len; i++) {
        CountedPath *counted = &g_array_index(profiled->paths, CountedPath, i);
        const PathShare share = {counted, (double)counted->count};
        StackNode prefix = {0, site.subject, 0, site.site, STACK_PREFIX};
        if (!passes(&counted->path, site.site))
            continue;
        g_array_append_val(passing, share);
        if (!path_prefix_number(profiled->function, counted->path.number, site.site, &prefix.detail))
            continue;
        if (!find(known, prefix))
            g_ptr_array_add(groups, add_empty(known, prefix));
        g_array_append_val(find(known, prefix), share);
    }
    g_ptr_array_add(groups, passing);
    for (guint i = 0; i < groups->len; i++)
        normalise(groups->pdata[i]);
}

/* With no site to go by, longer paths spend more. */
static void add_function(GArray *shares, const FunctionProfile *profiled)
{
    for (guint i = 0; i < profiled->paths->len; i++) {
        CountedPath *counted = &g_array_index(profiled->paths, CountedPath, i);
        g_array_append_vals(shares, &(PathShare){counted, (double)counted->count * ((double)counted->path.cost + 1)},
                            1);
    }
    normalise(shares);
}

static void add_path(GArray *shares, const FunctionProfile *profiled, PathId number)
{
    const CountedPath *counted = profiled_find_path(profiled, &(Path){.number = number, .site = NO_NODE});
    g_array_append_vals(shares, &(PathShare){(CountedPath *)counted, 1}, counted != NULL);
}

/* The process may have been killed before it counted the path, so each guess has a wider one behind it. */
const GArray *path_shares_of(PathShares *known, const FunctionProfile *profiled, const StackNode *node)
{
    if (!profiled)
        return known->none;
    const uint64_t key = profiled->function->key;
    const StackNode own = node->kind == STACK_POSITION
                              ? site_before(profiled->function, (Position){NULL, (uint32_t)node->detail, node->site})
                              : *node;
    const bool has_site = own.kind == STACK_SITE || own.kind == STACK_PREFIX;
    const StackNode site = {0, key, 0, own.site, STACK_SITE}, function = {0, key, 0, 0, STACK_FUNCTION};
    const StackNode guesses[] = {{0, key, own.detail, own.site, own.kind}, has_site ? site : function};
    if (has_site && !find(known, site))
        add_site(known, profiled, site);
    if (own.kind == STACK_PATH && !find(known, guesses[0]))
        add_path(add_empty(known, guesses[0]), profiled, own.detail);
    for (size_t i = 0; i < G_N_ELEMENTS(guesses); i++) {
        const GArray *shares = find(known, guesses[i]);
        if (shares && shares->len)
            return shares;
    }
    if (!find(known, function))
        add_function(add_empty(known, function), profiled);
    return find(known, function);
}
