/* Which memory is worth logging, and what the user calls it. */
#pragma once

#include "llvm/ir/ir.h"

#include <stdbool.h>

/* Without its fields and indexes. */
LLVMValueRef base_address(LLVMValueRef address);

/* Whether a call could see it change: it is neither a constant, nor a local whose address stays in its function. */
bool memory_is_shared(LLVMValueRef address, GHashTable *escaping);

/* The set of a function's allocas whose addresses get out. */
GHashTable *escaping_locals(LLVMValueRef function);

/* "table", or "state->count"; empty if it has no name. Interned. */
const char *memory_name(LLVMValueRef address);

/* The same for what is read or written there, which is `*p` if the address is just `p`. */
const char *memory_accessed_name(LLVMValueRef address);
