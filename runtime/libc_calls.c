/*
 * Stand-ins for the C library's prctl and syscall, through which programs and libseccomp install filters and may fork.
 * They make the same system call. They are weak, so that a program's own are kept.
 */
#include "faults/signals.h"
#include "filters.h"
#include "forks.h"
#include "process.h"
#include "sampling/control.h"
#include "slot/tenancy.h"
#include "system.h"

#include <errno.h>
#include <linux/prctl.h>
#include <linux/sched.h>
#include <linux/seccomp.h>
#include <stdarg.h>
#include <sys/mman.h>

PROBE_EXPORT __attribute__((weak)) int prctl(int option, ...);
PROBE_EXPORT __attribute__((weak)) long syscall(long number, ...);

enum { MOST_ERRORS = 4095 };

static long call(long number, const long *words)
{
    return system_call(number, words[0], words[1], words[2], words[3], words[4], words[5]);
}

/* Room that cannot be mapped later is mapped now. */
static void prepare_for(const Filter *filter)
{
    const long protection = PROT_NONE, flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE;
    tenancy_prepare_for_sandbox();
    if (!filter_allows(filter, SYS_mremap, (const long[6]){0, 0, PAGE_BYTES, MREMAP_MAYMOVE | MREMAP_FIXED}) ||
        !filter_allows(filter, SYS_mmap, (const long[6]){0, PAGE_BYTES, protection, flags, -1}))
        tenancy_map_for_sandbox();
}

static long install_filter(long number, const long *words, const struct sock_fprog *program, unsigned flags)
{
    sampling_stop_waits();
    runtime_lock();
    process_description();
    const bool is_own_process = process_is_own();
    Filter *filter = is_own_process ? filters_prepare(map_private(NULL, filter_bytes(program)), program,
                                                      flags & SECCOMP_FILTER_FLAG_TSYNC)
                                    : NULL;
    if (is_own_process)
        prepare_for(filter);
    runtime_unlock();
    /* The handler of faults must be able to return, and to kill. */
    if (is_own_process && !signals_can_work_under(filter)) {
        sampling_stop();
        signals_stand_down();
    }
    if (is_own_process)
        filters_enforce(filter);
    const long result = call(number, words);
    /* A positive result is a listener's descriptor, or else a thread that could not be given the filter. */
    if (is_own_process && (result < 0 || (result && !(flags & SECCOMP_FILTER_FLAG_NEW_LISTENER))))
        filters_withdraw(filter);
    return result;
}

/* Whether it makes a child that goes on from here, on this stack. */
static bool is_fork(long number, const long *words, uint64_t *flags)
{
    const struct clone_args *arguments = (const struct clone_args *)words[0];
    if (number == SYS_clone3 && words[1] >= CLONE_ARGS_SIZE_VER0 && can_be_read(arguments, CLONE_ARGS_SIZE_VER0)) {
        *flags = arguments->flags;
        return !arguments->stack;
    }
    *flags = number == SYS_clone ? (uint64_t)words[0] : 0;
    return number == ARCH_FORK_CALL || (number == SYS_clone && !words[1]);
}

/* Libraries pass a null filter to see what the kernel supports. */
static bool is_filter(const struct sock_fprog *program)
{
    return can_be_read(program, sizeof *program) && program->len &&
           can_be_read(program->filter, program->len * sizeof *program->filter);
}

static long make_call(long number, const long *words)
{
    const bool by_prctl = number == SYS_prctl && (int)words[0] == PR_SET_SECCOMP, by_seccomp = number == SYS_seccomp;
    if ((by_prctl && words[1] == SECCOMP_MODE_STRICT) || (by_seccomp && (int)words[0] == SECCOMP_SET_MODE_STRICT))
        return install_filter(number, words, NULL, 0);
    const struct sock_fprog *program = (const struct sock_fprog *)words[2];
    if (((by_prctl && words[1] == SECCOMP_MODE_FILTER) || (by_seccomp && (int)words[0] == SECCOMP_SET_MODE_FILTER)) &&
        is_filter(program))
        return install_filter(number, words, program, by_seccomp ? (unsigned)words[1] : 0);
    if (number == SYS_pivot_root || number == SYS_chroot || number == SYS_landlock_restrict_self ||
        number == SYS_setuid || number == SYS_setresuid || number == SYS_capset)
        footpath2_confine();
    if (number == SYS_prctl && (int)words[0] == PR_SET_DUMPABLE && !words[1])
        sampling_stop_waits();
    uint64_t flags = 0;
    if (!is_fork(number, words, &flags))
        return call(number, words);
    forks_begin(flags);
    const long child = call(number, words);
    forks_end(flags, child);
    return child;
}

static long with_errno(long result)
{
    if (result >= 0 || result < -MOST_ERRORS)
        return result;
    errno = (int)-result;
    return -1;
}

int prctl(int option, ...)
{
    va_list rest;
    va_start(rest, option);
    long words[6];
    words[0] = option;
    words[5] = 0;
    for (int i = 1; i < 5; i++)
        words[i] = va_arg(rest, long);
    va_end(rest);
    return (int)with_errno(make_call(SYS_prctl, words));
}

long syscall(long number, ...)
{
    va_list rest;
    va_start(rest, number);
    long words[6];
    for (int i = 0; i < 6; i++)
        words[i] = va_arg(rest, long);
    va_end(rest);
    return with_errno(make_call(number, words));
}
