#include "llvm/memory/variables.h"

#include "base/cxx_names.h"
#include "base/intern.h"

enum { LONGEST_CHAIN = 8 };

/* An intrinsic that returns a pointer, as for __builtin_align_down, may return this one. */
static bool escapes(LLVMValueRef address)
{
    for (LLVMUseRef use = LLVMGetFirstUse(address); use; use = LLVMGetNextUse(use)) {
        LLVMValueRef user = LLVMGetUser(use);
        const bool only_touches = LLVMIsALoadInst(user) ||
                                  (LLVMIsAStoreInst(user) && LLVMGetOperand(user, 0) != address) ||
                                  (LLVMIsAIntrinsicInst(user) && LLVMTypeOf(user) != LLVMTypeOf(address));
        if (LLVMIsAGetElementPtrInst(user) ? escapes(user) : !only_touches)
            return true;
    }
    return false;
}

GHashTable *escaping_locals(LLVMValueRef function)
{
    GHashTable *escaping = g_hash_table_new(NULL, NULL);
    for (EACH_BLOCK(block, function))
        for (EACH_INSTRUCTION(instruction, block))
            if (LLVMIsAAllocaInst(instruction) && escapes(instruction))
                g_hash_table_add(escaping, instruction);
    return escaping;
}

LLVMValueRef base_address(LLVMValueRef address)
{
    while (opcode_of(address) == LLVMGetElementPtr)
        address = LLVMGetOperand(address, 0);
    return address;
}

/* What va_arg reads was put there by the code generator, which logs nothing. */
bool memory_is_shared(LLVMValueRef address, GHashTable *escaping)
{
    address = base_address(address);
    if (LLVMIsAAllocaInst(address))
        return g_hash_table_contains(escaping, address);
    if (LLVMGetPointerAddressSpace(LLVMTypeOf(address)))
        return false;
    if (LLVMIsAGlobalVariable(address))
        return !LLVMIsGlobalConstant(address);
    const char *name = LLVMIsAInstruction(address) ? name_of(address) : "";
    return !g_str_has_prefix(name, "vaarg.") && !g_str_has_prefix(name, "overflow_arg_area") &&
           !g_str_has_prefix(name, "vtable");
}

/* LLVM numbers a name that is taken, and the first to have had it is in the same function. */
static char *own_name(LLVMValueRef value)
{
    char *name = g_strndup(name_of(value), strcspn(name_of(value), "."));
    LLVMValueRef function = parent_function(value);
    for (size_t end = strlen(name); end > 1 && g_ascii_isdigit(name[end - 1]); end--) {
        g_autofree char *shorter = g_strndup(name, end - 1);
        if (shim_has_local(function, shorter))
            name[end - 1] = '\0';
    }
    return name;
}

static bool names_field(LLVMValueRef address)
{
    return LLVMIsAGetElementPtrInst(address) && LLVMGetNumOperands(address) == 3 && *name_of(address) &&
           LLVMGetTypeKind(LLVMGetGEPSourceElementType(address)) == LLVMStructTypeKind;
}

/* An element goes by the name of its array, or of the pointer to that. */
static char *describe(LLVMValueRef address, unsigned depth)
{
    if (LLVMIsAGlobalVariable(address)) {
        const char *name = symbol_name(name_of(address), false);
        return g_strdup(strchr(name, '.') ? strchr(name, '.') + 1 : name);
    }
    if (LLVMIsAAllocaInst(address))
        return own_name(address);
    if (depth == LONGEST_CHAIN || !(LLVMIsALoadInst(address) || opcode_of(address) == LLVMGetElementPtr ||
                                    g_str_has_prefix(callee_name(address), "llvm.threadlocal.address")))
        return g_strdup("");
    LLVMValueRef base = LLVMGetOperand(address, 0);
    g_autofree char *whole = describe(base, depth + 1), *field = names_field(address) ? own_name(address) : NULL;
    return field ? g_strconcat(whole,
                               !*whole                 ? ""
                               : LLVMIsALoadInst(base) ? "->"
                                                       : ".",
                               field, NULL)
                 : g_steal_pointer(&whole);
}

const char *memory_name(LLVMValueRef address)
{
    g_autofree char *name = describe(address, 0);
    return intern(name);
}

const char *memory_accessed_name(LLVMValueRef address)
{
    const char *name = memory_name(address);
    if (!*name || !LLVMIsALoadInst(address))
        return name;
    g_autofree char *pointee = g_strconcat("*", name, NULL);
    return intern(pointee);
}
