#include "faults/signals.h"

#include "faults/masks.h"
#include "faults/scene.h"
#include "folder.h"
#include "mappings.h"
#include "objects.h"
#include "process.h"
#include "sampling/sampler.h"
#include "slot/tenancy.h"
#include "slot/windows.h"

#include <errno.h>
#include <link.h>
#include <signal.h>
#include <sys/mman.h>

/* glibc's other name for it. */
int __sigaction(int number, const struct sigaction *action, struct sigaction *before);

sighandler_t bsd_signal(int number, sighandler_t handler);

/* What the program has asked for, by signal. */
static struct sigaction actions[SIGSEGV + 1];
static int spawning_threads;
static Lock actions_lock;
static bool serves_sampling;

static bool is_watched(int number)
{
    return !has_stood_down && (number == SIGSEGV || number == SIGBUS || number == SIGFPE || number == SIGILL ||
                               number == SIGTRAP || number == SIGABRT);
}

static void on_signal(int number, siginfo_t *details, void *context);

static bool is_used_to_sample(int number)
{
    return serves_sampling && (number == SIGBUS || number == SIGTRAP);
}

static void fit_for_sampling(struct sigaction *action)
{
    action->sa_flags |= SA_SIGINFO | SA_ONSTACK | SA_NODEFER | SA_RESTART;
    *(SignalSet *)&action->sa_mask = ~(SIGNAL_BIT(SIGBUS) | SIGNAL_BIT(SIGSYS));
}

/* exec passes on an ignored signal, and resets a handled one. So the first is left alone, unless a file can send it. */
static void stand_in_front_of(int number, struct sigaction *action)
{
    struct sigaction *own = &actions[number];
    own->sa_flags = action->sa_flags;
    own->sa_restorer = action->sa_restorer;
    copy_bytes(&own->sa_mask, &action->sa_mask, sizeof action->sa_mask);
    __atomic_store_n(&own->sa_handler, action->sa_handler, __ATOMIC_RELEASE);
    action->sa_sigaction = on_signal;
    /* A stack that has overflowed has no room for the handler. */
    action->sa_flags = own->sa_handler == SIG_DFL || own->sa_handler == SIG_IGN
                           ? SA_SIGINFO | SA_RESTART | (number == SIGSEGV ? SA_ONSTACK : 0)
                           : (action->sa_flags | SA_SIGINFO) & (int)~SA_RESETHAND;
    if (is_used_to_sample(number))
        fit_for_sampling(action);
    if (own->sa_handler != SIG_IGN || number == SIGBUS || is_used_to_sample(number))
        __sigaction(number, action, NULL);
}

static void stand_in_front(int number)
{
    struct sigaction found;
    if (!__sigaction(number, NULL, &found) && found.sa_sigaction != on_signal)
        stand_in_front_of(number, &found);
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
    __atomic_store_n(&tenant->signal, (uint32_t)details->si_signo, __ATOMIC_RELEASE);
}

static const uint64_t default_action[4];

/* That happens again by itself, unless the program has only sent itself the same details. */
static bool is_bad_access(const siginfo_t *details)
{
    const int code = details->si_code;
    return details->si_signo == SIGSEGV ? code == SEGV_MAPERR || code == SEGV_ACCERR
                                        : details->si_signo == SIGBUS && (code == BUS_ADRALN || code == BUS_ADRERR);
}

/* The signal is sent again, and arrives as the handler returns: a core dump then shows the program's own state. */
static void die(siginfo_t *details, const void *context)
{
    const SignalSet own = SIGNAL_BIT(details->si_signo);
    SYSTEM(rt_sigprocmask, SIG_BLOCK, &own, NULL, sizeof own);
    SYSTEM(rt_sigaction, details->si_signo, default_action, NULL, sizeof own);
    /* QEMU would take one that is sent for a fault of its own. */
    if (is_bad_access(details) && !arch_follows_system_call(context))
        return;
    const long process = SYSTEM(getpid, 0), thread = SYSTEM(gettid, 0);
    if (SYSTEM(rt_tgsigqueueinfo, process, thread, details->si_signo, details))
        SYSTEM(tgkill, process, thread, details->si_signo);
    /* A namespace's first process ignores that. A fault happens again by itself, but a breakpoint does not. */
    if (process == 1 && details->si_signo == SIGTRAP && details->si_code > 0)
        arch_breakpoint();
}

typedef void Handler(int, siginfo_t *, void *);

/* Another thread may be changing it. */
static Handler *take_handler(int number)
{
    Handler *handler = __atomic_load_n(&actions[number].sa_sigaction, __ATOMIC_ACQUIRE), *expected = handler;
    if ((unsigned)actions[number].sa_flags & SA_RESETHAND && handler != (Handler *)(void (*)(void))SIG_IGN)
        __atomic_compare_exchange_n(&actions[number].sa_sigaction, &expected, NULL, false, __ATOMIC_ACQ_REL,
                                    __ATOMIC_RELAXED);
    return handler;
}

