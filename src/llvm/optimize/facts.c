#include "llvm/optimize/facts.h"

#include "llvm/optimize/prices.h"
#include "llvm/shim/transforms.h"

enum { DEEPEST = 6, MOST_OPERANDS = 3 };

TrackedValues watch_new(const Body *body)
{
    return (TrackedValues){body, g_ptr_array_new(), g_ptr_array_new_with_free_func(g_free)};
}

void watch_clear(TrackedValues *watch)
{
    g_ptr_array_unref(watch->values);
    g_ptr_array_unref(watch->liveness);
}

/* Following one would unroll its loop. */
static bool is_counter(const Body *body, LLVMValueRef value)
{
    for (unsigned i = 0; LLVMIsAPHINode(value) && i < LLVMCountIncoming(value); i++) {
        LLVMValueRef next = LLVMGetIncomingValue(value, i);
        if (body_node(body, LLVMGetIncomingBlock(value, i)) >= body_node_of(body, value) &&
            (LLVMIsABinaryOperator(next) || LLVMIsAGetElementPtrInst(next)) && opcode_of(next) != LLVMXor)
            return true;
    }
    return false;
}

void watch_add(TrackedValues *watch, LLVMValueRef value)
{
    if ((!LLVMIsAInstruction(value) && !LLVMIsAArgument(value)) || watch->values->len == MOST_WATCHED ||
        g_ptr_array_find(watch->values, value, NULL) || is_counter(watch->body, value))
        return;
    g_ptr_array_add(watch->values, value);
    g_ptr_array_add(watch->liveness, body_liveness(watch->body, value));
}

static bool is_steady(const Body *body, const bool *loop, LLVMValueRef value, unsigned depth)
{
    const NodeId home = body_node_of(body, value);
    if (home == NO_NODE || !loop[home])
        return true;
    const bool is_load = LLVMIsALoadInst(value) && !is_shared_access(value);
    if (depth == DEEPEST || !(is_load || is_arithmetic(value) || LLVMIsAGetElementPtrInst(value)))
        return false;
    for (unsigned i = 0; i < (unsigned)LLVMGetNumOperands(value); i++)
        if (!is_steady(body, loop, LLVMGetOperand(value, i), depth + 1))
            return false;
    for (NodeId node = 0; is_load && node < body->graph->node_count; node++)
        if (loop[node] && shim_may_change(body->blocks[node], value))
            return false;
    return true;
}

void watch_through_loop(const TrackedValues *watch, NodeId node)
{
    const Body *body = watch->body;
    g_autofree bool *loop = body_loop_around(body, node);
    for (guint i = 0; loop && i < watch->values->len; i++) {
        const NodeId home = body_node_of(body, watch->values->pdata[i]);
        if (home == NO_NODE || !loop[home] || !is_steady(body, loop, watch->values->pdata[i], 0))
            continue;
        for (NodeId other = 0; other < body->graph->node_count; other++)
            ((bool *)watch->liveness->pdata[i])[other] |= loop[other];
    }
}

bool is_plain_constant(LLVMValueRef value)
{
    return LLVMIsAConstantInt(value) || LLVMIsAConstantFP(value) || LLVMIsAConstantPointerNull(value) ||
           LLVMIsAFunction(value);
}

LLVMValueRef fact_compare(const Fact *fact, LLVMValueRef comparison, const LLVMValueRef operands[2])
{
    if (fact->value != operands[0])
        return NULL;
    const LLVMIntPredicate known = (LLVMIntPredicate)fact->relation, asked = LLVMGetICmpPredicate(comparison);
    const bool holds = shim_implies(known, fact->other, asked, operands[1]);
    return holds || shim_implies(known, fact->other, shim_opposite(asked), operands[1])
               ? LLVMConstInt(LLVMTypeOf(comparison), holds, false)
               : NULL;
}

static LLVMValueRef evaluate(const Facts *facts, LLVMValueRef value, unsigned depth);

static LLVMValueRef simplify(const Facts *facts, LLVMValueRef instruction, unsigned depth)
{
    if (depth == DEEPEST || !is_arithmetic(instruction))
        return NULL;
    LLVMValueRef operands[MOST_OPERANDS] = {0};
    bool knows_more = false;
    for (unsigned i = 0; i < (unsigned)LLVMGetNumOperands(instruction); i++) {
        LLVMValueRef operand = LLVMGetOperand(instruction, i), known = evaluate(facts, operand, depth + 1);
        operands[i] = known ? known : operand;
        knows_more |= operands[i] != operand;
    }
    LLVMValueRef result = knows_more ? shim_simplify(instruction, operands) : NULL;
    for (size_t i = 0; !result && LLVMIsAICmpInst(instruction) && i < facts->count; i++)
        result =
            fact_compare(&facts->all[i], instruction, (LLVMValueRef[]){LLVMGetOperand(instruction, 0), operands[1]});
    return result;
}

