#include "analysis/spectra/spectra.h"

#include <math.h>

enum { WORD_BITS = 64 };

void run_set_add(RunSet *set, size_t run)
{
    set[run / WORD_BITS] |= UINT64_C(1) << run % WORD_BITS;
}

void run_set_join(RunSet *set, const RunSet *other, size_t words)
{
    for (size_t i = 0; i < words; i++)
        set[i] |= other[i];
}

/* A Trail while one command's runs are being read. */
typedef struct {
    Trail *trail;
    guint last_run, run_count;
    double now, least, most;
} Gauge;

typedef struct {
    Spectra *spectra;
    Metric by;
    GHashTable *subjects; /* By a pointer to its function's key. */
    GHashTable *gauges;   /* By Subject: an array like its Trails. */
    GPtrArray *touched;   /* The Gauges of this command. */
} Reader;

/* Spelling a path out is slow, so that is left for the few that do not finish. */
static Gauge *gauge_of(const Reader *reader, const Subject *subject, const Count *count)
{
    g_auto(Path) path = {.number = count->path, .site = NO_NODE};
    if (count->kind == COUNT_UNFINISHED)
        path_init(&path, subject->function, count->path, count->site);
    const CountedPath *counted = subject_find_path(subject, &path);
    return counted
               ? (Gauge *)g_hash_table_lookup(reader->gauges, subject) + (counted - (CountedPath *)subject->paths->data)
               : NULL;
}

static void end_run(Gauge *gauge)
{
    gauge->least = fmin(gauge->least, gauge->now);
    gauge->most = fmax(gauge->most, gauge->now);
    gauge->now = 0;
}

static void read_count(const Reader *reader, const Subject *subject, const Count *count, guint run, guint repeats)
{
    const bool is_cost = count->kind == COUNT_COST;
    const bool is_wanted = is_cost ? count->site == reader->by : count_is_of_runs(count);
    Gauge *gauge = is_wanted ? gauge_of(reader, subject, count) : NULL;
    if (!gauge)
        return;
    Trail *trail = gauge->trail;
    if (!gauge->run_count) {
        *gauge = (Gauge){trail, run, 1, 0, INFINITY, 0};
        g_ptr_array_add(reader->touched, gauge);
    } else if (gauge->last_run != run) {
        end_run(gauge);
        gauge->last_run = run;
        gauge->run_count++;
    }
    const double times = is_cost ? 0 : (double)count->count;
    const double weight = is_cost                 ? (double)count->count / (unsigned)COST_SCALE
                          : reader->by == BY_WORK ? times * (double)trail->counted->path.cost
                                                  : 0;
    run_set_add(trail->runs, run);
    gauge->now += weight;
    trail->count += times / repeats;
    trail->weight += weight / repeats;
    reader->spectra->weight += weight / repeats;
}

static void read_command(const Reader *reader, guint first, guint end)
{
    const Subject *subject = NULL;
    for (guint run = first; run < end; run++) {
        const Counts *counts = ((const Run *)reader->spectra->runs->pdata[run])->counts;
        for (guint i = 0; i < counts->len; i++) {
            const Count *count = &g_array_index(counts, Count, i);
            if (!subject || subject->function->key != count->function)
                subject = g_hash_table_lookup(reader->subjects, &count->function);
            if (subject)
                read_count(reader, subject, count, run, end - first);
        }
    }
    for (guint i = 0; i < reader->touched->len; i++) {
        Gauge *gauge = reader->touched->pdata[i];
        end_run(gauge);
        gauge->trail->spread += gauge->most - (gauge->run_count == end - first ? gauge->least : 0);
        gauge->run_count = 0;
    }
    g_ptr_array_set_size(reader->touched, 0);
    reader->spectra->has_repeats |= end - first > 1;
}

/* The Trails and their sets are one block. */
static void add_subject(const Reader *reader, const Subject *subject)
{
    const size_t count = subject->paths->len, words = reader->spectra->words;
    Trail *trails = g_malloc0(count * (sizeof(Trail) + words * sizeof(RunSet)));
    Gauge *gauges = g_new0(Gauge, count);
    for (size_t i = 0; i < count; i++) {
        trails[i] = (Trail){
            subject, &g_array_index(subject->paths, CountedPath, i), (RunSet *)(trails + count) + i * words, 0, 0, 0};
        gauges[i].trail = &trails[i];
    }
    g_hash_table_insert(reader->subjects, (void *)&subject->function->key, (void *)subject);
    g_hash_table_insert(reader->spectra->trails, (void *)subject, trails);
    g_hash_table_insert(reader->gauges, (void *)subject, gauges);
}

int run_compare_kinds(const Run *first, const Run *second)
{
    int order = strcmp(first->label, second->label);
    order = order ? order : strcmp(first->command, second->command);
    return order ? order : COMPARE(first->arguments, second->arguments);
}

static int repeats_together(const void *left, const void *right)
{
    return run_compare_kinds(*(Run *const *)left, *(Run *const *)right);
}

static guint end_of_repeats(const Spectra *spectra, guint first)
{
    guint end = first + 1;
    while (end < spectra->runs->len && !run_compare_kinds(spectra->runs->pdata[first], spectra->runs->pdata[end]))
        end++;
    return end;
}

Spectra *spectra_new(const GPtrArray *subjects, const GPtrArray *runs, Metric by)
{
    Spectra *spectra = g_new(Spectra, 1);
    *spectra = (Spectra){g_ptr_array_new(), runs->len / WORD_BITS + 1, false, 0,
                         g_hash_table_new_full(NULL, NULL, NULL, g_free)};
    g_ptr_array_extend(spectra->runs, (GPtrArray *)runs, NULL, NULL);
    g_ptr_array_sort(spectra->runs, repeats_together);
    g_autoptr(GHashTable) by_key = g_hash_table_new(g_int64_hash, g_int64_equal),
                          gauges = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    g_autoptr(GPtrArray) touched = g_ptr_array_new();
    const Reader reader = {spectra, by, by_key, gauges, touched};
    for (guint i = 0; i < subjects->len; i++)
        add_subject(&reader, subjects->pdata[i]);
    for (guint first = 0; first < runs->len; first = end_of_repeats(spectra, first))
        read_command(&reader, first, end_of_repeats(spectra, first));
    return spectra;
}

void spectra_free(Spectra *spectra)
{
    g_ptr_array_unref(spectra->runs);
    g_hash_table_unref(spectra->trails);
    g_free(spectra);
}

bool spectra_is_steady(const Spectra *spectra, const RunSet *runs)
{
    for (guint run = 0, end = 0; run < spectra->runs->len; run = end) {
        end = end_of_repeats(spectra, run);
        while (run < end && runs[run / WORD_BITS] >> run % WORD_BITS & 1)
            run++;
        if (run == end)
            return true;
    }
    return false;
}
