#include "analysis/sequences/sequences.h"

#include "analysis/sequences/shifts.h"

#include <string.h>

enum { BUCKET_BITS = 12 };

Sequences *sequences_new(guint length, const FunctionSet *starts)
{
    const Sequences sequences = {windows_new(length, starts), heavy_hitters_new(length),
                                 g_array_new(false, false, sizeof(Sequence)),
                                 .buckets = g_new0(Sequence *, 1 << BUCKET_BITS)};
    return g_memdup2(&sequences, sizeof sequences);
}

void sequences_free(Sequences *sequences)
{
    windows_free(sequences->windows);
    heavy_hitters_free(sequences->heavy_hitters);
    g_array_unref(sequences->hottest);
    g_free((void *)sequences->buckets);
    g_free(sequences);
}

TraceSink sequences_survey(Sequences *sequences)
{
    return windows_sink(sequences->windows, heavy_hitters_add, sequences->heavy_hitters);
}

static Sequence **bucket_of(const Sequences *sequences, uint64_t hash)
{
    return &sequences->buckets[hash >> (64 - BUCKET_BITS)];
}

static bool is_occurrence(const Sequence *sequence, const Window *window)
{
    return sequence->stored_window->step_count == window->step_count &&
           !memcmp(sequence->stored_window->steps, window->steps, window->step_count * sizeof(WindowSymbol));
}

static void count_window(void *context, const Window *window)
{
    Sequences *sequences = context;
    const guint length = sequences->windows->length;
    Sequence *sequence = *bucket_of(sequences, window->hash);
    while (sequence && sequence->hash != window->hash)
        sequence = sequence->next;
    if (!sequence || window->end - sequence->last_end < length || !is_occurrence(sequence, window))
        return;
    sequence->count++;
    sequences->covered += MIN(window->end - sequences->last_end, length);
    sequence->last_end = sequences->last_end = window->end;
}

TraceSink sequences_count(Sequences *sequences, guint most)
{
    g_autoptr(GArray) ranking = heavy_hitters_ranking(sequences->heavy_hitters);
    shifts_remove(ranking, sequences->windows, most);
    g_array_set_size(sequences->hottest, ranking->len);
    for (guint i = 0; i < ranking->len; i++) {
        const HeavyHitter *hitter = &g_array_index(ranking, HeavyHitter, i);
        Sequence *sequence = &g_array_index(sequences->hottest, Sequence, i);
        Sequence **bucket = bucket_of(sequences, hitter->hash);
        *sequence = (Sequence){hitter->stored_window, .hash = hitter->hash, .next = *bucket};
        *bucket = sequence;
    }
    return windows_sink(sequences->windows, count_window, sequences);
}

static int compare_sequences(const void *left, const void *right)
{
    return COMPARE(((const Sequence *)right)->count, ((const Sequence *)left)->count);
}

void sequences_rank(Sequences *sequences)
{
    g_array_sort(sequences->hottest, compare_sequences);
}

double sequence_share(const Sequences *sequences, const Sequence *sequence)
{
    return (double)(sequence->count * sequences->windows->length) / (double)MAX(sequences->windows->decisions, 1);
}
