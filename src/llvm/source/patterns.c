#include "llvm/source/patterns.h"

#include "base/cxx_names.h"
#include "base/intern.h"
#include "llvm/source/idioms.h"

#define BIT(pattern) ((Patterns)1 << (pattern))

/* An element of a global or local array is both that and an access at an index. One through a pointer is no field. */
static Patterns of_access(LLVMValueRef address, bool writes)
{
    bool is_indexed = false;
    for (; opcode_of(address) == LLVMGetElementPtr; address = LLVMGetOperand(address, 0))
        is_indexed |= !is_fixed_offset(address);
    const Patterns indexed = is_indexed ? BIT(PATTERN_ARRAY_READER + writes) : 0;
    if (LLVMIsAAllocaInst(address))
        return indexed | BIT(PATTERN_LOCAL_READER + writes);
    if (LLVMIsAGlobalVariable(address) || g_str_has_prefix(callee_name(address), "llvm.threadlocal.address"))
        return indexed | (g_str_has_prefix(name_of(address), "__const.") ? 0 : BIT(PATTERN_STATIC_READER + writes));
    return indexed ? indexed : BIT(PATTERN_FIELD_READER + writes);
}

static bool keeps_parameter(LLVMValueRef store)
{
    return LLVMIsAArgument(LLVMGetOperand(store, 0));
}

/* Without its scope and its template arguments. */
static const char *unqualified(const char *symbol)
{
    g_autoptr(GString) name = g_string_new("");
    int depth = 0;
    for (const char *at = symbol_name(symbol, false); *at; at++) {
        depth += *at == '<' && !g_str_has_prefix(name->str, "operator");
        if (!depth)
            *at == ':' ? g_string_truncate(name, 0) : g_string_append_c(name, *at);
        depth -= *at == '>' && depth;
    }
    return intern(name->str);
}

static Patterns of_allocation(LLVMValueRef call)
{
    const char *name = callee_name(call);
    if (g_str_has_prefix(name, "_Zna") || IS_ONE_OF(name, "calloc", "realloc", "reallocarray", "strdup", "strndup"))
        return BIT(PATTERN_ARRAY_CREATOR);
    if ((!g_str_has_prefix(name, "_Znw") && !IS_ONE_OF(name, "malloc", "aligned_alloc")) ||
        !LLVMGetNumArgOperands(call))
        return 0;
    LLVMValueRef size = LLVMGetOperand(call, g_str_equal(name, "aligned_alloc"));
    return BIT(LLVMIsAConstant(size) ? PATTERN_OBJECT_CREATOR : PATTERN_ARRAY_CREATOR);
}

static Patterns of_call(LLVMValueRef function, LLVMValueRef call)
{
    Patterns found = of_allocation(call);
    const char *name = callee_name(call);
    if (callee_of(call) == function)
        found |= BIT(PATTERN_RECURSIVE);
    else if (g_str_has_prefix(name, "_Z") && g_str_has_prefix(name_of(function), "_Z") &&
             unqualified(name) == unqualified(name_of(function)))
        found |= BIT(PATTERN_SAME_NAME);
    if (IS_ONE_OF(name, "__dynamic_cast", "__cxa_bad_typeid"))
        found |= BIT(PATTERN_TYPE_MANIPULATOR);
    const bool may_throw =
        LLVMIsACallInst(call) && !shim_call_has(call, "nounwind") && !has_attribute(function, "nounwind");
    return found | (may_throw || shim_call_has(call, "noreturn") ? BIT(PATTERN_EXCEPTIONS) : 0);
}

static Patterns of_instruction(LLVMValueRef function, LLVMValueRef instruction)
{
    switch (opcode_of(instruction)) {
    case LLVMLoad:
        return has_cost(instruction) ? of_access(LLVMGetOperand(instruction, 0), false) : 0;
    case LLVMStore:
        return has_cost(instruction) && !keeps_parameter(instruction) ? of_access(LLVMGetOperand(instruction, 1), true)
                                                                      : 0;
    case LLVMAtomicRMW:
    case LLVMAtomicCmpXchg:
        return of_access(LLVMGetOperand(instruction, 0), false) | of_access(LLVMGetOperand(instruction, 0), true);
    case LLVMAlloca:
        return LLVMIsAConstant(LLVMGetOperand(instruction, 0)) ? 0 : BIT(PATTERN_ARRAY_CREATOR);
    case LLVMPtrToInt:
    case LLVMIntToPtr:
        return g_str_has_prefix(name_of(instruction), "sub.ptr.") ? 0 : BIT(PATTERN_TYPE_MANIPULATOR);
    case LLVMResume:
        return BIT(PATTERN_EXCEPTIONS);
    default:
        if (LLVMIsAMemIntrinsic(instruction))
            return of_access(LLVMGetOperand(instruction, 0), true) |
                   (LLVMIsAMemSetInst(instruction) ? 0 : of_access(LLVMGetOperand(instruction, 1), false));
        return is_real_call(instruction) ? of_call(function, instruction) : 0;
    }
}

static Patterns of_signature(LLVMValueRef function)
{
    unsigned parameters = LLVMIsFunctionVarArg(LLVMGlobalGetValueType(function)) ? 1 : 0;
    bool returns = LLVMGetTypeKind(LLVMGetReturnType(LLVMGlobalGetValueType(function))) != LLVMVoidTypeKind;
    for (LLVMValueRef parameter = LLVMGetFirstParam(function); parameter; parameter = LLVMGetNextParam(parameter)) {
        returns |= g_str_equal(name_of(parameter), "agg.result");
        parameters += !IS_ONE_OF(name_of(parameter), "this", "agg.result");
    }
    return (parameters ? 0 : BIT(PATTERN_NO_PARAMETERS)) | (returns ? 0 : BIT(PATTERN_NO_RETURN));
}

Patterns patterns_of(LLVMValueRef function, const SourceGraph *source)
{
    Patterns found = of_signature(function) | BIT(PATTERN_LEAF);
    for (EACH_BLOCK(block, function))
        for (EACH_INSTRUCTION(instruction, block))
            found =
                (found & ~(is_real_call(instruction) ? BIT(PATTERN_LEAF) : 0)) | of_instruction(function, instruction);
    for (NodeId node = 0; node < source->function->graph->node_count; node++)
        found |= source->function->steps[node].kind == STEP_LOOP_END ? BIT(PATTERN_LOOPING) : 0;
    return found | (source->function->decision_count || found & BIT(PATTERN_LOOPING) ? 0 : BIT(PATTERN_STRAIGHT_LINE));
}
