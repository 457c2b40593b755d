/* Small words for LLVM's C API. */
#pragma once

#include "target/target.h"
#include "llvm/shim/shim.h"

#include <glib.h>

/* NOLINTBEGIN(bugprone-macro-parentheses): the first argument is declared. */
#define EACH_FUNCTION(function, module)                                                                                \
    LLVMValueRef function = LLVMGetFirstFunction(module);                                                              \
    function;                                                                                                          \
    function = LLVMGetNextFunction(function)
#define EACH_BLOCK(block, function)                                                                                    \
    LLVMBasicBlockRef block = LLVMGetFirstBasicBlock(function);                                                        \
    block;                                                                                                             \
    block = LLVMGetNextBasicBlock(block)
#define EACH_INSTRUCTION(instruction, block)                                                                           \
    LLVMValueRef instruction = LLVMGetFirstInstruction(block);                                                         \
    instruction;                                                                                                       \
    instruction = LLVMGetNextInstruction(instruction)
#define EACH_PHI(phi, block)                                                                                           \
    LLVMValueRef phi = LLVMGetFirstInstruction(block);                                                                 \
    LLVMIsAPHINode(phi);                                                                                               \
    phi = LLVMGetNextInstruction(phi)
#define EACH_SUCCESSOR(index, block)                                                                                   \
    unsigned index = 0, index##_end = LLVMGetNumSuccessors(LLVMGetBasicBlockTerminator(block));                        \
    index < index##_end;                                                                                               \
    index++
/* NOLINTEND(bugprone-macro-parentheses) */

LLVMBasicBlockRef successor_of(LLVMBasicBlockRef block, unsigned index);

/* By block, a GPtrArray of the blocks that lead to it, once for each edge. */
GHashTable *predecessors_in(LLVMValueRef function);

/* Empty for null, as for a value without a name. */
const char *name_of(LLVMValueRef value);
LLVMValueRef parent_function(LLVMValueRef instruction);
bool block_is_named(LLVMBasicBlockRef block, const char *prefix);
bool block_has_address(LLVMBasicBlockRef block);

/* A call or an invoke. This and the other questions about calls may be asked of any value, or of null. */
bool is_call(LLVMValueRef instruction);
bool is_musttail(LLVMValueRef instruction);
bool is_inline_assembly(LLVMValueRef instruction); /* With `asm goto`, which is no call. */
bool is_lifetime_marker(LLVMValueRef instruction);

/* Null, or empty, for anything but a direct call. */
LLVMValueRef callee_of(LLVMValueRef instruction);
const char *callee_name(LLVMValueRef instruction);

/* A call that is neither an intrinsic nor inline assembly, or an intrinsic that LLVM turns into one in place. */
bool is_real_call(LLVMValueRef instruction);

enum { SIZE_OPERAND = 2 };

/* A memcpy, memmove or memset whose size is not a constant. */
static inline bool has_variable_size(LLVMValueRef instruction)
{
    return LLVMIsAMemIntrinsic(instruction) && !LLVMIsAConstantInt(LLVMGetOperand(instruction, SIZE_OPERAND));
}

/* A memcpy, memmove or memset that is too long to be done in place. */
bool becomes_call(LLVMValueRef instruction);

/* Inline assembly that names the stack pointer, and so may switch stacks. */
bool may_switch_stacks(LLVMValueRef instruction);

/* The first of a call's arguments that is a pointer, or null. */
LLVMValueRef first_pointer(LLVMValueRef call);

/* The first instruction that runs when a call returns. For an invoke, each use of this adds a block to hold it. */
LLVMValueRef after_call(LLVMValueRef call);

/* Every call and invoke in a function. */
GPtrArray *calls_in(LLVMValueRef function);

/* Of an instruction or a constant expression; 0 for anything else. */
LLVMOpcode opcode_of(LLVMValueRef value);

/* The operand must be an integer constant. */
uint64_t constant_operand(LLVMValueRef instruction, unsigned index);

/* Null unless the block leads to the phi. */
LLVMValueRef phi_value_from(LLVMValueRef phi, LLVMBasicBlockRef block);

