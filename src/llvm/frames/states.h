/* A placeholder or a call carries its function's FrameState in a "deopt" bundle. The inliner puts the caller's bundle
 * in front of it, so in the end it lists every source frame that is live there, outermost first. */
#pragma once

#include "abi/probe.h"
#include "model/map/map.h"
#include "llvm/ir/ir.h"

/* What a source frame should show. Only this folder looks inside. All zeros stand for no frame. */
typedef struct {
    Cell cell;
    LLVMValueRef sum; /* This and the next are to be added to its payload. */
    uint64_t offset;
} FrameState;

/* No frame, now that this function has returned. */
FrameState frame_state_after(const Function *function);

/* At a site, on no known path. */
FrameState frame_state_at(const Function *function, NodeId site);

/* At a site, on the path whose id is `sum` plus `offset`. */
FrameState frame_state_on_path(const Function *function, NodeId site, LLVMValueRef sum, uint64_t offset);

/* The same state, with all constants in its cell, or in its offset if it is wide, so that states can be compared. */
FrameState frame_state_simplified(FrameState state);

bool frame_state_is_wide(FrameState state);

/* Its function, or null. `site` is NO_NODE unless it has a path. It must not have been simplified. */
const Function *frame_state_function(const Unit *unit, FrameState state, NodeId *site);

/* Gives a call a bundle, and returns the call that replaces it. */
LLVMValueRef frame_states_attach(const Ir *ir, LLVMValueRef call, const FrameState *states, unsigned count);

/* An array of FrameState; null if the instruction has no bundle. */
GArray *frame_states_of(LLVMValueRef instruction);
