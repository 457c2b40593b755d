#include "analysis/sequences/census.h"

#include <stdlib.h>
#include <string.h>

enum { SLOT_BITS = 16, SLOTS = 1 << SLOT_BITS, MOST_USED = SLOTS / 2, SAMPLES = 255 };

Census *census_new(guint length)
{
    const Census census = {length, .slots = g_new0(Contender, SLOTS), .survivors = g_new(Contender, MOST_USED)};
    return g_memdup2(&census, sizeof census);
}

void census_free(Census *census)
{
    for (size_t i = 0; i < SLOTS; i++)
        g_free(census->slots[i].specimen);
    g_free(census->slots);
    g_free(census->survivors);
    g_free(census);
}

static Contender *slot_for(const Census *census, uint64_t hash)
{
    size_t index = hash >> (64 - SLOT_BITS);
    while (census->slots[index].count && census->slots[index].hash != hash)
        index = (index + 1) % SLOTS;
    return &census->slots[index];
}

/* The slots are in order of hash, so the first few are a fair sample. */
static uint64_t middling_count(const Census *census)
{
    uint64_t counts[SAMPLES];
    size_t taken = 0;
    for (const Contender *slot = census->slots; taken < SAMPLES; slot++)
        if (slot->count)
            counts[taken++] = slot->count;
    qsort(counts, SAMPLES, sizeof *counts, compare_ids);
    return counts[SAMPLES / 2];
}

static void make_room(Census *census)
{
    const uint64_t loss = middling_count(census);
    census->shortfall += loss;
    census->used = 0;
    for (const Contender *slot = census->slots; slot < census->slots + SLOTS; slot++) {
        if (slot->count > loss)
            census->survivors[census->used++] = *slot;
        else if (slot->specimen)
            g_free(slot->specimen);
    }
    memset(census->slots, 0, SLOTS * sizeof *census->slots);
    for (Contender *survivor = census->survivors; survivor < census->survivors + census->used; survivor++) {
        survivor->count -= loss;
        *slot_for(census, survivor->hash) = *survivor;
    }
}

static Specimen *specimen_of(const Window *window)
{
    Specimen *specimen = g_malloc(sizeof *specimen + window->step_count * sizeof(Symbol));
    specimen->first_end = window->end;
    specimen->step_count = window->step_count;
    memcpy(specimen->steps, window->steps, window->step_count * sizeof(Symbol));
    return specimen;
}

void census_add(void *context, const Window *window)
{
    Census *census = context;
    Contender *slot = slot_for(census, window->hash);
    if (!slot->count) {
        *slot = (Contender){window->hash, 1, window->end, NULL};
        if (++census->used == MOST_USED)
            make_room(census);
    } else if (window->end - slot->last_end >= census->length) {
        slot->count++;
        slot->last_end = window->end;
        if (G_UNLIKELY(!slot->specimen))
            slot->specimen = specimen_of(window);
    }
}

static int compare_contenders(const void *left, const void *right)
{
    const Contender *first = left, *second = right;
    const int order = COMPARE(second->count, first->count);
    return order ? order : COMPARE(first->specimen->first_end, second->specimen->first_end);
}

GArray *census_ranking(const Census *census)
{
    GArray *ranking = g_array_new(false, false, sizeof(Contender));
    for (size_t i = 0; i < SLOTS; i++)
        if (census->slots[i].specimen)
            g_array_append_val(ranking, census->slots[i]);
    g_array_sort(ranking, compare_contenders);
    return ranking;
}
