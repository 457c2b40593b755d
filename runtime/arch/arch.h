/* What the runtime needs of a processor. Each has a folder here, whose inline.h the build puts on the include path. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* One addition that a signal handler cannot split. */
static inline void arch_increment(uint64_t *word);
static inline void arch_add(uint64_t *word, int64_t amount);

/* Without giving its caller a frame, as __builtin_frame_address would. */
static inline void arch_store_stack_pointer(uintptr_t *place);

#include "inline.h"

/* Returns a negative error number on failure. */
long system_call(long number, long a, long b, long c, long d, long e, long f);

void copy_bytes(void *to, const void *from, size_t bytes);
void fill_bytes(void *to, int value, size_t bytes);

/*
 * A function calls the runtime before it has read its arguments, and expects every register back. The runtime is
 * compiled to use no vector registers, but libc is not.
 */
typedef struct {
    _Alignas(64) uint8_t bytes[ARCH_VECTOR_BYTES];
} Vectors;

void vectors_save(Vectors *vectors);
void vectors_restore(const Vectors *vectors);

/* A client request and its arguments. Without Valgrind this does nothing, and returns 0. */
uintptr_t arch_ask_valgrind(const uintptr_t request[6]);
enum { VALGRIND_IS_RUNNING = 0x1001, VALGRIND_STACK_REGISTER = 0x1501 };

/* The function must keep to the C convention. */
void call_on_stack(void *argument, void (*function)(void *), void *stack_end);

/* Gives the thread blank thread-local storage if it has none, as in a static program's resolvers. Returns whether it
 * did. */
bool arch_borrow_storage(void);
void arch_return_storage(void);

/* Of the ucontext_t that a signal handler is given. */
uintptr_t arch_instruction_of(const void *context);
uintptr_t arch_stack_of(const void *context);
uintptr_t arch_register_of(const void *context, size_t dwarf_number);

/* Whether the function that is running, whose code is [start, end), may still have its caller's stack pointer. */
bool arch_may_share_stack_pointer(const void *context, uintptr_t start, uintptr_t end);

/* It may be wrong in saying yes. */
bool arch_follows_system_call(const void *context);

typedef enum {
    SYSTEM_CALL_NONE,
    SYSTEM_CALL_FAILED,    /* The context returns from one, with EINTR. */
    SYSTEM_CALL_RESTARTED, /* A signal has ended one, and the context makes it again. */
} SystemCallState;

/* For the last of those it also sets `number`. */
SystemCallState arch_system_call_of(const void *context, long *number, uintptr_t arguments[6]);

/* Has a restarted call fail with EINTR instead. */
void arch_fail_system_call(void *context);

/* A thread that is stepping gets SIGTRAP after each instruction. That needs ARCH_CAN_STEP. */
bool arch_is_stepping(const void *context);
void arch_set_stepping(void *context, bool is_on);

typedef enum {
    INSTRUCTION_OTHER,
    INSTRUCTION_CALL,
    INSTRUCTION_RETURN,
    INSTRUCTION_ADDS_CONSTANT, /* To a word of memory, as a count does. */
    INSTRUCTION_ADDS_REGISTER,
    INSTRUCTION_UNSTEPPABLE, /* It enters the kernel, or could tell that it is being stepped. */
} InstructionKind;

enum { ARCH_MOST_LAST_ACCESSES = 16 };

/*
 * Lists the words of memory that the instruction before the context's may have used as a probe does, and returns how
 * many. It reads no code below `start`. Where instructions cannot be decoded backwards, some will be wrong.
 */
size_t arch_last_accesses(const void *context, uintptr_t start, uintptr_t addresses[ARCH_MOST_LAST_ACCESSES]);

/* The one that the context is about to run. For an addition it sets `address`. */
InstructionKind arch_next_instruction(const void *context, uintptr_t *address);
