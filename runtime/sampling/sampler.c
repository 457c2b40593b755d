#include "sampling/sampler.h"

#include "sampling/interruptions.h"

#include <time.h>
#include <ucontext.h>

Sampler *_Atomic samplers;
_Atomic uintptr_t sampler_trap_handler;

/* Sampling earns one part in so many of the time. A thread that has spent it follows fewer paths. One that is deep in
 * debt skips ticks, and its next sample weighs more. */
enum { PARTS_OF_TIME = 48, MOST_CREDIT_NS = 2000000, SPARE_STEPS = 48 };

/* Blocking these would kill a thread that faults. */
static const SignalSet of_faults = SIGNAL_BIT(SIGSEGV) | SIGNAL_BIT(SIGBUS) | SIGNAL_BIT(SIGFPE) | SIGNAL_BIT(SIGILL);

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
    const uint64_t now = read_clock(CLOCK_THREAD_CPUTIME_ID), spent = now > sampler->began ? now - sampler->began : 0;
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

/* Code that does not go through the stand-ins may have replaced the handler. */
static bool can_step(const void *context)
{
    return ARCH_CAN_STEP && !arch_is_stepping(context) && action_of(SIGTRAP).handler == sampler_trap_handler;
}

static void begin_sample(Sampler *sampler, Metric metric, void *context)
{
    /* Only the runtime and libc block those signals. The runtime may then hold its lock. */
    const bool is_busy = sampler->is_stepping || !(~*mask_of(context) & SIGNALS_OF_LIBC);
    if (is_busy && metric == METRIC_TIME)
        return;
    const uint64_t now = read_clock(CLOCK_THREAD_CPUTIME_ID);
    note_signal(sampler, metric, now);
    if (is_busy || !has_credit(sampler, now))
        return;
    sampler->metric = metric;
    Stepper *stepper = &sampler->stepper;
    const unsigned spare_steps = sampler->credit > MOST_CREDIT_NS / 2 ? SPARE_STEPS : 0;
    const bool is_open = stepper_begin(stepper, sampler->recorder, &sampler->table, context, spare_steps);
    if (is_open && !can_step(context)) {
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

typedef struct {
    Sampler *sampler;
    Metric metric; /* METRIC_NONE while stepping. */
    bool is_step;
    void *context;
} Delivery;

static void deliver(void *argument)
{
    const Delivery *delivery = argument;
    Sampler *sampler = delivery->sampler;
    if (delivery->metric != METRIC_NONE) {
        begin_sample(sampler, delivery->metric, delivery->context);
        return;
    }
    if (!delivery->is_step)
        stepper_give_up(&sampler->stepper);
    if (!delivery->is_step || !stepper_goes_on(&sampler->stepper, delivery->context))
        end_stepping(sampler, delivery->context);
}

SignalOwner sampler_take_signal(const siginfo_t *details, void *context)
{
    const ThreadRecorder *recorder = own_recorder();
    Delivery delivery = {recorder ? recorder->sampler : NULL, source_of(details),
                         details->si_signo == SIGTRAP && details->si_code == TRAP_TRACE, context};
    const Sampler *sampler = delivery.sampler;
    const bool is_sample = delivery.metric != METRIC_NONE;
    if (!is_sample && (!sampler || !sampler->is_stepping || !arch_is_stepping(context)))
        return SIGNAL_OF_PROGRAM;
    if (is_sample)
        interruption_restore(context);
    /* The program's own signal stack may have room for little more than the kernel's frame. */
    if (sampler && (uintptr_t)&delivery - (uintptr_t)sampler->signal_stack >= SIGNAL_STACK_BYTES)
        call_on_stack(&delivery, deliver, sampler->signal_stack + SIGNAL_STACK_BYTES);
    else if (sampler)
        deliver(&delivery);
    return is_sample || delivery.is_step ? SIGNAL_TAKEN : SIGNAL_WHILE_STEPPING;
}
