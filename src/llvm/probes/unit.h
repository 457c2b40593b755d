/* What a translation unit carries for the runtime: its ProbeUnit, its map, and a constructor. */
#pragma once

#include "model/map.h"
#include "llvm/ir.h"

/* Completes the unit with its source files. */
void unit_read_files(Unit *unit);

/* Adds it to the module. */
void unit_emit(const Ir *ir, Unit *unit, uint64_t counter_bytes);

/* The module's ProbeUnit, or null if it has no probes. */
LLVMValueRef unit_global(LLVMModuleRef module);
LLVMValueRef unit_id(LLVMModuleRef module);

/* Calls one of the runtime's PROBE_COLD functions, without a result or with one. */
void call_runtime(const Ir *ir, const char *name, LLVMValueRef *arguments, unsigned count);
LLVMValueRef ask_runtime(const Ir *ir, const char *name, LLVMTypeRef result, LLVMValueRef *arguments, unsigned count);

/* Makes it safe for ifunc resolvers to run, and to call, code with probes. */
void bracket_resolvers(const Ir *ir);
