/* The regenerator: turns one thread's tokens into its calls, returns and decisions, as they come. */
#pragma once

#include "model/trace/manifest.h"
#include "model/trace/stack.h"

/* What a thread had at a fork. */
typedef struct {
    GArray *frames; /* Of DecoderFrame. */
    uint64_t depth;
    void *sink_state;
} Inheritance;

/* Of Inheritance, by the name in TOKEN_FORK. */
GHashTable *inheritances_new(void);

typedef struct {
    CallStack stack;
    const ProcessManifest *manifest;
    GHashTable *inheritances;
    GArray *entries;    /* Of DecoderState, by TOKEN_ENTER's number; 0 until it is seen. */
    GHashTable *parked; /* Arrays of DecoderFrame, by the name in TOKEN_PARK. */
    uint64_t last_parked;
    bool is_lost;   /* Tokens are being skipped, until a flight recorder lists the frames. */
    bool misfitted; /* It has been lost since a token made no sense. */
    GArray *frame_words;
} Replay;

/* Takes the stack. The other two must outlive the result. */
Replay *replay_new(CallStack stack, const ProcessManifest *manifest, GHashTable *inheritances);
void replay_free(Replay *replay);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Replay, replay_free)

/* Starts a forked child where its parent was. */
void replay_inherit(Replay *replay, const Inheritance *inheritance);

/* Says that tokens are missing here. */
void replay_lose(Replay *replay);

/* `bytes` are whole tokens. */
void replay_feed(Replay *replay, const uint8_t *bytes, size_t count);

/* The thread has stopped for good, with `checkpoint` beside its cursor or else 0. Appends its Frames, outermost first.
 */
void replay_finish(Replay *replay, uint8_t checkpoint, GArray *frames);
