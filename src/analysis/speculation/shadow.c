#include "analysis/speculation/shadow.h"

uint64_t *shadow_look_up(Shadow *shadow, uint64_t key, bool adds)
{
    uint64_t *number = (adds ? pair_table_at(&shadow->numbers, key, 0) : pair_table_find(&shadow->numbers, key, 0));
    if (number && !*number) {
        shadow->pages = shadow->pages ? shadow->pages : g_ptr_array_new_with_free_func(g_free);
        g_ptr_array_add(shadow->pages, g_new0(uint64_t, SHADOW_PAGE));
        *number = shadow->pages->len;
    }
    shadow->recent[key % SHADOW_RECENT].key = key;
    return shadow->recent[key % SHADOW_RECENT].words = number ? shadow->pages->pdata[*number - 1] : NULL;
}

bool shadow_next_piece(const Shadow *shadow, uint64_t address, uint64_t size, ShadowPiece *piece)
{
    while (piece->next < shadow->numbers.capacity) {
        const PairEntry entry = shadow->numbers.entries[piece->next++];
        const uint64_t start = MAX(address, (entry.first - 1) * SHADOW_PAGE),
                       end = MIN(address + size, entry.first * SHADOW_PAGE);
        if (entry.first && start < end) {
            piece->words = (uint64_t *)shadow->pages->pdata[entry.value - 1] + start % SHADOW_PAGE;
            piece->count = end - start;
            return true;
        }
    }
    return false;
}

void shadow_set(Shadow *shadow, uint64_t address, uint64_t size, uint64_t word)
{
    if (!word && shadow_is_sparse(shadow, size)) {
        for (ShadowPiece piece = {0}; shadow_next_piece(shadow, address, size, &piece);)
            memset(piece.words, 0, piece.count * sizeof *piece.words);
        return;
    }
    for (uint64_t span = 0; size; address += span, size -= span) {
        span = shadow_span(address, size);
        uint64_t *words = shadow_at(shadow, address, word);
        for (uint64_t i = 0; words && i < span; i++)
            words[i] = word;
    }
}

void shadow_clear(Shadow *shadow)
{
    pair_table_clear(&shadow->numbers);
    g_clear_pointer(&shadow->pages, g_ptr_array_unref);
}
