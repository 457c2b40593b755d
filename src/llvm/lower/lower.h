/* Replaces placeholders and bundles by the code that runs. */
#pragma once

#include "llvm/ir.h"

void lower_probes(const Ir *ir, bool optimizing);
