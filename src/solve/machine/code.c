#include "solve/machine/code.h"

#include <llvm-c/BitReader.h>

static void ignore_diagnostic(LLVMDiagnosticInfoRef diagnostic G_GNUC_UNUSED, void *context G_GNUC_UNUSED) {}

Code *code_new(const Bitcode *bitcode, GError **error)
{
    size_t size = 0;
    const char *bytes = g_bytes_get_data(bitcode->module, &size);
    LLVMMemoryBufferRef buffer = LLVMCreateMemoryBufferWithMemoryRangeCopy(bytes, size, "");
    LLVMContextRef context = LLVMContextCreate();
    LLVMContextSetDiagnosticHandler(context, ignore_diagnostic, NULL);
    LLVMModuleRef module = NULL;
    const bool failed = LLVMParseBitcodeInContext2(context, buffer, &module);
    LLVMDisposeMemoryBuffer(buffer);
    const Target *target = failed ? NULL : target_named(LLVMGetTarget(module));
    if (target)
        return g_memdup2(&(Code){bitcode, module, LLVMGetModuleDataLayout(module), target}, sizeof(Code));
    LLVMContextDispose(context);
    fail(error, "LLVM cannot read the bitcode of %s", bitcode->main_file);
    return NULL;
}

void code_free(Code *code)
{
    LLVMContextDispose(LLVMGetModuleContext(code->module));
    g_free(code);
}

LLVMValueRef code_function(const Code *code, const char *symbol)
{
    g_autofree char *verbatim = g_strconcat("\1", symbol, NULL);
    LLVMValueRef function = LLVMGetNamedFunction(code->module, symbol);
    function = function ? function : LLVMGetNamedFunction(code->module, verbatim);
    return function && !LLVMIsDeclaration(function) ? function : NULL;
}

const Field *code_declaration(const Code *code, LLVMValueRef global)
{
    return g_hash_table_lookup(code->bitcode->declarations->symbols, name_of(global));
}
