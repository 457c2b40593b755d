#include "sampling/sources.h"

#include "folder.h"

#include <errno.h>
#include <linux/perf_event.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/utsname.h>
#include <time.h>

/* The kernel's TRAP_PERF, whose si_perf_data follows si_addr. */
enum { TRAP_OF_EVENT = 6 };

/* The periods are primes, so that they keep in step with no loop. */
static struct {
    uint32_t type;
    uint64_t config, period;
} metrics[METRIC_COUNT] = {
    [METRIC_CACHE_MISSES] = {PERF_TYPE_HARDWARE, PERF_COUNT_HW_CACHE_MISSES, 20011},
    [METRIC_MISPREDICTIONS] = {PERF_TYPE_HARDWARE, PERF_COUNT_HW_BRANCH_MISSES, 50021},
    [METRIC_PAGE_FAULTS] = {PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS, 101},
};

uint64_t source_period(Metric metric)
{
    return metrics[metric].period;
}

/* A signal is ours if it carries the address of its metric. */
Metric source_of(const siginfo_t *details)
{
    const void *tag = details->si_code == SI_TIMER                                        ? details->si_value.sival_ptr
                      : details->si_signo == SIGTRAP && details->si_code == TRAP_OF_EVENT ? (&details->si_addr)[1]
                                                                                          : NULL;
    Metric metric = 0;
    while (metric < METRIC_COUNT && tag != &metrics[metric])
        metric++;
    return metric;
}

void sampling_report(const char *what, const char *why)
{
    static Text message;
    text_set(&message, "footpath: ");
    text_add(&message, what);
    text_add(&message, " will not be sampled: ");
    text_add(&message, why);
    text_add(&message, "\n  Paths are still counted.\n");
    folder_say(&message);
}

/* An older kernel sends a timer's signal from the tick itself, which would interrupt system calls. */
static bool defers_timers(void)
{
    static struct utsname system;
    SYSTEM(uname, &system);
    const char *release = system.release;
    const uint64_t major = parse_number(&release, 10);
    release++;
    return major > 5 || (major == 5 && parse_number(&release, 10) >= 10);
}

static long open_timer(SampleSources *sources, int signal)
{
    static struct sigevent event = {.sigev_notify = SIGEV_THREAD_ID, .sigev_value.sival_ptr = &metrics[METRIC_TIME]};
    /* It is due at every tick during which the thread runs. */
    static const struct itimerspec always = {{0, 100000}, {0, 1}};
    if (!metrics[METRIC_TIME].period && !defers_timers())
        return -ENOSYS;
    struct timespec tick = {0, 0};
    SYSTEM(clock_getres, CLOCK_MONOTONIC_COARSE, &tick);
    metrics[METRIC_TIME].period = nanoseconds(tick);
    event.sigev_signo = signal;
    event._sigev_un._tid = (pid_t)SYSTEM(gettid, 0);
    const long result = SYSTEM(timer_create, CLOCK_THREAD_CPUTIME_ID, &event, &sources->timer);
    sources->has_timer = !result;
    return result ? result : SYSTEM(timer_settime, sources->timer, 0, &always, NULL);
}

/* A hybrid processor has a PMU for each kind of core, and an event counts only on the one that it names. */
static uint64_t hybrid_type(int kind)
{
    static const char *const paths[MOST_PROCESSOR_KINDS] = {"/sys/bus/event_source/devices/cpu_core/type",
                                                            "/sys/bus/event_source/devices/cpu_atom/type"};
    char digits[8] = "";
    read_start(paths[kind], digits, sizeof digits - 1);
    return parse_number(&(const char *){digits}, 10);
}

static long open_event(void **page, Metric metric, uint64_t pmu)
{
    static struct perf_event_attr wanted = {
        .size = sizeof wanted, .exclude_kernel = 1, .exclude_hv = 1, .remove_on_exec = 1, .sigtrap = 1};
    wanted.type = metrics[metric].type;
    wanted.config = pmu << PERF_PMU_TYPE_SHIFT | metrics[metric].config;
    wanted.sample_period = metrics[metric].period;
    wanted.sig_data = (uintptr_t)&metrics[metric];
    const long event = SYSTEM(perf_event_open, &wanted, 0, -1, -1, PERF_FLAG_FD_CLOEXEC);
    if (event < 0)
        return event;
    const long mapped = SYSTEM(mmap, NULL, PAGE_BYTES, PROT_READ, MAP_SHARED, event, 0);
    SYSTEM(close, event);
    *page = mapped < 0 ? NULL : (void *)mapped;
    return mapped < 0 ? mapped : 0;
}

static long open_events(SampleSources *sources, Metric metric)
{
    long result = 0;
    for (int kind = 0; kind < MOST_PROCESSOR_KINDS && !result; kind++) {
        const uint64_t pmu = metrics[metric].type == PERF_TYPE_HARDWARE ? hybrid_type(kind) : 0;
        if (pmu || !kind)
            result = open_event(&sources->events[metric][kind], metric, pmu);
    }
    return result;
}

static const char *cause_of(Metric metric, long error)
{
    if (metric == METRIC_TIME)
        return error == -ENOSYS ? "that needs Linux 5.10 or later" : strerrordesc_np((int)-error);
    if (error == -EACCES || error == -EPERM)
        return "this process may not use hardware events or perf_event_open (see kernel.perf_event_paranoid)";
    if (error == -ENOENT || error == -EOPNOTSUPP || error == -ENODEV || error == -ENOSYS)
        return "this machine offers no such hardware event; sample time instead";
    return error == -EINVAL || error == -E2BIG ? "that needs Linux 5.13 or later" : strerrordesc_np((int)-error);
}

bool source_open(SampleSources *sources, Metric metric, int signal)
{
    static const char *const names[] = {METRIC_NAMES};
    static bool has_failed[METRIC_COUNT];
    const long result = metric == METRIC_TIME ? open_timer(sources, signal) : open_events(sources, metric);
    if (result && !has_failed[metric])
        sampling_report(names[metric], cause_of(metric, result));
    has_failed[metric] |= result != 0;
    return !result;
}

bool source_is_open(const SampleSources *sources, Metric metric)
{
    return metric == METRIC_TIME ? sources->has_timer : sources->events[metric][0] != NULL;
}

void sources_close(SampleSources *sources)
{
    if (sources->has_timer)
        SYSTEM(timer_delete, sources->timer);
    for (Metric metric = 0; metric < METRIC_COUNT; metric++)
        for (int kind = 0; kind < MOST_PROCESSOR_KINDS; kind++)
            if (sources->events[metric][kind])
                SYSTEM(munmap, sources->events[metric][kind], PAGE_BYTES);
    zero_bytes(sources, sizeof *sources);
}
