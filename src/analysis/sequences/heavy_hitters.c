#include "analysis/sequences/heavy_hitters.h"

#include <stdlib.h>
#include <string.h>

enum { SLOT_BITS = 16, SLOTS = 1 << SLOT_BITS, MOST_USED = SLOTS / 2, SAMPLES = 255 };

HeavyHitters *heavy_hitters_new(guint length)
{
    const HeavyHitters heavy_hitters = {length, .slots = g_new0(HeavyHitter, SLOTS),
                                        .survivors = g_new(HeavyHitter, MOST_USED)};
    return g_memdup2(&heavy_hitters, sizeof heavy_hitters);
}

void heavy_hitters_free(HeavyHitters *heavy_hitters)
{
    for (size_t i = 0; i < SLOTS; i++)
        g_free(heavy_hitters->slots[i].stored_window);
    g_free(heavy_hitters->slots);
    g_free(heavy_hitters->survivors);
    g_free(heavy_hitters);
}

static HeavyHitter *slot_for(const HeavyHitters *heavy_hitters, uint64_t hash)
{
    size_t index = hash >> (64 - SLOT_BITS);
    while (heavy_hitters->slots[index].count && heavy_hitters->slots[index].hash != hash)
        index = (index + 1) % SLOTS;
    return &heavy_hitters->slots[index];
}

/* The slots are in order of hash, so the first few are a fair sample. */
static uint64_t middling_count(const HeavyHitters *heavy_hitters)
{
    uint64_t counts[SAMPLES];
    size_t taken = 0;
    for (const HeavyHitter *slot = heavy_hitters->slots; taken < SAMPLES; slot++)
        if (slot->count)
            counts[taken++] = slot->count;
    qsort(counts, SAMPLES, sizeof *counts, compare_ids);
    return counts[SAMPLES / 2];
}

static void make_room(HeavyHitters *heavy_hitters)
{
    const uint64_t loss = middling_count(heavy_hitters);
    heavy_hitters->shortfall += loss;
    heavy_hitters->used = 0;
    for (const HeavyHitter *slot = heavy_hitters->slots; slot < heavy_hitters->slots + SLOTS; slot++) {
        if (slot->count > loss)
            heavy_hitters->survivors[heavy_hitters->used++] = *slot;
        else if (slot->stored_window)
            g_free(slot->stored_window);
    }
    memset(heavy_hitters->slots, 0, SLOTS * sizeof *heavy_hitters->slots);
    for (HeavyHitter *survivor = heavy_hitters->survivors; survivor < heavy_hitters->survivors + heavy_hitters->used;
         survivor++) {
        survivor->count -= loss;
        *slot_for(heavy_hitters, survivor->hash) = *survivor;
    }
}

static StoredWindow *stored_window_of(const Window *window)
{
    StoredWindow *stored_window = g_malloc(sizeof *stored_window + window->step_count * sizeof(WindowSymbol));
    stored_window->first_end = window->end;
    stored_window->step_count = window->step_count;
    memcpy(stored_window->steps, window->steps, window->step_count * sizeof(WindowSymbol));
    return stored_window;
}

void heavy_hitters_add(void *context, const Window *window)
{
    HeavyHitters *heavy_hitters = context;
    HeavyHitter *slot = slot_for(heavy_hitters, window->hash);
    if (!slot->count) {
        *slot = (HeavyHitter){window->hash, 1, window->end, NULL};
        if (++heavy_hitters->used == MOST_USED)
            make_room(heavy_hitters);
    } else if (window->end - slot->last_end >= heavy_hitters->length) {
        slot->count++;
        slot->last_end = window->end;
        if (G_UNLIKELY(!slot->stored_window))
            slot->stored_window = stored_window_of(window);
    }
}

static int compare_hitters(const void *left, const void *right)
{
    const HeavyHitter *first = left, *second = right;
    const int order = COMPARE(second->count, first->count);
    return order ? order : COMPARE(first->stored_window->first_end, second->stored_window->first_end);
}

GArray *heavy_hitters_ranking(const HeavyHitters *heavy_hitters)
{
    GArray *ranking = g_array_new(false, false, sizeof(HeavyHitter));
    for (size_t i = 0; i < SLOTS; i++)
        if (heavy_hitters->slots[i].stored_window)
            g_array_append_val(ranking, heavy_hitters->slots[i]);
    g_array_sort(ranking, compare_hitters);
    return ranking;
}
