#include "llvm/emit/runtime.h"

#include "mapping/library_calls.h"
#include "llvm/emit/placeholders.h"

LLVMValueRef ask_runtime(const Ir *ir, const char *name, LLVMTypeRef result, LLVMValueRef *arguments, unsigned count)
{
    LLVMValueRef call = ir_call(ir, name, result, arguments, count);
    LLVMSetFunctionCallConv(LLVMGetCalledValue(call), LLVMPreserveMostCallConv);
    LLVMSetInstructionCallConv(call, LLVMPreserveMostCallConv);
    return call;
}

void call_runtime(const Ir *ir, const char *name, LLVMValueRef *arguments, unsigned count)
{
    ask_runtime(ir, name, ir->nothing, arguments, count);
}

/* Calls the runtime's function `name` with 1 before the call, and with 0 after it. */
static void bracket(const Ir *ir, LLVMValueRef call, const char *name)
{
    for (unsigned is_after = 0; is_after < 2; is_after++) {
        ir_before(ir, is_after ? after_call(call) : call);
        LLVMValueRef argument = LLVMConstInt(LLVMInt32TypeInContext(ir->context), !is_after, false);
        ir_call(ir, name, ir->nothing, &argument, 1);
    }
}

static void redirect(const Ir *ir, LLVMValueRef call, const char *name)
{
    LLVMValueRef function = LLVMGetNamedFunction(ir->module, name);
    function = function ? function : LLVMAddFunction(ir->module, name, LLVMGetCalledFunctionType(call));
    LLVMSetOperand(call, (unsigned)LLVMGetNumOperands(call) - 1, function);
}

/* A program may have a function of its own by either name. */
static bool calls_libc_to_fork(LLVMValueRef call)
{
    if (!IS_ONE_OF(callee_name(call), "_Fork", "clone") || !LLVMIsDeclaration(callee_of(call)))
        return false;
    LLVMTypeRef type = LLVMGetCalledFunctionType(call);
    return g_str_equal(callee_name(call), "_Fork") || (LLVMIsFunctionVarArg(type) && LLVMCountParamTypes(type) == 4);
}

void announce_ending(const Ir *ir, LLVMValueRef call)
{
    if (calls_libc_to_fork(call))
        redirect(ir, call, g_str_equal(callee_name(call), "clone") ? "footpath2_clone" : "footpath2_fork");
    if (call_confines(callee_name(call))) {
        ir_before(ir, call);
        ir_call(ir, "footpath2_confine", ir->nothing, NULL, 0);
    }
    if (call_ends(callee_name(call)))
        bracket(ir, call, "footpath2_set_ending");
    if (call_spawns(callee_name(call)))
        bracket(ir, call, "footpath2_set_spawning");
}

/* The resolver gets a wrapper, which has no probes and no stack protector: both need thread-local storage. */
static LLVMValueRef bracketed(const Ir *ir, LLVMValueRef resolver)
{
    LLVMTypeRef type = LLVMGlobalGetValueType(resolver);
    LLVMValueRef wrapper = LLVMAddFunction(ir->module, "footpath.resolve", type);
    LLVMSetLinkage(wrapper, LLVMInternalLinkage);
    add_attribute(wrapper, "nounwind");
    add_attribute(resolver, "noinline");
    g_autofree LLVMValueRef *arguments = g_new(LLVMValueRef, LLVMCountParams(wrapper));
    LLVMGetParams(wrapper, arguments);

    LLVMPositionBuilderAtEnd(ir->builder, LLVMAppendBasicBlockInContext(ir->context, wrapper, ""));
    LLVMSetCurrentDebugLocation2(ir->builder, NULL);
    ir_call(ir, "footpath2_resolver_begin", ir->nothing, NULL, 0);
    LLVMValueRef chosen = LLVMBuildCall2(ir->builder, type, resolver, arguments, LLVMCountParams(wrapper), "");
    ir_call(ir, "footpath2_resolver_end", ir->nothing, NULL, 0);
    LLVMBuildRet(ir->builder, chosen);
    return wrapper;
}

void bracket_resolvers(const Ir *ir)
{
    for (LLVMValueRef ifunc = LLVMGetFirstGlobalIFunc(ir->module); ifunc; ifunc = LLVMGetNextGlobalIFunc(ifunc)) {
        LLVMValueRef resolver = LLVMIsAFunction(LLVMGetGlobalIFuncResolver(ifunc));
        if (resolver && function_is_probed(resolver))
            LLVMSetGlobalIFuncResolver(ifunc, bracketed(ir, resolver));
    }
}
