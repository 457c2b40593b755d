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

/*
 * Inserts one of the Target's pieces that name the thread, with up to three operands. A thread that has been read just
 * `before` may be used again, unless that is null. If it was new then, the piece finds that and asks the runtime.
 */
LLVMValueRef assemble_with_thread(const Ir *ir, LLVMValueRef before, Assembly piece, LLVMTypeRef result,
                                  const LLVMValueRef *arguments, unsigned count);

/* Tags a function in which LLVM must not keep the thread's offset in a register, which it would have to save. */
#define SPARES_STACK "footpath-spares-stack"

/* The unit's counters for the thread that runs it. The thread then has a top, too. */
LLVMValueRef find_counters(const Ir *ir, LLVMValueRef before);
