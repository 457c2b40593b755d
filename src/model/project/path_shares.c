#include "model/project/path_shares.h"

static bool passes(const Path *path, NodeId site)
{
    const Function *function = path->function;
    bool is_passed = function->steps[path->first].site == site;
    for (guint i = 0; i < path->edges->len && !is_passed; i++)
        is_passed = function->steps[function->graph->edges[g_array_index(path->edges, EdgeId, i)].to].site == site;
    return is_passed;
}

static bool fits(const Path *path, const StackNode *node)
{
    PathId prefix = 0;
    switch (node->kind) {
    case STACK_PATH:
        return path->site == NO_NODE && path->number == node->detail;
    case STACK_PREFIX:
        return passes(path, node->site) && path_prefix_number(path->function, path->number, node->site, &prefix) &&
               prefix == node->detail;
    case STACK_SITE:
        return passes(path, node->site);
    default:
        return true;
    }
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

/* Paths that pass one site spend the same there. With no site, longer paths spend more. */
static void add_fitting(GArray *shares, const FunctionProfile *profiled, const StackNode *node)
{
    double total = 0;
    for (guint i = 0; i < profiled->paths->len; i++) {
        CountedPath *counted = &g_array_index(profiled->paths, CountedPath, i);
        if (!fits(&counted->path, node))
            continue;
        const PathShare share = {counted, (double)counted->count *
                                              (node->kind == STACK_FUNCTION ? (double)counted->path.cost + 1 : 1)};
        g_array_append_val(shares, share);
        total += share.fraction;
    }
    for (guint i = 0; i < shares->len; i++)
        g_array_index(shares, PathShare, i).fraction /= total;
    g_array_sort(shares, largest_first);
}

GArray *path_shares_of(const FunctionProfile *profiled, const StackNode *node)
{
    GArray *shares = g_array_new(false, false, sizeof(PathShare));
    StackNode known = node->kind == STACK_POSITION
                          ? site_before(profiled->function, (Position){NULL, (uint32_t)node->detail, node->site})
                          : *node;
    /* The process may have been killed before it counted the path. */
    for (add_fitting(shares, profiled, &known); !shares->len && known.kind != STACK_FUNCTION;
         add_fitting(shares, profiled, &known))
        known.kind = known.kind == STACK_PREFIX ? STACK_SITE : STACK_FUNCTION;
    return shares;
}
