#include "sampling/control.h"

#include "environment.h"
#include "faults/signals.h"
#include "process.h"
#include "sampling/sampler.h"
#include "sampling/threads.h"
#include "sampling/waits.h"

void sampling_note_module(void)
{
    if (sampling_wanted)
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
    static const uintptr_t is_running[6] = {VALGRIND_IS_RUNNING};
    static const char *obstacle;
    uint64_t more = *(const uint64_t *)argument & ~sampling_wanted;
    if (!more || obstacle)
        return;
    if (!sampling_signal) {
        obstacle = is_traced()                     ? "a debugger is attached"
                   : arch_ask_valgrind(is_running) ? "it runs under Valgrind"
                                                   : NULL;
        sampling_signal = obstacle ? 0 : signals_serve_sampling();
        obstacle = obstacle || sampling_signal ? obstacle : "no signal is free for that; link it with footpath-cc";
    }
    if (obstacle) {
        sampling_report("this program", obstacle);
        return;
    }
    sampling_wanted |= more;
    code_load_tables();
    sampling_start_thread(own_recorder());
}

void footpath2_sample(uint64_t more)
{
    runtime_call_locked(want, &more);
    sampling_open_mask();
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

static void give_up_waits(const char *why)
{
    sampling_wanted &= ~(uint64_t)SAMPLE_WAITS;
    waits_stop();
    runtime_lock();
    sampling_report("further waiting", why);
    runtime_unlock();
}

void sampling_restart_waits(void)
{
    if (sampling_wanted & SAMPLE_WAITS && !waits_start())
        give_up_waits("the process may not look at its own threads");
}

void sampling_stop_waits(void)
{
    if (sampling_wanted & SAMPLE_WAITS && process_is_own())
        give_up_waits("the program is entering a sandbox, or changing its user");
}

void sampling_stop(void)
{
    /* Other threads may be in the middle of a sample. */
    static const struct timespec grace = {0, 20000000};
    if (!sampling_wanted)
        return;
    runtime_lock();
    sampling_wanted = 0;
    for (Sampler *sampler = samplers; sampler; sampler = sampler->next)
        sources_close(&sampler->sources);
    sampling_report("the rest of this run", "the program's sandbox forbids handling signals");
    runtime_unlock();
    SYSTEM(nanosleep, &grace, NULL);
}
