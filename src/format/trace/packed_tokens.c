#include "format/trace/packed_tokens.h"

#include "abi/phrases.h"

#include <glib.h>

typedef struct {
    const uint8_t *bytes;
    size_t count;
    size_t at; /* In bits. */
} BitReader;

/* At least 57 bits. Those past the end are zeros. */
static uint64_t peek_bits(const BitReader *reader)
{
    uint64_t word = 0;
    if (reader->at / 8 + sizeof word <= reader->count)
        memcpy(&word, reader->bytes + reader->at / 8, sizeof word);
    else if (reader->at / 8 < reader->count)
        memcpy(&word, reader->bytes + reader->at / 8, reader->count - reader->at / 8);
    return word >> reader->at % 8;
}

static size_t read_bits(BitReader *reader, unsigned width)
{
    const size_t bits = peek_bits(reader) % (UINT64_C(1) << width);
    reader->at += width;
    return bits;
}

static size_t read_size(BitReader *reader)
{
    const unsigned zeros = (unsigned)__builtin_ctzll(peek_bits(reader) | 1U << PHRASE_COUNT_BITS);
    reader->at += zeros + 1;
    return read_bits(reader, zeros + PHRASE_SIZE_BITS) + (1U << (zeros + PHRASE_SIZE_BITS)) - (1U << PHRASE_SIZE_BITS);
}

/* A copy may run on into its own bytes, which then repeat. */
static void copy_phrase(uint8_t *to, const uint8_t *from, size_t length)
{
    for (const uint8_t *end = to + length; to < end; to += MIN(to - from, end - to))
        memcpy(to, from, (size_t)MIN(to - from, end - to));
}

static bool unpack_phrases(BitReader *reader, uint8_t *tokens, size_t count)
{
    g_autofree uint32_t *starts = g_new(uint32_t, MOST_PHRASES);
    size_t at = 0;
    for (unsigned number = 0; at < count && number < MOST_PHRASES; number++) {
        starts[number] = (uint32_t)at;
        const size_t size = read_size(reader), length = size + PHRASE_LEAST_COPY - 1;
        if (!size) {
            tokens[at++] = (uint8_t)read_bits(reader, 8);
            continue;
        }
        const size_t source = read_bits(reader, g_bit_storage(number));
        if (source >= number || length > count - at)
            return false;
        copy_phrase(tokens + at, tokens + starts[source], length);
        at += length;
    }
    return at == count && (reader->at + 7) / 8 == reader->count;
}

bool tokens_unpack(ZSTD_DCtx *unpacker, const uint8_t *packed, size_t bytes, uint8_t *tokens, size_t *count)
{
    BitReader reader = {packed, bytes, 0};
    const size_t room = *count;
    if (read_bits(&reader, 8) == PHRASES_MARK) {
        *count = read_bits(&reader, PHRASE_COUNT_BITS);
        return *count <= room && unpack_phrases(&reader, tokens, *count);
    }
    *count = ZSTD_decompressDCtx(unpacker, tokens, room, packed, bytes);
    return !ZSTD_isError(*count);
}
