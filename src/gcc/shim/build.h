/* Changes the current function's GIMPLE. Every value is a 64-bit word. */
#pragma once

#include "gcc/shim/gimple.h"

#ifdef __cplusplus
extern "C" {
#endif

/* These say where code goes. A call that returns twice has nothing before it in its block, so that goes in another. */
void gcc_before(GccStatement statement);
void gcc_after(GccStatement statement);
void gcc_at_start(GccBlock block);
void gcc_at_end(GccBlock block);
void gcc_at_entry(void);

/* Returns a block that only this way leads through. */
GccBlock gcc_split_way(GccBlock from, GccBlock to);

/* A computed goto's way cannot be split. So this leaves its target empty, and leads other ways past that. */
void gcc_isolate_label(GccBlock block);

/* With a statement that does nothing. */
void gcc_fill(GccBlock block);

void gcc_split_before(GccStatement statement);

GccValue gcc_word(uint64_t value);
bool gcc_is_word(GccValue value, uint64_t *word);
GccValue gcc_variable(const char *name);
void gcc_assign(GccValue variable, GccValue value);

/* The operator is one of + * & ^ and < or > for shifts. */
GccValue gcc_compute(GccValue left, char operation, GccValue right);

/* A hidden symbol that is defined in assembly, and its address. */
GccValue gcc_symbol(const char *name);
GccValue gcc_address_of(GccValue symbol);

/* The same as a constant, for assembly. */
GccValue gcc_constant_address(GccValue symbol);

/* It is never dropped or reordered. `constraints` has commas between them, and outputs first. Returns its first output.
 */
GccValue gcc_assemble(const char *code, const char *constraints, const GccValue *inputs, unsigned count);
GccValue gcc_operand(GccStatement assembly, unsigned index);
void gcc_set_operand(GccStatement assembly, unsigned index, GccValue constant);
GccValue gcc_output(GccStatement assembly);

/* The statement that a value comes from, through copies and PHIs; or null. */
GccStatement gcc_source_of(GccValue value);

const char *gcc_text_of(GccStatement assembly);

void gcc_call(const char *name, const GccValue *arguments, unsigned count);
void gcc_redirect(GccStatement call, const char *name);

/* What is built until the matching end runs only if the value is not zero, or after gcc_else only if it is. */
void gcc_begin_if(GccValue value, unsigned percent);
void gcc_else(void);
void gcc_end_if(void);

/* Any use of its output gets zero. */
void gcc_remove(GccStatement statement);

/* Of one that has no note. */
void gcc_drop_mark(GccStatement mark);

/*
 * Takes the condition out of a mark, and returns the block that now ends in a branch on it. Null if it is constant. The
 * mark is gone.
 */
GccBlock gcc_branch_on_condition(GccStatement mark);

/* Whether only placeholders, jumps and arithmetic lie between a call and the return of its value. */
bool gcc_is_tail_call(GccStatement call);

/* Builds those placeholders, and then the call and a return. It must be all of one arm of an if. */
void gcc_build_tail_call(GccStatement call);

/* After a function has been changed, outside its own pass. */
void gcc_finish_function(void);

/* A function with probes is neither const nor pure, and one in another unit may have them. */
void gcc_admit_effects(GccFunction function);
void gcc_admit_effects_elsewhere(void);

/* Whether the plugin will see machine code, which it does not under LTO, and 32 bits can span the program. */
bool gcc_can_write_tables(void);

void gcc_add_assembly(const char *text);

/* Has the program call each function with its argument, before its own constructors. */
void gcc_add_constructor(const char *const *names, const GccValue *arguments, unsigned count);

void gcc_fail(const char *message);

#ifdef __cplusplus
}
#endif
