/* Replaces placeholders and bundles by the code that runs. */
#pragma once

#include "llvm/ir/ir.h"

/* The module's unit must have been emitted. */
void lower_probes(const Ir *ir, bool optimizing);
