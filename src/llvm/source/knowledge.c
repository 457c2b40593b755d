#include "llvm/source/knowledge.h"

#include "llvm/source/idioms.h"

struct Tracker {
    GHashTable *phis;       /* The set of those that some branch depends on. */
    GHashTable *stores;     /* By block: the last value that it puts in the cleanup slot. */
    GHashTable *slot_needs; /* The set of blocks on entry to which the slot's value may yet be read. */
};

static bool is_small_integer(LLVMValueRef value)
{
    return LLVMGetTypeKind(LLVMTypeOf(value)) == LLVMIntegerTypeKind && LLVMGetIntTypeWidth(LLVMTypeOf(value)) <= 64;
}

/* Whether `value` is a function of its first operand alone, of the kind that `!`, `!= 0` and casts make. */
static bool is_conversion(LLVMValueRef value)
{
    if (!LLVMIsAInstruction(value) || !is_small_integer(value))
        return false;
    switch (LLVMGetInstructionOpcode(value)) {
    case LLVMZExt:
    case LLVMSExt:
    case LLVMTrunc:
        return is_small_integer(LLVMGetOperand(value, 0));
    case LLVMICmp:
        if (LLVMGetICmpPredicate(value) != LLVMIntEQ && LLVMGetICmpPredicate(value) != LLVMIntNE)
            return false;
        return is_small_integer(LLVMGetOperand(value, 0)) && LLVMIsAConstantInt(LLVMGetOperand(value, 1));
    case LLVMXor:
        return LLVMIsAConstantInt(LLVMGetOperand(value, 1));
    case LLVMSelect:
        return LLVMIsAConstantInt(LLVMGetOperand(value, 1)) && LLVMIsAConstantInt(LLVMGetOperand(value, 2));
    default:
        return false;
    }
}

static LLVMValueRef root_of(LLVMValueRef value)
{
    while (is_conversion(value))
        value = LLVMGetOperand(value, 0);
    return value;
}

static uint64_t mask_of(LLVMValueRef value)
{
    return UINT64_MAX >> (64 - LLVMGetIntTypeWidth(LLVMTypeOf(value)));
}

static uint64_t convert(LLVMValueRef conversion, uint64_t operand)
{
    const uint64_t operand_mask = mask_of(LLVMGetOperand(conversion, 0));
    switch (LLVMGetInstructionOpcode(conversion)) {
    case LLVMSExt:
        return operand > operand_mask / 2 ? operand | ~operand_mask : operand;
    case LLVMICmp:
        return (operand == constant_operand(conversion, 1)) == (LLVMGetICmpPredicate(conversion) == LLVMIntEQ);
    case LLVMXor:
        return operand ^ constant_operand(conversion, 1);
    case LLVMSelect:
        return constant_operand(conversion, operand ? 1 : 2);
    default:
        return operand;
    }
}

static bool is_slot_load(LLVMValueRef value)
{
    return LLVMIsALoadInst(value) && is_cleanup_slot(LLVMGetOperand(value, 0));
}

static bool evaluate(Knowledge known, LLVMValueRef value, uint64_t *result)
{
    if (is_conversion(value)) {
        if (!evaluate(known, LLVMGetOperand(value, 0), result))
            return false;
        *result = convert(value, *result) & mask_of(value);
        return true;
    }
    if (is_slot_load(value) && known.destination)
        value = known.destination;
    const bool is_constant = LLVMIsAConstantInt(value) && is_small_integer(value);
    *result = is_constant ? LLVMConstIntGetZExtValue(value) : known.phi_value;
    return is_constant || value == known.phi;
}

static void track_phis(Tracker *tracker, LLVMValueRef condition)
{
    g_autoptr(GPtrArray) values = g_ptr_array_new();
    g_ptr_array_add(values, condition);
    while (values->len) {
        LLVMValueRef root = root_of(g_ptr_array_steal_index_fast(values, values->len - 1));
        if (LLVMIsAPHINode(root) && is_small_integer(root) && g_hash_table_add(tracker->phis, root))
            for (unsigned i = 0; i < LLVMCountIncoming(root); i++)
                g_ptr_array_add(values, LLVMGetIncomingValue(root, i));
    }
}

