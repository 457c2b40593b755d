/* What a translation unit carries for the runtime: its ProbeUnit, its map, and a constructor. */
#pragma once

#include "model/map/map.h"
#include "llvm/ir/ir.h"

/* Encodes its map, which sets its id, and adds it to the module. */
void unit_emit(const Ir *ir, Unit *unit, uint64_t counter_bytes);

/* The same for a unit of outlines, which it completes. The linker keeps one of those that are alike. */
void unit_emit_outline(const Ir *ir, Unit *unit);

/* The module's ProbeUnit, or null if it has no probes. */
LLVMValueRef unit_global(LLVMModuleRef module);
/* That unit's id, as a constant. */
LLVMValueRef unit_id(LLVMModuleRef module);

/* Only a unit with functions has one. */
LLVMValueRef unit_constructor(LLVMModuleRef module);
