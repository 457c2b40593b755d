#include "sampling/threads.h"

#include "memory.h"
#include "overflow.h"
#include "sampling/sampler.h"

#include <errno.h>

_Atomic uint64_t sampling_wanted;
int sampling_signal;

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
    if (!sampling_wanted || !recorder || recorder->is_exiting)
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
        if (sampling_wanted >> metric & 1 && !source_is_open(&sampler->sources, metric) &&
            source_open(&sampler->sources, metric, sampling_signal))
            count_once(table_find(&sampler->table, BLOCK_SAMPLES, SAMPLE_THREADS, 0, metric, true));
}

void sampling_stop_thread(const ThreadRecorder *recorder)
{
    if (!recorder->sampler)
        return;
    sources_close(&recorder->sampler->sources);
    recorder->sampler->thread = 0;
}
