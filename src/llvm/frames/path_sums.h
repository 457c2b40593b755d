/*
 * A path sum is known only where a probe uses it. To find one at some other instruction, take any route on to such a
 * use: the id that it would have there begins with the true prefix.
 */
#pragma once

#include "llvm/ir/ir.h"

enum { LONGEST_ROUTE = 16 };

typedef struct {
    LLVMValueRef start;
    GHashTable *later;                       /* The instructions after it in its block. */
    LLVMBasicBlockRef blocks[LONGEST_ROUTE]; /* Those that follow its own. */
    unsigned length;
} OnwardRoute;

typedef struct {
    LLVMValueRef variable; /* It is there before the route's start; null if there is none. */
    uint64_t constant;
} PathSum;

/*
 * What `sum` would be at the route's end, where choices that move it by less than `leeway` may go either way. It may
 * compute something earlier than before. Returns false if the sum is not settled.
 */
bool path_sum_ahead(const Ir *ir, const OnwardRoute *route, LLVMValueRef sum, uint64_t leeway, PathSum *result);
