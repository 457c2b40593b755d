/* A processor that footpath can build for: all the assembly that the plugin and the solver write. */
#pragma once

#include <stdbool.h>

/* Inline assembly, as LLVM takes it. */
typedef struct {
    const char *code, *constraints;
} Assembly;

/* In a function that is compiled with this feature, one text is replaced by another. */
typedef struct {
    const char *feature, *plain, *better;
} Improvement;

/*
 * Each piece says (its operands) and then its results. Where one calls the runtime, that is out of line and keeps every
 * register, so that the function is compiled as if it were not there.
 */
typedef struct {
    const char *architecture;     /* As a target triple begins. */
    unsigned machine;             /* As ELF numbers it. */
    const char *intrinsic_prefix; /* Of its own intrinsics in LLVM. */

    const char *stack_pattern;       /* A regular expression for assembly that may switch stacks. */
    const Improvement *improvements; /* Null, or a list that ends in zeros. */

    bool adds_to_memory; /* LLVM makes one instruction of a volatile load, an addition and a store. */

    Assembly increment; /* (address) Neither this nor the next can be split by a signal. */
    Assembly add;       /* (address, amount) */

    /* For GCC, which would take an operand in memory to be the program's. They have a base and a constant offset. */
    Assembly increment_at;      /* (base, offset) */
    Assembly increment_indexed; /* (base, offset, index in words) */
    Assembly add_at;            /* (base, offset, amount) */
    Assembly load_at;           /* (base, offset) The word there. */
    Assembly store_at;          /* (base, offset, word) */

    /*
     * In the next five, THREAD stands for a register that holds footpath2_thread. BEGIN_CALL and END_CALL stand for
     * what keeps a call clear of data below the stack pointer.
     */
    Assembly find_counters; /* (ProbeUnit) Its counters. */
    Assembly push_frame;    /* (bytes pushed, the frame's own) Its top. It has its stack pointer. */
    Assembly push_large;    /* The same, for one of SMALL_FRAME_BYTES or more. */
    Assembly find_frame;    /* (bytes) The top of the thread's last frame, which is small; and a scratch result. */
    Assembly pop_frame;     /* (bytes pushed, top, sizes as footpath2_pop takes them) A scratch result. */
    const char *begin_call, *end_call;

    /* () footpath2_thread. Only where a compiler may keep the thread pointer across a call, which a fibre cannot. */
    Assembly find_thread;

    /* The same as THREAD, where a piece loads it for itself: the code that does, the register, and its clobber. */
    const char *load_thread, *thread_register, *thread_clobber;

    Assembly place_leaf;    /* () The top at THREAD, above which it has put the stack pointer. */
    Assembly load_field;    /* (offset) The word there from THREAD. */
    Assembly load_constant; /* (64-bit constant) It, loaded at this very place. */

    Assembly log_byte, log_word, log_turns; /* (cursor, token) The cursor after it. */
    Assembly log_enter;      /* (TracePage, the function's place in it times 256) The cursor, which it now holds. */
    Assembly save_cursor;    /* (cursor) Puts it in footpath2_trace. This and the next two have a scratch result. */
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

/* Whether programs for it run where footpath does. */
bool target_is_native(const Target *target);

bool target_may_switch_stacks(const Target *target, const char *assembly);

/* For g_free. `features` is as LLVM lists them: "+lse,+neon". */
char *target_improve(const Target *target, const char *code, const char *features);
