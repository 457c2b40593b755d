#include "meters.h"

#include "folder.h"

#include <errno.h>
#include <linux/perf_event.h>
#include <string.h>
#include <sys/mman.h>

enum { RATE_BITS = 24, CALIBRATION_NS = 200000, CLOCK_TRIES = 8, BATCHES = 16, BATCH_READINGS = 64 };

static struct {
    uint64_t rate; /* COST_SCALE times the nanoseconds in a tick, with RATE_BITS of fraction. */
    int64_t reading_cost;
} cycles;

__attribute__((noinline)) static uint64_t read_cycles(void)
{
    return arch_read_cycles();
}

static int64_t scaled_time(int64_t ticks)
{
    __extension__ const __int128 product = (__int128)ticks * cycles.rate;
    return (int64_t)(product >> RATE_BITS);
}

typedef struct {
    uint64_t ticks, ns;
} ClockReading;

/* The tightest of several tries, since the thread may be stopped between the two clocks. */
static ClockReading read_both_clocks(void)
{
    ClockReading best = {0};
    uint64_t shortest = UINT64_MAX;
    for (int i = 0; i < CLOCK_TRIES; i++) {
        const ClockReading moment = {read_cycles(), now_ns()};
        const uint64_t took = read_cycles() - moment.ticks;
        best = took < shortest ? moment : best;
        shortest = took < shortest ? took : shortest;
    }
    return best;
}

static void calibrate(void)
{
    const ClockReading start = read_both_clocks();
    ClockReading end = start;
    while (end.ns - start.ns < CALIBRATION_NS)
        end = read_both_clocks();
    cycles.rate = ((end.ns - start.ns) * COST_SCALE << RATE_BITS) / (end.ticks - start.ticks);
    /* A mean, since some processors advance the counter in steps longer than a reading. */
    uint64_t least = UINT64_MAX;
    for (int batch = 0; batch < BATCHES; batch++) {
        const uint64_t first = read_cycles();
        uint64_t last = first;
        for (int i = 0; i < BATCH_READINGS; i++)
            last = read_cycles();
        least = last - first < least ? last - first : least;
    }
    cycles.reading_cost = scaled_time((int64_t)least) / BATCH_READINGS;
}

/* The protocol is that of perf_event_mmap_page in the kernel's header. */
static uint64_t read_event(const volatile struct perf_event_mmap_page *page)
{
    for (;;) {
        const uint32_t version = page->lock, index = page->index, unused_bits = 64 - page->pmc_width;
        uint64_t count = (uint64_t)page->offset;
        if (index)
            count += (uint64_t)((int64_t)(arch_read_event(index - 1) << unused_bits) >> unused_bits);
        if (page->lock == version)
            return count;
    }
}

/* The mapping keeps the event alive, so no descriptor is held. Returns its address, or an error. */
static long open_event(Metric metric)
{
    static struct perf_event_attr wanted = {
        .type = PERF_TYPE_HARDWARE, .size = sizeof wanted, .pinned = 1, .exclude_kernel = 1, .exclude_hv = 1};
    wanted.config = metric == METRIC_CACHE_MISSES ? PERF_COUNT_HW_CACHE_MISSES : PERF_COUNT_HW_BRANCH_MISSES;
    const long event = SYSTEM(perf_event_open, &wanted, 0, -1, -1, PERF_FLAG_FD_CLOEXEC);
    if (event < 0)
        return event;
    const long page = SYSTEM(mmap, NULL, PAGE_BYTES, PROT_READ, MAP_SHARED, event, 0);
    SYSTEM(close, event);
    if (page < 0 || ((const struct perf_event_mmap_page *)page)->cap_user_rdpmc) /* NOLINT(*-no-int-to-ptr) */
        return page;
    SYSTEM(munmap, page, PAGE_BYTES);
    return -EPERM;
}

static void report_no_event(Metric metric, long error)
{
    static const char *const names[] = {METRIC_NAMES};
    static Text message;
    if (message.length)
        return;
    text_set(&message, "footpath: ");
    text_add(&message, names[metric]);
    text_add(&message, " are not being measured: ");
    text_add(&message, error == -EACCES || error == -EPERM
                           ? "this process may not read hardware events (see kernel.perf_event_paranoid)"
                       : error == -ENOENT || error == -EOPNOTSUPP || error == -ENODEV || error == -ENOSYS
                           ? "this machine offers no such hardware event"
                           : strerrordesc_np((int)-error));
    text_add(&message, "\n  Paths are still counted. To measure time instead, build with --footpath-cost=time.\n");
    folder_say(&message);
}

static void open_meter(ThreadRecorder *recorder, Meter *meter, Metric metric)
{
    if (meter->event)
        SYSTEM(munmap, meter->event, PAGE_BYTES);
    if (metric == METRIC_TIME && !cycles.rate)
        calibrate();
    const long page = metric == METRIC_TIME ? 0 : open_event(metric);
    if (page < 0)
        report_no_event(metric, page);
    *meter =
        (Meter){recorder->thread_id, page >= 0, page > 0 ? (void *)page : NULL, 0, 0}; /* NOLINT(*-no-int-to-ptr) */
    meter->last = meter_read(meter);
}

bool meter_prepare(ThreadRecorder *recorder, Metric metric)
{
    /* An event belongs to one thread, and no child inherits its page: any kind of fork wipes these. */
    if (recorder->meters && recorder->meters[metric].thread_id == recorder->thread_id)
        return recorder->meters[metric].works;
    runtime_lock();
    if (!recorder->meters) {
        recorder->meters = map_private(NULL, PAGE_BYTES);
        SYSTEM(madvise, recorder->meters, PAGE_BYTES, MADV_WIPEONFORK);
    }
    if (recorder->meters)
        open_meter(recorder, &recorder->meters[metric], metric);
    runtime_unlock();
    return recorder->meters && recorder->meters[metric].works;
}

uint64_t meter_read(const Meter *meter)
{
    return meter->event ? read_event(meter->event) : read_cycles();
}

int64_t meter_cost(const Meter *meter, uint64_t from, uint64_t to)
{
    const int64_t change = (int64_t)(to - from);
    return meter->event ? change * COST_SCALE : scaled_time(change) - cycles.reading_cost;
}

void meters_restart(ThreadRecorder *recorder)
{
    for (Meter *meter = recorder->meters; meter && meter < recorder->meters + METRIC_COUNT; meter++) {
        meter->carried = 0;
        meter->last = meter->works && meter->thread_id == recorder->thread_id ? meter_read(meter) : 0;
    }
}
