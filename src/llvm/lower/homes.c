#include "llvm/lower/homes.h"

/* A lookup is moved down the dominator tree only if that saves a tenth of its runs. */
static const double worth_moving = 0.9;

typedef struct Node {
    LLVMBasicBlockRef block;
    struct Node *parent;
    unsigned depth;
    bool is_needed, is_home;
    double below; /* What the lookups under it cost, if it has none of its own. */
} Node;

static int deepest_first(const void *left, const void *right)
{
    return (int)(*(Node *const *)right)->depth - (int)(*(Node *const *)left)->depth;
}

/* Adds the block's node, and those of its dominators. */
static Node *node_for(GHashTable *by_block, GPtrArray *nodes, const Frequencies *frequencies, LLVMBasicBlockRef block)
{
    const guint first = nodes->len;
    LLVMBasicBlockRef above = block;
    for (; above && !g_hash_table_contains(by_block, above); above = shim_dominator(frequencies, above)) {
        g_ptr_array_add(nodes, g_memdup2(&(Node){.block = above}, sizeof(Node)));
        g_hash_table_insert(by_block, above, nodes->pdata[nodes->len - 1]);
    }
    Node *parent = g_hash_table_lookup(by_block, above);
    for (guint i = nodes->len; i-- > first; parent = nodes->pdata[i]) {
        Node *node = nodes->pdata[i];
        node->parent = parent;
        node->depth = parent ? parent->depth + 1 : 0;
    }
    return g_hash_table_lookup(by_block, block);
}

GHashTable *homes_of(LLVMValueRef function, const GPtrArray *instructions)
{
    Frequencies *frequencies = shim_frequencies_new(function);
    g_autoptr(GHashTable) by_block = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) nodes = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < instructions->len; i++)
        node_for(by_block, nodes, frequencies, LLVMGetInstructionParent(instructions->pdata[i]))->is_needed = true;
    g_ptr_array_sort(nodes, deepest_first);
    for (guint i = 0; i < nodes->len; i++) {
        Node *node = nodes->pdata[i];
        const double own = (double)shim_block_frequency(frequencies, node->block);
        node->is_home = node->is_needed || node->below >= worth_moving * own;
        if (node->parent)
            node->parent->below += node->is_home ? own : node->below;
    }
    for (guint i = nodes->len; i--;) {
        Node *node = nodes->pdata[i];
        node->is_home |= node->parent && node->parent->is_home;
        node->block = node->parent && node->parent->is_home ? node->parent->block : node->block;
    }
    shim_frequencies_free(frequencies);
    GHashTable *homes = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < instructions->len; i++)
        g_hash_table_insert(
            homes, instructions->pdata[i],
            ((Node *)g_hash_table_lookup(by_block, LLVMGetInstructionParent(instructions->pdata[i])))->block);
    return homes;
}
