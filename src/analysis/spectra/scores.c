#include "analysis/spectra/scores.h"

#include "analysis/spectra/outcomes.h"

#include <math.h>

const char *const formula_names[FORMULA_COUNT] = {"ochiai", "tarantula", "jaccard"};

Scorer scorer_of(const Spectra *spectra, Formula formula)
{
    Scorer scorer = {formula, spectra->words, g_new0(RunSet, spectra->words), 0, 0};
    for (guint i = 0; i < spectra->runs->len; i++) {
        const bool has_failed = run_has_failed(spectra->runs->pdata[i]);
        if (has_failed)
            run_set_add(scorer.failing, i);
        ++*(has_failed ? &scorer.failed : &scorer.passed);
    }
    return scorer;
}

void scorer_clear(Scorer *scorer)
{
    g_free(scorer->failing);
}

Score score_of(const Scorer *scorer, const RunSet *runs)
{
    Score score = {0};
    for (size_t i = 0; i < scorer->words; i++) {
        score.failed += (guint)__builtin_popcountll(runs[i] & scorer->failing[i]);
        score.passed += (guint)__builtin_popcountll(runs[i] & ~scorer->failing[i]);
    }
    const double failed = score.failed, passed = score.passed, failing = failed / scorer->failed;
    if (score.failed)
        score.value = scorer->formula == FORMULA_OCHIAI      ? failed / sqrt(scorer->failed * (failed + passed))
                      : scorer->formula == FORMULA_TARANTULA ? failing / (failing + passed / scorer->passed)
                                                             : failed / (scorer->failed + passed);
    return score;
}
