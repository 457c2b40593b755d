/*
 * Gives a block a version for each set of facts that can hold there. Following the values behind a branch separates
 * paths, after Mueller and Whalley; following those after a join propagates constants, after Ammons and Larus.
 */
#include "llvm/optimize/copying.h"
#include "llvm/optimize/facts.h"
#include "llvm/optimize/prices.h"
#include "llvm/optimize/regions.h"
#include "llvm/optimize/transforms.h"

#define DIVISION "footpath.division"

static bool divides_by_constant(const Facts *facts, LLVMValueRef instruction)
{
    return divides_by_variable(instruction) && facts_evaluate(facts, LLVMGetOperand(instruction, 1));
}

static unsigned saving_on(const Facts *facts, LLVMValueRef instruction)
{
    if (is_call(instruction)) {
        LLVMValueRef callee = LLVMGetCalledValue(instruction);
        return !LLVMIsAConstant(callee) && facts_evaluate(facts, callee) ? PRICE_OF_CALL : 0;
    }
    if (facts_simplify(facts, instruction))
        return price_of(instruction);
    return divides_by_constant(facts, instruction) ? PRICE_OF_DIVISION - PRICE_OF_CONSTANT_DIVISION : 0;
}

static unsigned saving_in(const Facts *facts, LLVMBasicBlockRef block, Technique technique)
{
    LLVMValueRef terminator = LLVMGetBasicBlockTerminator(block);
    unsigned saving =
        technique == TECHNIQUE_SEPARATION && facts_decide(facts, terminator) ? 1 + price_of(terminator) : 0;
    for (EACH_INSTRUCTION(instruction, block))
        saving += LLVMIsACmpInst(instruction) ? 0 : saving_on(facts, instruction);
    return saving;
}

static Facts facts_of(const BlockVersion *version)
{
    Facts facts = {0};
    size_t size = 0;
    const void *all = version->state ? g_bytes_get_data(version->state, &size) : NULL;
    if (all)
        memcpy(facts.all, all, size);
    facts.count = size / sizeof(Fact);
    return facts;
}

static Unfolding explore(const TrackedValues *watch, NodeId seed, Technique technique)
{
    const Body *body = watch->body;
    Unfolding unfolding = unfolding_of(body->graph);
    for (NodeId id = 0; id < unfolding.versions->len; id++) {
        const NodeId node = unfolding_version(&unfolding, id)->node;
        const Facts facts = facts_of(unfolding_version(&unfolding, id));
        LLVMBasicBlockRef decided = facts.count ? facts_decide(&facts, body_terminator(body, node)) : NULL;
        if (facts.count)
            unfolding_version(&unfolding, id)->saving = saving_in(&facts, body->blocks[node], technique);
        for (EdgeId edge = body->graph->first_edge[node]; edge < body->graph->first_edge[node + 1]; edge++) {
            if (decided && decided != body->blocks[body->graph->edges[edge].to]) {
                unfolding_way(&unfolding, id, edge)->to = NO_NODE;
            } else if (may_lead_to_copy(body, edge, body->runs[seed])) {
                const Facts next = facts_across(watch, &facts, body->graph->edges[edge]);
                if (next.count)
                    unfolding_lead(&unfolding, id, edge, next.all, next.count * sizeof(Fact));
            }
        }
    }
    return unfolding;
}

static void flag_constant_divisions(const Body *body, const BlockVersion *version)
{
    const Facts facts = facts_of(version);
    for (EACH_INSTRUCTION(instruction, body->blocks[version->node]))
        if (divides_by_constant(&facts, instruction) && LLVMGetIntTypeWidth(LLVMTypeOf(instruction)) <= 64)
            add_flag_metadata(instruction, DIVISION);
}

