/* What a call may read and write, with the calls that it makes in turn. */
#pragma once

#include "model/map/call_table.h"

/* Deeper calls say more of what a program could do than of what it does. */
enum { DEEPEST_SUMMARY = 5 };

typedef struct {
    uint32_t location; /* These three are as in MemoryEffect. */
    uint16_t root;
    bool varies;
    float chance;
} Footprint;

typedef struct Summaries Summaries;

/* The table must outlive it. */
Summaries *summaries_new(const CallTable *calls);
void summaries_free(Summaries *summaries);

/* Appends the Footprints of the reads or the writes of the call at a node, in its caller's terms. */
void summaries_of_call(Summaries *summaries, const Function *caller, NodeId node, const Function *callee,
                       EffectKind kind, GArray *footprints);

/* The function that a node calls by name; null if there is none, or it never returns. */
const Function *summaries_callee(const Summaries *summaries, const Function *caller, NodeId node);

/* The first of a function's effects at this node or a later one. */
const MemoryEffect *effects_from(const Function *function, NodeId node);
