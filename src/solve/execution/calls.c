#include "solve/execution/calls.h"

#include "base/cxx_names.h"
#include "base/intern.h"
#include "solve/execution/scans.h"
#include "solve/machine/constants.h"
#include "solve/machine/memory.h"
#include "solve/machine/objects.h"
#include "solve/machine/operations.h"
#include "solve/machine/shape.h"

#include <dlfcn.h>
#include <gnu/lib-names.h>

enum { LARGEST_PROVED_CALLEE = 400 };

static bool model_intrinsic(Call *call)
{
    const char *name = call->name + strlen("llvm.");
    call->name = intern(g_strndup(name, strcspn(name, ".")));
    return IS_ONE_OF(call->name, "lifetime", "dbg", "assume", "var", "invariant", "stacksave", "stackrestore",
                     "prefetch", "experimental", "objectsize", "is", "trap", "ubsantrap", "instrprof", "fake") |
           intrinsic_value(call->machine, call->instruction, call->name, call->arguments, &call->result);
}

static bool is_standard_stream(LLVMValueRef value)
{
    return LLVMIsALoadInst(value) && IS_ONE_OF(name_of(LLVMGetOperand(value, 0)), "stdout", "stderr");
}

/* Printing changes nothing that the program can read, unless its format has %n. */
static bool model_output(Call *call)
{
    const bool has_stream = g_str_equal(call->name, "fprintf");
    if (g_str_equal(call->name, "putchar"))
        return true;
    if (!IS_ONE_OF(call->name, "printf", "fprintf", "puts") || call->count <= has_stream)
        return false;
    const char *format = g_str_equal(call->name, "puts") ? "" : constant_string(call->arguments[has_stream]);
    if (!format || g_regex_match_simple("%[^a-zA-Z%]*[hljzt]*n", format, G_REGEX_RAW, 0) ||
        (has_stream && !is_standard_stream(LLVMGetOperand(call->instruction, 0))))
        return false;
    for (unsigned i = has_stream; i < call->count && !call->machine->proves; i++)
        if (LLVMGetTypeKind(LLVMTypeOf(LLVMGetOperand(call->instruction, i))) == LLVMPointerTypeKind &&
            !constant_string(call->arguments[i]))
            string_length(call->machine, call->arguments[i]);
    return true;
}

/* A witness takes it that the callee returns, and depends on nothing that it may have changed. */
static void call_unknown(Call *call, const char *what)
{
    Machine *machine = call->machine;
    machine_note_unknown(machine, "it %s", what);
    if (!shim_only_reads_memory(call->instruction))
        memory_forget_shared(machine);
}

static void call_outside(Call *call, LLVMValueRef callee)
{
    const bool is_intrinsic = g_str_has_prefix(call->name, "llvm.");
    if ((is_intrinsic && model_intrinsic(call)) || model_input_call(call) || model_memory_call(call) ||
        model_character_call(call) || model_output(call) ||
        (shim_is_library_function(callee) &&
         intrinsic_value(call->machine, call->instruction, call->name, call->arguments, &call->result)))
        return;
    const char *name = symbol_name(name_of(callee), false);
    /* A test stands in for the rest of the program, but not for libraries. */
    if (is_intrinsic && shim_ignores_memory(call->instruction)) {
        machine_note_unknown(call->machine, "it uses %s, which is not supported", name);
        return;
    }
    if (is_intrinsic || is_from_library(call->name))
        machine_discourage(call->machine, yes, g_strdup_printf("it calls %s", name));
    call->machine->calls_blindly = either(call->machine->calls_blindly, call->machine->guard->term);
    call_unknown(call, g_strdup_printf("calls %s, which is not in this file", name));
    for (unsigned i = 0; is_from_library(call->name) && i < call->count; i++)
        if (call->arguments[i].targets)
            machine_require(call->machine, negation(is_zero(call->arguments[i].bits)));
    /* An intrinsic, unlike a function, can reach a variable whose address goes nowhere else. */
    for (unsigned i = 0; is_intrinsic && i < call->count; i++)
        if (call->arguments[i].targets)
            memory_forget(call->machine, call->arguments[i]);
}

