/* Once inlining is over, each machine function that logs gets a variable for the cursor, and passes it on direct calls.
 */
#pragma once

#include "llvm/ir/ir.h"

/* Returns the variable of each such function. If `optimizing`, a direct function also leaves a checkpoint on entry. */
GHashTable *cursors_give(const Ir *ir, bool optimizing);
