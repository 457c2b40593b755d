/* Calls to the runtime, which every mode makes. */
#pragma once

#include "llvm/ir/ir.h"

/* Calls one of its PROBE_COLD functions at the builder's position, without a result or with one. */
void call_runtime(const Ir *ir, const char *name, LLVMValueRef *arguments, unsigned count);
LLVMValueRef ask_runtime(const Ir *ir, const char *name, LLVMTypeRef result, LLVMValueRef *arguments, unsigned count);

/*
 * If the call is to _exit or exec, tells the runtime that this is no death, and moves the builder past the call. One to
 * _Fork or clone goes through the runtime instead. Before the likes of setuid and system, it lets the runtime prepare.
 */
void announce_ending(const Ir *ir, LLVMValueRef call);

/* Makes it safe for ifunc resolvers to run, and to call, code with probes. */
void bracket_resolvers(const Ir *ir);
