#include "analysis/spectra/accuracy.h"

#include "model/twins.h"

static uint64_t count_all(const Subject *subject)
{
    uint64_t total = 0;
    for (guint i = 0; subject && i < subject->paths->len; i++)
        total += g_array_index(subject->paths, CountedPath, i).count;
    return total;
}

static Agreement agreement_of(const Subject *truth, const Subject *other)
{
    Agreement agreement = {truth, count_all(truth), count_all(other), 0};
    for (guint i = 0; other && i < truth->paths->len; i++) {
        const CountedPath *counted = &g_array_index(truth->paths, CountedPath, i);
        const CountedPath *theirs = subject_find_path(other, &counted->path);
        agreement.agreed += theirs ? MIN(counted->count, theirs->count) : 0;
    }
    return agreement;
}

static int most_lacking_first(const void *left, const void *right)
{
    const Agreement *first = left, *second = right;
    return COMPARE(second->total - second->agreed, first->total - first->agreed);
}

Accuracy accuracy_of(const GPtrArray *truth, const GPtrArray *other)
{
    Accuracy accuracy = {.functions = g_array_new(false, false, sizeof(Agreement))};
    g_autoptr(Twins) twins = twins_new(other);
    for (guint i = 0; i < truth->len; i++) {
        const Subject *subject = truth->pdata[i], *twin = twins_find(twins, subject->function);
        const Agreement agreement = agreement_of(subject, twin);
        accuracy.sum.total += agreement.total;
        accuracy.sum.agreed += agreement.agreed;
        accuracy.matched += twin && agreement.total;
        if (agreement.agreed < agreement.total)
            g_array_append_val(accuracy.functions, agreement);
    }
    for (guint i = 0; i < other->len; i++)
        accuracy.sum.reported += count_all(other->pdata[i]);
    g_array_sort(accuracy.functions, most_lacking_first);
    return accuracy;
}

void accuracy_clear(Accuracy *accuracy)
{
    g_array_unref(accuracy->functions);
}
