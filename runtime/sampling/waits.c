#include "sampling/waits.h"

#include "sampling/sampler.h"

#include <linux/futex.h>
#include <linux/prctl.h>
#include <sched.h>
#include <stdatomic.h>
#include <time.h>

/* Sanitizers stand in for its other name. */
int __clone(int (*function)(void *), void *stack, int flags, void *argument, ...);

/* With many threads it rests for longer, so that it takes no more than 2% of a processor. */
enum { REST_PER_WORK = 50, STACK_BYTES = 64 << 10, SHORTEST_REST_NS = 4000000 };

static _Atomic int observer; /* Its thread id, or -1 while it is being started. */
static _Atomic int is_wanted;
static GrowingTable table;

/* As the kernel's make_thread_cpuclock. */
static clockid_t clock_of_thread(uint32_t thread)
{
    enum { ID_SHIFT = 3, SCHEDULER_CLOCK_OF_THREAD = 6 };
    return (clockid_t)(~thread << ID_SHIFT | SCHEDULER_CLOCK_OF_THREAD);
}

/* The file says "running", or ends with the stack pointer and the program counter. */
static bool find_blocked(uint32_t thread, uintptr_t *stack, uintptr_t *instruction)
{
    static Text path;
    char line[256];
    text_set(&path, "/proc/self/task/");
    text_add_decimal(&path, thread);
    text_add(&path, "/syscall");
    const long length = read_start(path.bytes, line, sizeof line - 1);
    line[length > 0 ? length : 0] = '\0';
    *stack = *instruction = 0;
    for (const char *at = line; *at;) {
        if (*at++ != 'x')
            continue;
        *stack = *instruction;
        *instruction = parse_number(&at, 16);
    }
    return *instruction;
}

static void observe(Sampler *sampler, uint64_t elapsed)
{
    const uint32_t thread = sampler->thread;
    const uint64_t clock = thread ? read_clock(clock_of_thread(thread)) : 0;
    uintptr_t stack = 0, instruction = 0;
    if (!clock)
        return;
    if (clock != sampler->wait_clock) {
        if (!find_blocked(thread, &stack, &instruction))
            return;
        sampler->wait = (Sample){&table, 0, 0};
        sample_add_callers(&sampler->wait, sampler->recorder, stack, true);
        sample_add_address(&sampler->wait, instruction);
        sample_add(&sampler->wait, SAMPLE_WAITING, 0);
        /* If it has run meanwhile, its frames may not belong together. */
        sampler->wait_clock = read_clock(clock_of_thread(thread)) == clock ? clock : 0;
    }
    if (sampler->wait_clock)
        sample_end(&sampler->wait, METRIC_TIME, elapsed);
}

/* A process that has changed its user is no longer dumpable. This thread would keep the old one. */
static int run_observer(void *unused)
{
    (void)unused;
    SYSTEM(prctl, PR_SET_NAME, "footpath");
    SYSTEM(close_range, 0, ~0U, 0);
    uint64_t rest = 0;
    for (uint64_t last = read_clock(CLOCK_MONOTONIC); is_wanted && SYSTEM(prctl, PR_GET_DUMPABLE) == 1;) {
        rest = rest > SHORTEST_REST_NS ? rest : SHORTEST_REST_NS;
        const struct timespec pause = {(time_t)(rest / 1000000000), (long)(rest % 1000000000)};
        SYSTEM(futex, &is_wanted, FUTEX_WAIT_PRIVATE, true, &pause);
        const uint64_t now = read_clock(CLOCK_MONOTONIC), before = read_clock(CLOCK_THREAD_CPUTIME_ID);
        for (Sampler *sampler = samplers; sampler && is_wanted; sampler = sampler->next)
            observe(sampler, now - last);
        rest = (read_clock(CLOCK_THREAD_CPUTIME_ID) - before) * REST_PER_WORK;
        last = now;
    }
    return 0;
}

bool waits_start(void)
{
    static _Alignas(16) char stack[STACK_BYTES];
    if (SYSTEM(close_range, ~0U, ~0U, 0) || SYSTEM(prctl, PR_GET_DUMPABLE) != 1)
        return false;
    if (!atomic_compare_exchange_strong(&observer, &(int){0}, -1))
        return true;
    is_wanted = true;
    const SignalSet all = ~(SignalSet)0;
    SignalSet before = 0;
    SYSTEM(rt_sigprocmask, SIG_SETMASK, &all, &before, sizeof all);
    const int thread = __clone(run_observer, stack + sizeof stack, CLONE_VM | CLONE_SIGHAND | CLONE_THREAD, NULL);
    signals_restore(before);
    observer = thread > 0 ? thread : 0;
    return observer;
}

void waits_stop(void)
{
    const int thread = observer;
    if (thread <= 0)
        return;
    is_wanted = false;
    SYSTEM(futex, &is_wanted, FUTEX_WAKE_PRIVATE, 1);
    while (!SYSTEM(tgkill, SYSTEM(getpid, 0), thread, 0))
        SYSTEM(sched_yield, 0);
    observer = 0;
}

void waits_forget(void)
{
    observer = 0;
    table.count = 0;
}
