/* A processor that footpath can build for: all the assembly that the plugin and the solver write. */
#pragma once

/* Inline assembly, as LLVM takes it. */
typedef struct {
    const char *code, *constraints;
} Assembly;

/*
 * Each piece says (its operands) and then its results. Where one calls the runtime, that is out of line and keeps every
 * register, so that the function is compiled as if it were not there.
 */
typedef struct {
    const char *architecture;     /* As a target triple begins. */
    const char *intrinsic_prefix; /* Of its own intrinsics in LLVM. */

    Assembly load_thread;   /* () footpath_thread, read afresh: a call may come back on another thread. */
    Assembly increment;     /* (address) Neither this nor the next can be split by a signal. */
    Assembly add;           /* (address, amount) */
    Assembly find_counters; /* (ProbeUnit) The thread, nothing, and the unit's counters; footpath_enter if need be. */
    Assembly find_frame;    /* The same, with the thread's top second, and room for a frame there. */
    Assembly load_constant; /* (64-bit constant) It, loaded at this very place. */

    Assembly log_byte, log_word, log_turns; /* (cursor, token) The cursor after it. */
    Assembly log_enter;      /* (TracePage, the function's place in it times 256) The cursor, which it now holds. */
    Assembly save_cursor;    /* (cursor) Puts it in footpath_trace. This and the next two have a scratch result. */
    Assembly release_cursor; /* The same, with one holder fewer. */
    Assembly leave;          /* The same, with one holder and one frame fewer. */
    Assembly reload_cursor;  /* () The cursor. */
    Assembly acquire_cursor; /* The same, with one holder more. */
    Assembly load_state;     /* () The TraceCursor's state. */
    Assembly is_taken;       /* (cursor) Whether the byte there is not zero. */
    Assembly store_byte;     /* (cursor, byte) */
    Assembly checkpoint;     /* The same, at CHECKPOINT_DISTANCE. */

    /* For the stand-ins in generated tests. */
    const char *jump, *return_at_once;
} Target;

/* Null unless footpath builds for that triple. */
const Target *target_named(const char *triple);
