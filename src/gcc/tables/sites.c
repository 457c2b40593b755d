#include "gcc/tables/sites.h"

#include "gcc/code/walk.h"

static GHashTable *located; /* By Function: a table of sites plus 1, by location. */

/* The last site that control has surely passed on its present path, and the last such statement. */
typedef struct {
    NodeId site, statement;
    NodeId decision; /* That ends the block, plus 1. */
    bool is_reached;
} BlockProgress;

static bool meet(BlockProgress *known, BlockProgress other)
{
    const BlockProgress old = *known;
    known->statement = !old.is_reached || old.statement == other.statement ? other.statement : NO_NODE;
    known->site = !old.is_reached || old.site == other.site ? other.site : known->statement;
    known->is_reached = true;
    return !old.is_reached || old.site != known->site || old.statement != known->statement;
}

static bool is_in_condition(const Step *decision, GccLocation location)
{
    const FilePlace at = gcc_file_place(location);
    return at.line == decision->at.line ? at.column >= decision->at.column
                                        : at.line - decision->at.line <= decision->more_lines;
}

/* With `sites`, it also notes each statement's. A condition that starts a statement has none, but its decision serves.
 */
static BlockProgress pass_block(const SourceGraph *source, GccBlock block, BlockProgress at, GHashTable *sites)
{
    const Step *steps = source->function->steps;
    GccStatement last_site = NULL;
    for (EACH_STATEMENT(statement, block))
        last_site = source_graph_site(source, statement) == NO_NODE ? last_site : statement;
    for (EACH_STATEMENT(statement, block)) {
        const NodeId own = source_graph_site(source, statement);
        at.site = own == NO_NODE ? at.site : own;
        at.statement = own != NO_NODE && steps[own].kind == STEP_STATEMENT ? own : at.statement;
        const GccLocation location = sites && gcc_kind_of(statement) != STATEMENT_MARK ? gcc_location_of(statement) : 0;
        const bool is_ahead =
            location && !last_site && at.decision && is_in_condition(&steps[at.decision - 1], location);
        const NodeId site = is_ahead ? at.decision - 1 : at.site;
        void *key = GSIZE_TO_POINTER(location);
        if (location && site != NO_NODE && (own != NO_NODE || !g_hash_table_contains(sites, key)))
            g_hash_table_insert(sites, key, GUINT_TO_POINTER(site + 1));
        last_site = statement == last_site ? NULL : last_site;
    }
    return at;
}

void sites_locate(const SourceGraph *source)
{
    g_autofree BlockProgress *starts = g_new0(BlockProgress, gcc_block_limit());
    for (NodeId node = 0; node < source->function->graph->node_count; node++)
        if (source->function->steps[node].kind == STEP_DECISION)
            starts[gcc_block_index(gcc_block_of(source->vertices[node]->anchor))].decision = node + 1;
    g_autoptr(GQueue) waiting = g_queue_new();
    meet(&starts[gcc_block_index(gcc_first_block())], (BlockProgress){.site = NO_NODE, .statement = NO_NODE});
    for (GccBlock block = gcc_first_block(); block; block = g_queue_pop_head(waiting)) {
        const BlockProgress end = pass_block(source, block, starts[gcc_block_index(block)], NULL);
        for (unsigned i = 0; i < gcc_way_count(block); i++) {
            const GccWay way = gcc_way_out(block, i);
            if (meet(&starts[gcc_block_index(way.to)],
                     way.kind == WAY_PLAIN ? end : (BlockProgress){.site = NO_NODE, .statement = NO_NODE}))
                g_queue_push_tail(waiting, way.to);
        }
    }
    GHashTable *sites = g_hash_table_new(NULL, NULL);
    for (EACH_GCC_BLOCK(block))
        if (starts[gcc_block_index(block)].is_reached)
            pass_block(source, block, starts[gcc_block_index(block)], sites);
    located = located ? located : g_hash_table_new(NULL, NULL);
    g_hash_table_insert(located, source->function, sites);
}

NodeId site_at(const Function *function, GccLocation location)
{
    GHashTable *sites = located ? g_hash_table_lookup(located, function) : NULL;
    return sites ? GPOINTER_TO_UINT(g_hash_table_lookup(sites, GSIZE_TO_POINTER(location))) - 1 : NO_NODE;
}
