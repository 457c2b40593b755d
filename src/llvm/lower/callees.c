#include "llvm/lower/callees.h"

typedef struct {
    GPtrArray *callers, *callees; /* Of CallNode, once for each call. */
    guint callers_left, callees_left;
    bool may_change_thread;
    bool is_outside_cycles;
} CallNode;

struct CalleeFacts {
    GHashTable *nodes; /* By defined function. */
};

static void node_free(CallNode *node)
{
    g_ptr_array_unref(node->callers);
    g_ptr_array_unref(node->callees);
    g_free(node);
}

/* A library that is built with -fPIC may have its functions replaced, but LLVM assumes that they do the same. */
static CallNode *node_called(const CalleeFacts *facts, LLVMValueRef call)
{
    LLVMValueRef callee = callee_of(call);
    return callee && is_final(callee) ? g_hash_table_lookup(facts->nodes, callee) : NULL;
}

bool may_change_thread(const CalleeFacts *facts, LLVMValueRef instruction)
{
    if (!is_real_call(instruction))
        return may_switch_stacks(instruction) || LLVMIsALandingPadInst(instruction);
    const CallNode *node = node_called(facts, instruction);
    LLVMValueRef callee = callee_of(instruction);
    if (node || !callee)
        return !node || node->may_change_thread;
    return !shim_keeps_to_itself(instruction) && !has_metadata(instruction, "nosanitize") &&
           !has_attribute(callee, "noreturn");
}

static void link_calls(const CalleeFacts *facts, LLVMValueRef function, CallNode *node)
{
    for (EACH_BLOCK(block, function)) {
        for (EACH_INSTRUCTION(instruction, block)) {
            CallNode *callee = node_called(facts, instruction);
            if (callee) {
                g_ptr_array_add(node->callees, callee);
                g_ptr_array_add(callee->callers, node);
                node->callees_left++;
                callee->callers_left++;
            } else {
                node->may_change_thread |= may_change_thread(facts, instruction);
            }
        }
    }
}

static void spread_to_callers(GHashTable *nodes)
{
    g_autoptr(GPtrArray) waiting = g_ptr_array_new();
    g_autoptr(GList) all = g_hash_table_get_values(nodes);
    for (const GList *link = all; link; link = link->next)
        if (((CallNode *)link->data)->may_change_thread)
            g_ptr_array_add(waiting, link->data);
    while (waiting->len) {
        const CallNode *node = g_ptr_array_steal_index(waiting, waiting->len - 1);
        for (guint i = 0; i < node->callers->len; i++) {
            CallNode *caller = node->callers->pdata[i];
            if (!caller->may_change_thread)
                g_ptr_array_add(waiting, caller);
            caller->may_change_thread = true;
        }
    }
}

static void peel(CallNode *node, GPtrArray *waiting)
{
    if (node->is_outside_cycles || (node->callers_left && node->callees_left))
        return;
    node->is_outside_cycles = true;
    g_ptr_array_add(waiting, node);
}

/* What is left when those without callers or callees are peeled off lies on cycles, or between them. */
static void find_cycles(GHashTable *nodes)
{
    g_autoptr(GPtrArray) waiting = g_ptr_array_new();
    g_autoptr(GList) all = g_hash_table_get_values(nodes);
    for (const GList *link = all; link; link = link->next)
        peel(link->data, waiting);
    while (waiting->len) {
        const CallNode *node = g_ptr_array_steal_index(waiting, waiting->len - 1);
        for (guint i = 0; i < node->callers->len; i++) {
            ((CallNode *)node->callers->pdata[i])->callees_left--;
            peel(node->callers->pdata[i], waiting);
        }
        for (guint i = 0; i < node->callees->len; i++) {
            ((CallNode *)node->callees->pdata[i])->callers_left--;
            peel(node->callees->pdata[i], waiting);
        }
    }
}

CalleeFacts *callee_facts_new(LLVMModuleRef module)
{
    CalleeFacts *facts = g_new(CalleeFacts, 1);
    facts->nodes = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)node_free);
    for (EACH_FUNCTION(function, module)) {
        if (LLVMIsDeclaration(function))
            continue;
        const CallNode node = {.callers = g_ptr_array_new(), .callees = g_ptr_array_new()};
        g_hash_table_insert(facts->nodes, function, g_memdup2(&node, sizeof node));
    }
    for (EACH_FUNCTION(function, module))
        if (!LLVMIsDeclaration(function))
            link_calls(facts, function, g_hash_table_lookup(facts->nodes, function));
    spread_to_callers(facts->nodes);
    find_cycles(facts->nodes);
    return facts;
}

void callee_facts_free(CalleeFacts *facts)
{
    g_hash_table_unref(facts->nodes);
    g_free(facts);
}

bool recurs_on_one_thread(const CalleeFacts *facts, LLVMValueRef function)
{
    const CallNode *node = g_hash_table_lookup(facts->nodes, function);
    return node && !node->is_outside_cycles && !node->may_change_thread;
}
