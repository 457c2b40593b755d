#include "analysis/branches/hot_runs.h"

enum { MOST_NODES = 1 << 20, NO_RUN = -1 };

typedef struct {
    const Leg *leg;
    uint32_t parent;
    uint32_t legs, instructions;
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

static uint32_t length_of(const Leg *leg)
{
    return leg->last - leg->first + 1;
}

static bool ends_run(const Leg *leg)
{
    if (!leg->routine)
        return !leg->is_rejected;
    const Instruction *last = routine_instruction(leg->routine, leg->last);
    return last->transfer == TRANSFER_CALL || last->transfer == TRANSFER_RETURN || leg->to <= last->address ||
           code_routine_at(leg->module->code, leg->to) != leg->routine;
}

/* Once the tree is full, runs that it lacks are too rare to matter. */
static int64_t child_of(RunTree *tree, uint32_t parent, const Leg *leg)
{
    if (tree->nodes->len == MOST_NODES) {
        const uint64_t *known = pair_table_find(&tree->children, leg->id, parent);
        return known ? (int64_t)*known : NO_RUN;
    }
    uint64_t *child = pair_table_at(&tree->children, leg->id, parent);
    if (!*child) {
        const RunNode above = g_array_index(tree->nodes, RunNode, parent);
        *child = tree->nodes->len;
        g_array_append_vals(tree->nodes,
                            &(RunNode){leg, parent, above.legs + 1, above.instructions + length_of(leg), 0, 0}, 1);
    }
    return (int64_t)*child;
}

/* The more branches a run has, the fewer are the places in a sample where all of it fits. */
static void count_run(RunNode *node, const BranchStack *stack)
{
    const bool has_edges = stack->kind != STACK_STREAM && !stack->known;
    const double scarcity = has_edges ? (double)(stack->count - 1) / (stack->count - node->legs) : 1;
    node->seen++;
    node->work += scarcity * (double)stack->weight * node->instructions;
}

static void count_work(GArray *work, const Leg *leg, uint64_t weight)
{
    if (leg->module->number >= work->len)
        g_array_set_size(work, leg->module->number + 1);
    g_array_index(work, double, leg->module->number) += (double)weight * length_of(leg);
}

void run_tree_add(RunTree *tree, const BranchStack *stack, const Leg *const *legs)
{
    int64_t node = NO_RUN;
    for (uint32_t i = 0; i < stack->count; i++) {
        const Leg *leg = legs[i];
        if (leg->is_echo)
            continue;
        const bool is_whole = leg->has_start && leg->is_finished, is_new = i >= stack->known;
        if (is_whole && is_new)
            count_work(tree->work, leg, stack->weight);
        node = is_whole && node != NO_RUN ? child_of(tree, (uint32_t)node, leg) : NO_RUN;
        if (!ends_run(leg))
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
    g_ptr_array_unref(((HotRun *)run)->legs);
}

GArray *run_tree_hottest(const RunTree *tree, const CodeModules *modules, guint most)
{
    double work = 0;
    for (guint number = 1; number < tree->work->len; number++)
        work += code_module_numbered(modules, number)->is_kept ? g_array_index(tree->work, double, number) : 0;
    RunNode *nodes = (RunNode *)tree->nodes->data;
    g_autoptr(GPtrArray) ranked = g_ptr_array_new();
    for (guint i = 0; i < tree->nodes->len; i++)
        if (nodes[i].seen && nodes[i].leg->module->is_kept)
            g_ptr_array_add(ranked, &nodes[i]);
    g_ptr_array_sort(ranked, hottest_first);

    GArray *runs = g_array_new(false, false, sizeof(HotRun));
    g_array_set_clear_func(runs, hot_run_clear);
    for (guint i = 0; i < MIN(ranked->len, most); i++) {
        const RunNode *end = ranked->pdata[i];
        const HotRun run = {g_ptr_array_new(), end->seen, MIN(end->work / work, 1)};
        for (const RunNode *node = end; node != nodes; node = &nodes[node->parent])
            g_ptr_array_insert(run.legs, 0, (void *)node->leg);
        g_array_append_val(runs, run);
    }
    return runs;
}
