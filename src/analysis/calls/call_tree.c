#include "analysis/calls/call_tree.h"

#include "base/pair_table.h"

/* A sample that is shared among more paths than this leaves the rest with their function. */
enum { MOST_SHARES = 32 };

typedef struct {
    GArray *nodes;
    Metric by;
    GHashTable *wanted;
    PairTable children; /* An index by its parent's plus 1, and what it stands for. */
} TreeBuilder;

static guint child_of(TreeBuilder *builder, guint parent, SampledFrame frame, const CountedPath *counted)
{
    const void *key = counted ? counted : frame_subject(frame);
    uint64_t *index = pair_table_at(&builder->children, parent + UINT64_C(1), (uintptr_t)key);
    if (!*index) {
        *index = builder->nodes->len;
        g_array_append_vals(builder->nodes, &(CallTreeNode){parent, frame, counted, 0, 0}, 1);
    }
    return (guint)*index;
}

static void end_stack(TreeBuilder *builder, const SampledStack *stack, guint node, double fraction)
{
    for (guint i = stack->path_depth; i < stack->depth; i++)
        node = child_of(builder, node, stack->frames[i], NULL);
    g_array_index(builder->nodes, CallTreeNode, node).self += stack->amount * fraction;
}

static void add_stack(const SampledStack *stack, void *context)
{
    TreeBuilder *builder = context;
    bool is_wanted = !builder->wanted;
    for (guint i = 0; i < stack->path_depth && !is_wanted; i++)
        is_wanted = g_hash_table_contains(builder->wanted, stack->frames[i].profiled);
    if (!is_wanted || stack->metric != builder->by)
        return;
    guint node = 0;
    for (guint i = 0; i < stack->path_depth; i++)
        node = child_of(builder, node, stack->frames[i], NULL);
    double rest = 1;
    for (guint i = 0; i < MIN(stack->shares->len, MOST_SHARES); i++) {
        const PathShare share = g_array_index(stack->shares, PathShare, i);
        end_stack(builder, stack, child_of(builder, node, stack->frames[stack->path_depth - 1], share.counted),
                  share.fraction);
        rest -= share.fraction;
    }
    if (!stack->shares->len || stack->shares->len > MOST_SHARES)
        end_stack(builder, stack, node, rest);
}

GArray *call_tree_of(const Project *project, const GPtrArray *functions, Metric by)
{
    g_autoptr(GHashTable) wanted =
        functions && functions->len < project->functions->len ? g_hash_table_new(NULL, NULL) : NULL;
    for (guint i = 0; wanted && i < functions->len; i++)
        g_hash_table_add(wanted, functions->pdata[i]);
    TreeBuilder builder = {g_array_set_size(g_array_new(false, true, sizeof(CallTreeNode)), 1), by, wanted, {0}};
    samples_visit(project, project->samples, add_stack, &builder);
    pair_table_clear(&builder.children);
    CallTreeNode *nodes = (CallTreeNode *)builder.nodes->data;
    for (guint i = builder.nodes->len; --i;) {
        nodes[i].total += nodes[i].self;
        nodes[nodes[i].parent].total += nodes[i].total;
    }
    return builder.nodes;
}