static bool may_follow(Machine *machine, const Call *call, LLVMValueRef callee)
{
    if (!is_final(callee) || LLVMGetCalledFunctionType(call->instruction) != LLVMGlobalGetValueType(callee) ||
        LLVMIsFunctionVarArg(LLVMGlobalGetValueType(callee)))
        return false;
    const Shape *shape = shape_of_callee(callee);
    if (shape->can_resume)
        return false;
    if (machine->proves && (!shape->is_structured || shape->instruction_count > LARGEST_PROVED_CALLEE ||
                            g_ptr_array_find(machine->callers, callee, NULL)))
        return false;
    const bool is_within =
        machine->callers->len <= machine->bounds.call_depth && machine->instructions < machine->bounds.instructions;
    machine->was_cut_short |= !is_within;
    return is_within;
}

/* The callee gets a copy of a struct that is passed in memory. */
static Value passed(const Call *call, unsigned index)
{
    LLVMTypeRef by_value = type_passed(call->instruction, index, "byval");
    if (!by_value)
        return call->arguments[index];
    Term size = word(bits_of_type(call->machine, by_value) / 8);
    const Value copy = memory_allocate(call->machine, size, false);
    memory_copy(call->machine, copy, call->arguments[index], size);
    return copy;
}

static void call_function(Call *call, LLVMValueRef callee)
{
    Machine *machine = call->machine;
    call->name = name_of(callee);
    /* glibc's headers have bodies for some of its functions, which are better modelled than followed. */
    if (LLVMIsDeclaration(callee) ||
        (LLVMGetLinkage(callee) == LLVMAvailableExternallyLinkage && shim_is_library_function(callee))) {
        call_outside(call, callee);
    } else if (may_follow(machine, call, callee)) {
        g_autofree Value *arguments = g_new0(Value, call->count + 1);
        for (unsigned i = 0; i < call->count; i++)
            arguments[i] = passed(call, i);
        const Value result = machine->run_callee(machine, callee, arguments);
        call->result = result.bits ? result : call->result;
    } else {
        machine_require(machine, no);
        call_unknown(call, g_strdup_printf("calls %s, which is too large, too deep, weak or variadic",
                                           symbol_name(call->name, false)));
    }
}

static void call_through(Call *call, Value pointer)
{
    const PointerTarget *target =
        pointer.targets && pointer.targets->len ? (const PointerTarget *)pointer.targets->data : NULL;
    machine_require(call->machine,
                    target ? both(target->when, equal(value_known(call->machine, pointer), target->object->address))
                           : no);
    if (target && target->object->kind == OBJECT_FUNCTION) {
        call_function(call, target->object->function);
    } else if (target && target->object->kind == OBJECT_STUB) {
        call->name = target->object->name;
        model_stub_call(call);
    } else {
        machine_require(call->machine, no);
        call_unknown(call, "calls through a pointer");
    }
}

Value call_value(Machine *machine, LLVMValueRef instruction, const Value *operands)
{
    const unsigned width = bits_of_type(machine, LLVMTypeOf(instruction));
    Call call = {
        machine, instruction, "", operands, LLVMGetNumArgOperands(instruction), width, value_unknown(machine, width)};
    if (is_inline_assembly(instruction)) {
        machine_require(machine, no);
        call_unknown(&call, "has inline assembly");
    } else if (shim_call_has(instruction, "noreturn")) {
        return call.result; /* The path is over, and what the callee does no longer matters. */
    } else if (callee_of(instruction)) {
        call_function(&call, callee_of(instruction));
    } else {
        call_through(&call, operands[LLVMGetNumOperands(instruction) - 1]);
    }
    return width_of(call.result.bits) == width ? call.result : value_unknown(machine, width);
}

bool is_from_library(const char *symbol)
{
    static const char *const libraries[] = {LIBC_SO, LIBM_SO, "libstdc++.so.6"};
    bool found = g_str_has_prefix(symbol, "__") || g_str_has_prefix(symbol, "llvm.") ||
                 g_str_has_prefix(symbol, "_ZNSt") || g_str_has_prefix(symbol, "_ZNKSt") ||
                 g_str_has_prefix(symbol, "_ZSt") || g_str_has_prefix(symbol, "_Unwind_") ||
                 IS_ONE_OF(symbol, "atexit", "at_quick_exit", "pthread_atfork");
    for (size_t i = 0; i < G_N_ELEMENTS(libraries) && !found; i++) {
        void *library = dlopen(libraries[i], RTLD_LAZY);
        found = library && dlsym(library, symbol);
    }
    return found;
}
