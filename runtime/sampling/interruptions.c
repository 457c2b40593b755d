#include "sampling/interruptions.h"

#include "system.h"

#include <linux/futex.h>
#include <signal.h>
#include <ucontext.h>

/* The kernel restarts these whatever the handler asks for. */
static bool always_restarts(long number, const uintptr_t *arguments)
{
    const int operation = (int)arguments[1] & FUTEX_CMD_MASK;
    if (number == SYS_futex)
        return operation != FUTEX_WAIT && operation != FUTEX_WAIT_BITSET;
    return number == SYS_clone || number == SYS_clone3 || number == ARCH_FORK_CALL || number == ARCH_VFORK_CALL ||
           number == SYS_execve || number == SYS_execveat || number == SYS_ptrace;
}

/* The first of these signals that has a handler decides. */
static bool asks_for_restart(SignalSet signals)
{
    for (; signals; signals &= signals - 1) {
        const KernelAction action = action_of(__builtin_ctzll(signals) + 1);
        if (action.handler > (uintptr_t)SIG_IGN)
            return action.flags & SA_RESTART;
    }
    return true;
}

static const SignalSet *mask_at(uintptr_t address, uintptr_t size)
{
    return size == sizeof(SignalSet) && can_be_read((const void *)address, size) ? (const SignalSet *)address : NULL;
}

/* The call had a mask of its own, which the kernel has taken back. Its number is gone, but not its arguments. */
static void deliver_under_own_mask(const uintptr_t *arguments, SignalSet pending)
{
    const uintptr_t *pair =
        can_be_read((const void *)arguments[5], 2 * sizeof *pair) ? (const uintptr_t *)arguments[5] : NULL;
    /* Those of sigsuspend, ppoll, epoll_pwait and pselect. */
    const SignalSet *masks[] = {mask_at(arguments[0], arguments[1]), mask_at(arguments[3], arguments[4]),
                                mask_at(arguments[4], arguments[5]), pair ? mask_at(pair[0], pair[1]) : NULL};
    for (size_t i = 0; i < sizeof masks / sizeof *masks; i++) {
        SignalSet own = 0;
        if (masks[i] && pending & ~*masks[i]) {
            SYSTEM(rt_sigprocmask, SIG_SETMASK, masks[i], &own, sizeof own);
            signals_restore(own);
            return;
        }
    }
}

void interruption_restore(void *context)
{
    long number = 0;
    uintptr_t arguments[6];
    const SystemCallState state = arch_system_call_of(context, &number, arguments);
    SignalSet pending = 0;
    if (state == SYSTEM_CALL_NONE || SYSTEM(rt_sigpending, &pending, sizeof pending))
        return;
    const SignalSet open = pending & ~*(const SignalSet *)&((const ucontext_t *)context)->uc_sigmask;
    if (state == SYSTEM_CALL_RESTARTED && !always_restarts(number, arguments) && !asks_for_restart(open))
        arch_fail_system_call(context);
    else if (state == SYSTEM_CALL_FAILED && pending && !open)
        deliver_under_own_mask(arguments, pending);
}
