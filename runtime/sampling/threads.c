#include "sampling/threads.h"

#include "environment.h"
#include "faults/masks.h"
#include "memory.h"
#include "overflow.h"
#include "sampling/sampler.h"

#include <errno.h>

_Atomic uint64_t sampling_wanted;
int sampling_signal;

static Sampler *new_sampler(ThreadRecorder *recorder)
{
    Sampler *sampler = MEMORY_NEW(Sampler);
    char *guard = sampler ? reserve_addresses(page_bytes() + SIGNAL_STACK_BYTES) : NULL;
    char *stack = guard ? map_private(guard + page_bytes(), SIGNAL_STACK_BYTES) : NULL;
    if (!stack)
        return NULL;
    sampler->signal_stack = stack;
    sampler->recorder = recorder;
    sampler->next = samplers;
    return samplers = sampler;
}

/* A sample may come while one of the program's handlers runs, so a stack needs room for two of the kernel's frames. */
static void keep_signal_stack(Sampler *sampler)
{
    enum { ROOM_FOR_HANDLERS = 2048 };
    stack_t found = {NULL, 0, 0};
    if (SYSTEM(sigaltstack, NULL, &found) || found.ss_sp == sampler->signal_stack ||
        found.ss_size >= 2 * environment_signal_frame_bytes() + ROOM_FOR_HANDLERS)
        return;
    sampler->small_stack = found;
    SYSTEM(sigaltstack, &((stack_t){sampler->signal_stack, 0, SIGNAL_STACK_BYTES}), NULL);
}

/* The program sees no signal stack but its own. */
PROBE_EXPORT __attribute__((weak)) int sigaltstack(const stack_t *stack, stack_t *before)
{
    const long result = system_call(SYS_sigaltstack, (long)stack, (long)before, 0, 0, 0, 0);
    Sampler *sampler = own_recorder() ? own_recorder()->sampler : NULL;
    if (result) {
        errno = (int)-result;
        return -1;
    }
    if (sampler && before && before->ss_sp == sampler->signal_stack)
        *before = (stack_t){sampler->small_stack.ss_sp,
                            sampler->small_stack.ss_flags | (sampler->small_stack.ss_size ? before->ss_flags : 0),
                            sampler->small_stack.ss_size};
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

void sampling_open_mask(void)
{
    if (sampling_signal == SIGBUS)
        masks_open_own();
}

void sampling_stop_thread(const ThreadRecorder *recorder)
{
    if (!recorder->sampler)
        return;
    sources_close(&recorder->sampler->sources);
    recorder->sampler->thread = 0;
}