static void hide_result(const Ir *ir, LLVMValueRef instruction)
{
    ir_before(ir, LLVMGetNextInstruction(instruction));
    LLVMValueRef hidden = ir_hide(ir, instruction);
    LLVMReplaceAllUsesWith(instruction, hidden);
    LLVMSetOperand(hidden, 0, instruction);
}

/* LLVM 19 would merge the copies of a division again, constant divisors and all. The hottest is left in the clear. */
static void keep_divisions_apart(const Body *body)
{
    g_autoptr(GHashTable) hottest = g_hash_table_new(NULL, NULL); /* By origin: a node. */
    for (NodeId node = 0; node < body->graph->node_count; node++) {
        void *other = NULL;
        if (!g_hash_table_lookup_extended(hottest, body_origin(body, node), NULL, &other) ||
            body->runs[node] > body->runs[GPOINTER_TO_UINT(other)])
            g_hash_table_insert(hottest, body_origin(body, node), GUINT_TO_POINTER(node));
    }
    for (NodeId node = 0; node < body->graph->node_count; node++)
        for (EACH_INSTRUCTION(instruction, body->blocks[node]))
            if (remove_metadata(instruction, DIVISION) &&
                GPOINTER_TO_UINT(g_hash_table_lookup(hottest, body_origin(body, node))) != node)
                hide_result(body->ir, instruction);
}

static void propose(Body *body, Unfolding *unfolding, Proposal proposal)
{
    if (!unfolding_is_accepted(body, unfolding, proposal))
        return;
    for (NodeId id = body->graph->node_count; id < unfolding->versions->len; id++)
        if (unfolding_version(unfolding, id)->runs > 0)
            flag_constant_divisions(body, unfolding_version(unfolding, id));
    unfolding_apply(body, unfolding, proposal.technique);
    keep_divisions_apart(body);
}

/* Of the runs of a block, those in which its branch is gone. */
static double share_decided(const Body *body, const Unfolding *unfolding, NodeId node)
{
    double runs = 0;
    for (NodeId id = unfolding_version(unfolding, node)->next; id != NO_NODE;
         id = unfolding_version(unfolding, id)->next) {
        const Facts facts = facts_of(unfolding_version(unfolding, id));
        runs += facts_decide(&facts, body_terminator(body, node)) ? unfolding_version(unfolding, id)->runs : 0;
    }
    return runs / body->runs[node];
}

static bool is_foretold(const Body *body, NodeId node)
{
    const double *flows = &body->flows[body->graph->first_edge[node]];
    return graph_out_degree(body->graph, node) == 2 && MIN(flows[0], flows[1]) > body->runs[node] / 10 &&
           branch_surprises(body, node) < MIN(flows[0], flows[1]) / 10;
}

void separate_paths(Body *body, NodeId node)
{
    const Decision *decision = body_origin(body, node)->decision;
    LLVMValueRef branch = body_terminator(body, node);
    if (!decision || graph_out_degree(body->graph, node) < 2 || LLVMIsAIndirectBrInst(branch))
        return;
    g_auto(TrackedValues) watch = watch_new(body);
    watch_add(&watch, branch_condition(branch));
    for (guint i = 0; i < watch.values->len; i++) {
        LLVMValueRef value = watch.values->pdata[i];
        for (int j = 0; (LLVMIsAPHINode(value) || is_arithmetic(value)) && j < LLVMGetNumOperands(value); j++)
            watch_add(&watch, LLVMGetOperand(value, (unsigned)j));
    }
    watch_through_loop(&watch, node);
    g_auto(Unfolding) unfolding = explore(&watch, node, TECHNIQUE_SEPARATION);
    const double share = unfolding_settle(body, &unfolding) > 0 ? share_decided(body, &unfolding, node) : 0;
    g_autofree char *solved =
        g_strdup_printf("the way here decides '%s' %.0f%% of the time", decision->text, 100 * share);
    if (share > 0)
        propose(body, &unfolding, (Proposal){TECHNIQUE_SEPARATION, branch, solved, true});
    else if (is_foretold(body, node))
        remark(branch, TECHNIQUE_SEPARATION, false,
               "earlier decisions predict '%s', but do not prove it; a call or a store may change what it reads",
               decision->text);
}

