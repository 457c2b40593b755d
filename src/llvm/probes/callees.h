/* --footpath-callees: probes that count where calls through pointers go, and the sizes of memcpy and memset. */
#pragma once

#include "llvm/ir/ir.h"

/* `graphs` has a SourceGraph by function. Their layouts must have been assigned. */
void callees_insert(const Ir *ir, GHashTable *graphs);
