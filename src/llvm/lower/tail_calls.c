#include "llvm/lower/tail_calls.h"

#include "mapping/options.h"
#include "llvm/emit/placeholders.h"

enum { LONGEST_TAIL = 32 };

/* The instructions between a call and the return, with what the phis on the way stand for. */
typedef struct {
    GPtrArray *instructions;
    GHashTable *values;
} CallTail;

static void tail_clear(CallTail *tail)
{
    g_ptr_array_unref(tail->instructions);
    g_hash_table_unref(tail->values);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(CallTail, tail_clear)

static LLVMValueRef translate(const CallTail *tail, LLVMValueRef value)
{
    LLVMValueRef replacement = g_hash_table_lookup(tail->values, value);
    return replacement ? replacement : value;
}

static LLVMValueRef enter_block(CallTail *tail, LLVMValueRef jump)
{
    LLVMValueRef phi = LLVMGetFirstInstruction(LLVMGetSuccessor(jump, 0));
    for (; LLVMIsAPHINode(phi); phi = LLVMGetNextInstruction(phi))
        g_hash_table_insert(tail->values, phi, translate(tail, phi_value_from(phi, LLVMGetInstructionParent(jump))));
    return phi;
}

static bool can_precede(const CallTail *tail, LLVMValueRef instruction, LLVMValueRef call)
{
    const Placeholder kind = placeholder_of(instruction);
    const LLVMOpcode opcode = LLVMGetInstructionOpcode(instruction);
    /* Tokens may come before those of a callee that says for itself when it is entered. */
    const bool logs = placeholder_is_for_traces(kind) && kind != PLACEHOLDER_GOES_ON &&
                      !(callee_of(call) && tag_of(callee_of(call), DIRECT_TAG));
    if (!logs && kind != PLACEHOLDER_COUNT && kind != PLACEHOLDER_HASH && opcode != LLVMAdd && opcode != LLVMOr)
        return false;
    for (int i = 0; i < LLVMGetNumOperands(instruction); i++)
        if (translate(tail, LLVMGetOperand(instruction, (unsigned)i)) == call)
            return false;
    return true;
}

/* A jump must not keep a trace's cursor, which only leaving a function that was entered lets go of. */
static bool keeps_cursor(const CallTail *tail)
{
    bool keeps = false;
    for (guint i = 0; i < tail->instructions->len; i++) {
        const Placeholder kind = placeholder_of(tail->instructions->pdata[i]);
        keeps = kind == PLACEHOLDER_ACQUIRE || (keeps && kind != PLACEHOLDER_LEAVE);
    }
    return keeps;
}

/* Returns whether nothing but counting lies between the call and the return of its value. */
static bool read_tail(CallTail *tail, LLVMValueRef call)
{
    *tail = (CallTail){g_ptr_array_new(), g_hash_table_new(NULL, NULL)};
    if (!LLVMIsACallInst(call) || !is_real_call(call) || is_musttail(call))
        return false;
    LLVMValueRef at = LLVMGetNextInstruction(call);
    for (int steps = 0; steps < LONGEST_TAIL && !LLVMIsAReturnInst(at); steps++) {
        if (LLVMIsABranchInst(at) && !LLVMIsConditional(at)) {
            at = enter_block(tail, at);
        } else if (can_precede(tail, at, call)) {
            g_ptr_array_add(tail->instructions, at);
            at = LLVMGetNextInstruction(at);
        } else {
            return false;
        }
    }
    return LLVMIsAReturnInst(at) && !keeps_cursor(tail) &&
           (!LLVMGetNumOperands(at) || translate(tail, LLVMGetOperand(at, 0)) == call);
}

static void add_jump(const Ir *ir, CallTail *tail, LLVMValueRef call)
{
    LLVMValueRef function = parent_function(call);
    ir_before(ir, call);
    ir_if_rare(ir, placeholder_insert(ir, PLACEHOLDER_IS_DEEP, NULL, 0), call);
    LLVMValueRef rejoin = LLVMGetBasicBlockTerminator(LLVMGetInsertBlock(ir->builder));
    for (guint i = 0; i < tail->instructions->len; i++) {
        LLVMValueRef copy = LLVMInstructionClone(tail->instructions->pdata[i]);
        for (unsigned j = 0; j < (unsigned)LLVMGetNumOperands(copy); j++)
            LLVMSetOperand(copy, j, translate(tail, translate(tail, LLVMGetOperand(copy, j))));
        LLVMInsertIntoBuilder(ir->builder, copy);
        g_hash_table_insert(tail->values, tail->instructions->pdata[i], copy);
    }
    LLVMValueRef jump = LLVMInstructionClone(call);
    LLVMInsertIntoBuilder(ir->builder, jump);
    jump = add_flag_metadata(shim_set_bundle(jump, NULL, 0), LEAVES_FRAME);
    const bool returns_value = LLVMGetReturnType(LLVMGlobalGetValueType(function)) != ir->nothing;
    LLVMBuildRet(ir->builder, returns_value ? jump : NULL);
    LLVMInstructionEraseFromParent(rejoin);
}

/* With variables on the stack, LLVM would seldom have made a jump either. */
static GPtrArray *tail_calls_in(LLVMValueRef function)
{
    GPtrArray *calls = calls_in(function);
    if (calls->len && LLVMIsAAllocaInst(LLVMGetFirstInstruction(LLVMGetEntryBasicBlock(function))))
        g_ptr_array_set_size(calls, 0);
    for (guint i = calls->len; i--;) {
        g_auto(CallTail) tail;
        if (!read_tail(&tail, calls->pdata[i]))
            g_ptr_array_remove_index_fast(calls, i);
    }
    return calls;
}

static bool may_chain(LLVMValueRef call, GHashTable *tail_calls)
{
    LLVMValueRef callee = callee_of(call);
    if (callee && !LLVMIsDeclaration(callee))
        return ((const GPtrArray *)g_hash_table_lookup(tail_calls, callee))->len;
    return !callee || !shim_is_library_function(callee);
}

void keep_deep_tail_calls(const Ir *ir)
{
    g_autoptr(GHashTable) tail_calls = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_ptr_array_unref);
    for (EACH_FUNCTION(function, ir->module))
        g_hash_table_insert(tail_calls, function, tail_calls_in(function));
    for (EACH_FUNCTION(function, ir->module)) {
        const GPtrArray *calls = g_hash_table_lookup(tail_calls, function);
        for (guint i = 0; calls && i < calls->len; i++) {
            g_auto(CallTail) tail;
            if (read_tail(&tail, calls->pdata[i]) &&
                (mode_holds(options_settings()->mode, HOLDS_ESTIMATES) || may_chain(calls->pdata[i], tail_calls)) &&
                (tail.instructions->len ||
                 (function_is_probed(function) && (options_build(BUILDS_FRAMES) || !options_build(BUILDS_TOKENS)))))
                add_jump(ir, &tail, calls->pdata[i]);
        }
    }
}
