/* What LLVM's C API lacks for optimising by a profile. */
#pragma once

#include <llvm-c/Core.h>
#include <stdbool.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* One function's counts, the first of which is its entry's. */
typedef struct {
    const uint64_t *counts;
    size_t length;
} FunctionCounts;

/* The counts at which code is hot, and cold. */
typedef struct {
    uint64_t hot, cold;
} Thresholds;

Thresholds shim_set_profile_summary(LLVMModuleRef module, const FunctionCounts *functions, size_t count);
void shim_set_entry_count(LLVMValueRef function, uint64_t count);
uint64_t shim_entry_count(LLVMValueRef function); /* 0 if it has none. */

/* LLVM reads this only where the block turns out to be one of a loop's several entries. */
void shim_set_header_weight(LLVMBasicBlockRef block, uint64_t count);

/* Tests for `callee`, and calls it directly if so. Returns false if their types forbid that. */
bool shim_promote_call(LLVMValueRef call, LLVMValueRef callee, uint64_t count, uint64_t total);

typedef struct {
    uint64_t size, count;
} SizeCount;

/* For a memcpy or a memset, with the commonest first. */
void shim_set_sizes(LLVMValueRef call, const SizeCount *sizes, size_t count);

/* Gives each such call a version for its usual sizes, if the weights make it hot. */
void shim_specialise_sizes(LLVMValueRef function, void *analyses);

/* Moves variables to registers, and merges equal values. Blocks stay as they are. `analyses` is the hook's. */
void shim_make_ssa(LLVMValueRef function, void *analyses);

/* Runs LLVM's jump threading, which keeps the weights right. */
void shim_thread_jumps(LLVMValueRef function, void *analyses);

/* Whether attributes and instructions allow a direct call to be inlined. */
bool shim_may_inline(LLVMValueRef call, void *analyses);
bool shim_inline(LLVMValueRef call);

/* What an instruction would come to with these operands: a constant, some other value, or null. */
LLVMValueRef shim_simplify(LLVMValueRef instruction, LLVMValueRef *operands);

/* Whether `x known left` makes sure of `x asked right`, for any x. */
bool shim_implies(LLVMIntPredicate known, LLVMValueRef left, LLVMIntPredicate asked, LLVMValueRef right);
LLVMIntPredicate shim_opposite(LLVMIntPredicate predicate);

/* Whether a block may write what a load reads, going by types and attributes. */
bool shim_may_change(LLVMBasicBlockRef block, LLVMValueRef load);

bool shim_may_write(LLVMValueRef instruction);
bool shim_is_speculable(LLVMValueRef instruction);

/* Moves it to where it may run though it used not to. A guarded access still knows what type it accesses. */
void shim_speculate(LLVMValueRef instruction, LLVMValueRef before, bool is_guarded);

/*
 * Copies of blocks. Between the first copy and the finish, any edge may be pointed at any version of its target. The
 * finish mends phis and SSA form, frees the copier, and does as shim_tidy.
 */
typedef struct Copier Copier;
Copier *shim_copier_new(LLVMValueRef function);
LLVMBasicBlockRef shim_copy_block(Copier *copier, LLVMBasicBlockRef block);
void shim_copier_finish(Copier *copier);

/* Folds branches on constants and phis of one value, and deletes the blocks that cannot be reached. */
void shim_tidy(LLVMValueRef function);

/* Ends the compilation, with this message after the verifier's, unless the function is sound. */
void shim_verify(LLVMValueRef function, const char *message);

/* For -Rpass if it `was_made`, and otherwise for -Rpass-missed. `pass` must last. */
void shim_remark(LLVMValueRef instruction, const char *pass, bool was_made, const char *message);

#ifdef __cplusplus
}
#endif
