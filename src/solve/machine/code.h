/* A unit's bitcode, parsed. */
#pragma once

#include "format/program/bitcode_file.h"
#include "llvm/ir/ir.h"

#include <llvm-c/Target.h>

typedef struct {
    const Bitcode *bitcode;
    LLVMModuleRef module;
    LLVMTargetDataRef layout;
    const Target *target;
} Code;

/* The bitcode must outlive the result. */
Code *code_new(const Bitcode *bitcode, GError **error);
void code_free(Code *code);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Code, code_free)

/* Null unless it has a body for the symbol. */
LLVMValueRef code_function(const Code *code, const char *symbol);
/* A function's or a variable's name and type in the source; null if the front end did not describe it. */
const Field *code_declaration(const Code *code, LLVMValueRef global);
