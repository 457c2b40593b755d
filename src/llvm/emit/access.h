/* How lowered probes reach the runtime's memory. No sanitizer checks these accesses. */
#pragma once

#include "llvm/ir/ir.h"

#include <stdbool.h>
#include <stdint.h>

LLVMValueRef probe_offset(const Ir *ir, LLVMValueRef base, LLVMValueRef offset);
LLVMValueRef probe_field(const Ir *ir, LLVMValueRef base, uint64_t offset);
LLVMValueRef probe_load(const Ir *ir, LLVMTypeRef type, LLVMValueRef address);

/* Volatile, since a reader or a signal handler may look at any moment. */
void probe_store(const Ir *ir, LLVMValueRef value, LLVMValueRef address);

/* A signal handler cannot come between its load and its store, at any -O level. */
void add_in_memory(const Ir *ir, LLVMValueRef counter, LLVMValueRef amount);

/* The ProbeThread. One that has been read just before is used again, unless `afresh`. */
LLVMValueRef find_thread(const Ir *ir, LLVMValueRef before, bool afresh);

/* Inserts one of the Target's pieces that take the thread first, and up to three more operands. */
LLVMValueRef assemble_with_thread(const Ir *ir, LLVMValueRef before, Assembly piece, LLVMTypeRef result,
                                  const LLVMValueRef *arguments, unsigned count);

/* The unit's counters for the thread that runs it. The thread then has a top, too. */
LLVMValueRef find_counters(const Ir *ir, LLVMValueRef before);
