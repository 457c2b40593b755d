/* The second half of tracing, which takes a whole unit: it places the probes, and completes the unit's plan. */
#pragma once

#include "model/map/map.h"
#include "llvm/ir/ir.h"

/* `functions` has the unit's Function for each LLVM function that sites_leave has been given. */
void trace_instrument(const Ir *ir, Unit *unit, GHashTable *functions);
