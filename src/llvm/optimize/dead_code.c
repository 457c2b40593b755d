/*
 * Partial dead code elimination, after Gupta, Berson and Fang. A value that a join merges with others cannot sink past
 * it, so the blocks up to the branch that leaves it dead are copied. No path then computes it more often than before.
 */
#include "llvm/optimize/copying.h"
#include "llvm/optimize/prices.h"
#include "llvm/optimize/transforms.h"

enum { MOST_TRIED = 8 };

#define CHOSEN "footpath.sink"

static LLVMValueRef only_user(LLVMValueRef value)
{
    LLVMUseRef use = LLVMGetFirstUse(value);
    return use && !LLVMGetNextUse(use) ? LLVMGetUser(use) : NULL;
}

/* An instruction, and the arithmetic in its block that is there for it alone. Each comes before its operands. */
static GPtrArray *expression_of(LLVMValueRef root)
{
    GPtrArray *parts = g_ptr_array_new();
    g_ptr_array_add(parts, root);
    for (guint i = 0; i < parts->len; i++) {
        for (int j = 0; j < LLVMGetNumOperands(parts->pdata[i]); j++) {
            LLVMValueRef operand = LLVMGetOperand(parts->pdata[i], (unsigned)j);
            if (is_arithmetic(operand) && only_user(operand) &&
                LLVMGetInstructionParent(operand) == LLVMGetInstructionParent(root))
                g_ptr_array_add(parts, operand);
        }
    }
    return parts;
}

static unsigned price_of_expression(LLVMValueRef root)
{
    g_autoptr(GPtrArray) parts = expression_of(root);
    unsigned price = 0;
    for (guint i = 0; i < parts->len; i++)
        price += price_of(parts->pdata[i]);
    return price;
}

static bool is_used_in(LLVMValueRef value, LLVMBasicBlockRef block)
{
    for (LLVMUseRef use = LLVMGetFirstUse(value); use; use = LLVMGetNextUse(use))
        if (!LLVMIsAPHINode(LLVMGetUser(use)) && LLVMGetInstructionParent(LLVMGetUser(use)) == block)
            return true;
    return false;
}

/* Counts the values that hold the same as `holder` after an edge, and sets `next` to one of them. */
static unsigned holders_after(const Body *body, LLVMValueRef holder, const bool *is_live, Edge edge, LLVMValueRef *next)
{
    unsigned count = is_live[edge.to];
    *next = holder;
    for (EACH_PHI(phi, body->blocks[edge.to])) {
        if (phi_value_from(phi, body->blocks[edge.from]) == holder) {
            *next = phi;
            count++;
        }
    }
    return count;
}

/* A version's state is the value that holds the result, which nothing has used yet. */
static void follow(const Body *body, Unfolding *unfolding, NodeId version, LLVMValueRef holder, LLVMValueRef root)
{
    const NodeId node = unfolding_version(unfolding, version)->node;
    g_autofree bool *is_live = body_liveness(body, holder);
    for (EdgeId id = body->graph->first_edge[node]; id < body->graph->first_edge[node + 1]; id++) {
        const Edge edge = body->graph->edges[id];
        LLVMValueRef next = NULL;
        const unsigned holders = holders_after(body, holder, is_live, edge, &next);
        if (!holders && version != node)
            unfolding_way(unfolding, version, id)->saving = price_of_expression(root);
        else if (holders == 1 && !body_is_loop_head(body, edge.to) && !is_used_in(next, body->blocks[edge.to]) &&
                 may_lead_to_copy(body, id, body->runs[body_node_of(body, root)]))
            unfolding_lead(unfolding, version, id, (const void *)&next, sizeof(LLVMValueRef));
    }
}

static bool may_be_dead(const Unfolding *unfolding)
{
    for (guint i = 0; i < unfolding->ways->len; i++)
        if (g_array_index(unfolding->ways, RouteStep, i).saving > 0)
            return true;
    return false;
}

