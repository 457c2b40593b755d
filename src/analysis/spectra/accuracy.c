#include "analysis/spectra/accuracy.h"

#include "model/project/twins.h"

static uint64_t count_known(const FunctionProfile *profiled)
{
    return profiled ? profiled_path_count(profiled) - profiled->cold : 0;
}

static Agreement agreement_of(const FunctionProfile *truth, const FunctionProfile *other)
{
    Agreement agreement = {truth, count_known(truth), count_known(other), 0};
    for (guint i = 0; other && i < truth->paths->len; i++) {
        const CountedPath *counted = &g_array_index(truth->paths, CountedPath, i);
        const CountedPath *theirs = profiled_find_path(other, &counted->path);
        agreement.agreed += theirs ? MIN(counted->count, theirs->count) : 0;
    }
    return agreement;
}

static uint64_t count_wrong(const Agreement *agreement)
{
    return agreement->total + agreement->reported - 2 * agreement->agreed;
}

static int most_wrong_first(const void *left, const void *right)
{
    return COMPARE(count_wrong(right), count_wrong(left));
}

Accuracy accuracy_of(const GPtrArray *truth, const GPtrArray *other)
{
    Accuracy accuracy = {.functions = g_array_new(false, false, sizeof(Agreement))};
    g_autoptr(Twins) twins = twins_new(other);
    for (guint i = 0; i < truth->len; i++) {
        const FunctionProfile *profiled = truth->pdata[i], *twin = twins_find(twins, profiled->function);
        const Agreement agreement = agreement_of(profiled, twin);
        accuracy.sum.total += agreement.total;
        accuracy.sum.agreed += agreement.agreed;
        accuracy.matched += twin && agreement.total;
        if (count_wrong(&agreement))
            g_array_append_val(accuracy.functions, agreement);
    }
    for (guint i = 0; i < other->len; i++)
        accuracy.sum.reported += count_known(other->pdata[i]);
    g_array_sort(accuracy.functions, most_wrong_first);
    return accuracy;
}

void accuracy_clear(Accuracy *accuracy)
{
    g_array_unref(accuracy->functions);
}
