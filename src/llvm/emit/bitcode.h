/* Keeps a module's code in its object, for `solve`, in a section that is not loaded. */
#pragma once

#include "format/program/bitcode_file.h"
#include "llvm/ir/ir.h"

/* Call it before probes go in. `graphs` has the SourceGraph of each function. Null if the user wants none kept. */
Bitcode *bitcode_take(LLVMModuleRef module, GHashTable *graphs);

/* `unit` is the id of the Unit that it belongs to. */
void bitcode_emit(LLVMModuleRef module, Bitcode *bitcode, uint64_t unit);
