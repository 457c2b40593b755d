#include "innards.h"

#include "abi/slots.h"
#include "abi/trace.h"
#include "format/container.h"
#include "format/trace/packed_tokens.h"

#include <zstd.h>

enum { MOST_WORDS = 1000, MOST_TOKEN_BYTES = 4096 };

/* A word that is not zero. */
typedef struct __attribute__((packed)) {
    uint16_t index;
    uint64_t value;
} Word;

static FileKind kind_of(GBytes *file)
{
    return (FileKind)((const FileHeader *)g_bytes_get_data(file, NULL))->kind;
}

static GBytes *words_of(GBytes *file)
{
    const uint64_t *values = g_bytes_get_data(file, NULL);
    GByteArray *words = g_byte_array_new();
    for (size_t i = 0; i < g_bytes_get_size(file) / sizeof *values && words->len < MOST_WORDS * sizeof(Word); i++)
        if (values[i])
            g_byte_array_append(words, (const guint8 *)&(Word){(uint16_t)i, values[i]}, sizeof(Word));
    return g_byte_array_free_to_bytes(words);
}

/* The header, and the start of the first block's tokens. */
static GBytes *tokens_of(GBytes *file)
{
    const TraceHeader *header = g_bytes_get_data(file, NULL);
    const TraceBlock *block = (const TraceBlock *)(header + 1);
    uint8_t *bytes = g_malloc(sizeof *header + CHECKPOINT_DISTANCE);
    memcpy(bytes, header, sizeof *header);
    ZSTD_DCtx *unpacker = ZSTD_createDCtx();
    size_t count = CHECKPOINT_DISTANCE;
    if (!tokens_unpack(unpacker, (const uint8_t *)(block + 1), block->packed_bytes, bytes + sizeof *header, &count))
        count = 0;
    ZSTD_freeDCtx(unpacker);
    return g_bytes_new_take(bytes, sizeof *header + MIN(count, MOST_TOKEN_BYTES));
}

GBytes *innards_of(GBytes *file)
{
    const FileKind kind = kind_of(file);
    g_autoptr(GVariant) inside =
        kind == FILE_MAP || kind == FILE_ARCHIVE ? container_unpack(file, kind, "ay", NULL) : NULL;
    if (inside)
        return g_variant_get_data_as_bytes(inside);
    return kind == FILE_SLOT || kind == FILE_CHUNK ? words_of(file)
           : kind == FILE_BLOCKS                   ? tokens_of(file)
                                                   : g_bytes_ref(file);
}

static void spread_words(GByteArray *file, const Word *words, size_t count, size_t size)
{
    memset(g_byte_array_set_size(file, (guint)size)->data, 0, size);
    for (size_t i = 0; i < count; i++)
        ((uint64_t *)file->data)[words[i].index % (size / sizeof(uint64_t))] = words[i].value;
}

static void pack_tokens(GByteArray *file)
{
    const size_t count = file->len - sizeof(TraceHeader), bound = ZSTD_compressBound(count);
    g_autofree uint8_t *packed = g_malloc(bound);
    TraceBlock block = {((const TraceHeader *)file->data)->sequence,
                        (uint32_t)ZSTD_compress(packed, bound, file->data + sizeof(TraceHeader), count, 1), true, 0};
    block.check = trace_block_check(&block, packed);
    g_byte_array_set_size(file, sizeof(TraceHeader));
    g_byte_array_append(g_byte_array_append(file, (const guint8 *)&block, sizeof block), packed, block.packed_bytes);
}

static void seal_blocks(const GByteArray *file)
{
    for (uint64_t at = FIRST_BLOCK; at + BLOCK_ALIGNMENT <= file->len; at += BLOCK_ALIGNMENT) {
        BlockHeader *block = (BlockHeader *)(file->data + at);
        if (!block->kind)
            continue;
        block->check = block_check(block->kind, block->key, block->bytes);
        at += block_is_sound(block, file->len - at) ? block->bytes - BLOCK_ALIGNMENT : 0;
    }
}

static void seal(GByteArray *file, FileKind kind)
{
    FileHeader *header = (FileHeader *)file->data;
    if (kind == FILE_SLOT) {
        if (header->version > 1)
            seal_blocks(file);
    } else if (kind == FILE_MANIFEST) {
        for (size_t at = sizeof(ManifestHeader); at + sizeof(ManifestEntry) <= file->len; at += sizeof(ManifestEntry))
            ((ManifestEntry *)(file->data + at))->check =
                manifest_entry_check((const ManifestEntry *)(file->data + at));
    } else if ((kind == FILE_CHUNK || kind == FILE_BLOCKS) && file->len >= sizeof(TraceHeader)) {
        ((TraceHeader *)header)->check = trace_header_check((const TraceHeader *)header);
        if (kind == FILE_BLOCKS)
            pack_tokens(file);
    } else if (file->len >= sizeof *header) {
        header->body_bytes = file->len - sizeof *header;
        header->body_check = file_check(FILE_CHECK_SEED, header + 1, header->body_bytes);
    }
}

GBytes *file_around(GBytes *innards, GBytes *like)
{
    const FileKind kind = kind_of(like);
    if (kind == FILE_MAP || kind == FILE_ARCHIVE)
        return container_pack(kind, g_variant_new_from_bytes(G_VARIANT_TYPE_BYTESTRING, innards, true));
    size_t size = 0;
    const uint8_t *bytes = g_bytes_get_data(innards, &size);
    GByteArray *file = g_byte_array_new();
    if (kind == FILE_SLOT || kind == FILE_CHUNK)
        spread_words(file, (const Word *)bytes, size / sizeof(Word), g_bytes_get_size(like));
    else
        g_byte_array_append(file, bytes, (guint)size);
    seal(file, kind);
    return g_byte_array_free_to_bytes(file);
}
