#include "llvm/frames/locations.h"

#include "llvm/emit/placeholders.h"

#include <llvm-c/DebugInfo.h>

typedef struct {
    LLVMMetadataRef scope;
    unsigned line, column;
} LocationKey;

typedef struct {
    LocationKey key;
    SourceSite site;
} LocatedSite;

struct SiteLocations {
    GHashTable *sites;     /* A set of LocatedSite. */
    GHashTable *functions; /* Function by scope. */
};

static guint key_hash(const void *key)
{
    const LocationKey *location = key;
    return g_direct_hash(location->scope) + location->line * 257 + location->column;
}

static gboolean keys_equal(const void *left, const void *right)
{
    return !memcmp(left, right, sizeof(LocationKey));
}

static LocationKey key_of(LLVMMetadataRef location)
{
    return (LocationKey){LLVMDILocationGetScope(location), LLVMDILocationGetLine(location),
                         LLVMDILocationGetColumn(location)};
}

SiteLocations *site_locations_new(void)
{
    const SiteLocations locations = {g_hash_table_new_full(key_hash, keys_equal, g_free, NULL),
                                     g_hash_table_new(NULL, NULL)};
    return g_memdup2(&locations, sizeof locations);
}

void site_locations_free(SiteLocations *locations)
{
    g_hash_table_unref(locations->sites);
    g_hash_table_unref(locations->functions);
    g_free(locations);
}

static bool may_be_bad(LLVMValueRef address, bool is_written)
{
    LLVMValueRef base = base_of(address);
    return !LLVMIsAAllocaInst(base) && (!LLVMIsAGlobalVariable(base) || (is_written && LLVMIsGlobalConstant(base)));
}

bool may_fault(LLVMValueRef instruction)
{
    switch (LLVMGetInstructionOpcode(instruction)) {
    case LLVMLoad:
        return may_be_bad(LLVMGetOperand(instruction, 0), false);
    case LLVMStore:
        return may_be_bad(LLVMGetOperand(instruction, 1), true);
    case LLVMAtomicRMW:
    case LLVMAtomicCmpXchg:
        return may_be_bad(LLVMGetOperand(instruction, 0), true);
    case LLVMCall:
        if (LLVMIsAMemIntrinsic(instruction))
            return may_be_bad(LLVMGetOperand(instruction, 0), true) ||
                   (LLVMTypeOf(LLVMGetOperand(instruction, 1)) == LLVMTypeOf(LLVMGetOperand(instruction, 0)) &&
                    may_be_bad(LLVMGetOperand(instruction, 1), false)) ||
                   has_variable_size(instruction);
        return g_str_has_prefix(callee_name(instruction), "llvm.masked.");
    default:
        return divides_by_variable(instruction);
    }
}

/* All of a macro has one location. Its first site comes before the others. */
static void add_site(SiteLocations *locations, LLVMMetadataRef location, SourceSite site)
{
    const LocatedSite added = {key_of(location), site};
    LocatedSite *known = g_hash_table_lookup(locations->sites, &added.key);
    if (known)
        known->site.site = MIN(known->site.site, site.site);
    else
        g_hash_table_add(locations->sites, g_memdup2(&added, sizeof added));
    g_hash_table_insert(locations->functions, added.key.scope, (void *)site.function);
}

/* The last site that control has surely passed on its present path, and the last such statement. */
typedef struct {
    NodeId site, statement;
    guint ways_in; /* That have been seen. */
} Progress;

/* A condition that starts a statement has no site of its own, but its decision serves as well. */
static NodeId site_in_condition(const SourceGraph *source, NodeId decision, LLVMMetadataRef location)
{
    const Step *step = decision == NO_NODE ? NULL : &source->function->steps[decision];
    const unsigned line = LLVMDILocationGetLine(location);
    const bool is_inside = step && (line == step->at.line ? LLVMDILocationGetColumn(location) >= step->at.column
                                                          : line - step->at.line <= step->more_lines);
    return is_inside ? decision : NO_NODE;
}