/* The phi's constant that comes most often, and how often; null if none ever does. */
static LLVMValueRef usual_constant(const Body *body, LLVMValueRef phi, double *flow)
{
    LLVMValueRef usual = NULL;
    for (unsigned i = 0; i < LLVMCountIncoming(phi); i++) {
        const NodeId from = body_node(body, LLVMGetIncomingBlock(phi, i));
        const EdgeId edge = from == NO_NODE ? NO_EDGE : body_edge(body, from, body_node_of(body, phi));
        if (edge != NO_EDGE && body->flows[edge] > *flow && is_plain_constant(LLVMGetIncomingValue(phi, i))) {
            usual = LLVMGetIncomingValue(phi, i);
            *flow = body->flows[edge];
        }
    }
    return usual;
}

/* A phi is named after its variable, as in "x.addr.0". */
static char *describe_constant(LLVMValueRef phi, LLVMValueRef constant)
{
    const char *name = name_of(phi);
    const int length = (int)strcspn(name, ".");
    g_autofree char *profiled = name[length] && length && !g_str_has_prefix(name, "retval.")
                                    ? g_strdup_printf("'%.*s'", length, name)
                                    : g_strdup("a value");
    if (LLVMIsAConstantInt(constant) && LLVMGetIntTypeWidth(LLVMTypeOf(constant)) <= 64)
        return g_strdup_printf("%s is %lld on a hot path", profiled, LLVMConstIntGetSExtValue(constant));
    return g_strconcat(profiled, " is constant on a hot path", NULL);
}

static bool is_compilers_own(const Body *body, LLVMValueRef phi)
{
    return LLVMTypeOf(phi) == body->ir->flag || g_str_has_prefix(name_of(phi), "cleanup.dest");
}

/* Returns what to say of the commonest, and sets its flow; or null if there is none. */
static char *watch_constants(TrackedValues *watch, NodeId node, double *most)
{
    char *solved = NULL;
    for (EACH_PHI(phi, watch->body->blocks[node])) {
        double flow = 0;
        LLVMValueRef constant = is_compilers_own(watch->body, phi) ? NULL : usual_constant(watch->body, phi, &flow);
        if (constant)
            watch_add(watch, phi);
        if (flow > *most && g_ptr_array_find(watch->values, phi, NULL)) {
            g_free(solved);
            solved = describe_constant(phi, constant);
            *most = flow;
        }
    }
    return solved;
}

void propagate_constants(Body *body, NodeId node)
{
    g_auto(TrackedValues) watch = watch_new(body);
    double flow = 0;
    g_autofree char *solved = watch_constants(&watch, node, &flow);
    if (!solved)
        return;
    for (guint i = 0; i < watch.values->len; i++)
        for (LLVMUseRef use = LLVMGetFirstUse(watch.values->pdata[i]); use; use = LLVMGetNextUse(use))
            if (LLVMIsAPHINode(LLVMGetUser(use)) ||
                (is_arithmetic(LLVMGetUser(use)) && !LLVMIsACmpInst(LLVMGetUser(use))))
                watch_add(&watch, LLVMGetUser(use));
    LLVMValueRef at = shim_first_insertion_point(body->blocks[node]);
    g_auto(Unfolding) unfolding = explore(&watch, node, TECHNIQUE_CONSTANTS);
    const bool saves = unfolding_settle(body, &unfolding) > 0;
    if (!saves && flow > body->runs[node] / 2)
        remark(at, TECHNIQUE_CONSTANTS, false, "%s, but nothing there gets cheaper, so its copy is folded back",
               solved);
    if (saves)
        propose(body, &unfolding, (Proposal){TECHNIQUE_CONSTANTS, at, solved, false});
}
