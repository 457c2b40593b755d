#include "llvm/emit/context.h"

#include "mapping/source_graph.h"

#include <llvm-c/Target.h>
#include <xxhash.h>

enum { DEEPEST_REFERENCE = 16 }; /* More than solve ever follows. */

typedef struct {
    uint64_t own, hash, next;
    GPtrArray *references; /* Of Global, each once: a sanitizer's checks name them again. */
} Global;

typedef struct {
    LLVMTargetDataRef layout;
    GHashTable *globals; /* Global by LLVMValueRef. */
    Global *current;
    GHashTable *seen; /* The globals and types that it has used. */
} Hasher;

static void global_free(Global *global)
{
    g_ptr_array_unref(global->references);
    g_free(global);
}

static Global *global_of(const Hasher *hasher, LLVMValueRef value)
{
    if (!g_hash_table_contains(hasher->globals, value))
        g_hash_table_insert(hasher->globals, value,
                            g_memdup2(&(Global){.references = g_ptr_array_new()}, sizeof(Global)));
    return g_hash_table_lookup(hasher->globals, value);
}

static void mix(const Hasher *hasher, uint64_t number)
{
    hasher->current->own = XXH3_64bits_withSeed(&number, sizeof number, hasher->current->own);
}

/* A fingerprint covers literals, and is the same at every -O level. Where there is one, only names are wanted. */
static void add_constant(const Hasher *hasher, LLVMValueRef value, bool with_literals)
{
    if (LLVMIsAGlobalValue(value)) {
        if (!LLVMIsDeclaration(value) && (with_literals || LLVMGetLinkage(value) != LLVMPrivateLinkage) &&
            (with_literals || g_hash_table_add(hasher->seen, value)))
            g_ptr_array_add(hasher->current->references, global_of(hasher, value));
    } else if (LLVMIsAConstantExpr(value) || LLVMIsAConstantArray(value) || LLVMIsAConstantStruct(value)) {
        for (int i = 0; i < LLVMGetNumOperands(value); i++)
            add_constant(hasher, LLVMGetOperand(value, (unsigned)i), with_literals);
    } else if (with_literals && LLVMIsAConstant(value) && !LLVMIsABlockAddress(value)) {
        mix(hasher, shim_literal_hash(value));
    }
}

static void add_instruction(const Hasher *hasher, LLVMValueRef instruction, bool with_literals)
{
    if (has_metadata(instruction, "nosanitize") && !with_literals)
        return;
    if (with_literals)
        mix(hasher, LLVMGetInstructionOpcode(instruction) << 8 | LLVMGetICmpPredicate(instruction));
    if (LLVMIsAGetElementPtrInst(instruction) &&
        LLVMGetTypeKind(LLVMGetGEPSourceElementType(instruction)) == LLVMStructTypeKind &&
        g_hash_table_add(hasher->seen, LLVMGetGEPSourceElementType(instruction)))
        mix(hasher, LLVMABISizeOfType(hasher->layout, LLVMGetGEPSourceElementType(instruction)));
    const bool is_switch = LLVMIsASwitchInst(instruction);
    for (int i = 0; i < (is_switch ? 1 : LLVMGetNumOperands(instruction)); i++)
        add_constant(hasher, LLVMGetOperand(instruction, (unsigned)i), with_literals);
    for (unsigned i = 1; is_switch && i < LLVMGetNumSuccessors(instruction); i++)
        add_constant(hasher, shim_case_value(instruction, i), with_literals);
}

/* What a library's header defines is known by its name, since its code changes with the -O level. */
static void add_function(Hasher *hasher, LLVMValueRef function, const SourceGraph *source)
{
    const LLVMLinkage linkage = LLVMGetLinkage(function);
    hasher->current = global_of(hasher, function);
    g_hash_table_remove_all(hasher->seen);
    if (linkage == LLVMAvailableExternallyLinkage && !source)
        return;
    mix(hasher, source ? source->function->fingerprint : g_str_hash(name_of(function)));
    mix(hasher, is_final(function));
    for (EACH_BLOCK(block, function))
        for (EACH_INSTRUCTION(instruction, block))
            add_instruction(hasher, instruction, !source && linkage != LLVMLinkOnceODRLinkage);
}

static void spread_hashes(GHashTable *globals)
{
    g_autoptr(GList) all = g_hash_table_get_values(globals);
    for (int round = 0; round < DEEPEST_REFERENCE; round++) {
        for (const GList *link = all; link; link = link->next) {
            Global *global = link->data;
            global->next = global->own;
            for (guint i = 0; i < global->references->len; i++) {
                const uint64_t hash = ((const Global *)global->references->pdata[i])->hash;
                global->next = hash ? XXH3_64bits_withSeed(&hash, sizeof hash, global->next) : global->next;
            }
        }
        for (const GList *link = all; link; link = link->next)
            ((Global *)link->data)->hash = ((Global *)link->data)->next;
    }
}

void contexts_set(LLVMModuleRef module, GHashTable *graphs)
{
    g_autoptr(GHashTable) globals = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)global_free);
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    Hasher hasher = {LLVMGetModuleDataLayout(module), globals, NULL, seen};
    for (EACH_FUNCTION(function, module))
        if (!LLVMIsDeclaration(function))
            add_function(&hasher, function, g_hash_table_lookup(graphs, function));
    for (LLVMValueRef variable = LLVMGetFirstGlobal(module); variable; variable = LLVMGetNextGlobal(variable)) {
        hasher.current = global_of(&hasher, variable);
        if (is_constant_variable(variable) && g_strcmp0(LLVMGetSection(variable), "llvm.metadata"))
            add_constant(&hasher, LLVMGetInitializer(variable), true);
    }
    spread_hashes(globals);
    for (EACH_FUNCTION(function, module))
        if (g_hash_table_contains(graphs, function))
            ((SourceGraph *)g_hash_table_lookup(graphs, function))->function->context =
                global_of(&hasher, function)->hash;
}
