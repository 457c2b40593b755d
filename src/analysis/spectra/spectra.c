#include "analysis/spectra/spectra.h"

#include "model/project/samples.h"

#include <math.h>

bool run_set_has(const RunSet *set, size_t run)
{
    return set[run / RUNS_IN_WORD] >> run % RUNS_IN_WORD & 1;
}

void run_set_add(RunSet *set, size_t run)
{
    set[run / RUNS_IN_WORD] |= UINT64_C(1) << run % RUNS_IN_WORD;
}

void run_set_join(RunSet *set, const RunSet *other, size_t words)
{
    for (size_t i = 0; i < words; i++)
        set[i] |= other[i];
}

/* A PathSpectrum while one command's runs are being read. */
typedef struct {
    PathSpectrum *spectrum;
    guint last_run, run_count;
    double now, least, most;
} RunMeasure;

typedef struct {
    Spectra *spectra;
    const Project *project;
    Metric by;
    GHashTable *functions;    /* By a pointer to its function's key. */
    GHashTable *run_measures; /* By FunctionProfile: an array like its path spectra. */
    GPtrArray *touched;       /* The RunMeasures of this command. */
} SpectraReader;

/* Spelling a path out is slow, so that is left for the few that do not finish. */
static RunMeasure *run_measure_of(const SpectraReader *reader, const FunctionProfile *profiled, const Count *count)
{
    g_auto(Path) path = {.number = count->path, .site = NO_NODE};
    if (count->kind == COUNT_UNFINISHED)
        path_init(&path, profiled->function, count->path, count->site);
    const CountedPath *counted = profiled_find_path(profiled, &path);
    return counted ? (RunMeasure *)g_hash_table_lookup(reader->run_measures, profiled) +
                         (counted - (CountedPath *)profiled->paths->data)
                   : NULL;
}

static void end_run(RunMeasure *run_measure)
{
    run_measure->least = fmin(run_measure->least, run_measure->now);
    run_measure->most = fmax(run_measure->most, run_measure->now);
    run_measure->now = 0;
}

static void add_to_run(const SpectraReader *reader, RunMeasure *run_measure, guint run, double weight, guint repeats)
{
    PathSpectrum *spectrum = run_measure->spectrum;
    if (!run_measure->run_count) {
        *run_measure = (RunMeasure){spectrum, run, 1, 0, INFINITY, 0};
        g_ptr_array_add(reader->touched, run_measure);
    } else if (run_measure->last_run != run) {
        end_run(run_measure);
        run_measure->last_run = run;
        run_measure->run_count++;
    }
    run_measure->now += weight;
    spectrum->weight += weight / repeats;
    reader->spectra->weight += weight / repeats;
}

static void read_count(const SpectraReader *reader, const FunctionProfile *profiled, const Count *count, guint run,
                       guint repeats)
{
    const bool is_cost = count->kind == COUNT_COST;
    const bool is_wanted = is_cost ? count->metric == reader->by : count_is_of_runs(count);
    RunMeasure *run_measure = is_wanted ? run_measure_of(reader, profiled, count) : NULL;
    if (!run_measure)
        return;
    PathSpectrum *spectrum = run_measure->spectrum;
    const double times = is_cost ? 0 : (double)count->count;
    const double weight = is_cost                 ? (double)count->count / (unsigned)COST_SCALE
                          : reader->by == BY_WORK ? times * (double)spectrum->counted->path.cost
                                                  : 0;
    run_set_add(spectrum->runs, run);
    spectrum->count += times / repeats;
    add_to_run(reader, run_measure, run, weight, repeats);
}

typedef struct {
    const SpectraReader *reader;
    guint run, repeats;
} SampledRun;

static void read_samples(const SampledStack *stack, void *context)
{
    const SampledRun *of = context;
    const FunctionProfile *profiled = stack->shares->len ? stack->frames[stack->path_depth - 1].profiled : NULL;
    RunMeasure *run_measures = g_hash_table_lookup(of->reader->run_measures, profiled);
    for (guint i = 0; run_measures && stack->metric == of->reader->by && i < stack->shares->len; i++) {
        const PathShare share = g_array_index(stack->shares, PathShare, i);
        add_to_run(of->reader, run_measures + (share.counted - (CountedPath *)profiled->paths->data), of->run,
                   stack->amount * share.fraction, of->repeats);
    }
}

