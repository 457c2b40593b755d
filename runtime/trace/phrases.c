#include "trace/phrases.h"

#include "vector.h"

#include <stdbool.h>

enum {
    SHORT_START_BYTES = 6,
    /* With shorter phrases zstd is quicker. The first few are short in any chunk. */
    LEAST_MEAN_LENGTH = 10,
    FIRST_PHRASES = 2048,
};

static uint64_t word_at(const uint8_t *bytes)
{
    uint64_t word = 0;
    __builtin_memcpy(&word, bytes, sizeof word);
    return word;
}

static size_t short_hash(const uint8_t *start)
{
    return (word_at(start) << 8 * (8 - SHORT_START_BYTES)) * 0x9e3779b185ebca87U >> (64 - PHRASE_HASH_BITS);
}

static size_t long_hash(const uint8_t *start)
{
    return (word_at(start) * 0x9e3779b185ebca87U + word_at(start + 8) * 0xc2b2ae3d27d4eb4fU +
            word_at(start + 16) * 0x165667b19e3779f9U) >>
           (64 - PHRASE_HASH_BITS);
}

/* A bit for each byte that differs, or lies past two, three or four vectors. */
static inline uint64_t differences(const uint8_t *left, const uint8_t *right, size_t vectors)
{
    const size_t step = VECTOR_BYTES;
    return ~(vector_equal_bytes(left, right) | vector_equal_bytes(left + step, right + step) << step |
             (vectors > 2 ? vector_equal_bytes(left + 2 * step, right + 2 * step) << 2 * step : 0) |
             (vectors > 3 ? vector_equal_bytes(left + 3 * step, right + 3 * step) << 3 * step : 0));
}

/* It may come to more than `most`. The first `length` bytes are known to be equal. */
static size_t extend(const uint8_t *left, const uint8_t *right, size_t length, size_t most)
{
    for (; length < most; length += 64) {
        const uint64_t found = differences(left + length, right + length, 64 / VECTOR_BYTES);
        if (found)
            return length + (size_t)__builtin_ctzll(found);
    }
    return length;
}

/* Tries the last phrase that began with the same few bytes, and the last that began with the same 24. */
static size_t find_phrases(PhraseTables *tables, const uint8_t *tokens, size_t count)
{
    size_t number = 1;
    tables->phrases[0] = *tokens;
    for (size_t at = 1; at < count; number++) {
        if (number == MOST_PHRASES || number * LEAST_MEAN_LENGTH > at + (size_t)FIRST_PHRASES * LEAST_MEAN_LENGTH)
            return 0;
        const uint8_t *start = tokens + at;
        uint32_t *by_short = &tables->by_short_start[short_hash(start)],
                 *by_long = &tables->by_long_start[long_hash(start)];
        const uint32_t first = *by_short, second = *by_long;
        const size_t first_length =
            (size_t)__builtin_ctzll(differences(start, tokens + (first >> PHRASE_NUMBER_BITS), 2));
        size_t length = (size_t)__builtin_ctzll(differences(start, tokens + (second >> PHRASE_NUMBER_BITS), 3));
        *by_short = *by_long = (uint32_t)(at << PHRASE_NUMBER_BITS | number);
        /* A branch here would often be mispredicted. */
        const uint32_t source = second ^ ((first ^ second) & -(uint32_t)(first_length > length));
        length = first_length > length ? first_length : length;
        if (length == 3 * (size_t)VECTOR_BYTES)
            length = extend(start, tokens + (source >> PHRASE_NUMBER_BITS), length, count - at);
        length = length < count - at ? length : count - at;
        const bool is_copy = length >= PHRASE_LEAST_COPY;
        tables->phrases[number] = is_copy ? (uint32_t)length << PHRASE_NUMBER_BITS | source % MOST_PHRASES : *start;
        at += is_copy ? length : 1;
    }
    return number;
}

/* From a float's exponent. x86-64's own instruction is slow on AMD's processors. */
static unsigned highest_bit(unsigned number)
{
    const float real = (float)(int)number;
    uint32_t bits = 0;
    __builtin_memcpy(&bits, &real, sizeof bits);
    return (bits >> 23) - 127;
}

static size_t write_phrases(const uint32_t *phrases, size_t count, uint64_t heading, uint8_t *packed)
{
    uint8_t *next = packed + (8 + PHRASE_COUNT_BITS) / 8;
    __builtin_memcpy(packed, &heading, sizeof heading);
    uint64_t bits = 0;
    unsigned bit_count = 0;
    for (unsigned number = 0, number_width = 1; number < count; number++) {
        number_width += number >> number_width;
        const unsigned length = phrases[number] >> PHRASE_NUMBER_BITS, is_copy = length != 0;
        const unsigned size = length - is_copy * (PHRASE_LEAST_COPY - 1) + (1U << PHRASE_SIZE_BITS);
        const unsigned top = highest_bit(size), size_width = 2 * top - PHRASE_SIZE_BITS + 1;
        const uint64_t size_code = (uint64_t)((size ^ 1U << top) << 1 | 1) << (top - PHRASE_SIZE_BITS);
        bits |= (size_code | (uint64_t)(phrases[number] % MOST_PHRASES) << size_width) << bit_count;
        bit_count += size_width + 8 + is_copy * (number_width - 8);
        __builtin_memcpy(next, &bits, sizeof bits);
        next += bit_count / 8;
        bits >>= bit_count / 8 * 8;
        bit_count %= 8;
    }
    return (size_t)(next - packed) + (bit_count != 0);
}

size_t phrases_pack(PhraseTables *tables, const uint8_t *tokens, size_t count, uint8_t packed[MOST_PHRASE_BYTES])
{
    const size_t phrase_count = count ? find_phrases(tables, tokens, count) : 0;
    return phrase_count ? write_phrases(tables->phrases, phrase_count, count << 8 | PHRASES_MARK, packed) : 0;
}
