/* Keeps a machine function's frame in its thread's stack, from the FrameStates in its IR. */
#pragma once

#include "llvm/frames/fault_sites.h"

typedef struct FrameWriter FrameWriter;

typedef struct {
    bool optimizing;
    bool spares_stack;        /* The frame is found again after each call, and takes no register across it. */
    const FaultSites *faults; /* Or null. */
} FrameOptions;

/* Inlining must be over. It inserts the code that pushes the frame, if the function needs one. */
FrameWriter *frame_writer_new(const Ir *ir, LLVMValueRef function, FrameOptions options);
void frame_writer_free(FrameWriter *writer);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(FrameWriter, frame_writer_free)

bool frame_is_needed(const FrameWriter *writer);

/*
 * Whether the unit's counters must have been found before this instruction. That gives a leaf a top, and registers the
 * unit of a function such as _start, which may run no constructor and count nothing.
 */
bool frame_needs_counters_at(const FrameWriter *writer, LLVMValueRef instruction);

/* Whether frame_update has anything to do. */
bool frame_may_change_at(const FrameWriter *writer, LLVMValueRef instruction);

/* The rest insert their code at the builder. This one brings the frame up to date for an instruction. */
void frame_update(const FrameWriter *writer, LLVMValueRef instruction);

/* For PLACEHOLDER_REGAIN. */
void frame_regain(const FrameWriter *writer, LLVMValueRef placeholder);

/* For PLACEHOLDER_IS_DEEP. */
LLVMValueRef frame_is_deep(const FrameWriter *writer, LLVMValueRef placeholder);

/* A frame is up to date only at calls, so a flight recorder gives the runtime a copy. */
typedef struct {
    LLVMValueRef frame; /* The real one, which may be a null pointer. */
    LLVMValueRef words, count;
} FrameCopy;

/* Makes room for the copy that a placeholder with FrameStates needs. It moves the builder. */
LLVMValueRef frame_room_for_copy(const FrameWriter *writer, LLVMValueRef placeholder);
FrameCopy frame_copy(const FrameWriter *writer, LLVMValueRef placeholder, LLVMValueRef room);
