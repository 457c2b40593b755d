/* What LLVM's C API lacks. */
#pragma once

#include <llvm-c/Core.h>
#include <stdbool.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Moves `instruction` and all after it to a new block, which the old one jumps to and which is returned. */
LLVMBasicBlockRef shim_split_block(LLVMValueRef instruction);

/* Puts a new block on every edge from `from` to `to`, and returns it. Edges out of indirectbr are allowed. */
LLVMBasicBlockRef shim_split_edge(LLVMBasicBlockRef from, LLVMBasicBlockRef to);

/* Replaces a jump to a block that only returns with a return of its own. */
void shim_fold_return(LLVMValueRef jump);

/* Gathers the entry block's fixed allocas at its start, and returns the first instruction after them. */
LLVMValueRef shim_after_allocas(LLVMValueRef function);
LLVMValueRef shim_first_insertion_point(LLVMBasicBlockRef block);

/* Replaces a call by one with this "deopt" bundle, or with none if `operands` is null. Returns the new call. */
LLVMValueRef shim_set_bundle(LLVMValueRef call, LLVMValueRef *operands, unsigned count);

/* Returns the number of operands in a call's "deopt" bundle, or -1, and sets the index of the first. */
int shim_get_bundle(LLVMValueRef call, unsigned *first_operand);

/* Whether the call or its callee has the attribute. */
bool shim_call_has(LLVMValueRef call, const char *attribute);
bool shim_only_reads_memory(LLVMValueRef call);
bool shim_ignores_memory(LLVMValueRef call);
/* Whether it touches only what its arguments point to, errno, and memory that the program cannot see. */
bool shim_keeps_to_itself(LLVMValueRef call);

/* Whether LLVM knows its name as one of the C or C++ library's. */
bool shim_is_library_function(LLVMValueRef function);

/* Admits, in a function's or call's attributes, that it writes memory which the program cannot see; or any memory. */
void shim_admit_effects(LLVMValueRef function_or_call, bool on_any_memory);
/* Says that the call touches only memory which the program cannot see. */
void shim_set_hidden_effects_only(LLVMValueRef call);
void shim_set_not_captured(LLVMValueRef call, unsigned argument);

/* The constant that leads to a switch's successor, which is not 0, the default. From LLVM 22 on it is no operand. */
LLVMValueRef shim_case_value(LLVMValueRef choice, unsigned successor);

/* Whether no other definition can take its place when the program is loaded. */
bool shim_binds_locally(LLVMValueRef function);

/* Whether one of the function's values has this name. */
bool shim_has_local(LLVMValueRef function, const char *name);

/* A copy in the same module, with debug info of its own. */
LLVMValueRef shim_clone_function(LLVMValueRef function);

/* Neither the optimiser nor the linker may then drop it. */
void shim_keep_global(LLVMModuleRef module, LLVMValueRef global);
void shim_add_constructor(LLVMModuleRef module, LLVMValueRef function, int priority);
/* One for each successor. */
void shim_set_weights(LLVMValueRef terminator, const uint32_t *weights);

/* `latch` is the branch that closes the loop. shim_peel_first_turn still works. */
void shim_forbid_peeling(LLVMValueRef latch);

/* Of a number, or of an array of them; 0 for any other constant. */
uint64_t shim_literal_hash(LLVMValueRef constant);

/* The major version of the LLVM that wrote the bitcode, if it is later than this one, which cannot read it; or 0. */
unsigned shim_later_producer(const char *bitcode, size_t size);

/* Reports an error, and ends the compilation. */
__attribute__((noreturn)) void shim_fail(LLVMModuleRef module, const char *message);

/* It is no warning, so -Werror leaves it alone. */
void shim_note(const char *message);

/*
 * The next two need this. `host` is any defined function of the module, which can then only be turned into machine code
 * by this process. Debug info must not be stripped afterwards.
 */
void shim_watch_machine_code(LLVMValueRef host);

/* Has hook_fault_record called for the machine code of each access or division whose metadata `kind` holds a number. */
void shim_carry_plans(LLVMModuleRef module, const char *kind);

/* Has the table of code written. Its scopes are those that hook_code_scope knows. */
void shim_write_code_table(uint64_t unit, uint32_t first_fusion);

/* The copies of a subprogram that passes make, such as the parts of a coroutine, have the same. */
uint64_t shim_subprogram_hash(LLVMMetadataRef subprogram);

/* Keeps the module's debug locations, and leaves its debug info out of the object. */
void shim_hide_debug_info(LLVMModuleRef module);

/* Keeps a word alive up to here, and leaves no code. */
void shim_insert_marker(LLVMValueRef before, LLVMValueRef value, uint32_t marker);

/* Where a marker's value is, at an instruction before it in its block. */
typedef struct {
    uint32_t marker;
    unsigned dwarf_register;
    bool is_in_memory; /* At `offset` from that register. */
    int64_t offset;
} MarkedValue;

/* Turns __builtin_expect into branch weights. */
void shim_lower_expect(LLVMValueRef function);

/* LLVM's static estimate of how often edges run. It holds until the function's blocks change. */
typedef struct Frequencies Frequencies;
Frequencies *shim_frequencies_new(LLVMValueRef function);
uint64_t shim_edge_frequency(const Frequencies *frequencies, LLVMBasicBlockRef from, LLVMBasicBlockRef to);
uint64_t shim_block_frequency(const Frequencies *frequencies, LLVMBasicBlockRef block);

/* The immediate dominator; null for the entry and for a block that cannot be reached. */
LLVMBasicBlockRef shim_dominator(const Frequencies *frequencies, LLVMBasicBlockRef block);
void shim_frequencies_free(Frequencies *frequencies);

/* An innermost loop with one way in, one back edge and one way out, whose number of turns is known on entry. */
typedef struct {
    LLVMBasicBlockRef preheader, header, latch, exit;
    LLVMBasicBlockRef *blocks;
    unsigned block_count;
    bool turns_fit_32_bits;
    void *loop;
} CountedLoop;

typedef void CountedLoopVisitor(const CountedLoop *loop, void *context);

/* `analyses` is what hook_promote_counts was given. The visitor may add instructions, but must leave blocks alone. */
void shim_visit_counted_loops(LLVMValueRef function, void *analyses, CountedLoopVisitor *visit, void *context);
bool shim_runs_every_turn(const CountedLoop *loop, void *analyses, LLVMValueRef instruction);

/* Whether it steps through memory in order, and carries only counters and sums from turn to turn, as vectors need. */
bool shim_suits_vectors(const CountedLoop *loop, void *analyses);

/* Computes the number of its last turn, from 0, as a word in its preheader. Null if that is not safe. */
LLVMValueRef shim_last_turn(const CountedLoop *loop, void *analyses);

/* Copies a loop's first turn out in front of it. This one may be called from a visitor, which must then return. */
bool shim_peel_first_turn(const CountedLoop *loop, void *analyses);

#ifdef __cplusplus
}
#endif
