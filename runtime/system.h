/*
 * The kernel, without libc in between. The program or a sanitizer may have replaced any libc function with code that
 * has probes or is not ready yet, and libc would change errno. Results are negative error numbers on failure.
 */
#pragma once

#include "arch/arch.h"

#include <pthread.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/stat.h>
#include <sys/syscall.h>

/* Fails with EPERM, without asking the kernel, if one of the program's seccomp filters would refuse it. */
long system_call_if_allowed(long number, long a, long b, long c, long d, long e, long f);

#define SYSTEM_CALL_6(number, a, b, c, d, e, f, ...)                                                                   \
    system_call_if_allowed(number, (long)(a), (long)(b), (long)(c), (long)(d), (long)(e), (long)(f))
#define SYSTEM(name, ...) SYSTEM_CALL_6(SYS_##name, __VA_ARGS__, 0, 0, 0, 0, 0, 0)

/* The machine's, which mappings come in. PAGE_BYTES is the least that it can be. */
size_t page_bytes(void);

static inline size_t whole_pages(size_t bytes)
{
    return (bytes + page_bytes() - 1) & -page_bytes();
}

static inline uintptr_t page_of(uintptr_t address)
{
    return address & -page_bytes();
}

/* These take the address to replace, or null for any. They return null on failure. */
void *map_private(void *address, size_t bytes);
void *map_shared(void *address, size_t bytes, long file, uint64_t offset);
/* Why the last of those failed. Its callers hold a lock. */
long map_error(void);
/* Addresses that cannot be used until something is mapped over them. */
void *reserve_addresses(size_t bytes);
void *reserve_aligned(size_t bytes, size_t alignment);

/* Past a file size limit or into a closed pipe, these fail and leave no signal. Signals must be blocked. */
long write_all(long file, const void *data, size_t bytes, uint64_t offset);
long allocate_blocks(long file, uint64_t offset, uint64_t bytes);
long set_file_size(long file, uint64_t bytes);
void write_to_stderr(const char *text, size_t bytes);

/* Reads up to so many bytes from the start of a file. */
long read_start(const char *path, void *data, size_t bytes);

static inline uint64_t nanoseconds(struct timespec time)
{
    return (uint64_t)time.tv_sec * 1000000000 + (uint64_t)time.tv_nsec;
}

static inline void zero_bytes(void *to, size_t bytes)
{
    fill_bytes(to, 0, bytes);
}
/* For a pointer that the program has given the kernel. True if a filter forbids asking. `bytes` is not 0. */
bool can_be_read(const void *address, size_t bytes);

/* In nanoseconds; 0 if it cannot be read. */
uint64_t read_clock(clockid_t clock);
uint64_t now_ns(void);

/* Never 0, and far from any other that it has given. */
uint64_t random_id(void);

/* Has the key's destructor run for this thread. It may call calloc, which may have probes, so hold no lock. */
void call_at_thread_exit(const pthread_key_t *key);

typedef uint64_t SignalSet;
#define SIGNAL_BIT(number) (UINT64_C(1) << ((number) - 1))

/* The signals that glibc keeps for itself, and lets no program block. */
#define SIGNALS_OF_LIBC (SIGNAL_BIT(__SIGRTMIN) | SIGNAL_BIT(__SIGRTMIN + 1))

typedef struct {
    uintptr_t handler, flags, restorer;
    SignalSet mask;
} KernelAction;

/* All zeros if it cannot be read. */
KernelAction action_of(int signal);

/* Blocks all but SIGSYS and SIGBUS, and returns those that were blocked before. */
SignalSet signals_block(void);
void signals_restore(SignalSet before);

/* Signals are blocked for as long as it is held. Not recursive. */
typedef struct {
    _Atomic int state;
    SignalSet holder_signals;
} Lock;

void lock_take(Lock *lock);
void lock_release(Lock *lock);

/* The one lock that guards the runtime's shared state. A forked child resets it, since its holder is gone. */
void runtime_lock(void);
void runtime_unlock(void);
void runtime_reset_lock(void);

/*
 * Calls `function` with that lock, on a stack of the runtime's own, and keeps the vector registers. The caller may be a
 * fibre or a signal handler with little stack.
 */
void runtime_call_locked(void (*function)(void *), void *argument);