static Progress add_block(SiteLocations *locations, const SourceGraph *source, LLVMBasicBlockRef block, Progress at,
                          NodeId decision)
{
    LLVMValueRef last_site = LLVMGetLastInstruction(block);
    while (last_site && (!is_call(last_site) || source_graph_site(source, last_site) == NO_NODE))
        last_site = LLVMGetPreviousInstruction(last_site);
    for (EACH_INSTRUCTION(instruction, block)) {
        const NodeId own = is_call(instruction) ? source_graph_site(source, instruction) : NO_NODE;
        at.site = own == NO_NODE ? at.site : own;
        at.statement = own != NO_NODE && source->function->steps[own].kind == STEP_STATEMENT ? own : at.statement;
        LLVMMetadataRef location = LLVMInstructionGetDebugLoc(instruction);
        if (location && (is_real_call(instruction) || may_fault(instruction) || becomes_call(instruction))) {
            const NodeId ahead = last_site ? NO_NODE : site_in_condition(source, decision, location);
            add_site(locations, location, (SourceSite){source->function, ahead == NO_NODE ? at.site : ahead});
        }
        last_site = instruction == last_site ? NULL : last_site;
    }
    return at;
}

/* By block, the node of the decision that ends it, plus 1; or 0 if it has several. */
static GHashTable *decisions_by_block(const SourceGraph *source)
{
    GHashTable *decisions = g_hash_table_new(NULL, NULL);
    for (NodeId node = 0; node < source->function->graph->node_count; node++) {
        if (source->function->steps[node].kind != STEP_DECISION)
            continue;
        LLVMBasicBlockRef block = LLVMGetInstructionParent(source->vertices[node]->anchor);
        g_hash_table_insert(decisions, block, GUINT_TO_POINTER(g_hash_table_contains(decisions, block) ? 0 : node + 1));
    }
    return decisions;
}

static void meet(Progress *known, Progress other)
{
    if (!known->ways_in++) {
        *known = (Progress){other.site, other.statement, 1};
        return;
    }
    known->statement = known->statement == other.statement ? other.statement : NO_NODE;
    known->site = known->site == other.site ? other.site : known->statement;
}

/* clang lays blocks out in the order of the source, so a way in that has not been seen yet is a jump back. */
void site_locations_add(SiteLocations *locations, LLVMValueRef function, const SourceGraph *source)
{
    g_autoptr(GHashTable) predecessors = predecessors_in(function), decisions = decisions_by_block(source);
    g_autoptr(GHashTable) starts = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    for (EACH_BLOCK(block, function))
        g_hash_table_insert(starts, block, g_new0(Progress, 1));
    for (EACH_BLOCK(block, function)) {
        Progress at = *(const Progress *)g_hash_table_lookup(starts, block);
        if (at.ways_in < ((const GPtrArray *)g_hash_table_lookup(predecessors, block))->len)
            at = (Progress){NO_NODE, NO_NODE, 0};
        at = add_block(locations, source, block, at, GPOINTER_TO_UINT(g_hash_table_lookup(decisions, block)) - 1);
        for (EACH_SUCCESSOR(i, block))
            meet(g_hash_table_lookup(starts, successor_of(block, i)), at);
    }
    if (LLVMGetSubprogram(function))
        g_hash_table_insert(locations->functions, LLVMGetSubprogram(function), source->function);
}

const Function *site_locations_function(const SiteLocations *locations, LLVMValueRef function)
{
    return g_hash_table_lookup(locations->functions, LLVMGetSubprogram(function));
}

void site_locations_find(const SiteLocations *locations, LLVMMetadataRef location, GArray *sites)
{
    if (!location)
        return;
    site_locations_find(locations, LLVMDILocationGetInlinedAt(location), sites);
    const LocationKey key = key_of(location);
    const LocatedSite *known = g_hash_table_lookup(locations->sites, &key);
    const SourceSite site =
        known ? known->site : (SourceSite){g_hash_table_lookup(locations->functions, key.scope), NO_NODE};
    g_array_append_vals(sites, &site, site.function != NULL);
}
