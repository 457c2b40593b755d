#include "analysis/speculation/site_facts.h"

#include "analysis/speculation/chances.h"
#include "analysis/speculation/summaries.h"

/* The chances from which a conflict is plausible, likely and sure. */
static const float plausible = 0.1F, likely = 0.35F, sure = 0.8F;

/* That two accesses whose address varies meet: in one turn of a loop, and in different turns. */
static const float meeting[] = {0.6F, 0.15F};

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

/* What a call writes, against what its continuation reads. */
typedef struct {
    const GArray *writes; /* Of Footprint, by location. */
    float *read;          /* By each of those: how often it is likely to be read. */
    uint16_t result;      /* The root of what the call returns, or 0. */
    bool has_reads;
    unsigned facts;
} Overlap;

static int by_location(const void *left, const void *right)
{
    return COMPARE(((const Footprint *)left)->location, ((const Footprint *)right)->location);
}

static bool is_anywhere(uint16_t root)
{
    return root == ROOT_UNKNOWN || root & ROOT_IS_RESULT;
}

/* Parameters and locals are taken to be different objects, and a local to be reached only by its address. */
static bool may_be_one(const Footprint *write, const Footprint *read)
{
    if (write->root == read->root)
        return write->root || write->location;
    const uint16_t other = is_anywhere(write->root) ? read->root : write->root;
    return write->location && (is_anywhere(write->root) || is_anywhere(read->root)) &&
           (other < ROOT_FIRST_OWN || is_anywhere(other));
}

static void add_read(Overlap *overlap, const Footprint *read, const Visit *visit, bool is_own)
{
    const Footprint *writes = (const Footprint *)overlap->writes->data;
    guint index = 0;
    overlap->has_reads = true;
    if (!g_array_binary_search((GArray *)overlap->writes, read, by_location, &index))
        return;
    while (index && writes[index - 1].location == read->location)
        index--;
    for (const Footprint *write = &writes[index]; index < overlap->writes->len && write->location == read->location;
         write++, index++) {
        const float times =
            may_be_one(write, read)
                ? read->chance * visit->times * (write->varies || read->varies ? meeting[visit->is_in_later_turn] : 1)
                : 0;
        overlap->read[index] += times;
        if (times * write->chance < plausible)
            continue;
        overlap->facts |=
            (unsigned)(write->root == ROOT_GLOBAL) << SITE_SHARES_GLOBAL | (unsigned)is_own << SITE_SHARES_WITH_ITSELF |
            (unsigned)(write->root == read->root && write->root >= ROOT_FIRST_PARAMETER) << SITE_SHARES_ARGUMENT |
            (unsigned)(read->root && read->root == overlap->result) << SITE_SHARES_RESULT;
    }
}

static void add_reads(const SiteReader *reader, Overlap *overlap, const Function *caller, const Visit *visit,
                      const Function *callee, bool is_own)
{
    g_autoptr(GArray) reads = g_array_new(false, false, sizeof(Footprint));
    if (callee)
        summaries_of_call(reader->summaries, caller, visit->node, callee, EFFECT_READS, reads);
    for (guint i = 0; i < reads->len; i++)
        add_read(overlap, &g_array_index(reads, Footprint, i), visit, is_own);
    for (const MemoryEffect *effect = effects_from(caller, visit->node), *end = effects_from(caller, visit->node + 1);
         effect < end; effect++) {
        overlap->result = is_own && effect->kind == EFFECT_RECEIVES ? effect->root : overlap->result;
        if (effect->kind == EFFECT_READS)
            add_read(overlap, &(Footprint){effect->location, effect->root, effect->varies, 1}, visit, false);
    }
}

static unsigned facts_of(const SiteReader *reader, const Function *caller, NodeId call, const Function *callee)
{
    g_autoptr(GArray) visits = visits_from(caller, call, NULL), writes = g_array_new(false, false, sizeof(Footprint));
    summaries_of_call(reader->summaries, caller, call, callee, EFFECT_WRITES, writes);
    g_array_sort(writes, by_location);
    g_autofree float *read = g_new0(float, writes->len);
    Overlap overlap = {writes, read, .facts = (unsigned)!writes->len << SITE_WRITES_NOTHING};
    for (guint i = 0; i < visits->len; i++) {
        const Visit *visit = &g_array_index(visits, Visit, i);
        const bool is_own = visit->node == call;
        add_reads(reader, &overlap, caller, visit,
                  !i       ? NULL
                  : is_own ? callee
                           : summaries_callee(reader->summaries, caller, visit->node),
                  is_own);
        overlap.facts |= (unsigned)(i && is_own) << SITE_IN_LOOP;
        overlap.has_reads |= i && caller->steps[visit->node].kind == STEP_CALL && !*caller->steps[visit->node].callee;
    }
    float chance = 0;
    for (guint i = 0; i < writes->len; i++)
        chance = MAX(chance, g_array_index(writes, Footprint, i).chance * MIN(read[i], 1));
    return overlap.facts | (unsigned)!overlap.has_reads << SITE_IS_LAST | (unsigned)(chance > 0) << SITE_MAY_CONFLICT |
           (unsigned)(chance >= plausible) << SITE_CAN_WELL_CONFLICT |
           (unsigned)(chance >= likely) << SITE_LIKELY_CONFLICTS | (unsigned)(chance >= sure) << SITE_SURELY_CONFLICTS;
}

Features site_features(SiteReader *reader, const Function *caller, NodeId node, const Function *callee)
{
    const bool is_known = caller->has_effects && callee->has_effects;
    return features_of(caller->patterns, callee->patterns) |
           (!is_known         ? FACTS_UNKNOWN
            : node == NO_NODE ? 0
                              : (Features)facts_of(reader, caller, node, callee) << FIRST_SITE_FACT);
}
