#include "system.h"

#include "filters.h"

#include "abi/files.h"

#include <elf.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/futex.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <sys/random.h>
#include <time.h>
#include <unistd.h>

enum { SIGNAL_SET_BYTES = 8 };

long system_call_if_allowed(long number, long a, long b, long c, long d, long e, long f)
{
    return filters_allow(number, (const long[]){a, b, c, d, e, f}) ? system_call(number, a, b, c, d, e, f) : -EPERM;
}

extern unsigned long __getauxval(unsigned long type);

size_t page_bytes(void)
{
    static _Atomic size_t bytes;
    if (!bytes)
        bytes = __getauxval(AT_PAGESZ);
    return bytes ? bytes : PAGE_BYTES;
}

static long last_map_error = -ENOMEM;

long map_error(void)
{
    return last_map_error;
}

static void *map(void *address, size_t bytes, int protection, int flags, long file, uint64_t offset)
{
    const long result =
        SYSTEM(mmap, address, whole_pages(bytes), protection, flags | (address ? MAP_FIXED : 0), file, offset);
    if (result < 0)
        last_map_error = result;
    return result < 0 ? NULL : (void *)result;
}

void *map_private(void *address, size_t bytes)
{
    return map(address, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
}

void *map_shared(void *address, size_t bytes, long file, uint64_t offset)
{
    void *mapped = map(address, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, file, offset);
    /* Most counters stay zero, and reading ahead would fill the page cache with them. */
    if (mapped && bytes > PAGE_BYTES)
        SYSTEM(madvise, mapped, bytes, MADV_RANDOM);
    return mapped;
}

void *reserve_addresses(size_t bytes)
{
    return map(NULL, bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
}

void *reserve_aligned(size_t bytes, size_t alignment)
{
    char *start = reserve_addresses(bytes + alignment);
    if (!start)
        return NULL;
    const size_t before = alignment - (uintptr_t)start % alignment;
    SYSTEM(munmap, start, before);
    if (before < alignment)
        SYSTEM(munmap, start + before + bytes, alignment - before);
    return start + before;
}

/* Takes back the signal that comes with a failed write, which would otherwise end the program. */
static long without_signal(long result)
{
    if (result == -EFBIG || result == -EPIPE) {
        const uint64_t set = SIGNAL_BIT(result == -EFBIG ? SIGXFSZ : SIGPIPE);
        const struct timespec no_wait = {0, 0};
        SYSTEM(rt_sigtimedwait, &set, NULL, &no_wait, SIGNAL_SET_BYTES);
    }
    return result;
}

long write_all(long file, const void *data, size_t bytes, uint64_t offset)
{
    for (size_t done = 0; done < bytes;) {
        const long written =
            without_signal(SYSTEM(pwrite64, file, (const char *)data + done, bytes - done, offset + done));
        if (written <= 0)
            return written ? written : -EIO;
        done += (size_t)written;
    }
    return 0;
}

long allocate_blocks(long file, uint64_t offset, uint64_t bytes)
{
    static char zeros[PAGE_BYTES];
    long result = without_signal(SYSTEM(fallocate, file, 0, offset, bytes));
    if (result != -EOPNOTSUPP)
        return result;
    result = 0;
    for (uint64_t done = 0; done < bytes && !result; done += sizeof zeros)
        result = write_all(file, zeros, bytes - done < sizeof zeros ? bytes - done : sizeof zeros, offset + done);
    return result;
}

long set_file_size(long file, uint64_t bytes)
{
    return without_signal(SYSTEM(ftruncate, file, bytes));
}

void write_to_stderr(const char *text, size_t bytes)
{
    without_signal(SYSTEM(write, STDERR_FILENO, text, bytes));
}

long read_start(const char *path, void *data, size_t bytes)
{
    const long file = SYSTEM(openat, AT_FDCWD, path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return file;
    const long result = SYSTEM(read, file, data, bytes);
    SYSTEM(close, file);
    return result;
}

/* The kernel reads a new signal mask before it looks at what to do with it. */
bool can_be_read(const void *address, size_t bytes)
{
    for (size_t at = 0; at < bytes + PAGE_BYTES - 1; at += PAGE_BYTES) {
        const uintptr_t byte = (uintptr_t)address + (at < bytes ? at : bytes - 1);
        if (byte < PAGE_BYTES ||
            SYSTEM(rt_sigprocmask, -1, byte / SIGNAL_SET_BYTES * SIGNAL_SET_BYTES, NULL, SIGNAL_SET_BYTES) == -EFAULT)
            return false;
    }
    return true;
}

uint64_t read_clock(clockid_t clock)
{
    struct timespec now = {0, 0};
    SYSTEM(clock_gettime, clock, &now);
    return nanoseconds(now);
}

uint64_t now_ns(void)
{
    return read_clock(CLOCK_REALTIME);
}

uint64_t random_id(void)
{
    uint64_t id = now_ns() << 20;
    SYSTEM(getrandom, &id, sizeof id, GRND_NONBLOCK);
    return id ? id : 1;
}

void call_at_thread_exit(const pthread_key_t *key)
{
    Vectors vectors;
    vectors_save(&vectors);
    pthread_setspecific(*key, key);
    vectors_restore(&vectors);
}

KernelAction action_of(int signal)
{
    KernelAction action = {0, 0, 0, 0};
    SYSTEM(rt_sigaction, signal, NULL, &action, SIGNAL_SET_BYTES);
    return action;
}

SignalSet signals_block(void)
{
    /* These would kill if they were blocked: a filter may trap the program's own fork, and a file may be cut short. */
    const SignalSet all = ~(SIGNAL_BIT(SIGSYS) | SIGNAL_BIT(SIGBUS));
    SignalSet before = 0;
    if (filters_allow(SYS_rt_sigprocmask, (const long[]){SIG_SETMASK, (long)&before, 0, SIGNAL_SET_BYTES, 0, 0}) &&
        SYSTEM(rt_sigprocmask, SIG_BLOCK, &all, &before, SIGNAL_SET_BYTES))
        SYSTEM(rt_sigprocmask, SIG_SETMASK, &all, &before, SIGNAL_SET_BYTES);
    return before;
}

void signals_restore(SignalSet before)
{
    SYSTEM(rt_sigprocmask, SIG_SETMASK, &before, NULL, SIGNAL_SET_BYTES);
}

enum { UNLOCKED, LOCKED, CONTENDED };

void lock_take(Lock *lock)
{
    const SignalSet before = signals_block();
    /* A filter may forbid the holder to wake us. */
    static const struct timespec patience = {0, 10000000};
    int expected = UNLOCKED;
    if (!atomic_compare_exchange_strong(&lock->state, &expected, LOCKED))
        while (atomic_exchange(&lock->state, CONTENDED) != UNLOCKED)
            SYSTEM(futex, &lock->state, FUTEX_WAIT_PRIVATE, CONTENDED, &patience);
    lock->holder_signals = before;
}

void lock_release(Lock *lock)
{
    const SignalSet before = lock->holder_signals;
    if (atomic_exchange(&lock->state, UNLOCKED) == CONTENDED)
        SYSTEM(futex, &lock->state, FUTEX_WAKE_PRIVATE, 1);
    signals_restore(before);
}

static Lock shared_state;

void runtime_lock(void)
{
    lock_take(&shared_state);
}

void runtime_unlock(void)
{
    lock_release(&shared_state);
}

void runtime_call_locked(void (*function)(void *), void *argument)
{
    static _Alignas(64) char stack[32 << 10];
    static Vectors vectors;
    static bool is_declared;
    runtime_lock();
    /* Valgrind would otherwise take a switch to a nearby stack for a large frame. */
    if (!is_declared)
        arch_ask_valgrind(
            (const uintptr_t[]){VALGRIND_STACK_REGISTER, (uintptr_t)stack, (uintptr_t)stack + sizeof stack, 0, 0, 0});
    is_declared = true;
    vectors_save(&vectors);
    call_on_stack(argument, function, stack + sizeof stack);
    vectors_restore(&vectors);
    runtime_unlock();
}

void runtime_reset_lock(void)
{
    atomic_store(&shared_state.state, UNLOCKED);
}
