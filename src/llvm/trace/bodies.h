/* A unit's traced functions in the IR, and what each of their calls reaches. */
#pragma once

#include "llvm/trace/sites.h"

typedef struct {
    LLVMValueRef call;
    SiteTag tag;
    CallKind kind;
    uint32_t target; /* As in TracedCall. */
} Site;

typedef struct {
    LLVMValueRef self;
    const Function *function;
    uint32_t index; /* In the unit. */
    GArray *sites;
    GPtrArray *candidates, *resumptions;
    GPtrArray *cleanup_calls; /* Those that only an exception leads to. */
    bool can_be_direct;       /* Its unit may call it, or a copy of it, that logs neither entry nor return. */
    bool is_called_directly;
    bool is_entered; /* It can be reached in some other way. */
} TracedBody;

/* Returns an array of TracedBody, by index. `functions` has the Function of each LLVM function. Fills in the plan's
 * calls. */
GArray *bodies_read(LLVMModuleRef module, const Unit *unit, GHashTable *functions);

/* The callee's name as a trace shows it; empty for the compiler's own calls. Interned. */
const char *name_called(LLVMValueRef call);
