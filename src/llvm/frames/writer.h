/* Keeps a machine function's frame in its thread's stack, from the FrameStates in its IR. */
#pragma once

#include "llvm/ir/ir.h"

#include <stdbool.h>

typedef struct FrameWriter FrameWriter;

/* Inlining must be over. It changes nothing yet. */
FrameWriter *frame_writer_new(const Ir *ir, LLVMValueRef function, bool optimizing);
void frame_writer_free(FrameWriter *writer);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(FrameWriter, frame_writer_free)

bool frame_is_needed(const FrameWriter *writer);

/* Inserts the prologue of a function that needs a frame. Returns the unit's counters, which that finds on the way. */
LLVMValueRef frame_begin(FrameWriter *writer);

/* Whether the frame may have to change before this instruction. */
bool frame_may_change_at(LLVMValueRef instruction);

/* The rest insert their code at the builder. This one brings the frame up to date for such an instruction. */
void frame_update(const FrameWriter *writer, LLVMValueRef instruction);

/* For PLACEHOLDER_REGAIN and PLACEHOLDER_SWITCH_BACK. */
void frame_regain(const FrameWriter *writer, LLVMValueRef placeholder);

/* For PLACEHOLDER_IS_DEEP. */
LLVMValueRef frame_is_deep(const FrameWriter *writer);

/* A frame is up to date only at calls, so a flight recorder gives the runtime a copy. */
typedef struct {
    LLVMValueRef frame; /* The real one, which may be a null pointer. */
    LLVMValueRef words, count;
} FrameCopy;

/* Makes room for the copy that a placeholder with FrameStates needs. It moves the builder. */
LLVMValueRef frame_room_for_copy(const FrameWriter *writer, LLVMValueRef placeholder);
FrameCopy frame_copy(const FrameWriter *writer, LLVMValueRef placeholder, LLVMValueRef room);