/* One that was sent, and is not a fault, stays pending as it would have. */
static void send_again(siginfo_t *details, const SignalSet *mask)
{
    SYSTEM(rt_sigprocmask, SIG_BLOCK, mask, NULL, sizeof *mask);
    const long process = SYSTEM(getpid, 0);
    if (details->si_code == SI_TKILL)
        SYSTEM(tgkill, process, SYSTEM(gettid, 0), details->si_signo);
    else if (SYSTEM(rt_sigqueueinfo, process, details->si_signo, details))
        SYSTEM(kill, process, details->si_signo);
}

/* A fault that ends a step happens again by itself. */
static bool is_for_sampler(siginfo_t *details, void *context)
{
    const SignalOwner owner = serves_sampling ? sampler_take_signal(details, context) : SIGNAL_OF_PROGRAM;
    if (owner == SIGNAL_WHILE_STEPPING && details->si_code <= 0)
        send_again(details, &(SignalSet){SIGNAL_BIT(details->si_signo)});
    return owner != SIGNAL_OF_PROGRAM;
}

/* The kernel has blocked what the sampler needs, and not what the program's handler has asked for. */
static void block_as_asked(int number, SignalSet mask)
{
    mask |= *(const SignalSet *)&actions[number].sa_mask;
    signals_restore(actions[number].sa_flags & SA_NODEFER ? mask : mask | SIGNAL_BIT(number));
}

static void on_signal(int number, siginfo_t *details, void *context)
{
    if (mend_mapping(details) || is_for_sampler(details, context))
        return;
    SignalSet *mask = (SignalSet *)&((ucontext_t *)context)->uc_sigmask;
    const bool is_blocked = mask_as_asked(*mask) & ~*mask & SIGNAL_BIT(number);
    if (is_blocked && details->si_code <= 0) {
        *mask = mask_as_asked(*mask) & ~(number == SIGBUS ? 0 : SIGNAL_BIT(SIGBUS));
        send_again(details, mask);
        return;
    }
    Handler *handler = is_blocked ? NULL : take_handler(number);
    if (handler == (Handler *)(void (*)(void))SIG_IGN) {
        /* The kernel lets nobody ignore a fault. */
        if (details->si_code <= 0)
            return;
        handler = NULL;
    }
    const bool is_own_process = process_is_own();
    if (is_own_process)
        record(details, context);
    FaultScene scene;
    scene_show(&scene, is_own_process ? context : NULL);
    if (!handler) {
        die(details, context);
        return;
    }
    if (is_used_to_sample(number))
        block_as_asked(number, *mask);
    handler(number, details, context);
    scene_undo(&scene);
    /* A handler that has put back the default action means the process to die of the signal. So does abort. */
    if (is_own_process && actions[number].sa_handler != SIG_DFL && number != SIGABRT)
        tenant->signal = 0;
}

bool signals_can_work_under(const Filter *filter)
{
    const long process = SYSTEM(getpid, 0), set = (long)default_action;
    bool can = filter_allows(filter, SYS_rt_sigreturn, (const long[6]){0}) &&
               filter_allows(filter, SYS_getpid, (const long[6]){0}) &&
               filter_allows(filter, SYS_gettid, (const long[6]){0}) &&
               filter_allows(filter, SYS_rt_sigprocmask, (const long[6]){SIG_BLOCK, set, 0, sizeof(SignalSet)});
    for (int number = 1; number <= SIGSEGV; number++)
        can &= !is_watched(number) ||
               (filter_allows(filter, SYS_rt_sigaction, (const long[6]){number, set, 0, sizeof(SignalSet)}) &&
                filter_allows(filter, SYS_rt_sigaction, (const long[6]){number, 0, set, sizeof(SignalSet)}) &&
                filter_allows(filter, SYS_tgkill, (const long[6]){process, process, number}));
    return can;
}

void signals_watch(void)
{
    lock_take(&actions_lock);
    for (int number = 1; number <= SIGSEGV; number++) {
        struct sigaction found;
        if (is_watched(number) && !__sigaction(number, NULL, &found) &&
            (found.sa_handler == SIG_DFL || found.sa_handler == SIG_IGN))
            stand_in_front(number);
    }
    lock_release(&actions_lock);
}

/* In a program that was linked without a wrapper, libc comes first, and sigaction can take the handler away. */
static bool has_stand_ins(void)
{
    struct dl_find_object own, libc;
    if (!find_object(actions, &own) || !find_object(__extension__(void *) __sigaction, &libc))
        return true;
    for (const struct link_map *later = libc.dlfo_link_map->l_next; later; later = later->l_next)
        if (later == own.dlfo_link_map)
            return false;
    return true;
}

static void on_urgent_signal(int number, siginfo_t *details, void *context)
{
    (void)number;
    sampler_take_signal(details, context);
}

