#include "graph/alignment.h"

enum { LARGEST_TABLE = 1 << 22 };

typedef struct {
    const uint64_t *items;
    guint start, end;
} Slice;

/* The longest common subsequence, by the usual table. */
static void align_by_table(Slice first, Slice second, guint *matches)
{
    const gsize rows = first.end - first.start, columns = second.end - second.start, width = columns + 1;
    const uint64_t *left = first.items + first.start, *right = second.items + second.start;
    g_autofree uint32_t *lengths = g_new0(uint32_t, (rows + 1) * width);
    for (gsize i = rows; i--;)
        for (gsize j = columns; j--;)
            lengths[i * width + j] = left[i] == right[j]
                                         ? lengths[(i + 1) * width + j + 1] + 1
                                         : MAX(lengths[(i + 1) * width + j], lengths[i * width + j + 1]);
    for (gsize i = 0, j = 0; i < rows && j < columns;) {
        if (left[i] == right[j])
            matches[second.start + j++] = first.start + (guint)i++;
        else if (lengths[(i + 1) * width + j] >= lengths[i * width + j + 1])
            i++;
        else
            j++;
    }
}

/* By element, its index; or UNMATCHED if it occurs more than once. */
static GHashTable *find_unique(Slice slice)
{
    GHashTable *indexes = g_hash_table_new(g_int64_hash, g_int64_equal);
    for (guint i = slice.start; i < slice.end; i++)
        g_hash_table_insert(indexes, (void *)&slice.items[i],
                            GUINT_TO_POINTER(g_hash_table_contains(indexes, &slice.items[i]) ? UNMATCHED : i));
    return indexes;
}

/* At an element near the middle that each has once, or else at the middle of both. */
static void choose_split(Slice first, Slice second, guint *first_split, guint *second_split)
{
    g_autoptr(GHashTable) in_first = find_unique(first), in_second = find_unique(second);
    *first_split = first.start + (first.end - first.start) / 2;
    *second_split = second.start + (second.end - second.start) / 2;
    for (guint j = *second_split; j < second.end - (second.end - second.start) / 4; j++) {
        void *index = NULL;
        if (g_hash_table_lookup(in_second, &second.items[j]) == GUINT_TO_POINTER(j) &&
            g_hash_table_lookup_extended(in_first, &second.items[j], NULL, &index) &&
            GPOINTER_TO_UINT(index) != UNMATCHED) {
            *first_split = GPOINTER_TO_UINT(index);
            *second_split = j;
            return;
        }
    }
}

static void align(Slice first, Slice second, guint *matches)
{
    while (first.start < first.end && second.start < second.end &&
           first.items[first.start] == second.items[second.start])
        matches[second.start++] = first.start++;
    while (first.start < first.end && second.start < second.end &&
           first.items[first.end - 1] == second.items[second.end - 1])
        matches[--second.end] = --first.end;
    if ((uint64_t)(first.end - first.start) * (second.end - second.start) <= LARGEST_TABLE ||
        second.end - second.start < 2) {
        align_by_table(first, second, matches);
        return;
    }
    guint i = 0, j = 0;
    choose_split(first, second, &i, &j);
    align((Slice){first.items, first.start, i}, (Slice){second.items, second.start, j}, matches);
    align((Slice){first.items, i, first.end}, (Slice){second.items, j, second.end}, matches);
}

guint *align_sequences(const uint64_t *first, guint first_count, const uint64_t *second, guint second_count)
{
    guint *matches = g_new(guint, second_count + 1);
    for (guint i = 0; i < second_count; i++)
        matches[i] = UNMATCHED;
    if (first_count && second_count)
        align((Slice){first, 0, first_count}, (Slice){second, 0, second_count}, matches);
    return matches;
}
