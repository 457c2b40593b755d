/*
 * What one access says of a later one. Threads are spawned only at calls, so once bytes have been read or written,
 * reading them again cannot conflict with anything until after the next call.
 */
#pragma once

#include "llvm/ir/ir.h"

typedef struct {
    bool is_repeat;    /* It is such a read, and need not be logged. */
    LLVMValueRef base; /* Or else it is `offset` from what this touched, on every way there and with no call between. */
    int32_t offset;
} Relation;

/* By load or store, for those that have one. `escaping` is as memory_is_shared takes it. */
GHashTable *access_relations(const Ir *ir, LLVMValueRef function, GHashTable *escaping);
