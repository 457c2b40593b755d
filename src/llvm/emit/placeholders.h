/*
 * Probes as the optimiser sees them: calls that touch no memory of the program's, cost nothing to inline, and can be
 * neither dropped nor reordered. They become real code only when inlining is over.
 */
#pragma once

#include "model/map/map.h"
#include "llvm/ir/ir.h"

/* The arguments of each are in brackets. */
typedef enum {
    PLACEHOLDER_ENTRY,   /* A function has been entered. */
    PLACEHOLDER_SITE,    /* Control is at a site. */
    PLACEHOLDER_COUNT,   /* (first, sum, amount) Adds to the counter whose index is `first` plus `sum`. */
    PLACEHOLDER_HASH,    /* (table, bits, path, wide) Counts a path in the Buckets at the offset `table`. */
    PLACEHOLDER_REGAIN,  /* After longjmp or an exception: this path, and its callees', are unfinished. */
    PLACEHOLDER_IS_DEEP, /* Returns whether the stack of frames is deep. */
    PLACEHOLDER_CALLEE,  /* The same for footpath2_count_callee. */
    PLACEHOLDER_SIZE,    /* And for footpath2_count_size. */

    /* The rest are a trace's. These two are gone once its probes have been placed. */
    PLACEHOLDER_CANDIDATE, /* (node, way, weight) That way out of the node is taken here, about so often. */
    PLACEHOLDER_RESUMED,   /* (node) Control has come there by longjmp or an exception, or from setjmp. */

    PLACEHOLDER_BYTE,   /* (token, precedes_call) Logs it. The flag, and its FrameStates, are for a flight recorder. */
    PLACEHOLDER_WORD,   /* The same for a token of four bytes. */
    PLACEHOLDER_REPEAT, /* (token, times) Logs a byte so many times. */
    PLACEHOLDER_TURNS,  /* (is_due, pattern, turns) Logs TOKEN_TURNS if it is due. Returns the turns not yet logged. */
    PLACEHOLDER_NOTE,   /* As footpath2_trace_note. */
    PLACEHOLDER_ENTER,  /* (function) Logs TOKEN_ENTER for that index in the unit, and adds to the depth. */
    PLACEHOLDER_LEAVE,  /* Logs TOKEN_LEAVE, and takes from the depth. */
    PLACEHOLDER_DEPTH,  /* Returns the TraceCursor's `state`, which has the depth. */
    PLACEHOLDER_ABANDONED, /* (state before a call) Logs TOKEN_ABANDONED if the call has left deeper frames open. */
    PLACEHOLDER_GOES_ON, /* Steps follow the call before it, though they may need no code. That call is no tail call. */
    PLACEHOLDER_CHECKPOINT, /* (byte) Leaves it at CHECKPOINT_DISTANCE, in case the thread stops here. */
    PLACEHOLDER_RELEASE,    /* Lets go of the cursor, before a call out of the unit. */
    PLACEHOLDER_ACQUIRE,    /* Takes hold of it again. */
    PLACEHOLDER_SAVE,       /* Puts the cursor where a direct callee, or the caller, finds it. */
    PLACEHOLDER_RELOAD,     /* Fetches it from there. */
    PLACEHOLDER_ASIDE,      /* As footpath2_trace_aside. */
    PLACEHOLDER_NONE,
} Placeholder;

enum { COUNT_FIRST, COUNT_SUM, COUNT_AMOUNT };
enum { HASH_TABLE, HASH_BITS, HASH_PATH, HASH_IS_WIDE };

/* PLACEHOLDER_NONE for any other value, and for null. */
Placeholder placeholder_of(LLVMValueRef instruction);

static inline bool placeholder_is_for_traces(Placeholder kind)
{
    return kind >= PLACEHOLDER_CANDIDATE && kind < PLACEHOLDER_NONE;
}

/* Once none is left in the module. */
void placeholders_undeclare(LLVMModuleRef module);

/* Inserts one at the builder's position, with no bundle. */
LLVMValueRef placeholder_insert(const Ir *ir, Placeholder kind, LLVMValueRef *arguments, unsigned count);

/* The same, for a function's counter number `index` plus `sum`. */
LLVMValueRef placeholder_count(const Ir *ir, const Layout *layout, uint64_t index, LLVMValueRef sum,
                               LLVMValueRef amount);

/* Functions with probes of their own are flagged, since after inlining nothing else tells them apart. */
void function_set_probed(LLVMValueRef function);
bool function_is_probed(LLVMValueRef function);

/* Flags a PLACEHOLDER_SITE that need not be shown, since the turns of the loop after it will be. */
#define BEFORE_LOOP "footpath.loop"

/* Flags a call that leaves the frame before it is made, as a musttail call does. */
#define LEAVES_FRAME "footpath.leaves"

/* Tags a traced function that logs neither entry nor return, with its entry's mark; and the calls to it. */
#define DIRECT_TAG "footpath-direct"
