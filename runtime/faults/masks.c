#include "faults/masks.h"

#include "abi/probe.h"

#include <errno.h>
#include <signal.h>

#define BIT(number) (UINT64_C(1) << ((number) - 1))

/*
 * A mask is copied by pthread_create, sigsetjmp and the kernel, so it has to say by itself that the faults are hidden
 * in it. The bit of a signal that Linux never sends says so. That one can then only be blocked with them.
 */
static const SignalSet faults = BIT(SIGSEGV) | BIT(SIGBUS) | BIT(SIGFPE), sign = BIT(SIGSTKFLT);
static const SignalSet of_libc = BIT(__SIGRTMIN) | BIT(__SIGRTMIN + 1);

static _Atomic bool has_hidden, has_stood_down;

static SignalSet as_asked(SignalSet real)
{
    return has_hidden && real & sign ? real | faults : real;
}

bool masks_hide(SignalSet real, int number)
{
    return as_asked(real) & ~real & BIT(number);
}

static SignalSet real_mask(SignalSet asked)
{
    if (has_stood_down || (asked & (faults | sign)) != (faults | sign))
        return has_hidden && (asked & faults) != faults ? asked & ~sign : asked;
    has_hidden = true;
    return asked & ~faults;
}

void masks_stand_down(void)
{
    has_stood_down = true;
}

static long change(int how, const SignalSet *set, SignalSet *before)
{
    return system_call(SYS_rt_sigprocmask, how, (long)set, (long)before, sizeof(SignalSet), 0, 0);
}

PROBE_EXPORT __attribute__((weak)) int pthread_sigmask(int how, const sigset_t *set, sigset_t *before)
{
    SignalSet asked = set ? *(const SignalSet *)set & ~of_libc : 0, real = 0;
    if (set && (how == SIG_BLOCK || how == SIG_UNBLOCK) && asked & (faults | sign) && !has_stood_down) {
        change(how, NULL, &real);
        asked = how == SIG_BLOCK ? as_asked(real) | asked : as_asked(real) & ~asked;
        how = SIG_SETMASK;
    }
    asked = how == SIG_SETMASK ? real_mask(asked) : asked;
    const long result = change(how, set ? &asked : NULL, (SignalSet *)before);
    if (before && !result)
        *(SignalSet *)before = as_asked(*(SignalSet *)before);
    return (int)-result;
}

PROBE_EXPORT __attribute__((weak)) int sigprocmask(int how, const sigset_t *set, sigset_t *before)
{
    const int error = pthread_sigmask(how, set, before);
    if (error)
        errno = error;
    return error ? -1 : 0;
}
