/* A word for each byte that the program has written. The others have 0. */
#pragma once

#include "base/pair_table.h"

#include <stdbool.h>

enum { SHADOW_PAGE = 1024, SHADOW_RECENT = 1024 };

/* All zeros is an empty one. */
typedef struct {
    PairTable numbers; /* By a page's address plus 1: its index, plus 1. */
    GPtrArray *pages;
    struct {
        uint64_t key, *words;
    } recent[SHADOW_RECENT];
} Shadow;

uint64_t *shadow_look_up(Shadow *shadow, uint64_t key, bool adds);

/* The words from an address to the end of its page. Null if nothing there has been written, unless it `adds` them. */
static inline uint64_t *shadow_at(Shadow *shadow, uint64_t address, bool adds)
{
    const uint64_t key = address / SHADOW_PAGE + 1;
    uint64_t *words = shadow->recent[key % SHADOW_RECENT].words;
    if (shadow->recent[key % SHADOW_RECENT].key != key || (adds && !words))
        words = shadow_look_up(shadow, key, adds);
    return words ? words + address % SHADOW_PAGE : NULL;
}

/* How many of `size` bytes lie in the page of the first. */
static inline uint64_t shadow_span(uint64_t address, uint64_t size)
{
    return MIN(size, SHADOW_PAGE - address % SHADOW_PAGE);
}

static inline uint64_t shadow_words(const Shadow *shadow)
{
    return shadow->pages ? (uint64_t)shadow->pages->len * SHADOW_PAGE : 0;
}

/* A large range may hardly have been touched. It is then quicker to go through the pages that there are. */
static inline bool shadow_is_sparse(const Shadow *shadow, uint64_t size)
{
    return size / SHADOW_PAGE > shadow->numbers.capacity;
}

/* All zeros before the first. */
typedef struct {
    uint64_t *words, count;
    size_t next;
} ShadowPiece;

/* Finds the next part of a range that lies in one of those pages, in no order. */
bool shadow_next_piece(const Shadow *shadow, uint64_t address, uint64_t size, ShadowPiece *piece);

void shadow_set(Shadow *shadow, uint64_t address, uint64_t size, uint64_t word);
void shadow_clear(Shadow *shadow);
