#include "analysis/branches/hot_runs.h"

#include "model/machine/moves.h"

enum { MOST_NODES = 1 << 20, NO_RUN = -1 };

typedef struct {
    const FallThroughRange *range;
    uint32_t parent;
    uint32_t ranges, instructions;
    uint64_t seen; /* As a whole run. */
    double work;
} RunNode;

RunTree run_tree_new(void)
{
    return (RunTree){.nodes = g_array_set_size(g_array_new(false, true, sizeof(RunNode)), 1),
                     .work = g_array_new(false, true, sizeof(double))};
}

void run_tree_clear(RunTree *tree)
{
    pair_table_clear(&tree->children);
    g_array_unref(tree->nodes);
    g_array_unref(tree->work);
}

static uint32_t length_of(const FallThroughRange *range)
{
    return range->last - range->first + 1;
}

static bool ends_run(const FallThroughRange *range)
{
    if (!range->routine)
        return !range->is_rejected;
    const Instruction *last = routine_instruction(range->routine, range->last);
    return last->transfer == TRANSFER_CALL || last->transfer == TRANSFER_RETURN || range->to <= last->address ||
           code_routine_at(range->module->code, range->to) != range->routine;
}

/* Once the tree is full, runs that it lacks are too rare to matter. */
static int64_t child_of(RunTree *tree, uint32_t parent, const FallThroughRange *range)
{
    if (tree->nodes->len == MOST_NODES) {
        const uint64_t *known = pair_table_find(&tree->children, range->id, parent);
        return known ? (int64_t)*known : NO_RUN;
    }
    uint64_t *child = pair_table_at(&tree->children, range->id, parent);
    if (!*child) {
        const RunNode above = g_array_index(tree->nodes, RunNode, parent);
        *child = tree->nodes->len;
        g_array_append_vals(
            tree->nodes, &(RunNode){range, parent, above.ranges + 1, above.instructions + length_of(range), 0, 0}, 1);
    }
    return (int64_t)*child;
}

/* The more branches a run has, the fewer are the places in a sample where all of it fits. */
static void count_run(RunNode *node, const BranchStack *stack)
{
    const bool has_edges = stack->kind != STACK_STREAM && !stack->known;
    const double scarcity = has_edges ? (double)(stack->count - 1) / (stack->count - node->ranges) : 1;
    node->seen++;
    node->work += scarcity * (double)stack->weight * node->instructions;
}

static void count_work(GArray *work, const FallThroughRange *range, uint64_t weight)
{
    if (range->module->number >= work->len)
        g_array_set_size(work, range->module->number + 1);
    g_array_index(work, double, range->module->number) += (double)weight * length_of(range);
}

void run_tree_add(RunTree *tree, const BranchStack *stack, const FallThroughRange *const *ranges)
{
    int64_t node = NO_RUN;
    for (uint32_t i = 0; i < stack->count; i++) {
        const FallThroughRange *range = ranges[i];
        if (range->is_echo)
            continue;
        const bool is_whole = range->has_start && range->is_finished, is_new = i >= stack->known;
        if (is_whole && is_new)
            count_work(tree->work, range, stack->weight);
        node = is_whole && node != NO_RUN ? child_of(tree, (uint32_t)node, range) : NO_RUN;
        if (!ends_run(range))
            continue;
        if (node != NO_RUN && is_new)
            count_run(&g_array_index(tree->nodes, RunNode, node), stack);
        node = 0;
    }
}

static int hottest_first(const void *left, const void *right)
{
    return COMPARE((*(RunNode *const *)right)->work, (*(RunNode *const *)left)->work);
}

static void hot_run_clear(void *run)
{
    g_ptr_array_unref(((HotRun *)run)->ranges);
}

GArray *run_tree_hottest(const RunTree *tree, const CodeModules *modules, guint most)
{
    double work = 0;
    for (guint number = 1; number < tree->work->len; number++)
        work += code_module_numbered(modules, number)->is_kept ? g_array_index(tree->work, double, number) : 0;
    RunNode *nodes = (RunNode *)tree->nodes->data;
    g_autoptr(GPtrArray) ranked = g_ptr_array_new();
    for (guint i = 0; i < tree->nodes->len; i++)
        if (nodes[i].seen && nodes[i].range->module->is_kept)
            g_ptr_array_add(ranked, &nodes[i]);
    g_ptr_array_sort(ranked, hottest_first);

    GArray *runs = g_array_new(false, false, sizeof(HotRun));
    g_array_set_clear_func(runs, hot_run_clear);
    for (guint i = 0; i < MIN(ranked->len, most); i++) {
        const RunNode *end = ranked->pdata[i];
        const HotRun run = {g_ptr_array_new(), end->seen, MIN(end->work / work, 1)};
        for (const RunNode *node = end; node != nodes; node = &nodes[node->parent])
            g_ptr_array_insert(run.ranges, 0, (void *)node->range);
        g_array_append_val(runs, run);
    }
    return runs;
}

GArray *hot_run_moves(const HotRun *run)
{
    return moves_of((const FallThroughRange *const *)run->ranges->pdata, run->ranges->len, false);
}

const Routine *hot_run_routine(const HotRun *run)
{
    return ((const FallThroughRange *)run->ranges->pdata[0])->routine;
}