/* Even one run has the noise of sampling. Two sides differ by more than that at about three standard deviations. */
static double noise_of_sampling(const SpectraReader *reader, double weight, guint repeats)
{
    const Sampling *sampling = reader->by == BY_WORK ? NULL : &reader->project->sampling[reader->by];
    const double each = sampling && sampling->samples ? sampling->amount / (double)sampling->samples / repeats : 0;
    return 1.5 * sqrt(each * fmax(weight, each));
}

static void read_command(const SpectraReader *reader, guint first, guint end)
{
    const FunctionProfile *profiled = NULL;
    for (guint run = first; run < end; run++) {
        const Counts *counts = ((const Run *)reader->spectra->runs->pdata[run])->counts;
        for (guint i = 0; i < counts->len; i++) {
            const Count *count = &g_array_index(counts, Count, i);
            if (!profiled || profiled->function->key != count->function)
                profiled = g_hash_table_lookup(reader->functions, &count->function);
            if (profiled)
                read_count(reader, profiled, count, run, end - first);
        }
        if (reader->by != BY_WORK)
            samples_visit(reader->project, counts, read_samples, &(SampledRun){reader, run, end - first});
    }
    for (guint i = 0; i < reader->touched->len; i++) {
        RunMeasure *run_measure = reader->touched->pdata[i];
        end_run(run_measure);
        run_measure->spectrum->spread +=
            run_measure->most - (run_measure->run_count == end - first ? run_measure->least : 0);
        run_measure->spectrum->spread =
            fmax(run_measure->spectrum->spread, noise_of_sampling(reader, run_measure->spectrum->weight, end - first));
        run_measure->run_count = 0;
    }
    g_ptr_array_set_size(reader->touched, 0);
    reader->spectra->has_repeats |= end - first > 1;
}

/* The path spectra and their sets are one block. */
static void add_profiled(const SpectraReader *reader, const FunctionProfile *profiled)
{
    const size_t count = profiled->paths->len, words = reader->spectra->words;
    PathSpectrum *path_spectra = g_malloc0(count * (sizeof(PathSpectrum) + words * sizeof(RunSet)));
    RunMeasure *run_measures = g_new0(RunMeasure, count);
    for (size_t i = 0; i < count; i++) {
        path_spectra[i] = (PathSpectrum){profiled,
                                         &g_array_index(profiled->paths, CountedPath, i),
                                         (RunSet *)(path_spectra + count) + i * words,
                                         0,
                                         0,
                                         0};
        run_measures[i].spectrum = &path_spectra[i];
    }
    g_hash_table_insert(reader->functions, (void *)&profiled->function->key, (void *)profiled);
    g_hash_table_insert(reader->spectra->path_spectra, (void *)profiled, path_spectra);
    g_hash_table_insert(reader->run_measures, (void *)profiled, run_measures);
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

Spectra *spectra_new(const Project *project, const GPtrArray *functions, const GPtrArray *runs, Metric by)
{
    Spectra *spectra = g_new(Spectra, 1);
    *spectra = (Spectra){g_ptr_array_new(), runs->len / RUNS_IN_WORD + 1, false, 0,
                         g_hash_table_new_full(NULL, NULL, NULL, g_free)};
    g_ptr_array_extend(spectra->runs, (GPtrArray *)runs, NULL, NULL);
    g_ptr_array_sort(spectra->runs, repeats_together);
    g_autoptr(GHashTable) by_key = g_hash_table_new(g_int64_hash, g_int64_equal),
                          run_measures = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    g_autoptr(GPtrArray) touched = g_ptr_array_new();
    const SpectraReader reader = {spectra, project, by, by_key, run_measures, touched};
    for (guint i = 0; i < functions->len; i++)
        add_profiled(&reader, functions->pdata[i]);
    for (guint first = 0; first < runs->len; first = end_of_repeats(spectra, first))
        read_command(&reader, first, end_of_repeats(spectra, first));
    return spectra;
}

void spectra_free(Spectra *spectra)
{
    g_ptr_array_unref(spectra->runs);
    g_hash_table_unref(spectra->path_spectra);
    g_free(spectra);
}

bool spectra_is_steady(const Spectra *spectra, const RunSet *runs)
{
    for (guint run = 0, end = 0; run < spectra->runs->len; run = end) {
        end = end_of_repeats(spectra, run);
        while (run < end && run_set_has(runs, run))
            run++;
        if (run == end)
            return true;
    }
    return false;
}
