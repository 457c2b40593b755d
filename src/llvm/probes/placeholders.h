/*
 * Probes as the optimiser sees them: calls that touch no memory of the program's, cost nothing to inline, and can be
 * neither dropped nor reordered. They become real code only when inlining is over.
 *
 * A placeholder or a call carries its function's Level in a "deopt" bundle. The inliner puts the caller's bundle in
 * front of it, so in the end it lists every source frame that is live there, outermost first.
 */
#pragma once

#include "abi/probe.h"
#include "model/map.h"
#include "llvm/ir.h"

typedef enum {
    PLACEHOLDER_ENTRY,  /* A function has been entered. */
    PLACEHOLDER_MARK,   /* Control is at a site. */
    PLACEHOLDER_COUNT,  /* Adds COUNT_AMOUNT to the counter whose index is COUNT_FIRST plus COUNT_SUM. */
    PLACEHOLDER_HASH,   /* Counts path 2 in the table at offset 0, which has argument 1 bits and is wide if 3 is. */
    PLACEHOLDER_REGAIN, /* After longjmp or an exception: this function's path, and its callees', are unfinished. */
    PLACEHOLDER_SWITCH_BACK, /* After swapcontext. */
    PLACEHOLDER_IS_DEEP,     /* Returns whether the stack of frames is deep. */
    PLACEHOLDER_COST_ENTER,  /* As footpath_cost_enter. */
    PLACEHOLDER_COST_CHARGE, /* As footpath_cost_charge, without its first argument. */
    PLACEHOLDER_CALLEE,      /* The same for footpath_count_callee. */

    /* A trace's. The first two are gone once its probes have been placed. */
    PLACEHOLDER_CANDIDATE, /* Edge 1 out of node 0 is taken here, about as often as the double 2 says. */
    PLACEHOLDER_RESUMED,   /* Control has come to node 0 by longjmp or an exception, or from setjmp. */
    PLACEHOLDER_BYTE,   /* Logs the token 0. Its Levels are for a flight recorder, as is 1: whether a call follows. */
    PLACEHOLDER_WORD,   /* The same for a token of four bytes. */
    PLACEHOLDER_REPEAT, /* Logs the byte 0 as often as 1 says. */
    PLACEHOLDER_TURNS,  /* Logs TOKEN_TURNS with the numbers 1 and 2, if 0 is true. Returns 2, or no turns if it did. */
    PLACEHOLDER_NOTE,   /* As footpath_trace_note. */
    PLACEHOLDER_ENTER,  /* Logs TOKEN_ENTER for the unit's function 0, and adds to the depth. */
    PLACEHOLDER_LEAVE,
    PLACEHOLDER_DEPTH,   /* Returns the state that has it. */
    PLACEHOLDER_STRAYS,  /* Logs TOKEN_STRAYS if the state differs from its argument. */
    PLACEHOLDER_GOES_ON, /* Steps follow the call before it, though they may need no code. That call is no tail call. */
    PLACEHOLDER_PLACE,   /* Leaves the mark 0. */
    PLACEHOLDER_RELEASE, /* Lets go of the cursor, before a call out of the unit. */
    PLACEHOLDER_ACQUIRE,
    PLACEHOLDER_SAVE, /* Puts the cursor where a direct callee, or the caller, finds it. */
    PLACEHOLDER_RELOAD,
    PLACEHOLDER_ASIDE, /* As footpath_trace_aside. */
    PLACEHOLDER_NONE,
} Placeholder;

enum { COUNT_FIRST, COUNT_SUM, COUNT_AMOUNT };

/* What a source frame's cells should hold: `cell` with `sum` added to its payload. A `cell` of 0 means no frame. */
typedef struct {
    Cell cell;
    LLVMValueRef sum;
} Level;

Placeholder placeholder_of(LLVMValueRef instruction);

static inline bool placeholder_is_for_traces(Placeholder kind)
{
    return kind >= PLACEHOLDER_CANDIDATE && kind < PLACEHOLDER_NONE;
}

void placeholders_undeclare(LLVMModuleRef module);

/* Inserts one at the builder's position, with no bundle. */
LLVMValueRef placeholder_insert(const Ir *ir, Placeholder kind, LLVMValueRef *arguments, unsigned count);

/* The same, for a function's counter number `index` plus `sum`. */
LLVMValueRef placeholder_count(const Ir *ir, const Layout *layout, uint64_t index, LLVMValueRef sum,
                               LLVMValueRef amount);

/* Gives a call a bundle, and returns the call that replaces it. */
LLVMValueRef levels_attach(const Ir *ir, LLVMValueRef call, const Level *levels, unsigned count);

/* An array of Level; null if the instruction has no bundle. */
GArray *levels_of(LLVMValueRef instruction);

/* Functions with probes of their own are flagged, since after inlining nothing else tells them apart. */
void function_set_probed(LLVMValueRef function);
bool function_is_probed(LLVMValueRef function);

/* Flags a call that leaves the frame before it is made, as a musttail call does. */
#define LEAVES_FRAME "footpath.leaves"

/* Tags a traced function that logs neither entry nor return, with its entry's mark; and the calls to it. */
#define DIRECT_TAG "footpath-direct"
