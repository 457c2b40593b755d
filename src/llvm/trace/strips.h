/* Strip-mines a counted loop: an outer loop runs its turns a few at a time, so that what is done between can be
 * anything. */
#pragma once

#include "llvm/ir/ir.h"

/* What a loop is known by, once others have been changed. */
typedef struct {
    LLVMValueRef entry, repeat; /* The terminators of its preheader, and of its latch, which is its only way out. */
    LLVMValueRef last_turn;     /* A word, counted from 0, that is known before `entry`. */
} WholeLoop;

LLVMBasicBlockRef whole_loop_exit(WholeLoop loop);

typedef struct {
    LLVMValueRef turn, last_turn; /* Words, counted from the start of the strip. */
    LLVMValueRef start, end;      /* Instructions before and after each strip. */
} Strip;

Strip strip_mine(const Ir *ir, WholeLoop loop, unsigned length);
