/* The runtime's packing of tokens as phrases, against the reader's unpacking. */
#include "trace/phrases.h"
#include "abi/trace.h"
#include "format/trace/packed_tokens.h"

#include <glib.h>

enum { MOST_BYTES = CHUNK_BYTES + NOTE_BYTES };

static uint8_t tokens[MOST_BYTES + PHRASES_OVERREAD], packed[MOST_PHRASE_BYTES];

/* Copies of earlier stretches, of up to `longest` bytes, with a new byte now and then. It fills all the room. */
static void make_tokens(GRand *random, int longest)
{
    for (int at = 0, start = 0; at < (int)sizeof tokens;) {
        tokens[at++] = (uint8_t)g_rand_int_range(random, 0, 256);
        start = g_rand_int_range(random, 0, 4) ? start : g_rand_int_range(random, 0, at);
        for (int i = 0, length = g_rand_int_range(random, 0, longest); i < length && at < (int)sizeof tokens; i++)
            tokens[at++] = tokens[start + i];
    }
}

static size_t pack(size_t count)
{
    g_autofree PhraseTables *tables = g_new0(PhraseTables, 1);
    return phrases_pack(tables, tokens, count, packed);
}

/* The copies have no room to spare, so that a sanitizer sees any access past them. */
static GBytes *unpack(size_t bytes, size_t room)
{
    g_autofree uint8_t *source = g_memdup2(packed, bytes), *result = g_malloc(room);
    return tokens_unpack(NULL, source, bytes, result, &room) ? g_bytes_new(result, room) : NULL;
}

static void tokens_come_back(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    unsigned packed_count = 0;
    for (int round = 0; round < 300; round++) {
        make_tokens(random, 1 << g_rand_int_range(random, 0, 20));
        const size_t count = round < 100 ? (size_t)round + 1 : (size_t)g_rand_int_range(random, 1, MOST_BYTES + 1);
        const size_t bytes = pack(count);
        g_autoptr(GBytes) result = bytes ? unpack(bytes, count) : NULL;
        if (bytes)
            g_assert_cmpmem(g_bytes_get_data(result, NULL), g_bytes_get_size(result), tokens, count);
        packed_count += bytes != 0;
    }
    g_assert_cmpuint(packed_count, >, 200);
}

static void one_token_repeated_takes_a_few_bytes_and_noise_is_refused(void)
{
    memset(tokens, 7, sizeof tokens);
    g_assert_cmpuint(pack(MOST_BYTES), >, 0);
    g_assert_cmpuint(pack(MOST_BYTES), <, 16);
    g_autoptr(GRand) random = g_rand_new_with_seed(2);
    make_tokens(random, 1);
    g_assert_cmpuint(pack(MOST_BYTES), ==, 0);
}

static void damage_stays_within_bounds(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(3);
    make_tokens(random, 60);
    const size_t count = 4000, bytes = pack(count);
    g_assert_null(unpack(bytes, count - 1));
    for (size_t at = 1; at < bytes; at++) {
        g_assert_null(unpack(at, count));
        packed[at] ^= (uint8_t)(1 << at % 8);
        g_autoptr(GBytes) result = unpack(bytes, count);
        g_assert_true(!result || g_bytes_get_size(result) <= count);
        packed[at] ^= (uint8_t)(1 << at % 8);
    }
}

static void a_block_of_format_2_still_reads_the_same(void)
{
    static const uint8_t stored[] = {0x50, 0x17, 0x0, 0x0, 0x11, 0x16, 0x62, 0x31, 0x66, 0x11, 0x58, 0x15};
    static const char text[] = "abcabcabcabcabcabcXbcab";
    memcpy(packed, stored, sizeof stored);
    g_autoptr(GBytes) result = unpack(sizeof stored, sizeof text);
    g_assert_cmpmem(g_bytes_get_data(result, NULL), g_bytes_get_size(result), text, strlen(text));
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/phrases/tokens-come-back", tokens_come_back);
    g_test_add_func("/phrases/one-token-repeated-takes-a-few-bytes-and-noise-is-refused",
                    one_token_repeated_takes_a_few_bytes_and_noise_is_refused);
    g_test_add_func("/phrases/damage-stays-within-bounds", damage_stays_within_bounds);
    g_test_add_func("/phrases/a-block-of-format-2-still-reads-the-same", a_block_of_format_2_still_reads_the_same);
    return g_test_run();
}
