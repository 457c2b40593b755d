#include "llvm/optimize/prices.h"
#include "llvm/optimize/regions.h"
#include "llvm/optimize/transforms.h"
#include "llvm/shim/transforms.h"

enum { HIGHEST_PRICE = 24, MOST_LOOP_BLOCKS = 64 };

#define LEAST_SURPRISE 0.25

typedef struct {
    const Body *body;
    const BranchRegion *region;
    LLVMValueRef branch; /* The head's. Everything goes before it. */
    GHashTable *when;    /* By node: whether it would have run. */
    GPtrArray *guarded;
    LLVMValueRef spare; /* A word that stands in for memory which must not be touched. */
} Converter;

static LLVMValueRef choose(const Converter *converter, LLVMValueRef condition, LLVMValueRef yes, LLVMValueRef no)
{
    ir_before(converter->body->ir, converter->branch);
    LLVMValueRef choice = LLVMBuildSelect(converter->body->ir->builder, condition, yes, no, "");
    return LLVMIsASelectInst(choice) ? add_flag_metadata(choice, "unpredictable") : choice;
}

/* Selects, and not `and` and `or`: a condition that would not have been reached may be poison. */
static LLVMValueRef when_taken(const Converter *converter, NodeId from, NodeId to)
{
    const Body *body = converter->body;
    LLVMValueRef ran = g_hash_table_lookup(converter->when, GUINT_TO_POINTER(from)),
                 branch = body_terminator(body, from);
    if (!ran || graph_out_degree(body->graph, from) == 1)
        return ran;
    ir_before(body->ir, converter->branch);
    LLVMValueRef condition = LLVMGetCondition(branch);
    condition =
        LLVMGetSuccessor(branch, 0) == body->blocks[to] ? condition : LLVMBuildNot(body->ir->builder, condition, "");
    return from == converter->region->head ? condition
                                           : choose(converter, ran, condition, LLVMConstNull(body->ir->flag));
}

/* The value of a phi over the edges from within the region. With no phi, whether any of them is taken. */
static LLVMValueRef merge(const Converter *converter, NodeId node, LLVMValueRef phi)
{
    const Body *body = converter->body;
    LLVMValueRef merged = NULL;
    for (EdgeId edge = body->reversed->first_edge[node]; edge < body->reversed->first_edge[node + 1]; edge++) {
        const NodeId from = body->reversed->edges[edge].to;
        LLVMValueRef taken = when_taken(converter, from, node);
        if (!taken)
            continue;
        LLVMValueRef value = phi ? phi_value_from(phi, body->blocks[from]) : LLVMConstAllOnes(body->ir->flag);
        merged = merged ? choose(converter, taken, value, merged) : phi ? value : taken;
    }
    return merged;
}

/* It is hidden, or SROA would turn each choice of it back into a branch. */
static LLVMValueRef new_spare(const Ir *ir, LLVMValueRef function)
{
    LLVMValueRef word = ir_variable(ir, function, ir->word);
    LLVMSetAlignment(word, sizeof(uint64_t));
    ir_before(ir, shim_after_allocas(function));
    return ir_hide(ir, word);
}

static void guard(Converter *converter, LLVMValueRef access, LLVMValueRef ran)
{
    const unsigned address = LLVMIsAStoreInst(access) != NULL;
    converter->spare = converter->spare ? converter->spare : new_spare(converter->body->ir, converter->body->function);
    LLVMSetOperand(access, address, choose(converter, ran, LLVMGetOperand(access, address), converter->spare));
}

static void absorb(Converter *converter, NodeId node)
{
    LLVMValueRef ran = merge(converter, node, NULL), instruction = NULL;
    g_hash_table_insert(converter->when, GUINT_TO_POINTER(node), ran);
    while (!LLVMIsABranchInst(instruction = LLVMGetFirstInstruction(converter->body->blocks[node]))) {
        if (LLVMIsAPHINode(instruction)) {
            LLVMReplaceAllUsesWith(instruction, merge(converter, node, instruction));
            LLVMInstructionEraseFromParent(instruction);
            continue;
        }
        const bool is_guarded = g_ptr_array_find(converter->guarded, instruction, NULL);
        if (is_guarded)
            guard(converter, instruction, ran);
        shim_speculate(instruction, converter->branch, is_guarded);
    }
}

static void set_incoming(LLVMValueRef phi, LLVMBasicBlockRef block, LLVMValueRef value)
{
    if (!phi_value_from(phi, block))
        LLVMAddIncoming(phi, &value, &block, 1);
    for (unsigned i = 0; i < LLVMCountIncoming(phi); i++)
        if (LLVMGetIncomingBlock(phi, i) == block)
            LLVMSetOperand(phi, i, value);
}

static void convert(Body *body, const BranchRegion *region)
{
    g_autoptr(GHashTable) when = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) guarded = g_ptr_array_new();
    for (unsigned i = 0; i < region->count; i++)
        for (EACH_INSTRUCTION(instruction, body->blocks[region->blocks[i]]))
            if (needs_guard(instruction))
                g_ptr_array_add(guarded, instruction);
    Converter converter = {body, region, body_terminator(body, region->head), when, guarded, NULL};
    LLVMBasicBlockRef head = body->blocks[region->head], join = body->blocks[region->join];
    g_hash_table_insert(when, GUINT_TO_POINTER(region->head), LLVMConstAllOnes(body->ir->flag));
    for (unsigned i = 0; i < region->count; i++)
        absorb(&converter, region->blocks[i]);
    for (EACH_PHI(phi, join))
        set_incoming(phi, head, merge(&converter, region->join, phi));
    ir_before(body->ir, converter.branch);
    LLVMBuildBr(body->ir->builder, join);
    LLVMInstructionEraseFromParent(converter.branch);
    shim_tidy(body->function);
    for (unsigned i = 0; i < region->count; i++)
        body->blocks[region->blocks[i]] = head;
    body_refresh(body, body->routes, body->blocks);
    body_verify(body, TECHNIQUE_HYPERBLOCKS);
}

