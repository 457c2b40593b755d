/* The table of code, by which a sample finds the functions that are inlined where it fell. */
#pragma once

#include "model/map/map.h"
#include "llvm/ir/ir.h"

/* Once counters are laid out. `graphs` has a SourceGraph by function. */
void code_table_begin(const Unit *unit, GHashTable *graphs);

/* Once the unit has been emitted. `own_bytes` is the size of its counters without fusions. */
void code_table_finish(const Ir *ir, uint64_t own_bytes);
