/* --footpath-callees: probes that count which of its unit's functions each call through a pointer goes to. */
#pragma once

#include "llvm/ir/ir.h"

/* `graphs` has a SourceGraph by function. Their layouts must have been assigned. */
void callees_insert(const Ir *ir, GHashTable *graphs);
