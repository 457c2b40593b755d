#include "llvm/frames/path_sums.h"

enum { MOST_STEPS = 96 };

typedef struct {
    const Ir *ir;
    const OnwardRoute *route;
    uint64_t leeway;
    unsigned steps;
} Evaluator;

/* 1 and up for a later block, 0 for the start's own, and -1 for what is there already. */
static int place_on_route(const OnwardRoute *route, LLVMValueRef value)
{
    if (!LLVMIsAInstruction(value))
        return -1;
    for (unsigned i = 0; i < route->length; i++)
        if (route->blocks[i] == LLVMGetInstructionParent(value))
            return (int)i + 1;
    return g_hash_table_contains(route->later, value) ? 0 : -1;
}

static LLVMValueRef through_phis(const OnwardRoute *route, LLVMValueRef value)
{
    for (int place = 0, last = LONGEST_ROUTE + 1; LLVMIsAPHINode(value); last = place) {
        place = place_on_route(route, value);
        if (place <= 0 || place >= last)
            break;
        value = phi_value_from(value, place > 1 ? route->blocks[place - 2] : LLVMGetInstructionParent(route->start));
    }
    return value;
}

/* One of the values that something can have, and how far the others lie from each other. */
typedef struct {
    uint64_t one;
    int64_t below, above; /* From that one. */
} Spread;

static Spread either(Spread first, Spread second)
{
    const int64_t apart = (int64_t)(second.one - first.one);
    return (Spread){first.one, MIN(first.below, apart + second.below), MAX(first.above, apart + second.above)};
}

static bool is_modest(Spread spread)
{
    return spread.below > INT32_MIN && spread.above < INT32_MAX;
}

static bool find_spread(Evaluator *evaluator, LLVMValueRef value, Spread *spread)
{
    value = through_phis(evaluator->route, value);
    *spread = (Spread){LLVMIsAConstantInt(value) ? (uint64_t)LLVMConstIntGetSExtValue(value) : 0, 0, 0};
    if (!LLVMIsAInstruction(value) || ++evaluator->steps > MOST_STEPS)
        return LLVMIsAConstantInt(value);
    const LLVMOpcode opcode = LLVMGetInstructionOpcode(value);
    Spread other;
    if ((opcode == LLVMZExt || opcode == LLVMSExt) && LLVMTypeOf(LLVMGetOperand(value, 0)) == evaluator->ir->flag) {
        *spread = (Spread){0, opcode == LLVMSExt ? -1 : 0, opcode == LLVMZExt};
    } else if (opcode == LLVMSelect) {
        if (!find_spread(evaluator, LLVMGetOperand(value, 1), spread) ||
            !find_spread(evaluator, LLVMGetOperand(value, 2), &other) ||
            (uint32_t)(other.one - spread->one + INT32_MAX / 2) != other.one - spread->one + INT32_MAX / 2)
            return false;
        *spread = either(*spread, other);
    } else if (is_addition(value)) {
        if (!find_spread(evaluator, LLVMGetOperand(value, 0), spread) ||
            !find_spread(evaluator, LLVMGetOperand(value, 1), &other))
            return false;
        *spread = (Spread){spread->one + other.one, spread->below + other.below, spread->above + other.above};
    } else {
        return false;
    }
    return is_modest(*spread);
}

static bool is_cheap_and_pure(LLVMValueRef value)
{
    return LLVMIsACmpInst(value) || LLVMIsASelectInst(value) || LLVMIsACastInst(value) ||
           (LLVMIsABinaryOperator(value) && !is_division(value));
}

static bool can_be_had(Evaluator *evaluator, LLVMValueRef value)
{
    value = through_phis(evaluator->route, value);
    if (place_on_route(evaluator->route, value) < 0)
        return true;
    bool can = is_cheap_and_pure(value) && ++evaluator->steps <= MOST_STEPS;
    for (unsigned i = 0; can && i < (unsigned)LLVMGetNumOperands(value); i++)
        can = can_be_had(evaluator, LLVMGetOperand(value, i));
    return can;
}

/* The optimiser may have put off working out what an earlier decision adds. */
static LLVMValueRef compute_early(const Evaluator *evaluator, LLVMValueRef value)
{
    const OnwardRoute *route = evaluator->route;
    value = through_phis(route, value);
    const int place = place_on_route(route, value);
    if (place < 0)
        return value;
    LLVMValueRef early = place ? LLVMInstructionClone(value) : value;
    for (unsigned i = 0; i < (unsigned)LLVMGetNumOperands(early); i++)
        LLVMSetOperand(early, i, compute_early(evaluator, LLVMGetOperand(early, i)));
    if (!place) {
        g_hash_table_remove(route->later, early);
        LLVMInstructionRemoveFromParent(early);
    }
    ir_before(evaluator->ir, route->start);
    LLVMInsertIntoBuilder(evaluator->ir->builder, early);
    return early;
}

static void add_variable(const Evaluator *evaluator, LLVMValueRef value, PathSum *sum)
{
    ir_before(evaluator->ir, evaluator->route->start);
    sum->variable = sum->variable ? LLVMBuildAdd(evaluator->ir->builder, sum->variable, value, "") : value;
}

/* Of `select c, x + 2, x`, which is how a decision adds to a sum: whether it may go either way. */
static bool arms_are_near(const Evaluator *evaluator, LLVMValueRef select)
{
    LLVMValueRef bases[2];
    uint64_t added[2] = {0, 0};
    for (unsigned arm = 0; arm < 2; arm++) {
        bases[arm] = LLVMGetOperand(select, arm + 1);
        for (; is_addition(bases[arm]) && LLVMIsAConstantInt(LLVMGetOperand(bases[arm], 1));
             bases[arm] = LLVMGetOperand(bases[arm], 0))
            added[arm] += constant_operand(bases[arm], 1);
    }
    return bases[0] == bases[1] && MIN(added[0] - added[1], added[1] - added[0]) < evaluator->leeway;
}

static bool add_value(Evaluator *evaluator, LLVMValueRef value, PathSum *sum)
{
    value = through_phis(evaluator->route, value);
    const bool is_there = place_on_route(evaluator->route, value) < 0;
    if (++evaluator->steps > MOST_STEPS || LLVMIsUndef(value))
        return false;
    if (is_addition(value) && (!is_there || LLVMIsAConstantInt(LLVMGetOperand(value, 1))))
        return add_value(evaluator, LLVMGetOperand(value, 0), sum) &&
               add_value(evaluator, LLVMGetOperand(value, 1), sum);
    Spread spread;
    if (find_spread(evaluator, value, &spread) && (uint64_t)(spread.above - spread.below) < evaluator->leeway) {
        sum->constant += spread.one;
        return true;
    }
    if (!is_there && LLVMIsASelectInst(value) && arms_are_near(evaluator, value))
        return add_value(evaluator, LLVMGetOperand(value, 1), sum);
    if (!can_be_had(evaluator, value))
        return false;
    add_variable(evaluator, compute_early(evaluator, value), sum);
    return true;
}

bool path_sum_ahead(const Ir *ir, const OnwardRoute *route, LLVMValueRef sum, uint64_t leeway, PathSum *result)
{
    *result = (PathSum){NULL, 0};
    return add_value(&(Evaluator){ir, route, leeway, 0}, sum, result);
}