/* Returns whether it has changed the body. */
static bool try_to_isolate(Body *body, NodeId node, LLVMValueRef root)
{
    g_auto(Unfolding) unfolding = unfolding_of(body->graph);
    follow(body, &unfolding, node, root, root);
    for (NodeId id = body->graph->node_count; id < unfolding.versions->len; id++)
        follow(body, &unfolding, id,
               *(const LLVMValueRef *)g_bytes_get_data(unfolding_version(&unfolding, id)->state, NULL), root);
    if (!may_be_dead(&unfolding))
        return false;
    const double share = unfolding_settle(body, &unfolding) / price_of_expression(root) / body->runs[node];
    g_autofree char *solved = g_strdup_printf("this result goes unused %.0f%% of the time", 100 * share);
    if (share <= 0)
        remark(root, TECHNIQUE_DEAD_CODE, false, "this stays where it is: the hot paths through it use its result");
    if (share <= 0 || !unfolding_is_accepted(body, &unfolding, (Proposal){TECHNIQUE_DEAD_CODE, root, solved, false}))
        return false;
    add_flag_metadata(root, CHOSEN);
    unfolding_apply(body, &unfolding, TECHNIQUE_DEAD_CODE);
    return true;
}

/* LLVM sinks unaided what no phi takes. */
void isolate_dead_code(Body *body, NodeId node)
{
    unsigned tried = 0;
    for (EACH_INSTRUCTION(instruction, body->blocks[node]))
        if (is_arithmetic(instruction) && LLVMIsAPHINode(only_user(instruction)) && price_of_expression(instruction) &&
            (++tried > MOST_TRIED || try_to_isolate(body, node, instruction)))
            return;
}

static bool is_rarer_at_uses(const Body *body, LLVMValueRef root)
{
    double runs = 0;
    for (LLVMUseRef use = LLVMGetFirstUse(root); use; use = LLVMGetNextUse(use)) {
        const NodeId from = body_node(body, phi_use_source(use)), to = body_node_of(body, LLVMGetUser(use));
        const LLVMOpcode opcode = from == NO_NODE ? LLVMBr : opcode_of(body_terminator(body, from));
        if (opcode != LLVMBr && opcode != LLVMSwitch)
            return false;
        runs += from == NO_NODE ? body->runs[to] : body->flows[body_edge(body, from, to)];
    }
    return runs < body->runs[body_node_of(body, root)];
}

static LLVMValueRef copy_expression(const Ir *ir, const GPtrArray *parts, LLVMValueRef before)
{
    g_autoptr(GHashTable) copies = g_hash_table_new(NULL, NULL);
    for (guint i = parts->len; i--;) {
        LLVMValueRef copy = LLVMInstructionClone(parts->pdata[i]);
        for (unsigned j = 0; j < (unsigned)LLVMGetNumOperands(copy); j++)
            if (g_hash_table_contains(copies, LLVMGetOperand(copy, j)))
                LLVMSetOperand(copy, j, g_hash_table_lookup(copies, LLVMGetOperand(copy, j)));
        ir_before(ir, before);
        LLVMInsertIntoBuilderWithName(ir->builder, copy, name_of(parts->pdata[i]));
        g_hash_table_insert(copies, parts->pdata[i], copy);
    }
    return g_hash_table_lookup(copies, parts->pdata[0]);
}

static void sink(const Ir *ir, LLVMValueRef root)
{
    g_autoptr(GPtrArray) parts = expression_of(root);
    for (LLVMUseRef use = LLVMGetFirstUse(root); use; use = LLVMGetFirstUse(root)) {
        LLVMValueRef user = LLVMGetUser(use);
        LLVMBasicBlockRef from = phi_use_source(use);
        if (from && LLVMGetNumSuccessors(LLVMGetBasicBlockTerminator(from)) > 1) {
            shim_split_edge(from, LLVMGetInstructionParent(user));
            continue;
        }
        unsigned operand = 0;
        while (LLVMGetOperandUse(user, operand) != use)
            operand++;
        LLVMSetOperand(user, operand, copy_expression(ir, parts, from ? LLVMGetBasicBlockTerminator(from) : user));
    }
    for (guint i = 0; i < parts->len; i++)
        LLVMInstructionEraseFromParent(parts->pdata[i]);
}

void sink_dead_code(const Body *body)
{
    g_autoptr(GPtrArray) roots = g_ptr_array_new();
    for (NodeId node = 0; node < body->graph->node_count; node++)
        for (EACH_INSTRUCTION(instruction, body->blocks[node]))
            if (remove_metadata(instruction, CHOSEN) && is_rarer_at_uses(body, instruction))
                g_ptr_array_add(roots, instruction);
    for (guint i = 0; i < roots->len; i++)
        sink(body->ir, roots->pdata[i]);
    if (roots->len)
        body_verify(body, TECHNIQUE_DEAD_CODE);
}
