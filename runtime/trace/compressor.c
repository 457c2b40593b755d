#include "trace/compressor.h"

#include "abi/trace.h"
#include "system.h"
#include "trace/phrases.h"

#define ZSTD_STATIC_LINKING_ONLY
#include <zstd.h>

enum { STACK_BYTES = 64 << 10, WORKSPACE_BYTES = 1 << 20 };

/* A chunk that does not suit phrases is seldom followed by one that does. */
enum { CHUNKS_BETWEEN_TRIES = 15 };

_Static_assert(CHUNK_BYTES + NOTE_BYTES + PHRASES_OVERREAD <= CHECKPOINT_DISTANCE, "a chunk has room after it");
_Static_assert(CHECKPOINT_DISTANCE >> (32 - PHRASE_NUMBER_BITS) == 0, "a place fits beside a phrase's number");
_Static_assert(MOST_PHRASE_BYTES <= ZSTD_COMPRESSBOUND(CHECKPOINT_DISTANCE), "phrases fit where a frame does");

/* Tokens repeat in short runs, and the time goes by the match. So these look for fewer, longer matches. What the
 * memory mode logs is what it could not foresee, and little of that is worth looking for. */
static const struct {
    ZSTD_cParameter name;
    int for_tokens, for_memory;
} parameters[] = {
    {ZSTD_c_compressionLevel, 1, 1},
    {ZSTD_c_hashLog, 13, 12},
    {ZSTD_c_minMatch, 7, 7},
    {ZSTD_c_targetLength, 4, 100},
    {ZSTD_c_literalCompressionMode, ZSTD_ps_enable, ZSTD_ps_disable},
};

struct Compressor {
    _Alignas(16) uint8_t stack[STACK_BYTES];
    ZSTD_CCtx *context;
    bool is_for_memory;
    unsigned until_next_try;
    PhraseTables tables;
    const uint8_t *bytes;
    size_t count, result;
    uint8_t packed[COMPRESSOR_HEADROOM + ZSTD_COMPRESSBOUND(CHECKPOINT_DISTANCE)];
    _Alignas(64) uint8_t workspace[WORKSPACE_BYTES];
};

/* The build sends zstd's calls here. */
void *footpath_memcpy(void *to, const void *from, size_t bytes);
void *footpath_memmove(void *to, const void *from, size_t bytes);
void *footpath_memset(void *to, int value, size_t bytes);

void *footpath_memcpy(void *to, const void *from, size_t bytes)
{
    copy_bytes(to, from, bytes);
    return to;
}

void *footpath_memmove(void *to, const void *from, size_t bytes)
{
    if ((uintptr_t)to - (uintptr_t)from >= bytes)
        return footpath_memcpy(to, from, bytes);
    while (bytes--)
        ((uint8_t *)to)[bytes] = ((const uint8_t *)from)[bytes];
    return to;
}

void *footpath_memset(void *to, int value, size_t bytes)
{
    fill_bytes(to, value, bytes);
    return to;
}

/* With a workspace of its own zstd allocates nothing, and it has no tracing hooks here. */
void *footpath_nothing(void);
void footpath_trap(void);

void *footpath_nothing(void)
{
    return NULL;
}

void footpath_trap(void)
{
    __builtin_trap();
}

Compressor *compressor_new(bool is_for_memory)
{
    Compressor *compressor = map_private(NULL, sizeof(Compressor));
    if (compressor)
        compressor->is_for_memory = is_for_memory;
    return compressor;
}

void compressor_free(Compressor *compressor)
{
    SYSTEM(munmap, compressor, sizeof *compressor);
}

static size_t pack_as_phrases(Compressor *compressor)
{
    if (compressor->until_next_try) {
        compressor->until_next_try--;
        return 0;
    }
    zero_bytes(&compressor->tables, offsetof(PhraseTables, phrases));
    const size_t bytes = phrases_pack(&compressor->tables, compressor->bytes, compressor->count,
                                      compressor->packed + COMPRESSOR_HEADROOM);
    compressor->until_next_try = bytes ? 0 : CHUNKS_BETWEEN_TRIES;
    return bytes;
}

static size_t pack_with_zstd(Compressor *compressor)
{
    if (!compressor->context) {
        compressor->context = ZSTD_initStaticCCtx(compressor->workspace, sizeof compressor->workspace);
        for (size_t i = 0; i < sizeof parameters / sizeof *parameters; i++)
            ZSTD_CCtx_setParameter(compressor->context, parameters[i].name,
                                   compressor->is_for_memory ? parameters[i].for_memory : parameters[i].for_tokens);
    }
    const size_t bytes =
        ZSTD_compress2(compressor->context, compressor->packed + COMPRESSOR_HEADROOM,
                       sizeof compressor->packed - COMPRESSOR_HEADROOM, compressor->bytes, compressor->count);
    return ZSTD_isError(bytes) ? 0 : bytes;
}

static void pack(void *argument)
{
    Compressor *compressor = argument;
    Vectors vectors;
    vectors_save(&vectors);
    const size_t bytes = compressor->is_for_memory ? 0 : pack_as_phrases(compressor);
    compressor->result = bytes ? bytes : pack_with_zstd(compressor);
    vectors_restore(&vectors);
}

uint8_t *compressor_pack(Compressor *compressor, const uint8_t *bytes, size_t count, size_t *packed_count)
{
    compressor->bytes = bytes;
    compressor->count = count;
    call_on_stack(compressor, pack, compressor->stack + sizeof compressor->stack);
    *packed_count = compressor->result;
    return *packed_count ? compressor->packed + COMPRESSOR_HEADROOM : NULL;
}
