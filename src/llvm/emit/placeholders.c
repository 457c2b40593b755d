#include "llvm/emit/placeholders.h"

/* The prefix makes LLVM cost them as intrinsics. Loops with calls in them are otherwise never unrolled. */
#define PREFIX "llvm.footpath."
static const char *const names[PLACEHOLDER_NONE] = {
    PREFIX "entry",     PREFIX "site",    PREFIX "count",      PREFIX "hash",    PREFIX "regain",  PREFIX "is_deep",
    PREFIX "callee",    PREFIX "size",    PREFIX "candidate",  PREFIX "resumed", PREFIX "byte",    PREFIX "word",
    PREFIX "repeat",    PREFIX "turns",   PREFIX "note",       PREFIX "enter",   PREFIX "leave",   PREFIX "depth",
    PREFIX "abandoned", PREFIX "goes_on", PREFIX "checkpoint", PREFIX "release", PREFIX "acquire", PREFIX "save",
    PREFIX "reload",    PREFIX "aside",
};

static const char probed[] = "footpath-probed";

Placeholder placeholder_of(LLVMValueRef instruction)
{
    const char *name = callee_name(instruction);
    Placeholder kind = *name == *PREFIX && g_str_has_prefix(name, PREFIX) ? PLACEHOLDER_ENTRY : PLACEHOLDER_NONE;
    while (kind < PLACEHOLDER_NONE && !g_str_equal(name, names[kind]))
        kind++;
    return kind;
}

void placeholders_undeclare(LLVMModuleRef module)
{
    for (Placeholder kind = 0; kind < PLACEHOLDER_NONE; kind++)
        if (LLVMGetNamedFunction(module, names[kind]))
            LLVMDeleteFunction(LLVMGetNamedFunction(module, names[kind]));
}

LLVMValueRef placeholder_insert(const Ir *ir, Placeholder kind, LLVMValueRef *arguments, unsigned count)
{
    const bool gives_word = kind == PLACEHOLDER_DEPTH || kind == PLACEHOLDER_TURNS;
    LLVMTypeRef result = kind == PLACEHOLDER_IS_DEEP ? ir->flag : gives_word ? ir->word : ir->nothing;
    LLVMValueRef call = ir_call(ir, names[kind], result, arguments, count);
    /* On the call, since a bundle would overrule what the declaration says. */
    shim_set_hidden_effects_only(call);
    set_tag(call, "call-inline-cost", "0");
    return call;
}

LLVMValueRef placeholder_count(const Ir *ir, const Layout *layout, uint64_t index, LLVMValueRef sum,
                               LLVMValueRef amount)
{
    LLVMValueRef arguments[] = {ir_word(ir, layout->counter_offset / sizeof(uint64_t) + index), sum, amount};
    return placeholder_insert(ir, PLACEHOLDER_COUNT, arguments, G_N_ELEMENTS(arguments));
}

void function_set_probed(LLVMValueRef function)
{
    set_tag(function, probed, "");
}

bool function_is_probed(LLVMValueRef function)
{
    return tag_of(function, probed);
}
