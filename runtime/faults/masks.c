#include "faults/masks.h"

#include "abi/probe.h"

#include <errno.h>
#include <signal.h>

/*
 * A mask is copied by pthread_create, sigsetjmp and the kernel, so it has to say by itself what is hidden in it. The
 * bit of a signal that Linux never sends says that SIGBUS is. That signal can then only be blocked with it. Beside the
 * bit of one that only a filled set has, it says so of the other faults too.
 */
static const SignalSet sign = SIGNAL_BIT(SIGSTKFLT), filled = SIGNAL_BIT(SIGPWR), bus = SIGNAL_BIT(SIGBUS),
                       others = SIGNAL_BIT(SIGSEGV) | SIGNAL_BIT(SIGFPE);
static const SignalSet of_libc = SIGNAL_BIT(__SIGRTMIN) | SIGNAL_BIT(__SIGRTMIN + 1);

_Atomic bool has_stood_down;
static _Atomic bool has_hidden;

static SignalSet decode(SignalSet real)
{
    if (!(real & sign) || real & bus)
        return real;
    return real & filled ? real | bus | (real & others ? 0 : others) : (real | bus) & ~sign;
}

SignalSet mask_as_asked(SignalSet real)
{
    return has_hidden ? decode(real) : real;
}

SignalSet mask_for_kernel(SignalSet asked)
{
    if (!(asked & bus))
        return has_hidden ? asked & ~sign : asked;
    const SignalSet real = (asked | sign) & ~bus & ~(asked & filled && (asked & others) == others ? others : 0);
    if (has_stood_down || decode(real) != asked)
        return asked;
    has_hidden = true;
    return real;
}

static void convert_own_mask(SignalSet (*convert)(SignalSet))
{
    SignalSet before = 0;
    SYSTEM(rt_sigprocmask, SIG_BLOCK, NULL, &before, sizeof before);
    const SignalSet after = convert(mask_as_asked(before));
    if (after != before)
        SYSTEM(rt_sigprocmask, SIG_SETMASK, &after, NULL, sizeof after);
}

void mask_open_faults(void)
{
    convert_own_mask(mask_for_kernel);
}

void mask_set_literal(bool is_literal)
{
    if (has_hidden)
        convert_own_mask(is_literal ? mask_as_asked : mask_for_kernel);
}

static long change(int how, const SignalSet *set, SignalSet *before)
{
    return system_call(SYS_rt_sigprocmask, how, (long)set, (long)before, sizeof(SignalSet), 0, 0);
}

PROBE_EXPORT __attribute__((weak)) int pthread_sigmask(int how, const sigset_t *set, sigset_t *before)
{
    SignalSet asked = set ? *(const SignalSet *)set & ~of_libc : 0, real = 0;
    if ((how == SIG_BLOCK || how == SIG_UNBLOCK) && asked & (bus | others | sign | filled) && !has_stood_down) {
        change(how, NULL, &real);
        asked = how == SIG_BLOCK ? mask_as_asked(real) | asked : mask_as_asked(real) & ~asked;
        how = SIG_SETMASK;
    }
    asked = how == SIG_SETMASK ? mask_for_kernel(asked) : asked;
    const long result = change(how, set ? &asked : NULL, (SignalSet *)before);
    if (before && !result)
        *(SignalSet *)before = mask_as_asked(*(SignalSet *)before);
    return (int)-result;
}

PROBE_EXPORT __attribute__((weak)) int sigprocmask(int how, const sigset_t *set, sigset_t *before)
{
    const int error = pthread_sigmask(how, set, before);
    if (error)
        errno = error;
    return error ? -1 : 0;
}
