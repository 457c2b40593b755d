/* Inlining leaves runs of counts that always happen together. Each run gets one counter, which the map explains. */
#pragma once

#include "model/map/map.h"
#include "llvm/ir/ir.h"

typedef struct {
    Unit *unit;
    uint64_t counter_bytes; /* Of the unit, so far. */
    GHashTable *known;      /* By the GBytes of its Fusions: a fused counter. */
} Fuser;

Fuser fuser_new(Unit *unit, uint64_t counter_bytes);
void fuser_clear(Fuser *fuser);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Fuser, fuser_clear)

/* The last count of a run stands for all, and the others are left to add 0. */
void fuse_counts(Fuser *fuser, const Ir *ir, LLVMValueRef function);