/* SIGBUS is never blocked for long. Where it could be taken away, SIGURG serves, which by default does nothing. */
int signals_serve_sampling(void)
{
    struct sigaction urgent;
    if (has_stood_down)
        return 0;
    lock_take(&actions_lock);
    serves_sampling = true;
    static const int used[] = {SIGBUS, SIGTRAP};
    for (size_t i = 0; i < sizeof used / sizeof *used; i++) {
        struct sigaction own;
        stand_in_front(used[i]);
        copy_bytes(&own, &actions[used[i]], sizeof own);
        stand_in_front_of(used[i], &own);
    }
    lock_release(&actions_lock);
    sampler_trap_handler = action_of(SIGTRAP).handler;
    if (has_stand_ins())
        return SIGBUS;
    if (__sigaction(SIGURG, NULL, &urgent) || urgent.sa_handler != SIG_DFL)
        return 0;
    urgent.sa_sigaction = on_urgent_signal;
    fit_for_sampling(&urgent);
    return __sigaction(SIGURG, &urgent, NULL) ? 0 : SIGURG;
}

void footpath2_set_spawning(uint32_t is_spawning)
{
    mask_set_literal(is_spawning);
    if (actions[SIGBUS].sa_handler != SIG_IGN)
        return;
    lock_take(&actions_lock);
    /* A child of vfork has actions of its own, but shares the count. */
    if (process_is_own())
        spawning_threads += is_spawning ? 1 : spawning_threads ? -1 : 0;
    if (is_watched(SIGBUS) && is_spawning)
        stand_aside(SIGBUS);
    else if (is_watched(SIGBUS) && !spawning_threads)
        stand_in_front(SIGBUS);
    lock_release(&actions_lock);
}

void signals_reset_lock(void)
{
    actions_lock.state = 0;
    spawning_threads = 0;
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

/* A handler has probes too, and many block every signal while they run. */
static int set_other_action(int number, const struct sigaction *action, struct sigaction *before)
{
    struct sigaction wanted;
    if (action) {
        copy_bytes(&wanted, action, sizeof wanted);
        *(SignalSet *)&wanted.sa_mask = mask_for_kernel(*(SignalSet *)&wanted.sa_mask);
    }
    const int result = __sigaction(number, action ? &wanted : NULL, before);
    if (before && !result)
        *(SignalSet *)&before->sa_mask = mask_as_asked(*(SignalSet *)&before->sa_mask);
    return result;
}

/* The stand-ins are weak, so that a program's own are kept. A child of vfork must leave `actions` alone. */
PROBE_EXPORT __attribute__((weak)) int sigaction(int number, const struct sigaction *action, struct sigaction *before)
{
    if (!is_watched(number))
        return set_other_action(number, action, before);
    struct sigaction wanted, found, own;
    if (action)
        copy_bytes(&wanted, action, sizeof wanted);
    lock_take(&actions_lock);
    copy_bytes(&own, &actions[number], sizeof own);
    /* A sample may come at any moment, so the program's action is then never the kernel's. */
    const bool is_own = action && process_is_own(), stays_in_front = is_own && is_used_to_sample(number);
    const int result = __sigaction(number, action && !stays_in_front ? &wanted : NULL, &found);
    if (stays_in_front)
        stand_in_front_of(number, &wanted);
    else if (is_own && !result)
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

PROBE_EXPORT __attribute__((weak)) sighandler_t bsd_signal(int number, sighandler_t handler)
{
    return signal(number, handler);
}

PROBE_EXPORT __attribute__((weak)) sighandler_t sysv_signal(int number, sighandler_t handler)
{
    return __sysv_signal(number, handler);
}

/* What `signal` is in a strict C mode. */
PROBE_EXPORT __attribute__((weak)) sighandler_t __sysv_signal(int number, sighandler_t handler)
{
    return set_handler(number, handler, SA_RESETHAND | SA_NODEFER | SA_INTERRUPT);
}

PROBE_EXPORT __attribute__((weak)) int sigignore(int number)
{
    struct sigaction action;
    zero_bytes(&action, sizeof action);
    action.sa_handler = SIG_IGN;
    return sigaction(number, &action, NULL);
}

PROBE_EXPORT __attribute__((weak)) sighandler_t sigset(int number, sighandler_t handler)
{
    struct sigaction action, before;
    sigset_t own, blocked;
    zero_bytes(&action, sizeof action);
    zero_bytes(&own, sizeof own);
    action.sa_handler = handler;
    const bool holds = handler == SIG_HOLD;
    if (sigaddset(&own, number) || sigaction(number, holds ? NULL : &action, &before) ||
        sigprocmask(holds ? SIG_BLOCK : SIG_UNBLOCK, &own, &blocked))
        return SIG_ERR;
    return *(SignalSet *)&blocked & *(SignalSet *)&own ? SIG_HOLD : before.sa_handler;
}
