#include "faults/masks.h"

#include "abi/probe.h"

#include <errno.h>
#include <signal.h>
#include <stdatomic.h>

/*
 * A mask is copied by pthread_create, sigsetjmp and the kernel, so it has to say by itself what is hidden in it. The
 * bit of a signal that Linux never sends says that SIGBUS is. That signal is taken to be asked for exactly in a set
 * that looks filled, where the other faults may be hidden too.
 */
static const SignalSet sign = SIGNAL_BIT(SIGSTKFLT), bus = SIGNAL_BIT(SIGBUS),
                       others = SIGNAL_BIT(SIGSEGV) | SIGNAL_BIT(SIGFPE),
                       filled = SIGNAL_BIT(SIGPWR) | SIGNAL_BIT(SIGURG) | SIGNAL_BIT(SIGVTALRM),
                       filled_with_faults = filled | SIGNAL_BIT(SIGILL);

_Atomic bool has_stood_down;

/* In a program that was linked without a wrapper, the stand-ins may never be called. */
static _Atomic bool is_encoding;

static bool has_all(SignalSet set, SignalSet wanted)
{
    return (set & wanted) == wanted;
}

SignalSet mask_as_asked(SignalSet real)
{
    if (!is_encoding || real & bus)
        return real;
    SignalSet asked = real & sign ? real | bus : real;
    if (real & sign && has_all(real, filled_with_faults) && !(real & others))
        asked |= others;
    return has_all(real, filled) ? asked | sign : asked & ~sign;
}

static SignalSet encode(SignalSet asked)
{
    if (!(asked & bus))
        return asked & ~sign;
    const SignalSet real = (asked | sign) & ~bus & ~(has_all(asked, filled_with_faults | others) ? others : 0);
    return has_stood_down || mask_as_asked(real) != asked ? asked : real;
}

static void convert_own_mask(SignalSet (*convert)(SignalSet))
{
    SignalSet before = 0;
    SYSTEM(rt_sigprocmask, SIG_BLOCK, NULL, &before, sizeof before);
    const SignalSet after = convert(before);
    if (after != before)
        SYSTEM(rt_sigprocmask, SIG_SETMASK, &after, NULL, sizeof after);
}

/* The mask that the process has inherited is as it was asked for. */
static void start_encoding(void)
{
    if (!is_encoding && !atomic_exchange(&is_encoding, true))
        convert_own_mask(encode);
}

static SignalSet encode_again(SignalSet real)
{
    return real & bus ? encode(real) : real;
}

void masks_open_own(void)
{
    start_encoding();
    convert_own_mask(encode_again);
}

SignalSet mask_for_kernel(SignalSet asked)
{
    start_encoding();
    return encode(asked);
}

void mask_set_literal(bool is_literal)
{
    if (is_encoding)
        convert_own_mask(is_literal ? mask_as_asked : encode);
}

static long change(int how, const SignalSet *set, SignalSet *before)
{
    return system_call(SYS_rt_sigprocmask, how, (long)set, (long)before, sizeof(SignalSet), 0, 0);
}

PROBE_EXPORT __attribute__((weak)) int pthread_sigmask(int how, const sigset_t *set, sigset_t *before)
{
    start_encoding();
    SignalSet asked = set ? *(const SignalSet *)set & ~SIGNALS_OF_LIBC : 0, real = 0;
    if ((how == SIG_BLOCK || how == SIG_UNBLOCK) && asked & (bus | others | sign | filled_with_faults) &&
        !has_stood_down) {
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
