/* Packs tokens as abi/phrases.h says. Unlike the rest of the runtime, this uses vector registers. */
#pragma once

#include "abi/phrases.h"

#include <stddef.h>
#include <stdint.h>

enum {
    PHRASE_HASH_BITS = 12,
    PHRASES_OVERREAD = 64,
    MOST_PHRASE_BYTES = 6 * MOST_PHRASES, /* None takes more than 46 bits. */
};

/* Each entry has a place or a length, above PHRASE_NUMBER_BITS for a phrase's number or a byte. */
typedef struct {
    uint32_t by_short_start[1 << PHRASE_HASH_BITS], by_long_start[1 << PHRASE_HASH_BITS];
    uint32_t phrases[MOST_PHRASES];
} PhraseTables;

/*
 * Returns how many bytes it has put in `packed`, or 0 if the tokens repeat too little for this to pay. The tables must
 * start as zeros, but for `phrases`. There are fewer than 256 Ki tokens, and it reads up to PHRASES_OVERREAD past them.
 */
size_t phrases_pack(PhraseTables *tables, const uint8_t *tokens, size_t count, uint8_t packed[MOST_PHRASE_BYTES]);