static double saving_of(const Body *body, const BranchRegion *region)
{
    const double runs = body->runs[region->head];
    double saving = PRICE_OF_DOUBT * branch_surprises(body, region->head) - runs * region->guarded;
    for (unsigned i = 0; i < region->count; i++) {
        const NodeId node = region->blocks[i];
        saving -= (runs - body->runs[node]) * price_of_block(body->blocks[node]);
        if (graph_out_degree(body->graph, node) == 2 && branch_follows_data(body, node))
            saving += PRICE_OF_DOUBT * branch_surprises(body, node);
    }
    for (EACH_PHI(phi, body->blocks[region->join]))
        saving -= runs;
    return saving;
}

static unsigned count_storing_blocks(const Body *body, const BranchRegion *region)
{
    unsigned count = 0;
    for (unsigned i = 0; i < region->count; i++) {
        bool stores = false;
        for (EACH_INSTRUCTION(instruction, body->blocks[region->blocks[i]]))
            stores |= LLVMIsAStoreInst(instruction) != NULL;
        count += stores;
    }
    return count;
}

/* Each turn would wait for the last one's store to the spare word. */
static bool updates_memory(const Body *body, const BranchRegion *region)
{
    g_autoptr(GHashTable) loaded = g_hash_table_new(NULL, NULL);
    for (unsigned i = 0; i < region->count; i++) {
        for (EACH_INSTRUCTION(instruction, body->blocks[region->blocks[i]])) {
            if (LLVMIsALoadInst(instruction) && needs_guard(instruction))
                g_hash_table_add(loaded, LLVMGetOperand(instruction, 0));
            if (LLVMIsAStoreInst(instruction) && g_hash_table_contains(loaded, LLVMGetOperand(instruction, 1)))
                return true;
        }
    }
    return false;
}

/* An interpreter's data is its program, which repeats. Outside loops a test mostly tells callers apart. */
static bool is_likely_patterned(const Body *body, const BranchRegion *region)
{
    g_autofree bool *loop = body_loop_around(body, region->head);
    unsigned size = 0;
    for (NodeId node = 0; loop && node < body->graph->node_count; node++)
        size += loop[node];
    return !loop || size > MOST_LOOP_BLOCKS;
}

static bool merges_reals(const Body *body, const BranchRegion *region)
{
    for (EACH_PHI(phi, body->blocks[region->join]))
        if (LLVMGetTypeKind(LLVMTypeOf(phi)) != LLVMIntegerTypeKind &&
            LLVMGetTypeKind(LLVMTypeOf(phi)) != LLVMPointerTypeKind)
            return true;
    return false;
}

/* As for a `break` out of a scope, or a flag that the arms set. */
static bool join_branches_again(const Body *body, const BranchRegion *region)
{
    LLVMValueRef tested = branch_condition(body_terminator(body, region->join));
    tested = LLVMIsAICmpInst(tested) ? LLVMGetOperand(tested, 0) : tested;
    if (!LLVMIsAPHINode(tested) || body_node_of(body, tested) != region->join)
        return false;
    for (unsigned i = 0; i < LLVMCountIncoming(tested); i++)
        if (!LLVMIsAConstant(LLVMGetIncomingValue(tested, i)))
            return false;
    return true;
}

static const char *objection_to(const Body *body, const BranchRegion *region)
{
    const char *features = tag_of(body->function, "target-features");
    if (!branch_follows_data(body, region->head))
        return "it follows a counter or a flag, which processors predict";
    if (branch_surprises(body, region->head) < LEAST_SURPRISE * body->runs[region->head])
        return "the decisions before it predict it";
    if (region->obstacle)
        return region->obstacle;
    if (join_branches_again(body, region))
        return "the branch after it would be as hard to predict";
    if (is_likely_patterned(body, region))
        return "in so large a loop, or in none, it is likely to follow a pattern";
    if (updates_memory(body, region))
        return "an arm updates memory in place";
    if (merges_reals(body, region) && !LLVMIsAFCmpInst(LLVMGetCondition(body_terminator(body, region->head))))
        return "the processor has no conditional move for what it chooses";
    if (count_storing_blocks(body, region) > 1)
        return "several arms store, and LLVM may merge those stores";
    if (region->guarded && features && strstr(features, "+avx") &&
        !LLVMIsAPHINode(LLVMGetFirstInstruction(body->blocks[region->join])))
        return "the vectoriser may mask its arms";
    return region->price > HIGHEST_PRICE || saving_of(body, region) <= 0 ? "running both arms would cost more" : NULL;
}

void form_hyperblock(Body *body, NodeId node)
{
    const Decision *decision = body_origin(body, node)->decision;
    BranchRegion region;
    if (!decision || !region_find(body, node, &region) || !region.price)
        return;
    const double share = body->flows[body->graph->first_edge[node]] / body->runs[node];
    if (MIN(share, 1 - share) < LEAST_SURPRISE)
        return;
    const char *objection = objection_to(body, &region);
    remark(body_terminator(body, node), TECHNIQUE_HYPERBLOCKS, !objection, "'%s' holds %.0f%% of the time, %s%s",
           decision->text, 100 * share,
           objection ? "but is not made into conditional moves: " : "and becomes conditional moves",
           objection ? objection : "");
    if (!objection)
        convert(body, &region);
}
