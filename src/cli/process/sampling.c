#include "cli/process/sampling.h"

#include "abi/samples.h"
#include "binary/symbols.h"
#include "cli/command.h"
#include "cli/values.h"
#include "format/folder/folder.h"
#include "format/run_records.h"
#include "model/map/metrics.h"
#include "model/project/samples.h"
#include "render/words.h"

#include <sys/resource.h>

enum { NAMES_RECORD = 1 };

static gboolean samples_time, samples_waits;
static char **events;
static uint64_t wanted;

const GOptionEntry sampling_options[] = {
    {"time", 0, 0, G_OPTION_ARG_NONE, &samples_time, "Also sample processor time, on its paths and with their callers",
     NULL},
    {"waits", 0, 0, G_OPTION_ARG_NONE, &samples_waits, "The same, and the time for which threads are blocked", NULL},
    {"event", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &events, "Also sample this; may repeat",
     "cache-misses|mispredictions|page-faults"},
    {0},
};

typedef struct {
    uint64_t threads, samples, time_ns;
} SampledSoFar;

static SampledSoFar before;

static SampledSoFar sampled_in(const Profile *profile)
{
    SampledSoFar so_far = {0};
    g_autoptr(GArray) counts = profile ? profile_total_counts(profile) : counts_new();
    for (guint i = 0; i < counts->len; i++) {
        const Count *count = &g_array_index(counts, Count, i);
        so_far.threads += count->kind == COUNT_SAMPLED_THREADS ? count->count : 0;
        so_far.samples += count->kind == COUNT_SAMPLES ? count->count : 0;
        so_far.time_ns += count->kind == COUNT_SAMPLED && count->metric == METRIC_TIME ? count->count : 0;
    }
    return so_far;
}

bool sampling_begin(const char *folder, GError **error)
{
    wanted = (samples_time || samples_waits ? 1U << METRIC_TIME : 0) | (samples_waits ? SAMPLE_WAITS : 0);
    for (char **event = events; event && *event; event++) {
        unsigned index = 0;
        if (!choice_option("--event", *event, metric_names + 1, METRIC_COUNT - 1, &index, error))
            return false;
        wanted |= UINT64_C(2) << index;
    }
    if (!wanted)
        return true;
    g_autofree char *digits = g_strdup_printf("%" G_GUINT64_FORMAT, wanted);
    g_setenv(SAMPLE_VARIABLE, digits, true);
    g_autoptr(Profile) profile = data_read_without_traces(folder, NULL);
    before = sampled_in(profile);
    return true;
}

static void keep_names(const char *folder, const Profile *profile)
{
    g_autoptr(GPtrArray) named = symbols_look_up(profile->addresses);
    g_autoptr(Profile) names = profile_new();
    for (guint i = 0; i < named->len; i++)
        stacks_add_address(names->addresses, named->pdata[i]);
    g_autoptr(GError) error = NULL;
    if (named->len && !run_record_add(folder, NAMES_RECORD, names, &error))
        say("%s", error->message);
}

static double children_ns(void)
{
    struct rusage usage;
    getrusage(RUSAGE_CHILDREN, &usage);
    return (double)(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) * 1e9 +
           (double)(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) * 1e3;
}

void sampling_end(const char *folder)
{
    const double noticeable_ns = 2e8, noticeable_share = 0.2;
    g_autoptr(Profile) profile = wanted ? data_read_without_traces(folder, NULL) : NULL;
    if (!profile)
        return;
    keep_names(folder, profile);
    const SampledSoFar after = sampled_in(profile);
    const double all = children_ns(), missed = all - ((double)after.time_ns - (double)before.time_ns);
    g_autofree char *samples = counted(after.samples, "sample"), *rest = amount_text(MAX(missed, 0), METRIC_TIME);
    if (after.threads == before.threads)
        say("nothing was sampled\nOnly programs that were built with footpath-cc take samples, unless they say why "
            "they cannot.");
    else if (after.samples < FEWEST_SAMPLES)
        say("the run was too short: the data has %s, and %d are needed to rank by them", samples, FEWEST_SAMPLES);
    else if (wanted & 1U << METRIC_TIME && missed > MAX(noticeable_ns, all * noticeable_share))
        say("%s of the command's processor time, or %.0f%%, was not sampled\nPrograms without probes take no samples.",
            rest, 100 * missed / all);
}
