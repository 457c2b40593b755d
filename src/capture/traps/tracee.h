/* A thread that ptrace has stopped: its registers, and system calls made in its name. A processor's folder has these.
 */
#pragma once

#include <signal.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

/* The signal of a stop at the start or the end of a system call. */
enum { CALL_STOP = SIGTRAP | 0x80 };

typedef struct {
    pid_t id;
    int memory;                /* Its space's file in /proc, which stays open when ptrace may no longer read. */
    uint64_t call_instruction; /* Of any system call in its address space; 0 if none is known. */
    bool is_in_call;           /* It has stopped inside execve. */
    bool has_status;           /* It has ended, or become another program, while it was made to call. */
    int status;
} Tracee;

uint64_t tracee_instruction(const Tracee *tracee);
void tracee_set_instruction(const Tracee *tracee, uint64_t address);

/* Of the system call that it is in, or is about to make. */
uint64_t tracee_argument(const Tracee *tracee, unsigned index);

/* Those of the clone, fork or vfork that it is in. */
uint64_t tracee_clone_flags(const Tracee *tracee);

/* The next three do what an instruction would. This one returns whether the conditional jump would be taken. */
bool tracee_takes(const Tracee *tracee, const uint8_t *jump);

/* Returns false if the indirect jump would fault. */
bool tracee_target_of(const Tracee *tracee, const uint8_t *jump, uint64_t *target);
void tracee_return(const Tracee *tracee);

/* Gives back what a stub has taken of the stack. */
void tracee_leave_stub(const Tracee *tracee, uint32_t stack_bytes, bool has_saved);

/*
 * Returns a negative error number on failure. If there is `data`, it is put on the stack, its address replaces each
 * argument that is TRACEE_DATA, and it is read back afterwards.
 */
long tracee_call(Tracee *tracee, long number, const uint64_t arguments[6], void *data, size_t bytes);
#define TRACEE_DATA UINT64_C(0x8000000000000000)

/* The system call that it is leaving. Its number is negative if there is none. */
typedef struct {
    long number, result;
    uint64_t arguments[6];
} SystemCall;

SystemCall tracee_last_call(const Tracee *tracee);

/* Has it go back to the instruction of its last call, to make this one. */
void tracee_call_again(const Tracee *tracee, const SystemCall *call);

/* Has it seem to have made this one. `is_made` is false if it has not yet run the instruction again. */
void tracee_end_call(const Tracee *tracee, const SystemCall *call, bool is_made);

/* Has the kernel repeat a call that has failed with EINTR, unless a handler runs first. */
void tracee_mend_interruption(const Tracee *tracee);

/* Copies data to where the stack is free, and returns its address. */
uint64_t tracee_put_on_stack(const Tracee *tracee, const void *data, size_t bytes);

/* It has just become a new program. This has it do so again, as soon as it is let go. */
bool tracee_repeat_exec(Tracee *tracee);

/* Where a system call instruction is, from the start of the vDSO; or 0. */
uint64_t tracee_call_offset(void);
