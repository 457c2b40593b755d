/*
 * Reads that need not be logged. Threads are spawned only at calls, so once bytes have been read or written, reading
 * them again cannot conflict with anything until after the next call.
 */
#pragma once

#include "llvm/ir/ir.h"

/* The set of a function's loads that are known to be such. `escaping` is as memory_is_shared takes it. */
GHashTable *repeated_reads(LLVMValueRef function, GHashTable *escaping);
