#include "llvm/optimize/walks.h"

#include "llvm/optimize/facts.h"
#include "llvm/optimize/prices.h"
#include "llvm/shim/transforms.h"

enum { MOST_OPERANDS = 4 };

/* It has no padding, so that it can be compared as bytes. */
typedef struct {
    LLVMOpcode opcode;
    unsigned detail; /* A comparison's predicate, or the writes before a load. */
    LLVMTypeRef type;
    LLVMValueRef operands[MOST_OPERANDS];
} ValueKey;

BlockWalk block_walk_new(void)
{
    return (BlockWalk){g_hash_table_new(NULL, NULL),
                       g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, NULL),
                       g_array_new(false, false, sizeof(Fact)), 0};
}

void block_walk_clear(BlockWalk *walk)
{
    g_hash_table_unref(walk->values);
    g_hash_table_unref(walk->expressions);
    g_array_unref(walk->comparisons);
}

/* The second step is to a constant that a branch has shown since. */
static LLVMValueRef value_of(const BlockWalk *walk, LLVMValueRef value)
{
    for (int step = 0; step < 2 && g_hash_table_contains(walk->values, value); step++)
        value = g_hash_table_lookup(walk->values, value);
    return value;
}

void block_walk_equate(BlockWalk *walk, LLVMValueRef value, LLVMValueRef earlier)
{
    if (!LLVMIsAConstant(value))
        g_hash_table_insert(walk->values, value, value_of(walk, earlier));
}

/* The first value to have had this expression. */
static LLVMValueRef number(const BlockWalk *walk, const ValueKey *expression, LLVMValueRef value)
{
    g_autoptr(GBytes) key = g_bytes_new(expression, sizeof *expression);
    if (!g_hash_table_contains(walk->expressions, key))
        g_hash_table_insert(walk->expressions, g_bytes_ref(key), value);
    return g_hash_table_lookup(walk->expressions, key);
}

static LLVMValueRef number_in_memory(const BlockWalk *walk, LLVMValueRef address, LLVMValueRef value)
{
    return number(walk, &(ValueKey){LLVMLoad, walk->writes, LLVMTypeOf(value), {value_of(walk, address)}}, value);
}

static LLVMValueRef compute(const BlockWalk *walk, LLVMValueRef instruction)
{
    const bool compares = LLVMIsAICmpInst(instruction);
    ValueKey expression = {opcode_of(instruction),
                           compares                       ? LLVMGetICmpPredicate(instruction)
                           : LLVMIsAFCmpInst(instruction) ? LLVMGetFCmpPredicate(instruction)
                                                          : 0,
                           LLVMIsAGetElementPtrInst(instruction) ? LLVMGetGEPSourceElementType(instruction)
                                                                 : LLVMTypeOf(instruction),
                           {0}};
    for (unsigned i = 0; i < (unsigned)LLVMGetNumOperands(instruction); i++)
        expression.operands[i] = value_of(walk, LLVMGetOperand(instruction, i));
    LLVMValueRef result = shim_simplify(instruction, expression.operands);
    for (guint i = 0; compares && !result && i < walk->comparisons->len; i++)
        result = fact_compare(&g_array_index(walk->comparisons, Fact, i), instruction, expression.operands);
    return result ? result : number(walk, &expression, instruction);
}

void block_walk_run(BlockWalk *walk, LLVMValueRef first, LLVMValueRef end)
{
    for (LLVMValueRef at = first; at != end; at = LLVMGetNextInstruction(at)) {
        walk->writes += shim_may_write(at) && !is_lifetime_marker(at);
        if (is_shared_access(at))
            continue;
        if (LLVMIsAStoreInst(at))
            number_in_memory(walk, LLVMGetOperand(at, 1), value_of(walk, LLVMGetOperand(at, 0)));
        else if (LLVMIsALoadInst(at))
            block_walk_equate(walk, at, number_in_memory(walk, LLVMGetOperand(at, 0), at));
        else if ((is_arithmetic(at) || LLVMIsAGetElementPtrInst(at)) && LLVMGetNumOperands(at) <= MOST_OPERANDS)
            block_walk_equate(walk, at, compute(walk, at));
    }
}

static void learn(BlockWalk *walk, LLVMValueRef value, LLVMValueRef constant)
{
    value = value_of(walk, value);
    block_walk_equate(walk, value, constant);
    const bool holds = !LLVMIsNull(constant);
    if (LLVMIsAICmpInst(value)) {
        const LLVMIntPredicate predicate = LLVMGetICmpPredicate(value);
        const Fact fact = {value_of(walk, LLVMGetOperand(value, 0)), value_of(walk, LLVMGetOperand(value, 1)),
                           holds ? predicate : shim_opposite(predicate)};
        g_array_append_val(walk->comparisons, fact);
        if (fact.relation == LLVMIntEQ && is_plain_constant(fact.other))
            block_walk_equate(walk, fact.value, fact.other);
    }
}

/* Null unless just one value of its condition leads there. */
static LLVMValueRef condition_to(LLVMValueRef terminator, LLVMBasicBlockRef successor)
{
    unsigned ways = 0, way = 0;
    for (unsigned i = 0; i < LLVMGetNumSuccessors(terminator); i++) {
        ways += LLVMGetSuccessor(terminator, i) == successor;
        way = LLVMGetSuccessor(terminator, i) == successor ? i : way;
    }
    if (ways == 1 && LLVMIsABranchInst(terminator))
        return LLVMConstInt(LLVMTypeOf(branch_condition(terminator)), !way, false);
    return ways == 1 && way ? shim_case_value(terminator, way) : NULL;
}

bool block_walk_leave(BlockWalk *walk, LLVMValueRef first, LLVMBasicBlockRef successor)
{
    LLVMBasicBlockRef block = LLVMGetInstructionParent(first);
    LLVMValueRef terminator = LLVMGetBasicBlockTerminator(block), condition = branch_condition(terminator);
    block_walk_run(walk, first, terminator);
    walk->writes += shim_may_write(terminator);
    if (condition) {
        const Facts known = {{{condition, value_of(walk, condition), LLVMIntEQ}}, 1};
        LLVMBasicBlockRef decided = LLVMIsAConstantInt(known.all->other) ? facts_decide(&known, terminator) : NULL;
        if (decided && decided != successor)
            return false;
        if (condition_to(terminator, successor))
            learn(walk, condition, condition_to(terminator, successor));
    }
    for (EACH_PHI(phi, successor))
        block_walk_equate(walk, phi, phi_value_from(phi, block));
    return true;
}
