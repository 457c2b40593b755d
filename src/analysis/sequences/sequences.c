#include "analysis/sequences/sequences.h"

#include "analysis/sequences/shifts.h"

#include <string.h>

enum { BUCKET_BITS = 12 };

Sequences *sequences_new(guint length, const FunctionSet *starts)
{
    const Sequences sequences = {windows_new(length, starts), census_new(length),
                                 g_array_new(false, false, sizeof(Sequence)),
                                 .buckets = g_new0(Sequence *, 1 << BUCKET_BITS)};
    return g_memdup2(&sequences, sizeof sequences);
}

void sequences_free(Sequences *sequences)
{
    windows_free(sequences->windows);
    census_free(sequences->census);
    g_array_unref(sequences->hottest);
    g_free((void *)sequences->buckets);
    g_free(sequences);
}

TraceSink sequences_survey(Sequences *sequences)
{
    return windows_sink(sequences->windows, census_add, sequences->census);
}

static Sequence **bucket_of(const Sequences *sequences, uint64_t hash)
{
    return &sequences->buckets[hash >> (64 - BUCKET_BITS)];
}

static bool is_occurrence(const Sequence *sequence, const Window *window)
{
    return sequence->specimen->step_count == window->step_count &&
           !memcmp(sequence->specimen->steps, window->steps, window->step_count * sizeof(Symbol));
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
    g_autoptr(GArray) ranking = census_ranking(sequences->census);
    shifts_remove(ranking, sequences->windows, most);
    g_array_set_size(sequences->hottest, ranking->len);
    for (guint i = 0; i < ranking->len; i++) {
        const Contender *contender = &g_array_index(ranking, Contender, i);
        Sequence *sequence = &g_array_index(sequences->hottest, Sequence, i);
        Sequence **bucket = bucket_of(sequences, contender->hash);
        *sequence = (Sequence){contender->specimen, .hash = contender->hash, .next = *bucket};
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
