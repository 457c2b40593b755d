#include "analysis/speculation/site_facts.h"

#include "analysis/speculation/summaries.h"

enum { MANY_SHARED = 4, NEARBY_DEPTH = 2, MOST_STEPS_FOLLOWED = 2000, MOST_CALLS_FOLLOWED = 64 };

struct SiteReader {
    Summaries *summaries;
};

SiteReader *site_reader_new(const CallTable *calls)
{
    return g_memdup2(&(SiteReader){summaries_new(calls)}, sizeof(SiteReader));
}

void site_reader_free(SiteReader *reader)
{
    summaries_free(reader->summaries);
    g_free(reader);
}

NodeId call_on_line(const Function *caller, uint32_t line, const Function *callee)
{
    NodeId found = NO_NODE;
    for (NodeId node = 0; node < caller->graph->node_count; node++) {
        const Step *step = &caller->steps[node];
        if (step->kind != STEP_CALL || step->at.line != line)
            continue;
        if (step->callee == callee->symbol)
            return node;
        found = found == NO_NODE || !*step->callee ? node : found;
    }
    return found;
}

/* The steps that can come after a call, nearest first. Those from `ahead` on need another turn of a loop. */
typedef struct {
    GArray *nodes;
    guint ahead;
    GHashTable *places; /* By node: its index, plus 1. */
} Continuation;

static void reach(const Continuation *continuation, NodeId node)
{
    if (continuation->nodes->len < MOST_STEPS_FOLLOWED &&
        !g_hash_table_contains(continuation->places, GUINT_TO_POINTER(node)))
        g_hash_table_insert(continuation->places, GUINT_TO_POINTER(node),
                            GUINT_TO_POINTER(g_array_append_vals(continuation->nodes, &node, 1)->len));
}

static void follow(const Function *caller, const Continuation *continuation, NodeId node, bool turns)
{
    const StepKind kind = caller->steps[node].kind;
    for (EdgeId edge = caller->graph->first_edge[node]; edge < caller->graph->first_edge[node + 1]; edge++)
        reach(continuation, caller->graph->edges[edge].to);
    if (kind == STEP_CUT_END || (kind == STEP_LOOP_END && turns))
        reach(continuation, caller->steps[node].next);
}

static void find_continuation(const Function *caller, NodeId call, Continuation *continuation)
{
    follow(caller, continuation, call, false);
    for (int turns = false; turns <= true; turns++) {
        continuation->ahead = continuation->nodes->len;
        for (guint i = 0; i < continuation->nodes->len; i++)
            follow(caller, continuation, g_array_index(continuation->nodes, NodeId, i), turns);
    }
}

static guint place_in(const Continuation *continuation, NodeId node)
{
    return GPOINTER_TO_UINT(g_hash_table_lookup(continuation->places, GUINT_TO_POINTER(node)));
}

typedef struct {
    const GArray *writes; /* Of Footprint, by location. */
    bool *is_shared;      /* By each of those. */
    uint16_t result;      /* The root of what the call returns, or 0. */
    unsigned facts;
} Comparison;

static int by_location(const void *left, const void *right)
{
    return COMPARE(((const Footprint *)left)->location, ((const Footprint *)right)->location);
}

/* Two parameters, or two locals, are taken to be different objects. */
static bool may_be_one(const Footprint *write, const Footprint *read)
{
    const bool is_local =
        MAX(write->root, read->root) >= ROOT_FIRST_OWN && !((write->root | read->root) & ROOT_IS_RESULT);
    return write->root == read->root ? write->root || write->location
                                     : write->location && !is_local &&
                                           (!write->root || !read->root || (write->root | read->root) & ROOT_IS_RESULT);
}

static unsigned facts_of_sharing(const Footprint *write, const Footprint *read)
{
    const bool is_same = write->root == read->root, is_scalar = !write->is_indexed && !read->is_indexed;
    return 1U << SITE_SHARES_LOCATION | (unsigned)is_scalar << SITE_SHARES_SCALAR |
           (unsigned)(write->root == ROOT_GLOBAL) << SITE_SHARES_GLOBAL |
           (unsigned)(is_same && write->root >= ROOT_FIRST_PARAMETER) << SITE_SHARES_ARGUMENT |
           (unsigned)(is_same && write->root >= ROOT_FIRST_OWN) << SITE_SHARES_LOCAL |
           (unsigned)(!read->depth && write->depth <= NEARBY_DEPTH) << SITE_SHARES_DIRECTLY |
           (unsigned)(is_scalar && MAX(read->depth, write->depth) <= NEARBY_DEPTH) << SITE_SHARES_NEARBY;
}

