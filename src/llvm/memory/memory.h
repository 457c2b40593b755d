/* --footpath-mode=memory: probes on calls, returns, reads and writes, with a clock of instructions. */
#pragma once

#include "model/map/map.h"
#include "llvm/ir/ir.h"

/* `functions` has the Function of each that is the user's. The marks must be gone. It sets the unit's sites. */
void memory_instrument(const Ir *ir, Unit *unit, GHashTable *functions);

/* Once the unit has been emitted. */
void memory_link_to_unit(const Ir *ir);
