#include "llvm/probes/effects.h"

/* A declaration may have probes wherever it is defined, unless it belongs to the C or C++ library. */
static bool may_have_probes(LLVMValueRef function, GHashTable *probed)
{
    const char *name = name_of(function);
    if (!LLVMIsDeclaration(function))
        return g_hash_table_contains(probed, function);
    return !g_str_has_prefix(name, "llvm.") && !g_str_has_prefix(name, "__") && !g_str_has_prefix(name, "_ZSt") &&
           !g_str_has_prefix(name, "_ZNSt") && !g_str_has_prefix(name, "_ZNKSt") && !shim_is_library_function(function);
}

void probes_admit_effects(LLVMModuleRef module, GHashTable *probed)
{
    for (EACH_FUNCTION(function, module)) {
        if (!may_have_probes(function, probed))
            continue;
        shim_admit_effects(function, false);
        for (LLVMUseRef use = LLVMGetFirstUse(function); use; use = LLVMGetNextUse(use))
            if (callee_of(LLVMGetUser(use)) == function)
                shim_admit_effects(LLVMGetUser(use), false);
    }
}
