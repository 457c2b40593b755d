#include "analysis/coverage/witnesses.h"

static void add_witness(GArray *witnesses, const Run *run, const Counts *counts, const Path *path)
{
    Witness witness = {run, 0};
    for (guint i = 0; i < counts->len; i++) {
        const Count *count = &g_array_index(counts, Count, i);
        if (count->function != path->function->key || count->path != path->number || !count_is_of_runs(count))
            continue;
        g_auto(Path) counted;
        if (path_init(&counted, path->function, count->path, count_is_prefix(count) ? count->site : NO_NODE) &&
            counted.site == path->site)
            witness.count += count->count;
    }
    if (witness.count)
        g_array_append_val(witnesses, witness);
}

static int compare_labels(const void *left, const void *right)
{
    return strcmp(((const Witness *)left)->run->label, ((const Witness *)right)->run->label);
}

GArray *witnesses_of(const Profile *profile, const Path *path)
{
    GArray *witnesses = g_array_new(false, false, sizeof(Witness));
    g_autoptr(GPtrArray) runs = values_by_id(profile->runs);
    for (guint i = 0; i < runs->len; i++)
        add_witness(witnesses, runs->pdata[i], ((const Run *)runs->pdata[i])->counts, path);
    g_array_sort(witnesses, compare_labels);
    add_witness(witnesses, NULL, profile->counts, path);
    return witnesses;
}
