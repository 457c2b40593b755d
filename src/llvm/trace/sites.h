/*
 * The first half of tracing, which takes one function at a time: it leaves a candidate wherever a probe could go, and
 * tags each call with its nodes. The second half needs only those and the map, so it can wait for the linker.
 */
#pragma once

#include "model/project/guide.h"
#include "llvm/probes/places.h"

/* On a function whose weights were measured. */
#define GUIDED_TAG "footpath-guided"

/* False, with a note to the user, for a coroutine: it comes and goes in ways that its graph does not have. */
bool sites_can_follow(LLVMValueRef function, const SourceGraph *source);

/* `guide` may be null. Without `optimizing`, each statement leaves a mark. */
void sites_leave(const Ir *ir, LLVMValueRef function, const SourceGraph *source, const Guide *guide, Places *places,
                 bool optimizing);

typedef struct {
    double weight;
    bool is_hidden; /* It is in a branch that the graph skips. */
    GArray *nodes;
} SiteTag;

/* Returns false for a call that lies on no path. Otherwise the caller frees `nodes`. */
bool site_tag_read(LLVMValueRef call, SiteTag *tag);
/* The same without the nodes. */
bool site_is_tagged(LLVMValueRef call, bool *is_hidden);
