#include "faults/signals.h"

#include "faults/scene.h"
#include "folder.h"
#include "mappings.h"
#include "process.h"
#include "slot/tenancy.h"
#include "slot/windows.h"

#include <errno.h>
#include <signal.h>
#include <sys/mman.h>

/* glibc's other name for it. */
/* NOLINTNEXTLINE(bugprone-reserved-identifier) */
int __sigaction(int number, const struct sigaction *action, struct sigaction *before);

/* What the program has asked for, by signal. */
static struct sigaction actions[SIGSEGV + 1];
static bool has_stood_down;
static Lock actions_lock;

static bool is_watched(int number)
{
    return !has_stood_down && (number == SIGSEGV || number == SIGBUS || number == SIGFPE || number == SIGILL ||
                               number == SIGTRAP || number == SIGABRT);
}

static void on_signal(int number, siginfo_t *details, void *context);

/* exec passes on an ignored signal, and resets a handled one, so the first is left alone. */
static void stand_in_front(int number)
{
    struct sigaction *own = &actions[number], found;
    if (__sigaction(number, NULL, &found) || found.sa_sigaction == on_signal)
        return;
    copy_bytes(own, &found, sizeof found);
    found.sa_sigaction = on_signal;
    found.sa_flags = own->sa_handler == SIG_DFL ? SA_SIGINFO | SA_ONSTACK | SA_RESTART
                                                : (found.sa_flags | SA_SIGINFO) & (int)~SA_RESETHAND;
    if (own->sa_handler != SIG_IGN)
        __sigaction(number, &found, NULL);
}

/* Something that does not go through the stand-ins may have replaced the handler. */
static void stand_aside(int number)
{
    struct sigaction found;
    if (!__sigaction(number, NULL, &found) && found.sa_sigaction == on_signal)
        __sigaction(number, &actions[number], NULL);
}

static bool mend_mapping(const siginfo_t *details)
{
    if (details->si_signo != SIGBUS || details->si_code <= 0 || !mappings_mend(details->si_addr))
        return false;
    folder_report(-ESTALE);
    if (!SYSTEM(madvise, slot.header, PAGE_BYTES, MADV_POPULATE_WRITE))
        slot.header->losses |= LOSS_NO_ROOM;
    return true;
}

/* A handler that raises the signal again has not changed its cause. */
static void record(const siginfo_t *details, const void *context)
{
    const bool is_fault = details->si_code > 0;
    if (!is_fault && tenant->signal == (uint32_t)details->si_signo)
        return;
    tenant->fault_thread = (uint32_t)SYSTEM(gettid, 0);
    tenant->stack = arch_stack_of(context);
    tenant->has_address = is_fault && details->si_code != SI_KERNEL;
    tenant->address = tenant->has_address ? (uintptr_t)details->si_addr : 0;
    tenant->signal = (uint32_t)details->si_signo;
}

/* The signal is sent again, and arrives as the handler returns: a core dump then shows the program's own state. */
static void die(siginfo_t *details)
{
    static const uint64_t default_action[4];
    const SignalSet own = UINT64_C(1) << (details->si_signo - 1);
    SYSTEM(rt_sigprocmask, SIG_BLOCK, &own, NULL, sizeof own);
    SYSTEM(rt_sigaction, details->si_signo, default_action, NULL, sizeof own);
    const long process = SYSTEM(getpid, 0), thread = SYSTEM(gettid, 0);
    if (SYSTEM(rt_tgsigqueueinfo, process, thread, details->si_signo, details))
        SYSTEM(tgkill, process, thread, details->si_signo);
}

static void reset_to_default(int number)
{
    lock_take(&actions_lock);
    actions[number].sa_handler = SIG_DFL;
    lock_release(&actions_lock);
}

static void on_signal(int number, siginfo_t *details, void *context)
{
    if (mend_mapping(details))
        return;
    void (*const handler)(int, siginfo_t *, void *) = actions[number].sa_sigaction;
    const bool is_handled = actions[number].sa_handler != SIG_DFL && actions[number].sa_handler != SIG_IGN;
    const bool is_own_process = process_is_own(), is_first = !tenant->signal;
    if (is_own_process)
        record(details, context);
    FaultScene scene;
    scene_show(&scene, details->si_code > 0 && is_own_process ? arch_instruction_of(context) : 0,
               arch_stack_of(context));
    if (!is_handled) {
        die(details);
        return;
    }
    if ((unsigned)actions[number].sa_flags & SA_RESETHAND)
        reset_to_default(number);
    handler(number, details, context);
    scene_undo(&scene);
    /* A handler that has put back the default action means the process to die of the signal. */
    if (is_own_process && is_first && actions[number].sa_handler != SIG_DFL && number != SIGABRT)
        tenant->signal = 0;
}

void signals_watch(void)
{
    lock_take(&actions_lock);
    for (int number = 1; number <= SIGSEGV; number++) {
        struct sigaction found;
        if (is_watched(number) && !__sigaction(number, NULL, &found) && found.sa_handler == SIG_DFL)
            stand_in_front(number);
    }
    lock_release(&actions_lock);
}

void signals_reset_lock(void)
{
    actions_lock.state = 0;
}

void signals_stand_down(void)
{
    lock_take(&actions_lock);
    for (int number = 1; number <= SIGSEGV; number++)
        if (is_watched(number))
            stand_aside(number);
    has_stood_down = true;
    lock_release(&actions_lock);
}

/* The stand-ins are weak, so that a program's own are kept. A child of vfork must leave `actions` alone. */
PROBE_EXPORT __attribute__((weak)) int sigaction(int number, const struct sigaction *action, struct sigaction *before)
{
    if (!is_watched(number))
        return __sigaction(number, action, before);
    struct sigaction wanted, found, own;
    if (action)
        copy_bytes(&wanted, action, sizeof wanted);
    lock_take(&actions_lock);
    copy_bytes(&own, &actions[number], sizeof own);
    const int result = __sigaction(number, action ? &wanted : NULL, &found);
    if (action && !result && process_is_own())
        stand_in_front(number);
    lock_release(&actions_lock);
    if (before && !result) {
        const struct sigaction *known = found.sa_sigaction == on_signal ? &own : &found;
        before->sa_handler = known->sa_handler;
        before->sa_flags = known->sa_flags;
        before->sa_restorer = known->sa_restorer;
        copy_bytes(&before->sa_mask, &known->sa_mask, sizeof(SignalSet));
    }
    return result;
}

static sighandler_t set_handler(int number, sighandler_t handler, unsigned flags)
{
    struct sigaction action, before;
    zero_bytes(&action, sizeof action);
    action.sa_handler = handler;
    action.sa_flags = (int)flags;
    if (handler == SIG_ERR) {
        errno = EINVAL;
        return SIG_ERR;
    }
    if (!(flags & SA_NODEFER))
        sigaddset(&action.sa_mask, number);
    return sigaction(number, &action, &before) ? SIG_ERR : before.sa_handler;
}

PROBE_EXPORT __attribute__((weak)) sighandler_t signal(int number, sighandler_t handler)
{
    return is_watched(number) ? set_handler(number, handler, SA_RESTART) : ssignal(number, handler);
}

/* What `signal` is in a strict C mode. */
/* NOLINTNEXTLINE(bugprone-reserved-identifier) */
PROBE_EXPORT __attribute__((weak)) sighandler_t __sysv_signal(int number, sighandler_t handler)
{
    return set_handler(number, handler, SA_RESETHAND | SA_NODEFER | SA_INTERRUPT);
}
