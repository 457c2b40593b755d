#include "model/profile/counts.h"

#include "base/order.h"

Counts *counts_new(void)
{
    return g_array_new(false, false, sizeof(Count));
}

static uint32_t family_of(const Count *count)
{
    return count_is_prefix(count) ? COUNT_UNFINISHED : count->kind;
}

/* Orders by everything but the kind of prefix, so that the two kinds meet and cancel. */
static int compare_places(const void *left, const void *right)
{
    const Count *first = left, *second = right;
    int order = COMPARE(first->function, second->function);
    order = order ? order : COMPARE(family_of(first), family_of(second));
    order = order ? order : COMPARE(first->path, second->path);
    return order ? order : COMPARE(first->site, second->site);
}

static void combine(Count *total, const Count *more)
{
    if (total->kind == more->kind) {
        total->count += more->count;
    } else if (total->count >= more->count) {
        total->count -= more->count;
    } else {
        total->kind = more->kind;
        total->count = more->count - total->count;
    }
}

void counts_tidy(Counts *counts)
{
    g_array_sort(counts, compare_places);
    Count *all = (Count *)counts->data;
    guint kept = 0;
    for (guint i = 0; i < counts->len;) {
        Count total = all[i];
        for (i++; i < counts->len && !compare_places(&total, &all[i]); i++)
            combine(&total, &all[i]);
        if (total.count)
            all[kept++] = total;
    }
    g_array_set_size(counts, kept);
}

static Count *find(Counts *counts, const Count *key)
{
    guint index = 0;
    return g_array_binary_search(counts, key, compare_places, &index) ? &g_array_index(counts, Count, index) : NULL;
}

/* Returns how much of the count was there. A prefix is taken out by adding its opposite. */
static uint64_t take_out(Counts *counts, Count count, Counts *opposites)
{
    if (count_is_prefix(&count)) {
        count.kind = count.kind == COUNT_UNFINISHED ? COUNT_INHERITED : COUNT_UNFINISHED;
        g_array_append_val(opposites, count);
        return count.count;
    }
    Count *there = find(counts, &count);
    const uint64_t taken = there ? MIN(there->count, count.count) : 0;
    if (there)
        there->count -= taken;
    return taken;
}

void counts_split_off(Counts *whole, const GPtrArray *parts)
{
    g_autoptr(GArray) opposites = counts_new();
    for (guint i = 0; i < parts->len; i++) {
        const Counts *part = parts->pdata[i];
        for (Count *count = (Count *)part->data; count < (Count *)part->data + part->len; count++)
            count->count = take_out(whole, *count, opposites);
    }
    counts_tidy(g_array_append_vals(whole, opposites->data, opposites->len));
}

bool counts_subtract(Counts *counts, const Counts *earlier)
{
    const Count *taken = (const Count *)earlier->data;
    for (guint i = 0; i < earlier->len; i++) {
        const Count *later = find(counts, &taken[i]);
        const bool only_grows = taken[i].kind == COUNT_FINISHED || !count_is_of_function(&taken[i]);
        if (only_grows && (!later || later->count < taken[i].count))
            return false;
    }
    g_autoptr(GArray) opposites = counts_new();
    for (guint i = 0; i < earlier->len; i++)
        take_out(counts, taken[i], opposites);
    g_array_append_vals(counts, opposites->data, opposites->len);
    counts_tidy(counts);
    return true;
}
