#include "llvm/source/variables.h"

#include "llvm/source/idioms.h"

#include "llvm/source/read_marks.h"

static GHashTable *skipped_blocks(const Flow *flow)
{
    GHashTable *blocks = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < flow->states->len; i++) {
        const FlowState *state = flow->states->pdata[i];
        for (guint j = 0; state->kind == FLOW_SKIPS && j < state->skipped->len; j++)
            g_hash_table_add(blocks,
                             ((FlowState *)flow->states->pdata[g_array_index(state->skipped, NodeId, j)])->block);
    }
    return blocks;
}

static bool is_in_plain_sight(LLVMValueRef address, GHashTable *skipped)
{
    if (!LLVMIsAAllocaInst(address))
        return false;
    const LLVMTypeKind type = LLVMGetTypeKind(LLVMGetAllocatedType(address));
    if (type == LLVMStructTypeKind || type == LLVMArrayTypeKind)
        return false;
    for (LLVMUseRef use = LLVMGetFirstUse(address); use; use = LLVMGetNextUse(use)) {
        LLVMValueRef user = LLVMGetUser(use);
        const bool sets_it = LLVMIsAStoreInst(user) && LLVMGetOperand(user, 0) != address &&
                             !g_hash_table_contains(skipped, LLVMGetInstructionParent(user));
        if (!sets_it && !LLVMIsALoadInst(user) && !is_lifetime_marker(user) &&
            !g_str_has_prefix(callee_name(user), "llvm.var.annotation."))
            return false;
    }
    return true;
}

static void add_access(Variables *variables, LLVMValueRef instruction, AccessKind kind, Position at)
{
    const Access access = {variables->names->len, kind, at};
    g_hash_table_insert(variables->accesses, instruction, g_memdup2(&access, sizeof access));
}

/* A parameter's first store has no place of its own. */
static void add_variable(Variables *variables, const Marks *marks, const Declaration *declaration)
{
    const Mark *mark = &declaration->mark;
    if (!*mark->second)
        add_access(variables, declaration->call, ACCESS_UNSET, marks_place_of(marks, declaration->call, mark->at));
    for (LLVMUseRef use = LLVMGetFirstUse(LLVMGetOperand(declaration->call, 0)); use; use = LLVMGetNextUse(use)) {
        LLVMValueRef user = LLVMGetUser(use);
        /* -ftrivial-auto-var-init annotates its stores. */
        if ((LLVMIsALoadInst(user) && !is_fake_read(user)) ||
            (LLVMIsAStoreInst(user) && !has_metadata(user, "annotation")))
            add_access(variables, user, LLVMIsALoadInst(user) ? ACCESS_USE : ACCESS_DEFINITION,
                       marks_place_of(marks, user, mark->at));
    }
    g_ptr_array_add(variables->names, (void *)mark->first);
}

Variables variables_of(const Marks *marks, const Flow *flow)
{
    Variables variables = {g_ptr_array_new(), g_hash_table_new_full(NULL, NULL, NULL, g_free)};
    g_autoptr(GHashTable) skipped = skipped_blocks(flow);
    for (guint i = 0; i < marks->declarations->len; i++) {
        const Declaration *declaration = &g_array_index(marks->declarations, Declaration, i);
        if (is_in_plain_sight(LLVMGetOperand(declaration->call, 0), skipped))
            add_variable(&variables, marks, declaration);
    }
    return variables;
}

void variables_clear(Variables *variables)
{
    g_ptr_array_unref(variables->names);
    g_hash_table_unref(variables->accesses);
}