static void spread_slot_needs(Tracker *tracker, GPtrArray *blocks)
{
    while (blocks->len) {
        LLVMBasicBlockRef block = g_ptr_array_steal_index_fast(blocks, blocks->len - 1);
        if (g_hash_table_contains(tracker->stores, block) || !g_hash_table_add(tracker->slot_needs, block))
            continue;
        for (LLVMUseRef use = LLVMGetFirstUse(LLVMBasicBlockAsValue(block)); use; use = LLVMGetNextUse(use))
            if (LLVMIsAInstruction(LLVMGetUser(use)))
                g_ptr_array_add(blocks, LLVMGetInstructionParent(LLVMGetUser(use)));
    }
}

Tracker *tracker_new(LLVMValueRef function)
{
    Tracker *tracker = g_new(Tracker, 1);
    *tracker = (Tracker){g_hash_table_new(NULL, NULL), g_hash_table_new(NULL, NULL), g_hash_table_new(NULL, NULL)};
    g_autoptr(GPtrArray) readers = g_ptr_array_new();
    for (EACH_BLOCK(block, function)) {
        for (EACH_INSTRUCTION(instruction, block))
            if (LLVMIsAStoreInst(instruction) && is_cleanup_slot(LLVMGetOperand(instruction, 1)))
                g_hash_table_insert(tracker->stores, block, LLVMGetOperand(instruction, 0));
        LLVMValueRef condition = branch_condition(LLVMGetBasicBlockTerminator(block));
        if (condition)
            track_phis(tracker, condition);
        if (condition && is_slot_load(root_of(condition)))
            g_ptr_array_add(readers, block);
    }
    spread_slot_needs(tracker, readers);
    return tracker;
}

void tracker_free(Tracker *tracker)
{
    g_hash_table_unref(tracker->phis);
    g_hash_table_unref(tracker->stores);
    g_hash_table_unref(tracker->slot_needs);
    g_free(tracker);
}

static Knowledge at_end_of(const Tracker *tracker, Knowledge known, LLVMBasicBlockRef block)
{
    LLVMValueRef stored = g_hash_table_lookup(tracker->stores, block);
    if (stored)
        known.destination = LLVMIsAConstantInt(stored);
    return known;
}

/* In a coroutine the cleanup slot is a phi, which several switches may read in turn. Other phis are read once. */
static bool outlives(LLVMValueRef phi, BlockEdge edge)
{
    LLVMValueRef terminator = LLVMGetBasicBlockTerminator(edge.from), condition = branch_condition(terminator);
    if (!condition || root_of(condition) != phi)
        return true;
    return LLVMIsASwitchInst(terminator) && LLVMGetSwitchDefaultDest(terminator) == edge.to &&
           LLVMGetNextUse(LLVMGetFirstUse(phi));
}

Knowledge knowledge_across(const Tracker *tracker, Knowledge known, BlockEdge edge)
{
    known = at_end_of(tracker, known, edge.from);
    Knowledge next = {.destination = g_hash_table_contains(tracker->slot_needs, edge.to) ? known.destination : NULL};
    LLVMValueRef phi = LLVMGetFirstInstruction(edge.to);
    while (LLVMIsAPHINode(phi) && !g_hash_table_contains(tracker->phis, phi))
        phi = LLVMGetNextInstruction(phi);
    if (!LLVMIsAPHINode(phi))
        return known.phi && outlives(known.phi, edge) ? (Knowledge){next.destination, known.phi, known.phi_value}
                                                      : next;

    uint64_t value = 0;
    return evaluate(known, phi_value_from(phi, edge.from), &value) ? (Knowledge){next.destination, phi, value} : next;
}

LLVMBasicBlockRef knowledge_successor(const Tracker *tracker, Knowledge known, LLVMBasicBlockRef block)
{
    LLVMValueRef terminator = LLVMGetBasicBlockTerminator(block), condition = branch_condition(terminator);
    uint64_t value = 0;
    if (!condition || !evaluate(at_end_of(tracker, known, block), condition, &value))
        return NULL;
    if (LLVMIsABranchInst(terminator))
        return LLVMGetSuccessor(terminator, value ? 0 : 1);
    for (unsigned i = 1; i < LLVMGetNumSuccessors(terminator); i++)
        if (LLVMConstIntGetZExtValue(shim_case_value(terminator, i)) == value)
            return LLVMGetSuccessor(terminator, i);
    return LLVMGetSwitchDefaultDest(terminator);
}
