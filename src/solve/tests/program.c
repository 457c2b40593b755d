#include "solve/tests/program.h"

TestedProgram tested_program_new(void)
{
    return (TestedProgram){g_ptr_array_new(), g_hash_table_new(g_str_hash, g_str_equal)};
}

static bool is_import(LLVMValueRef global)
{
    return LLVMIsDeclaration(global) || LLVMGetLinkage(global) == LLVMAvailableExternallyLinkage;
}

static void note_export(TestedProgram *program, ProgramUnit *own, LLVMValueRef global)
{
    const LLVMLinkage linkage = LLVMGetLinkage(global);
    if (!is_import(global) && linkage != LLVMInternalLinkage && linkage != LLVMPrivateLinkage &&
        linkage != LLVMLinkOnceODRLinkage)
        g_hash_table_insert(program->definers, (void *)name_of(global), own);
}

ProgramUnit *tested_program_add(TestedProgram *program, const Unit *unit, const Code *code)
{
    ProgramUnit *own = g_memdup2(&(ProgramUnit){unit, code, false}, sizeof *own);
    g_ptr_array_add(program->units, own);
    for (EACH_FUNCTION(function, code->module))
        note_export(program, own, function);
    for (LLVMValueRef global = LLVMGetFirstGlobal(code->module); global; global = LLVMGetNextGlobal(global))
        note_export(program, own, global);
    for (LLVMValueRef alias = LLVMGetFirstGlobalAlias(code->module); alias; alias = LLVMGetNextGlobalAlias(alias))
        note_export(program, own, alias);
    return own;
}

void code_each_import(const Code *code, void (*visit)(LLVMValueRef global, void *context), void *context)
{
    for (EACH_FUNCTION(function, code->module))
        if (is_import(function) && LLVMGetFirstUse(function))
            visit(function, context);
    for (LLVMValueRef global = LLVMGetFirstGlobal(code->module); global; global = LLVMGetNextGlobal(global))
        if (is_import(global))
            visit(global, context);
}

typedef struct {
    const TestedProgram *program;
    GPtrArray *units;
} Closure;

static void add_definer(LLVMValueRef global, void *context)
{
    const Closure *closure = context;
    ProgramUnit *definer = g_hash_table_lookup(closure->program->definers, name_of(global));
    if (definer && !definer->is_test_code && !code_function(definer->code, "main") &&
        !g_ptr_array_find(closure->units, definer, NULL))
        g_ptr_array_add(closure->units, definer);
}

void tested_program_close(const TestedProgram *program, GPtrArray *units)
{
    for (guint i = 0; i < units->len; i++)
        code_each_import(((const ProgramUnit *)units->pdata[i])->code, add_definer, &(Closure){program, units});
}
