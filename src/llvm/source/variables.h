/* The user's local variables and parameters whose every definition and use is in plain sight. */
#pragma once

#include "mapping/flow.h"
#include "mapping/marks.h"

typedef struct {
    GPtrArray *names;     /* Interned, by variable. */
    GHashTable *accesses; /* Access by instruction. */
} Variables;

/* Leaves out a variable whose address is taken, that is reached in parts, or that a skipped branch may set. */
Variables variables_of(const Marks *marks, const Flow *flow);
void variables_clear(Variables *variables);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Variables, variables_clear)
