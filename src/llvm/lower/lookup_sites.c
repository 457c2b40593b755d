#include "llvm/lower/lookup_sites.h"

/* A lookup is moved down the dominator tree only if that saves a tenth of its runs. */
static const double worth_moving = 0.9;

typedef struct DominatorNode {
    LLVMBasicBlockRef block;
    struct DominatorNode *parent;
    unsigned depth;
    bool is_needed, looks_up;
    double below; /* What the lookups under it cost, if it has none of its own. */
} DominatorNode;

static int deepest_first(const void *left, const void *right)
{
    return (int)(*(DominatorNode *const *)right)->depth - (int)(*(DominatorNode *const *)left)->depth;
}

/* Adds the block's node, and those of its dominators. */
static DominatorNode *node_for(GHashTable *by_block, GPtrArray *nodes, const Frequencies *frequencies,
                               LLVMBasicBlockRef block)
{
    const guint first = nodes->len;
    LLVMBasicBlockRef above = block;
    for (; above && !g_hash_table_contains(by_block, above); above = shim_dominator(frequencies, above)) {
        g_ptr_array_add(nodes, g_memdup2(&(DominatorNode){.block = above}, sizeof(DominatorNode)));
        g_hash_table_insert(by_block, above, nodes->pdata[nodes->len - 1]);
    }
    DominatorNode *parent = g_hash_table_lookup(by_block, above);
    for (guint i = nodes->len; i-- > first; parent = nodes->pdata[i]) {
        DominatorNode *node = nodes->pdata[i];
        node->parent = parent;
        node->depth = parent ? parent->depth + 1 : 0;
    }
    return g_hash_table_lookup(by_block, block);
}

GHashTable *lookup_sites_of(LLVMValueRef function, const GPtrArray *instructions)
{
    Frequencies *frequencies = shim_frequencies_new(function);
    g_autoptr(GHashTable) by_block = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) nodes = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < instructions->len; i++)
        node_for(by_block, nodes, frequencies, LLVMGetInstructionParent(instructions->pdata[i]))->is_needed = true;
    g_ptr_array_sort(nodes, deepest_first);
    for (guint i = 0; i < nodes->len; i++) {
        DominatorNode *node = nodes->pdata[i];
        const double own = (double)shim_block_frequency(frequencies, node->block);
        node->looks_up = node->is_needed || node->below >= worth_moving * own;
        if (node->parent)
            node->parent->below += node->looks_up ? own : node->below;
    }
    for (guint i = nodes->len; i--;) {
        DominatorNode *node = nodes->pdata[i];
        node->looks_up |= node->parent && node->parent->looks_up;
        node->block = node->parent && node->parent->looks_up ? node->parent->block : node->block;
    }
    shim_frequencies_free(frequencies);
    GHashTable *lookup_sites = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < instructions->len; i++)
        g_hash_table_insert(
            lookup_sites, instructions->pdata[i],
            ((DominatorNode *)g_hash_table_lookup(by_block, LLVMGetInstructionParent(instructions->pdata[i])))->block);
    return lookup_sites;
}
