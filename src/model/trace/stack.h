/* A thread's frames as regeneration has them, and the moves that change them. Their events go to a sink. */
#pragma once

#include "model/profile/profile.h"
#include "model/trace/transition.h"

typedef struct {
    DecoderCache *cache;
    DecoderFrame *frames; /* The first is NO_DECODER_STATE. */
    size_t count, capacity;
    uint64_t depth; /* As in TraceCursor. */

    const TraceSink *sink;
    void *state; /* The sink's; null if it wants no more. */
    const Event **batch;
    size_t batched;

    Counts *counts; /* Null if paths are not counted. Those that finish reach it only at the end. */
    PairTable finished;
    GPtrArray *walked; /* The Transitions whose `times` are not 0. Only one thread at a time may count. */
} CallStack;

CallStack call_stack_new(DecoderCache *cache, const TraceSink *sink, void *state, Counts *counts);

/* Gives the sink the events that have been held back. */
void call_stack_flush(CallStack *stack);

/* Completes `counts`. */
void call_stack_clear(CallStack *stack);

static inline DecoderFrame *call_stack_top(const CallStack *stack)
{
    return &stack->frames[stack->count - 1];
}

/* Goes on until the cue has been logged. Returns false if it cannot be. */
bool call_stack_follow(CallStack *stack, CueKind kind, uint64_t number);

/* The same for the tokens of one byte that come first. Returns how many fit. */
size_t call_stack_follow_bytes(CallStack *stack, const uint8_t *bytes, size_t count);

/* The same for one token many times. */
bool call_stack_repeat(CallStack *stack, Token token, uint64_t times);

/* Takes frames off until `count` are left, with an event of this kind for each. */
void call_stack_drop(CallStack *stack, size_t count, EventKind kind);

/* Puts frames on, with an EVENT_INSIDE for each. */
void call_stack_restore(CallStack *stack, const DecoderFrame *frames, size_t count);

/* Gives an event for the top frame, or for none if it is a gap. `callee` is null but for a library call. */
void call_stack_emit(CallStack *stack, EventKind kind, const char *callee);

/* A frame as a profile has it. Returns false if it has reached its exit. */
bool call_stack_describe(const CallStack *stack, const DecoderFrame *decoder_frame, Frame *frame);

/* Counts the paths that these frames are on, as COUNT_UNFINISHED or COUNT_INHERITED. */
void call_stack_count_prefixes(const CallStack *stack, const DecoderFrame *frames, size_t count, CountKind kind);
