#include "capture/perf/live.h"

#include "base/error.h"
#include "binary/instruction_set.h"
#include "capture/perf/ring.h"

#include <errno.h>
#include <sys/sysinfo.h>

/* The smaller is what kernel.perf_event_mlock_kb gives every user. */
enum { LARGE_RING_PAGES = 2048, SMALL_RING_PAGES = 128 };

/* The only event that AMD's Zen 3 samples branches on. */
enum { AMD_TAKEN_BRANCHES = 0xc4 };

typedef struct {
    Recorder recorder;
    GArray *rings;
    PerfStream *stream;
} Live;

PerfEvent live_event(RecordSource source, uint64_t period)
{
    const bool is_lbr = source == SOURCE_LBR;
    return (PerfEvent){
        .type = PERF_TYPE_HARDWARE,
        .size = sizeof(PerfEvent),
        .config = PERF_COUNT_HW_BRANCH_INSTRUCTIONS,
        .sample_period = !is_lbr  ? 1
                         : period ? period
                                  : LBR_PERIOD,
        .sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME |
                       (is_lbr ? PERF_SAMPLE_BRANCH_STACK : PERF_SAMPLE_ADDR),
        .branch_sample_type = is_lbr ? PERF_SAMPLE_BRANCH_USER | PERF_SAMPLE_BRANCH_ANY : 0,
        .disabled = 1,
        .enable_on_exec = 1,
        .inherit = 1,
        .exclude_kernel = 1,
        .exclude_hv = 1,
        .mmap = 1,
        .mmap2 = 1,
        .build_id = 1,
        .comm = 1,
        .comm_exec = 1,
        .task = 1,
        .sample_id_all = 1,
    };
}

/* The list is such as "0-7,16". */
static bool lists(const char *list, int processor)
{
    for (char *at = (char *)list; at && g_ascii_isdigit(*at); at += *at == ',') {
        const long first = strtol(at, &at, 10), last = *at == '-' ? strtol(at + 1, &at, 10) : first;
        if (processor >= first && processor <= last)
            return true;
    }
    return false;
}

static char *attribute_of(const char *devices, const char *pmu, const char *name)
{
    g_autofree char *path = g_build_filename(devices, pmu, name, NULL);
    char *text = NULL;
    g_file_get_contents(path, &text, NULL, NULL);
    return text;
}

/* As Linux's tools/perf/Documentation/intel-hybrid.txt has it. */
PerfEvent live_event_on(PerfEvent event, int processor, const char *devices)
{
    static const char *const pmus[] = {"cpu_core", "cpu_atom", "cpu_lowpower"};
    for (size_t i = 0; event.type == PERF_TYPE_HARDWARE && i < G_N_ELEMENTS(pmus); i++) {
        g_autofree char *processors = attribute_of(devices, pmus[i], "cpus"),
                        *type = attribute_of(devices, pmus[i], "type");
        if (type && lists(processors, processor))
            event.config |= strtoull(type, NULL, 10) << PERF_PMU_TYPE_SHIFT;
    }
    return event;
}

static void drain(Recorder *recorder)
{
    Live *live = (Live *)recorder;
    for (guint i = 0; i < live->rings->len; i++)
        perf_ring_drain(&g_array_index(live->rings, PerfRing, i), live->stream);
    perf_queue_end_round(&live->stream->queue);
}

static void finish(Recorder *recorder, uint32_t killed)
{
    drain(recorder);
    perf_stream_finish(((Live *)recorder)->stream, killed);
}

static void clear(Recorder *recorder)
{
    g_array_unref(((Live *)recorder)->rings);
    perf_stream_free(((Live *)recorder)->stream);
}

/* An inherited event can only be mapped for one processor at a time. One that is offline gives ENODEV. */
Recorder *live_open_event(const PerfEvent *event, const PerfEvent *meaning, size_t ring_pages,
                          const RecordRequest *request)
{
    GArray *rings = g_array_new(false, false, sizeof(PerfRing));
    g_array_set_clear_func(rings, (GDestroyNotify)perf_ring_close);
    int cause = ENODEV;
    for (int processor = 0; processor < get_nprocs_conf() && cause == ENODEV; processor++) {
        PerfRing ring;
        const PerfEvent own = live_event_on(*event, processor, "/sys/bus/event_source/devices");
        if (perf_ring_open(&ring, &own, processor, ring_pages))
            g_array_append_val(rings, ring);
        else
            cause = errno;
    }
    if (cause != ENODEV || !rings->len) {
        g_array_unref(rings);
        errno = cause;
        return NULL;
    }
    Live *live = g_new(Live, 1);
    *live = (Live){{g_strdupv(request->command), g_get_environ(), {0}, drain, finish, clear, NULL, NULL},
                   rings,
                   perf_stream_new(request->modules, request->sink, &live->recorder.totals)};
    perf_events_add(&live->stream->events, meaning, sizeof *meaning, (Fields){0});
    return &live->recorder;
}

static Recorder *open_with_room(const PerfEvent *event, const RecordRequest *request)
{
    Recorder *recorder = live_open_event(event, event, LARGE_RING_PAGES, request);
    return recorder || errno != ENOMEM ? recorder : live_open_event(event, event, SMALL_RING_PAGES, request);
}

static void explain(RecordSource source, int cause, GError **error)
{
    const char *hardware = source == SOURCE_LBR ? "last branch record (LBR)" : "Branch Trace Store (BTS)";
    if (cause == EACCES || cause == EPERM)
        fail(error,
             "no permission to use the %s\n"
             "Set kernel.perf_event_paranoid to 2 or less, and in a container allow perf_event_open; or use --source "
             "emulate.",
             hardware);
    else if (cause == ENOENT || cause == ENODEV || cause == EOPNOTSUPP || cause == ENOSYS)
        fail(error, "this machine's hardware gives no %s, as is usual in a virtual machine\nUse --source emulate.",
             hardware);
    else
        fail(error, "the kernel will not start the %s: %s\nStop other profilers, or use --source emulate.", hardware,
             g_strerror(cause));
}

/* Only Intel's driver takes a period of 1 to mean BTS. Another would sample, and miss branches without a word. */
Recorder *live_open(RecordSource source, const RecordRequest *request, GError **error)
{
    PerfEvent event = live_event(source, request->period);
    errno = EOPNOTSUPP;
    Recorder *recorder =
        source == SOURCE_LBR || processor_is_made_by(VENDOR_INTEL) ? open_with_room(&event, request) : NULL;
    const int cause = errno;
    if (!recorder && source == SOURCE_LBR && processor_is_made_by(VENDOR_AMD)) {
        event.type = PERF_TYPE_RAW;
        event.config = AMD_TAKEN_BRANCHES;
        recorder = open_with_room(&event, request);
    }
    if (!recorder) {
        explain(source, cause, error);
        return NULL;
    }
    recorder->totals = (RecordTotals){.source = source, .is_sampled = source == SOURCE_LBR};
    return recorder;
}
