#include "analysis/spectra/nearest_runs.h"

enum { MOST_PAIRS = 64 };

/* By run, and then by pair: in how many paths they differ, less the paths of the pair's failing run. */
typedef int32_t Distances[MOST_PAIRS];

static void add_path(const RunSet *runs, const GArray *pairs, const Spectra *spectra, Distances *distances)
{
    Distances step;
    for (guint pair = 0; pair < MOST_PAIRS; pair++)
        step[pair] = pair < pairs->len && run_set_has(runs, g_array_index(pairs, RunPair, pair).failing) ? -1 : 1;
    for (size_t word = 0; word < spectra->words; word++)
        for (RunSet left = runs[word]; left; left &= left - 1)
            for (guint pair = 0; pair < MOST_PAIRS; pair++)
                distances[word * RUNS_IN_WORD + (size_t)__builtin_ctzll(left)][pair] += step[pair];
}

GArray *nearest_runs_of(const GPtrArray *functions, const Spectra *spectra, const Scorer *scorer)
{
    GArray *pairs = g_array_new(false, false, sizeof(RunPair));
    const guint stride = (scorer->failed + MOST_PAIRS - 1) / MOST_PAIRS;
    for (guint run = 0, failed = 0; run < spectra->runs->len; run++)
        if (run_set_has(scorer->failing, run) && failed++ % stride == 0)
            g_array_append_vals(pairs, &(RunPair){run, 0}, 1);

    g_autofree Distances *distances = g_new0(Distances, spectra->runs->len);
    for (guint i = 0; i < functions->len; i++) {
        const FunctionProfile *profiled = functions->pdata[i];
        const PathSpectrum *paths = spectra_paths(spectra, profiled);
        for (guint j = 0; paths && j < profiled->paths->len; j++)
            add_path(paths[j].runs, pairs, spectra, distances);
    }
    for (guint pair = 0; pair < pairs->len; pair++) {
        guint *nearest = &g_array_index(pairs, RunPair, pair).passing;
        for (guint run = 0; run < spectra->runs->len; run++)
            if (!run_set_has(scorer->failing, run) &&
                (run_set_has(scorer->failing, *nearest) || distances[run][pair] < distances[*nearest][pair]))
                *nearest = run;
    }
    return pairs;
}

guint pairs_parted_by(const GArray *pairs, const RunSet *runs)
{
    guint count = 0;
    for (guint i = 0; i < pairs->len; i++)
        count += run_set_has(runs, g_array_index(pairs, RunPair, i).failing) &&
                 !run_set_has(runs, g_array_index(pairs, RunPair, i).passing);
    return count;
}
