/* Under -flto, the traced functions of all the units that are linked become one more unit, and get their probes
 * together. */
#pragma once

#include "model/map/map.h"
#include "llvm/ir/ir.h"

bool whole_program_can_defer(const Ir *ir);

/* Prepares a module for the linker. Its unit must have been emitted; `functions` is as trace_instrument takes it. */
void whole_program_defer(const Ir *ir, const Unit *unit, GHashTable *functions);

/* Returns the new unit, with its files but no layout, and fills `functions`. Null if nothing has been deferred. */
Unit *whole_program_gather(const Ir *ir, GHashTable *functions);
