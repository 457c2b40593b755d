/* What is certain about a few values on the way to a block. This never looks at the profile: branches rely on it. */
#pragma once

#include "llvm/optimize/body.h"

enum { MOST_FACTS = 8, MOST_WATCHED = 32 };

/* `value` stands in this relation to `other`. */
typedef struct {
    LLVMValueRef value, other;
    uint64_t relation; /* An LLVMIntPredicate. It fills the word, so that facts can be compared as bytes. */
} Fact;

typedef struct {
    Fact all[MOST_FACTS];
    size_t count;
} Facts;

/* The values that facts are kept about. */
typedef struct {
    const Body *body;
    GPtrArray *values;
    GPtrArray *liveness; /* For each, as body_liveness gives it. */
} TrackedValues;

TrackedValues watch_new(const Body *body);
void watch_clear(TrackedValues *watch);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(TrackedValues, watch_clear)

/* Does nothing for a constant, a loop's counter, or once there are enough. */
void watch_add(TrackedValues *watch, LLVMValueRef value);

/* Lets facts last round the loop that a block is in, where each turn computes their value again to the same result. */
void watch_through_loop(const TrackedValues *watch, NodeId node);

/* A number, a null pointer or a function. */
bool is_plain_constant(LLVMValueRef value);

/* What an integer comparison comes to with these operands, given the fact; or null. */
LLVMValueRef fact_compare(const Fact *fact, LLVMValueRef comparison, const LLVMValueRef operands[2]);

/* The plain constant that a value is, or null. */
LLVMValueRef facts_evaluate(const Facts *facts, LLVMValueRef value);

/* What arithmetic comes to once its known operands are put in: any value, or null. */
LLVMValueRef facts_simplify(const Facts *facts, LLVMValueRef instruction);

/* Where a terminator must go, or null. */
LLVMBasicBlockRef facts_decide(const Facts *facts, LLVMValueRef terminator);

/* Those that hold after an edge and its phis, given those that held on entering the block that it leaves. */
Facts facts_across(const TrackedValues *watch, const Facts *facts, Edge edge);
