/* Replaces placeholders and bundles by the code that runs. */
#pragma once

#include "llvm/frames/fault_sites.h"

/* The module's unit must have been emitted. `faults` is null if it gets no table of faults. */
void lower_probes(const Ir *ir, bool optimizing, const FaultSites *faults);