/* What a conditional branch or a switch tests; null for any other terminator. */
LLVMValueRef branch_condition(LLVMValueRef terminator);

/* With an `or` of values that have no bit in common. */
bool is_addition(LLVMValueRef value);

/* Of integers, for the quotient or the remainder. */
bool is_division(LLVMValueRef instruction);
bool divides_by_variable(LLVMValueRef instruction);

/* Whether this definition of a function or variable is the one that the program has. */
bool is_final(LLVMValueRef global);

/* Whether a function is only declared, or has a body only for inlining. */
bool is_defined_elsewhere(LLVMValueRef function);

/* Whether its module does anything with a function but call it. */
bool is_address_taken(LLVMValueRef function);

/* Whether a global variable keeps its first value: it is constant, or it is static and never written. */
bool is_constant_variable(LLVMValueRef global);

bool has_metadata(LLVMValueRef instruction, const char *kind);
LLVMValueRef add_flag_metadata(LLVMValueRef instruction, const char *kind);
bool remove_metadata(LLVMValueRef instruction, const char *kind); /* Returns whether it was there. */

/* These take a function or a call. A tag is a string attribute; tag_of gives null if there is none. */
void add_attribute(LLVMValueRef owner, const char *name);
bool has_attribute(LLVMValueRef owner, const char *name);
bool remove_attribute(LLVMValueRef owner, const char *name); /* Returns whether it was there. */
void set_tag(LLVMValueRef owner, const char *key, const char *value);
void remove_tag(LLVMValueRef owner, const char *key);
const char *tag_of(LLVMValueRef owner, const char *key);

/* The type of an argument that has an attribute such as "byval", or null. */
LLVMTypeRef type_passed(LLVMValueRef owner, unsigned argument, const char *attribute);

/* Whether a getelementptr has only constant indexes. */
bool is_fixed_offset(LLVMValueRef address);

/* An address without its constant offsets. */
LLVMValueRef base_of(LLVMValueRef address);

/* A volatile or atomic access. */
bool is_shared_access(LLVMValueRef instruction);

/* A builder, and the types that probes use. */
typedef struct {
    LLVMModuleRef module;
    LLVMContextRef context;
    const Target *target;
    LLVMBuilderRef builder;
    LLVMTypeRef nothing, flag, byte, word, pointer;
} Ir;

/* Ends the compilation if footpath does not build for the module's processor. */
Ir ir_of(LLVMModuleRef module);
void ir_clear(Ir *ir);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Ir, ir_clear)

LLVMValueRef ir_word(const Ir *ir, uint64_t value);
void ir_before(const Ir *ir, LLVMValueRef instruction);

/* Leaves the builder at the start of the function. */
LLVMValueRef ir_variable(const Ir *ir, LLVMValueRef function, LLVMTypeRef type);

/* A private global variable that starts with this value. */
LLVMValueRef ir_global(const Ir *ir, const char *name, LLVMValueRef value);

/* Calls a function by name, and declares it if need be. */
LLVMValueRef ir_call(const Ir *ir, const char *name, LLVMTypeRef result, LLVMValueRef *arguments, unsigned count);

/* Inline assembly that is never dropped or reordered. It may have one `*m` constraint, of a word. */
LLVMValueRef ir_assemble(const Ir *ir, Assembly piece, LLVMTypeRef result, LLVMValueRef *arguments, unsigned count);

/* The same integer or pointer, through empty assembly that the optimiser can neither see into nor merge. */
LLVMValueRef ir_hide(const Ir *ir, LLVMValueRef value);

/*
 * Makes a branch before `instruction`, and leaves the builder in the block that runs if `condition` holds. That block
 * then goes on to `instruction`. Returns the branch.
 */
LLVMValueRef ir_if(const Ir *ir, LLVMValueRef condition, LLVMValueRef instruction);
LLVMValueRef ir_if_rare(const Ir *ir, LLVMValueRef condition, LLVMValueRef instruction);

/* Leaves the builder in a block that runs only if the condition of such a branch does not hold. */
void ir_otherwise(const Ir *ir, LLVMValueRef branch);
