#include "model/profile/stacks.h"

#include "base/order.h"

#include <xxhash.h>

uint64_t stacks_add_node(GHashTable *nodes, const StackNode *node)
{
    const uint64_t id = XXH3_64bits(node, sizeof *node);
    if (!g_hash_table_contains(nodes, &id))
        g_hash_table_insert(nodes, g_memdup2(&id, sizeof id), g_memdup2(node, sizeof *node));
    return id;
}

/* One machine may have had debug files that another lacked. The order of merging must not matter. */
static bool is_better(const SampledAddress *new, const SampledAddress *old)
{
    const int order = g_strcmp0(new->symbol, old->symbol);
    return order ? order > 0 : new->start > old->start;
}

uint64_t stacks_add_address(GHashTable *addresses, const SampledAddress *address)
{
    const uint64_t words[] = {XXH3_64bits(address->module, strlen(address->module)), address->bytes,
                              address->modified_ns, address->address};
    const uint64_t id = XXH3_64bits(words, sizeof words);
    const SampledAddress *known = g_hash_table_lookup(addresses, &id);
    if (!known || is_better(address, known))
        g_hash_table_insert(addresses, g_memdup2(&id, sizeof id), g_memdup2(address, sizeof *address));
    return id;
}

/* An id is a hash of its caller's, so there is no cycle. */
void stacks_list(GHashTable *nodes, uint64_t id, GPtrArray *chain)
{
    g_ptr_array_set_size(chain, 0);
    for (StackNode *node = g_hash_table_lookup(nodes, &id); node; node = g_hash_table_lookup(nodes, &node->caller))
        g_ptr_array_add(chain, node);
    for (guint i = 0; i < chain->len / 2; i++) {
        void *inner = chain->pdata[i];
        chain->pdata[i] = chain->pdata[chain->len - 1 - i];
        chain->pdata[chain->len - 1 - i] = inner;
    }
}
