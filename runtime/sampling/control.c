#include "sampling/control.h"

#include "environment.h"
#include "faults/signals.h"
#include "memory.h"
#include "overflow.h"
#include "process.h"
#include "sampling/sampler.h"
#include "sampling/waits.h"

#include <errno.h>
#include <sys/mman.h>

static _Atomic uint64_t wanted;
static int tick_signal;

bool sampling_is_on(void)
{
    return wanted;
}

static Sampler *new_sampler(ThreadRecorder *recorder)
{
    Sampler *sampler = MEMORY_NEW(Sampler);
    char *guard = sampler ? reserve_addresses(PAGE_BYTES + SIGNAL_STACK_BYTES) : NULL;
    if (!guard || !(sampler->signal_stack = map_private(guard + PAGE_BYTES, SIGNAL_STACK_BYTES)))
        return NULL;
    sampler->recorder = recorder;
    sampler->next = samplers;
    return samplers = sampler;
}

static void keep_signal_stack(const Sampler *sampler)
{
    stack_t found = {NULL, 0, 0};
    if (!SYSTEM(sigaltstack, NULL, &found) && found.ss_flags & SS_DISABLE)
        SYSTEM(sigaltstack, &((stack_t){sampler->signal_stack, 0, SIGNAL_STACK_BYTES}), NULL);
}

/* The program sees no signal stack but its own. */
PROBE_EXPORT __attribute__((weak)) int sigaltstack(const stack_t *stack, stack_t *before)
{
    const long result = system_call(SYS_sigaltstack, (long)stack, (long)before, 0, 0, 0, 0);
    const Sampler *sampler = own_recorder() ? own_recorder()->sampler : NULL;
    if (result) {
        errno = (int)-result;
        return -1;
    }
    if (sampler && before && before->ss_sp == sampler->signal_stack)
        *before = (stack_t){NULL, SS_DISABLE, 0};
    if (sampler && stack)
        keep_signal_stack(sampler);
    return 0;
}

void sampling_start_thread(ThreadRecorder *recorder)
{
    if (!wanted || !recorder || recorder->is_exiting)
        return;
    Sampler *sampler = recorder->sampler = recorder->sampler ? recorder->sampler : new_sampler(recorder);
    if (!sampler)
        return;
    keep_signal_stack(sampler);
    if (sampler->thread != recorder->thread_id) {
        sampler->clock = sampler->began = sampler->wait_clock = 0;
        zero_bytes(sampler->owed, sizeof sampler->owed);
        sampler->thread = recorder->thread_id;
    }
    for (Metric metric = 0; metric < METRIC_COUNT; metric++)
        if (wanted >> metric & 1 && !source_is_open(&sampler->sources, metric) &&
            source_open(&sampler->sources, metric, tick_signal))
            count_once(table_find(&sampler->table, BLOCK_SAMPLES, SAMPLE_THREADS, 0, metric, true));
}

void sampling_stop_thread(const ThreadRecorder *recorder)
{
    if (!recorder->sampler)
        return;
    sources_close(&recorder->sampler->sources);
    recorder->sampler->thread = 0;
}

void sampling_note_module(void)
{
    if (wanted)
        code_load_tables();
}

/* A debugger would stop at every sample. */
static bool is_traced(void)
{
    static const char key[] = "\nTracerPid:\t";
    static char status[512];
    read_start("/proc/self/status", status, sizeof status - 1);
    for (const char *at = status; *at; at++) {
        size_t same = 0;
        while (key[same] && at[same] == key[same])
            same++;
        if (!key[same])
            return at[same] != '0';
    }
    return false;
}

static void want(void *argument)
{
    static const char *obstacle;
    uint64_t more = *(const uint64_t *)argument & ~wanted;
    if (!more || obstacle)
        return;
    if (!tick_signal) {
        obstacle = is_traced() ? "a debugger is attached" : NULL;
        tick_signal = obstacle ? 0 : signals_serve_sampling();
        obstacle = obstacle || tick_signal ? obstacle : "no signal is free for that; link it with footpath-cc";
    }
    if (obstacle) {
        sampling_report("this program", obstacle);
        return;
    }
    wanted |= more;
    code_load_tables();
    sampling_start_thread(own_recorder());
}

void footpath2_sample(uint64_t more)
{
    runtime_call_locked(want, &more);
    sampling_restart_waits();
}

void sampling_start_process(void)
{
    const char *digits = environment_variable(SAMPLE_VARIABLE);
    if (digits)
        footpath2_sample(parse_number(&digits, 10));
}

void sampling_restart_in_child(ThreadRecorder *recorder)
{
    Sampler *own = samplers = recorder ? recorder->sampler : NULL;
    sample_forget_modules();
    waits_forget();
    if (!own)
        return;
    own->next = NULL;
    own->thread = own->table.count = 0;
    zero_bytes(&own->sources, sizeof own->sources);
    sampling_start_thread(recorder);
}

void sampling_restart_waits(void)
{
    if (wanted & SAMPLE_WAITS && source_period(METRIC_TIME))
        waits_start();
}

void sampling_stop_waits(void)
{
    if (!(wanted & SAMPLE_WAITS) || !process_is_own())
        return;
    wanted &= ~(uint64_t)SAMPLE_WAITS;
    waits_stop();
    runtime_lock();
    sampling_report("further waiting", "the program is entering a sandbox, or changing its user");
    runtime_unlock();
}

void sampling_stop(void)
{
    /* Other threads may be in the middle of a sample. */
    static const struct timespec grace = {0, 20000000};
    if (!wanted)
        return;
    runtime_lock();
    wanted = 0;
    for (Sampler *sampler = samplers; sampler; sampler = sampler->next)
        sources_close(&sampler->sources);
    sampling_report("the rest of this run", "the program's sandbox forbids handling signals");
    runtime_unlock();
    SYSTEM(nanosleep, &grace, NULL);
}