/* `more` are facts that hold if it may read a scalar that is written. */
static void compare(Comparison *comparison, const Footprint *read, unsigned more)
{
    const Footprint *writes = (const Footprint *)comparison->writes->data;
    guint index = 0;
    comparison->facts |= (unsigned)(read->root && read->root == comparison->result && comparison->writes->len)
                         << SITE_SHARES_RESULT;
    if (!g_array_binary_search((GArray *)comparison->writes, read, by_location, &index))
        return;
    while (index && writes[index - 1].location == read->location)
        index--;
    for (; index < comparison->writes->len && writes[index].location == read->location; index++) {
        const unsigned facts = may_be_one(&writes[index], read) ? facts_of_sharing(&writes[index], read) : 0;
        comparison->facts |= facts | (facts >> SITE_SHARES_SCALAR & 1 ? more : 0);
        comparison->is_shared[index] |= facts != 0;
    }
}

/* Returns whether there are any. */
static bool compare_own_reads(Comparison *comparison, const Function *caller, NodeId call,
                              const Continuation *continuation)
{
    bool has_reads = false;
    for (const MemoryEffect *effect = caller->effects; effect < caller->effects + caller->effect_count; effect++) {
        const guint first = effect->first == call ? 1 : place_in(continuation, effect->first),
                    last = effect->last == call ? 1 : place_in(continuation, effect->last);
        const bool is_ahead = (first && first <= continuation->ahead) || (last && last <= continuation->ahead);
        if (effect->kind != EFFECT_READS || (!first && !last))
            continue;
        compare(comparison, &(Footprint){effect->location, effect->root, effect->is_indexed, 0},
                (unsigned)is_ahead << SITE_SHARES_AHEAD);
        has_reads = true;
    }
    return has_reads;
}

static void compare_calls(const SiteReader *reader, Comparison *comparison, const Function *caller, NodeId call,
                          const Function *callee, const Continuation *continuation)
{
    g_autoptr(GArray) reads = g_array_new(false, false, sizeof(Footprint));
    for (guint i = 0, calls = 0; i < continuation->nodes->len; i++) {
        const NodeId node = g_array_index(continuation->nodes, NodeId, i);
        const Function *later = node == call                  ? callee
                                : calls < MOST_CALLS_FOLLOWED ? summaries_callee(reader->summaries, caller, node)
                                                              : NULL;
        comparison->facts |= (unsigned)(caller->steps[node].kind == STEP_CALL && !*caller->steps[node].callee)
                             << SITE_HAS_UNKNOWN_AFTER;
        if (!later)
            continue;
        calls++;
        comparison->facts |= 1U << SITE_HAS_CALLS_AFTER;
        summaries_of_call(reader->summaries, caller, node, later, EFFECT_READS, g_array_set_size(reads, 0));
        for (guint j = 0; j < reads->len; j++)
            compare(comparison, &g_array_index(reads, Footprint, j),
                    (unsigned)(node == call) << SITE_SHARES_WITH_ITSELF | (unsigned)(i < continuation->ahead)
                                                                              << SITE_SHARES_AHEAD);
    }
}

static uint16_t result_of(const Function *caller, NodeId call)
{
    for (const MemoryEffect *effect = effects_from(caller, call), *end = effects_from(caller, call + 1); effect < end;
         effect++)
        if (effect->kind == EFFECT_RECEIVES)
            return effect->root;
    return 0;
}

static unsigned facts_of(const SiteReader *reader, const Function *caller, NodeId call, const Function *callee)
{
    g_autoptr(GArray) nodes = g_array_new(false, false, sizeof(NodeId)),
                      writes = g_array_new(false, false, sizeof(Footprint));
    g_autoptr(GHashTable) places = g_hash_table_new(NULL, NULL);
    Continuation continuation = {nodes, 0, places};
    find_continuation(caller, call, &continuation);
    summaries_of_call(reader->summaries, caller, call, callee, EFFECT_WRITES, writes);
    g_array_sort(writes, by_location);
    g_autofree bool *is_shared = g_new0(bool, writes->len);
    Comparison comparison = {writes, is_shared, result_of(caller, call), 0};
    const bool has_reads = compare_own_reads(&comparison, caller, call, &continuation);
    compare_calls(reader, &comparison, caller, call, callee, &continuation);

    guint shared = 0;
    for (guint i = 0; i < writes->len; i++)
        shared += is_shared[i];
    const bool is_last =
        !has_reads && !(comparison.facts & (1U << SITE_HAS_CALLS_AFTER | 1U << SITE_HAS_UNKNOWN_AFTER));
    return comparison.facts | (unsigned)(place_in(&continuation, call) != 0) << SITE_IN_LOOP |
           (unsigned)is_last << SITE_IS_LAST | (unsigned)!writes->len << SITE_WRITES_NOTHING |
           (unsigned)(shared >= MANY_SHARED) << SITE_SHARES_MANY;
}

Features site_features(SiteReader *reader, const Function *caller, NodeId node, const Function *callee)
{
    return features_of(caller->patterns, callee->patterns) |
           (node == NO_NODE ? 0 : (Features)facts_of(reader, caller, node, callee) << FIRST_SITE_FACT);
}
