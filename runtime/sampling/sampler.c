#include "sampling/sampler.h"

#include <time.h>
#include <ucontext.h>

Sampler *_Atomic samplers;
_Atomic bool sampler_may_step;

/* Sampling earns one part in so many of the time. A thread that has spent it follows fewer paths. One that is deep in
 * debt skips ticks, and its next sample weighs more. */
enum { PARTS_OF_TIME = 32, MOST_CREDIT_NS = 3000000, SPARE_STEPS = 48 };

/* Only the runtime and libc block the signals that libc keeps for itself. The runtime may then hold its lock. */
static const SignalSet of_libc = SIGNAL_BIT(__SIGRTMIN);

/* Blocking these would kill a thread that faults. */
static const SignalSet of_faults = SIGNAL_BIT(SIGSEGV) | SIGNAL_BIT(SIGBUS) | SIGNAL_BIT(SIGFPE) | SIGNAL_BIT(SIGILL);

static uint64_t own_clock(void)
{
    struct timespec now = {0, 0};
    SYSTEM(clock_gettime, CLOCK_THREAD_CPUTIME_ID, &now);
    return nanoseconds(now);
}

static SignalSet *mask_of(void *context)
{
    return (SignalSet *)&((ucontext_t *)context)->uc_sigmask;
}

/* A thread's first tick stands for a whole one. That is right on average, also for threads too short to get any. */
static void note_signal(Sampler *sampler, Metric metric, uint64_t now)
{
    const bool is_clocked = metric == METRIC_TIME && sampler->clock && now;
    sampler->owed[metric] += is_clocked ? now - sampler->clock - sampler->spent : source_period(metric);
    if (metric != METRIC_TIME)
        return;
    sampler->clock = now;
    sampler->spent = 0;
}

static void end_sample(Sampler *sampler)
{
    stepper_end(&sampler->stepper, sampler->metric, sampler->owed[sampler->metric]);
    sampler->owed[sampler->metric] = 0;
    const uint64_t now = own_clock(), spent = now > sampler->began ? now - sampler->began : 0;
    sampler->credit -= (int64_t)spent;
    sampler->spent += spent;
    sampler->began += spent;
}

static void end_stepping(Sampler *sampler, void *context)
{
    arch_set_stepping(context, false);
    *mask_of(context) = sampler->mask;
    end_sample(sampler);
    sampler->is_stepping = false;
}

static bool has_credit(Sampler *sampler, uint64_t now)
{
    const int64_t credit = sampler->credit + (int64_t)(now - sampler->began) / PARTS_OF_TIME;
    sampler->credit = credit < MOST_CREDIT_NS && now && sampler->began ? credit : MOST_CREDIT_NS;
    sampler->began = now;
    return sampler->credit > -MOST_CREDIT_NS;
}

static void begin_sample(Sampler *sampler, Metric metric, void *context)
{
    const bool is_busy = sampler->is_stepping || *mask_of(context) & of_libc;
    if (is_busy && metric == METRIC_TIME)
        return;
    const uint64_t now = own_clock();
    note_signal(sampler, metric, now);
    if (is_busy || !has_credit(sampler, now))
        return;
    sampler->metric = metric;
    Stepper *stepper = &sampler->stepper;
    const unsigned spare_steps = sampler->credit > MOST_CREDIT_NS / 2 ? SPARE_STEPS : 0;
    const bool is_open = stepper_begin(stepper, sampler->recorder, &sampler->table, context, spare_steps);
    if (is_open && (!sampler_may_step || arch_is_stepping(context))) {
        stepper_give_up(stepper);
    } else if (is_open && (sampler->credit > 0 || !stepper_repeat(stepper)) && stepper_goes_on(stepper, context)) {
        /* No handler of the program's may see the flag, or jump away with it. */
        sampler->mask = *mask_of(context);
        *mask_of(context) = (sampler->mask | ~of_faults) & ~SIGNAL_BIT(SIGTRAP);
        arch_set_stepping(context, true);
        sampler->is_stepping = true;
        return;
    }
    end_sample(sampler);
}

SignalOwner sampler_take_signal(const siginfo_t *details, void *context)
{
    const ThreadRecorder *recorder = own_recorder();
    Sampler *sampler = recorder ? recorder->sampler : NULL;
    const Metric metric = source_of(details);
    if (metric != METRIC_NONE) {
        if (sampler)
            begin_sample(sampler, metric, context);
        return SIGNAL_TAKEN;
    }
    if (!sampler || !sampler->is_stepping || !arch_is_stepping(context))
        return SIGNAL_OF_PROGRAM;
    const bool is_step = details->si_signo == SIGTRAP && details->si_code == TRAP_TRACE;
    if (!is_step)
        stepper_give_up(&sampler->stepper);
    if (!is_step || !stepper_goes_on(&sampler->stepper, context))
        end_stepping(sampler, context);
    return is_step ? SIGNAL_TAKEN : SIGNAL_WHILE_STEPPING;
}
