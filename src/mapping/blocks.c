#include "mapping/blocks.h"

guint block_edge_hash(const void *edge)
{
    return g_direct_hash(((const BlockEdge *)edge)->from) * 31 + g_direct_hash(((const BlockEdge *)edge)->to);
}

gboolean block_edge_equal(const void *left, const void *right)
{
    return !memcmp(left, right, sizeof(BlockEdge));
}