static LLVMValueRef evaluate(const Facts *facts, LLVMValueRef value, unsigned depth)
{
    if (is_plain_constant(value))
        return value;
    for (const Fact *fact = facts->all; fact < facts->all + facts->count; fact++)
        if (fact->value == value && fact->relation == LLVMIntEQ && is_plain_constant(fact->other))
            return fact->other;
    LLVMValueRef result = facts->count ? simplify(facts, value, depth) : NULL;
    return result && is_plain_constant(result) ? result : NULL;
}

LLVMValueRef facts_evaluate(const Facts *facts, LLVMValueRef value)
{
    return evaluate(facts, value, 0);
}

LLVMValueRef facts_simplify(const Facts *facts, LLVMValueRef instruction)
{
    return simplify(facts, instruction, 0);
}

LLVMBasicBlockRef facts_decide(const Facts *facts, LLVMValueRef terminator)
{
    LLVMValueRef condition = branch_condition(terminator), known = condition ? facts_evaluate(facts, condition) : NULL;
    if (!known || !LLVMIsASwitchInst(terminator))
        return known ? LLVMGetSuccessor(terminator, LLVMIsNull(known) ? 1 : 0) : NULL;
    unsigned successor = LLVMGetNumSuccessors(terminator) - 1;
    while (successor && shim_case_value(terminator, successor) != known)
        successor--;
    return LLVMGetSuccessor(terminator, successor);
}

static void add_fact(Facts *facts, Fact fact)
{
    for (size_t i = 0; i < facts->count; i++)
        if (!memcmp(&facts->all[i], &fact, sizeof fact))
            return;
    if (facts->count < MOST_FACTS)
        facts->all[facts->count++] = fact;
}

static void learn_from_switch(Facts *facts, LLVMValueRef choice, LLVMBasicBlockRef to)
{
    unsigned ways = 0, last = 0;
    for (unsigned i = 0; i < LLVMGetNumSuccessors(choice); i++) {
        ways += LLVMGetSuccessor(choice, i) == to;
        last = LLVMGetSuccessor(choice, i) == to ? i : last;
    }
    if (ways == 1 && last)
        add_fact(facts, (Fact){LLVMGetOperand(choice, 0), shim_case_value(choice, last), LLVMIntEQ});
}

static void learn(Facts *facts, const Body *body, Edge edge)
{
    LLVMValueRef terminator = body_terminator(body, edge.from);
    if (facts_decide(facts, terminator))
        return;
    if (LLVMIsASwitchInst(terminator))
        learn_from_switch(facts, terminator, body->blocks[edge.to]);
    if (!LLVMIsABranchInst(terminator) || graph_out_degree(body->graph, edge.from) != 2)
        return;
    LLVMValueRef condition = LLVMGetCondition(terminator);
    const bool holds = LLVMGetSuccessor(terminator, 0) == body->blocks[edge.to];
    if (LLVMIsAICmpInst(condition)) {
        const LLVMIntPredicate asked = LLVMGetICmpPredicate(condition);
        add_fact(facts, (Fact){LLVMGetOperand(condition, 0), LLVMGetOperand(condition, 1),
                               holds ? asked : shim_opposite(asked)});
    }
    add_fact(facts, (Fact){condition, LLVMConstInt(body->ir->flag, holds, false), LLVMIntEQ});
}

/* A value is dead on entering its own block, unless it is steady. So no fact outlives the value that it is of. */
static bool lasts_into(const TrackedValues *watch, LLVMValueRef value, NodeId node)
{
    guint index = 0;
    return is_plain_constant(value) ||
           (g_ptr_array_find(watch->values, value, &index) && ((const bool *)watch->liveness->pdata[index])[node]);
}

Facts facts_across(const TrackedValues *watch, const Facts *facts, Edge edge)
{
    const Body *body = watch->body;
    Facts before = *facts, after = {0};
    learn(&before, body, edge);
    for (guint i = 0; i < watch->values->len; i++) {
        LLVMValueRef value = watch->values->pdata[i];
        const bool is_merged = LLVMIsAPHINode(value) && LLVMGetInstructionParent(value) == body->blocks[edge.to];
        if (!is_merged && !((const bool *)watch->liveness->pdata[i])[edge.to])
            continue;
        LLVMValueRef source = is_merged ? phi_value_from(value, body->blocks[edge.from]) : value;
        LLVMValueRef known = facts_evaluate(&before, source);
        if (known)
            add_fact(&after, (Fact){value, known, LLVMIntEQ});
        for (const Fact *fact = before.all; !known && fact < before.all + before.count; fact++)
            if (fact->value == source && lasts_into(watch, fact->other, edge.to))
                add_fact(&after, (Fact){value, fact->other, fact->relation});
    }
    return after;
}
